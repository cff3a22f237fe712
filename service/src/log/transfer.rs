//! A log as JSON Lines. Each line keeps the stored bytes, so the chain can be checked again.

use std::borrow::Cow;
use std::io::{BufRead, Read};

use assent_core::base::{limits, without_bom};
use assent_core::{Code, Error};
use assent_store::Record;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Audit, Import, Verified};
use crate::platform::fault;
use crate::platform::options::Options;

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
        self.verify_through(None, |record| {
            let damaged =
                assent_store::Error::Damaged { seq: record.seq, why: "its data is not JSON" };
            write(&line_of(record).map_err(|_| fault::store(damaged))?)
        })
    }

    /// Loads an export into an empty home, all or nothing. That home is then for inspection:
    /// nothing is appended to its log, and it writes no settings file.
    pub fn import(options: &Options, mut export: impl BufRead) -> Result<Verified, Error> {
        let mut import = Import::begin(options)?;
        let mut bytes = Vec::new();
        for number in 1.. {
            bytes.clear();
            let mut limited = export.by_ref().take(limits::EXPORT_LINE_BYTES as u64 + 1);
            let size = limited
                .read_until(b'\n', &mut bytes)
                .map_err(|error| bad_line(number, Code::Io, error))?;
            if size == 0 {
                break;
            }
            limits::within("a line of the export", size, limits::EXPORT_LINE_BYTES, "bytes")?;
            import_line(&mut import, number, &bytes)?;
        }
        if import.length() == 0 {
            return Err(Error::new(Code::BadFile, "the export holds no event")
                .with_hint("`assent export > FILE` writes one"));
        }
        import.finish()
    }
}

fn import_line(import: &mut Import, number: u64, bytes: &[u8]) -> Result<(), Error> {
    let text = str::from_utf8(bytes)
        .map_err(|_| bad_line(number, Code::BadFile, "it is not UTF-8 text"))?;
    let text = without_bom(text).trim();
    if text.is_empty() {
        return Ok(());
    }
    let record = record_of(text).map_err(|why| bad_line(number, Code::BadFile, why))?;
    import.append(&record).map_err(|error| match error {
        assent_store::Error::Damaged { .. } => bad_line(number, Code::DamagedLog, error),
        _ => fault::store(error),
    })
}

fn line_of(record: &Record<'_>) -> serde_json::Result<String> {
    let Record { seq, id, at, session, actor, kind, v, request, hash, .. } = record.clone();
    let data = serde_json::from_str(&record.data)?;
    let hash = hex::encode(hash);
    serde_json::to_string(&Line { seq, id, at, session, actor, kind, v, data, request, hash })
}

fn record_of(line: &str) -> Result<Record<'_>, String> {
    // The parser's own message may quote the line.
    let line: Line<'_> = serde_json::from_str(line).map_err(|error| {
        format!("it is not one whole event in JSON (column {})", error.column())
    })?;
    let mut hash = [0; 32];
    hex::decode_to_slice(&line.hash, &mut hash).map_err(|_| "its hash is not 64 hex digits")?;
    let Line { seq, id, at, session, actor, kind, v, data, request, .. } = line;
    Ok(Record { seq, id, at, session, actor, kind, v, data: data.get().into(), request, hash })
}

fn bad_line(number: u64, code: Code, why: impl std::fmt::Display) -> Error {
    let hint = "nothing was imported. An export has one JSON object a line, and its hashes hold only for its exact text: export it again, or import the lines before this one";
    Error::new(code, format!("line {number} of the export: {why}")).with_hint(hint)
}
