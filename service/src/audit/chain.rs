//! Checking the chain, by itself and against a checkpoint.

use std::ops::ControlFlow::Continue;

use assent_core::{Code, Error};
use assent_store::{Filter, Head, Record};
use serde::{Deserialize, Serialize};

use super::Audit;
use crate::fault;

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

fn stride(length: u64) -> u64 {
    length.div_ceil(MOST_MARKS).max(1)
}

impl Audit {
    /// Visits each record through a position, once its link has been checked.
    pub(super) fn follow(
        &self,
        through: Option<u64>,
        mut visit: impl FnMut(&Record<'_>) -> Result<(), Error>,
    ) -> Result<Verified, Error> {
        let mut head = Head::default();
        self.scan(&Filter { through, ..Filter::default() }, |record| {
            head.follow(record).map_err(fault::store)?;
            visit(record).map(Continue)
        })?;
        Ok(Verified { length: head.seq, head: hex::encode(head.hash) })
    }

    /// Checks every link of the chain. A cut-off tail or a full rewrite leaves a chain that holds.
    pub fn verify(&self) -> Result<Verified, Error> {
        self.follow(None, |_| Ok(()))
    }

    /// Checks the chain, and describes it.
    pub fn checkpoint(&self) -> Result<Checkpoint, Error> {
        let (length, mut log, mut marks) = (self.length()?.0, String::new(), String::new());
        let Verified { length, head } = self.follow(Some(length), |record| {
            log.extend((record.seq == 1).then_some(&*record.id));
            marks.extend(
                (record.seq % stride(length) == 0).then(|| hex::encode(&record.hash[..MARK_BYTES])),
            );
            Ok(())
        })?;
        Ok(Checkpoint { log, length, head, marks })
    }

    /// Checks the chain, and that it begins with what the checkpoint describes.
    pub fn verify_against(&self, checkpoint: &Checkpoint) -> Result<Verified, Error> {
        let bad = |message: String| {
            Error::new(Code::DamagedLog, message)
                .with_hint("if this is the checkpoint's own home, trust nothing from there on: put back a copy of log.db, or import an export into an empty home")
        };
        let Checkpoint { log, length, head, marks } = checkpoint;
        if hex::decode(head).ok().is_none_or(|hash| hash.len() != 32) {
            return Err(Error::new(Code::BadFile, "the checkpoint's head is not 64 hex digits")
                .with_hint("use what `assent checkpoint` printed, whole"));
        }
        let (stride, marks) = (stride(*length), hex::decode(marks).unwrap_or_default());
        // The last event that is known to match, and the first that is known not to.
        let (mut good, mut differs) = (0, None);
        let rewritten = |good, seq| match good + 1 {
            first if first == seq => bad(format!(
                "the log was rewritten: event {seq} is the first that differs from the checkpoint"
            )),
            first => bad(format!(
                "the log was rewritten: the first event that differs from the checkpoint is one of {first} to {seq}"
            )),
        };
        let verified = self.follow(None, |record| {
            let seq = record.seq;
            let mark = marks
                .chunks_exact(MARK_BYTES)
                .nth((seq / stride).wrapping_sub(1) as usize)
                .filter(|_| seq % stride == 0);
            match mark {
                _ if differs.is_some() || seq > *length => {}
                _ if seq == 1 && !record.id.eq_ignore_ascii_case(log) => differs = Some(seq),
                Some(mark) if record.hash.starts_with(mark) && seq < *length => good = seq,
                Some(_) if seq < *length => differs = Some(seq),
                _ => {}
            }
            // Only the head proves anything.
            if seq == *length && !hex::encode(record.hash).eq_ignore_ascii_case(head) {
                return Err(rewritten(good, differs.unwrap_or(seq)));
            }
            Ok(())
        })?;
        if let Some(seq) = differs.filter(|_| verified.length < *length) {
            return Err(rewritten(good, seq));
        }
        if verified.length < checkpoint.length {
            return Err(bad(format!(
                "the log's tail was cut: event {} is missing, and the checkpoint has {}",
                verified.length + 1,
                checkpoint.length
            )));
        }
        Ok(verified)
    }
}
