//! A changing method's result, made from its events. A repeated request is answered the same way.

use assent_core::model::{Event, LoggedEvent, WriteOutcome};
use assent_core::{Card, Code, Error, Outcome, ProposalId, Row, Seq, SessionState, WriteResult};
use itertools::Itertools;

use crate::engine::Engine;

pub(super) fn unexpected() -> Error {
    Error::new(Code::DamagedLog, "the request's events are not those of its method")
        .with_hint("`assent verify` checks the log")
}

pub(super) fn seq(_: &mut Engine, events: &[LoggedEvent]) -> Result<Seq, Error> {
    Ok(events.last().ok_or_else(unexpected)?.seq)
}

pub(super) fn session(engine: &mut Engine, events: &[LoggedEvent]) -> Result<SessionState, Error> {
    let last = events.last().ok_or_else(unexpected)?;
    engine.session_state(last.session.ok_or_else(unexpected)?, Some(last.seq))
}

pub(super) fn card(engine: &mut Engine, events: &[LoggedEvent]) -> Result<Card, Error> {
    let (first, last) = events.first().zip(events.last()).ok_or_else(unexpected)?;
    if let Some(outcome) = last.event.write_outcome() {
        check_no_file_failed(outcome)?;
    }
    let id = match &first.event {
        Event::ProposalDecided(closing) | Event::ProposalCancelled(closing) => closing.proposal,
        _ => ProposalId(last.seq),
    };
    engine.audit.card(id, last.seq)
}

pub(crate) fn written(_: &mut Engine, events: &[LoggedEvent]) -> Result<WriteResult, Error> {
    let last = events.last().ok_or_else(unexpected)?;
    let rows = match &last.event {
        Event::SettingsUnchanged(unchanged) => unchanged.rows.clone(),
        Event::ModeChanged(change) => {
            let mut row = change.row();
            row.outcome = Some(Outcome::Applied);
            vec![row]
        }
        other => {
            let outcome = other.write_outcome().ok_or_else(unexpected)?;
            check_no_file_failed(outcome)?;
            outcome.rows.clone()
        }
    };
    Ok(WriteResult::new(last.seq, rows))
}

fn check_no_file_failed(outcome: &WriteOutcome) -> Result<(), Error> {
    let Some(error) = outcome.files.iter().find_map(|file| file.error.as_ref()) else {
        return Ok(());
    };
    let fate = |row: &Row| format!("`{}` {}", row.key, row.outcome.unwrap_or(Outcome::Failed));
    let rows = outcome.rows.iter().map(fate).join(", ");
    let hint =
        "check the file's permissions and the free space, then make the failed changes again";
    Err(Error::new(Code::Io, format!("{error} ({rows})")).with_hint(hint))
}
