//! A changing method's result, made from its events. A repeated request is answered the same way.

use assent_core::event::{Applied, Event, Logged};
use assent_core::settings::FileOutcome;
use assent_core::{Card, Code, Error, Outcome, ProposalId, Row, Seq, SessionState, Written};

use crate::engine::Engine;

pub(crate) fn unexpected() -> Error {
    Error::new(Code::DamagedLog, "the request's events are not those of its method")
        .with_hint("`assent verify` checks the log")
}

pub(crate) fn seq(events: &[Logged]) -> Result<Seq, Error> {
    events.last().map(|last| last.seq).ok_or_else(unexpected)
}

pub(crate) fn session(engine: &Engine, events: &[Logged]) -> Result<SessionState, Error> {
    let (seq, id) =
        events.last().and_then(|last| Some((last.seq, last.session?))).ok_or_else(unexpected)?;
    engine.at(Some(seq), |state| SessionState::of(state, id))
}

pub(crate) fn card(engine: &Engine, events: &[Logged]) -> Result<Card, Error> {
    let (first, last) = events.first().zip(events.last()).ok_or_else(unexpected)?;
    if let Event::SettingsApplied(applied) = &last.event {
        no_fault(applied)?;
    }
    match &first.event {
        Event::ProposalDecided(closing) | Event::ProposalCancelled(closing) => {
            engine.audit.card(closing.proposal, Some(last.seq))
        }
        _ => engine.audit.card(ProposalId(first.seq), Some(last.seq)),
    }
}

pub(crate) fn written(_: &Engine, events: &[Logged]) -> Result<Written, Error> {
    let last = events.last().ok_or_else(unexpected)?;
    let rows = match &last.event {
        Event::SettingsApplied(applied)
        | Event::SettingsUndone(applied)
        | Event::SettingsRedone(applied) => no_fault(applied)?.rows.clone(),
        Event::SettingsUnchanged(unchanged) => unchanged.rows.clone(),
        Event::ModeChanged(change) => {
            let mut row = change.row();
            row.outcome = Some(Outcome::Applied);
            vec![row]
        }
        _ => return Err(unexpected()),
    };
    Ok(Written::new(last.seq, rows))
}

fn no_fault(applied: &Applied) -> Result<&Applied, Error> {
    let Some(error) = applied
        .files
        .iter()
        .filter(|file| file.outcome == FileOutcome::Failed)
        .find_map(|file| file.error.as_ref())
    else {
        return Ok(applied);
    };
    let fate = |row: &Row| format!("`{}` {}", row.key, row.outcome.unwrap_or(Outcome::Failed));
    Err(Error::new(
        Code::Io,
        format!("{error} ({})", applied.rows.iter().map(fate).collect::<Vec<_>>().join(", ")),
    )
    .with_hint(
        "check the file's permissions and the free space, then make the failed changes again",
    ))
}
