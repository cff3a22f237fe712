//! Checking the whole chain, by itself and against a checkpoint.

use std::ops::ControlFlow::Continue;

use assent_core::{Code, Error};
use assent_store::{Head, Record};
use serde::{Deserialize, Serialize};

use super::Audit;

const MOST_MARKS: u64 = 128;
const MARK_BYTES: usize = 4;

/// A chain that holds from its first event to its last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "rpc", derive(schemars::JsonSchema))]
pub struct Verified {
    /// How many events there are.
    pub length: u64,
    /// The last one's hash, in hex.
    pub head: String,
}

impl Verified {
    pub(super) fn ending_at(head: Head) -> Self {
        Self { length: head.seq, head: hex::encode(head.hash) }
    }
}

/// What a log was at one time. Kept elsewhere, it shows a cut-off tail or a rewritten chain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The log's id, which is that of its first event.
    pub log: String,
    /// How many events there were.
    pub length: u64,
    /// The last one's hash, in hex.
    pub head: String,
    /// The starts of evenly spaced hashes. They prove nothing more, but narrow down where a rewrite began.
    #[serde(default)]
    marks: String,
}

/// Which of a checkpoint's marks is that of an event, if it has one.
fn mark_index(seq: u64, length: u64) -> Option<usize> {
    let stride = length.div_ceil(MOST_MARKS).max(1);
    if seq.is_multiple_of(stride) { Some((seq / stride - 1) as usize) } else { None }
}

impl Audit {
    /// Visits each record from the first through a position, once its link has been checked.
    pub(super) fn verify_through(
        &self,
        through: Option<u64>,
        mut visit: impl FnMut(&Record<'_>) -> Result<(), Error>,
    ) -> Result<Verified, Error> {
        let mut head = Head::default();
        self.scan_chain(&mut head, through, |record| visit(record).map(Continue))?;
        Ok(Verified::ending_at(head))
    }

    /// Checks every link of the chain. A cut-off tail or a full rewrite leaves a chain that holds.
    pub fn verify(&self) -> Result<Verified, Error> {
        self.verify_through(None, |_| Ok(()))
    }

    /// Checks the chain, and describes it.
    pub fn checkpoint(&self) -> Result<Checkpoint, Error> {
        let length = self.length()?.0;
        let mut log = String::new();
        let mut marks = String::new();
        let Verified { length, head } = self.verify_through(Some(length), |record| {
            if record.seq == 1 {
                log = record.id.to_string();
            }
            if mark_index(record.seq, length).is_some() {
                marks += &hex::encode(&record.hash[..MARK_BYTES]);
            }
            Ok(())
        })?;
        Ok(Checkpoint { log, length, head, marks })
    }

    /// Checks the chain, and that it begins with what the checkpoint describes.
    pub fn verify_against(&self, checkpoint: &Checkpoint) -> Result<Verified, Error> {
        let mut comparison = Comparison::new(checkpoint)?;
        let verified = self.verify_through(None, |record| comparison.compare(record))?;
        if verified.length >= checkpoint.length {
            return Ok(verified);
        }
        if let Some(seq) = comparison.first_different {
            return Err(comparison.rewritten(seq));
        }
        let missing = verified.length + 1;
        let length = checkpoint.length;
        Err(mismatch(format!(
            "the log's tail was cut: event {missing} is missing, and the checkpoint has {length}"
        )))
    }
}

/// How far a log has been found to match a checkpoint.
struct Comparison<'a> {
    checkpoint: &'a Checkpoint,
    marks: Vec<u8>,
    last_same: u64,
    first_different: Option<u64>,
}

impl<'a> Comparison<'a> {
    fn new(checkpoint: &'a Checkpoint) -> Result<Self, Error> {
        if hex::decode_to_slice(&checkpoint.head, &mut [0; 32]).is_err() {
            return Err(Error::new(Code::BadFile, "the checkpoint's head is not 64 hex digits")
                .with_hint("use what `assent checkpoint` printed, whole"));
        }
        let marks = hex::decode(&checkpoint.marks).unwrap_or_default();
        Ok(Self { checkpoint, marks, last_same: 0, first_different: None })
    }

    /// Only the head proves anything, so only that can be an error.
    fn compare(&mut self, record: &Record<'_>) -> Result<(), Error> {
        let Checkpoint { log, length, head, .. } = self.checkpoint;
        let seq = record.seq;
        if seq == *length && !hex::encode(record.hash).eq_ignore_ascii_case(head) {
            return Err(self.rewritten(self.first_different.unwrap_or(seq)));
        }
        if seq >= *length || self.first_different.is_some() {
            return Ok(());
        }
        let mark = mark_index(seq, *length)
            .and_then(|index| self.marks.chunks_exact(MARK_BYTES).nth(index));
        let is_other_log = seq == 1 && !record.id.eq_ignore_ascii_case(log);
        if is_other_log || mark.is_some_and(|mark| !record.hash.starts_with(mark)) {
            self.first_different = Some(seq);
        } else if mark.is_some() {
            self.last_same = seq;
        }
        Ok(())
    }

    fn rewritten(&self, seq: u64) -> Error {
        let first = self.last_same + 1;
        let which = if first == seq {
            format!("event {seq} is the first that differs from the checkpoint")
        } else {
            format!("the first event that differs from the checkpoint is one of {first} to {seq}")
        };
        mismatch(format!("the log was rewritten: {which}"))
    }
}

fn mismatch(message: String) -> Error {
    let hint = "if this is the checkpoint's own home, trust nothing from there on: put back a \
        copy of log.db, or import an export into an empty home";
    Error::new(Code::DamagedLog, message).with_hint(hint)
}
