//! The one way from stored columns to an event.

use std::fmt::Display;

use assent_core::model::{DATA_VERSION, Event, LoggedEvent};
use assent_core::{Code, Error, Mode, Seq};
use chrono::DateTime;

const HINT: &str = "`assent verify` checks the log, and `assent log` still reads it";

/// The columns that the folds read.
#[derive(Clone, Copy, Debug)]
pub struct StoredEvent<'a> {
    pub seq: Seq,
    pub at: &'a str,
    pub session: Option<&'a str>,
    pub actor: &'a str,
    pub kind: &'a str,
    pub v: u32,
    pub data: &'a str,
}

/// An event that cannot be decoded is an error and is never skipped: it may be a revocation.
pub fn decode(stored: StoredEvent<'_>) -> Result<LoggedEvent, Error> {
    let StoredEvent { seq, at, session, actor, kind, v, data } = stored;
    let event = match Event::from_data(kind, data) {
        Some(decoded) if v == DATA_VERSION => decoded.map_err(|error| bad_data(seq, &error))?,
        _ => {
            let why = format!("this version does not know {kind:?} in version {v}");
            let hint =
                "a newer Assent may have written it: upgrade. `assent log` still reads the log";
            return Err(unreadable(seq, why).with_hint(hint));
        }
    };
    let at = DateTime::parse_from_rfc3339(at).map_err(|error| unreadable(seq, error))?;
    Ok(LoggedEvent {
        seq,
        at: at.to_utc(),
        session: session.map(str::parse).transpose().map_err(|error| unreadable(seq, error))?,
        actor: actor.parse().map_err(|error| unreadable(seq, error))?,
        event,
    })
}

/// A bad mode has an error code of its own. Serde's errors carry nothing but their text to tell it by.
fn bad_data(seq: Seq, error: &serde_json::Error) -> Error {
    let text = error.to_string();
    match text.rsplit_once(" at line ") {
        Some((why, _)) if why.starts_with("unknown mode ") => {
            Mode::cannot_load(why).with_hint(format!("it is in event {seq}; {HINT}"))
        }
        _ => unreadable(seq, text),
    }
}

pub(super) fn unreadable(seq: Seq, why: impl Display) -> Error {
    Error::new(Code::DamagedLog, format!("event {seq} cannot be understood: {why}")).with_hint(HINT)
}
