//! The one way from stored columns to an event.

use assent_core::event::{Event, Logged, VERSION};
use assent_core::{Code, Error, Mode, Seq};

/// The columns that the folds read.
#[derive(Clone, Copy, Debug)]
pub struct Stored<'a> {
    pub seq: u64,
    pub at: &'a str,
    pub session: Option<&'a str>,
    pub actor: &'a str,
    pub kind: &'a str,
    pub v: u32,
    pub data: &'a str,
}

/// An event that cannot be decoded is an error and is never skipped: it may be a revocation.
pub fn decode(stored: Stored<'_>) -> Result<Logged, Error> {
    let Stored { seq, at, session, actor, kind, v, data } = stored;
    let bad = |why: &dyn std::fmt::Display| unreadable(Seq(seq), why);
    let event = match Event::from_data(kind, data).filter(|_| v == VERSION) {
        Some(Ok(event)) => event,
        Some(Err(error)) => {
            let why = error.to_string();
            let mode = why
                .rsplit_once(" at line ")
                .map(|(why, _)| why)
                .filter(|why| why.starts_with("unknown mode "));
            return Err(mode.map_or_else(
                || bad(&why),
                |why| Mode::cannot_load(why).with_hint(format!("it is in event {seq}; {HINT}")),
            ));
        }
        None => {
            return Err(bad(&format_args!("this version does not know {kind:?} in version {v}"))
                .with_hint(
                    "a newer Assent may have written it: upgrade. `assent log` still reads the log",
                ));
        }
    };
    Ok(Logged {
        seq: Seq(seq),
        at: chrono::DateTime::parse_from_rfc3339(at).map_err(|error| bad(&error))?.to_utc(),
        session: session.map(str::parse).transpose().map_err(|error| bad(&error))?,
        actor: actor.parse().map_err(|error| bad(&error))?,
        event,
    })
}

const HINT: &str = "`assent verify` checks the log, and `assent log` still reads it";

pub(crate) fn unreadable(seq: Seq, why: &dyn std::fmt::Display) -> Error {
    Error::new(Code::DamagedLog, format!("event {seq} cannot be understood: {why}")).with_hint(HINT)
}
