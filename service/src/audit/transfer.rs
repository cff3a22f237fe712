//! A log as JSON Lines. Each line keeps the stored bytes, so the chain can be checked again.

use std::borrow::Cow;
use std::io::{BufRead, Read};

use assent_core::{Code, Error, limits};
use assent_store::{Head, Log, Record};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Audit, Import, Verified};
use crate::fault;
use crate::options::Options;

#[derive(Serialize, Deserialize)]
struct Line<'a> {
    seq: u64,
    id: Cow<'a, str>,
    at: Cow<'a, str>,
    session: Option<Cow<'a, str>>,
    actor: Cow<'a, str>,
    kind: Cow<'a, str>,
    v: u32,
    #[serde(borrow)]
    data: &'a RawValue,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    request: Option<Cow<'a, str>>,
    hash: String,
}

impl Audit {
    /// Gives `write` a line for each event. At damage it stops with an error, having given those before it.
    pub fn export(
        &self,
        mut write: impl FnMut(&str) -> Result<(), Error>,
    ) -> Result<Verified, Error> {
        self.follow(None, |record| {
            let Record { seq, id, at, session, actor, kind, v, request, hash, .. } = record.clone();
            let line = serde_json::from_str(&record.data).and_then(|data| {
                serde_json::to_string(&Line {
                    seq,
                    id,
                    at,
                    session,
                    actor,
                    kind,
                    v,
                    data,
                    request,
                    hash: hex::encode(hash),
                })
            });
            write(&line.map_err(|_| {
                fault::store(assent_store::Error::Damaged { seq, why: "its data is not JSON" })
            })?)
        })
    }

    /// Loads an export into an empty home, all or nothing. That home is then for inspection:
    /// nothing is appended to its log, and it writes no settings file.
    pub fn import(options: &Options, export: impl BufRead) -> Result<Verified, Error> {
        let mut import = Import::begin(options)?;
        import.head = load(&import.log, export)?;
        import.finish()
    }
}

fn load(log: &Log, mut export: impl BufRead) -> Result<Head, Error> {
    let (mut head, mut bytes) = (Head::default(), Vec::new());
    for number in 1.. {
        let bad = |code, why: &dyn std::fmt::Display| {
            Error::new(code, format!("line {number} of the export: {why}")).with_hint(
                "nothing was imported. An export has one JSON object a line, and its hashes hold only for its exact text: export it again, or import the lines before this one",
            )
        };
        bytes.clear();
        if export
            .by_ref()
            .take(limits::EXPORT_LINE_BYTES as u64 + 1)
            .read_until(b'\n', &mut bytes)
            .map_err(|error| bad(Code::Io, &error))?
            == 0
        {
            break;
        }
        limits::within("a line of the export", bytes.len(), limits::EXPORT_LINE_BYTES, "bytes")?;
        let text = str::from_utf8(&bytes)
            .map_err(|_| bad(Code::BadFile, &"it is not UTF-8 text"))?
            .trim_start_matches('\u{feff}')
            .trim();
        if text.is_empty() {
            continue;
        }
        // The parser's own message may quote the line.
        let Line { seq, id, at, session, actor, kind, v, data, request, hash: digits } =
            serde_json::from_str(text).map_err(|error| {
                bad(
                    Code::BadFile,
                    &format_args!("it is not one whole event in JSON (column {})", error.column()),
                )
            })?;
        let mut record = Record {
            seq,
            id,
            at,
            session,
            actor,
            kind,
            v,
            data: data.get().into(),
            request,
            hash: [0; 32],
        };
        hex::decode_to_slice(digits, &mut record.hash)
            .map_err(|_| bad(Code::BadFile, &"its hash is not 64 hex digits"))?;
        head.follow(&record).map_err(|error| bad(Code::DamagedLog, &error))?;
        log.append(&record).map_err(fault::store)?;
    }
    if head.seq == 0 {
        return Err(Error::new(Code::BadFile, "the export holds no event")
            .with_hint("`assent export > FILE` writes one"));
    }
    Ok(head)
}
