//! Undo and redo. Each appends an event; none takes one back.
//!
//! ```text
//! apply A, apply B     standing: A B     undone:
//! undo                 standing: A       undone: B
//! undo                 standing:         undone: B A
//! redo                 standing: A       undone: B
//! apply C              standing: A C     undone:          (B can no longer be redone)
//! ```

use super::apply::{Consent, apply};
use super::sessions::change_posture;
use super::wiring::{Wiring, rewire};
use super::{Decision, Facts};
use crate::event::{Cause, Event, Intent, Logged, Posture};
use crate::key::Key;
use crate::settings::{FileOutcome, Part, Planner, Recorded, Wanted, WantedLeaf, all_or_problems};
use crate::state::{State, Step};
use crate::{Code, Error, Reverse, Row, Seq, toml};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Undo,
    Redo,
}

/// The event that a command means to reverse.
pub fn pick(state: &State, command: &Reverse, direction: Direction) -> Result<Seq, Error> {
    let (steps, verb) = if direction == Direction::Undo {
        (&state.standing, "undo")
    } else {
        (&state.undone, "redo")
    };
    let target = state.target(command.target.as_ref(), command.session)?;
    let fits = |step: &&Step| match (command.event, command.session) {
        (Some(event), _) => step.seq == event || step.origin == event,
        (None, Some(session)) => {
            step.session == Some(session)
                && command.target.as_ref().is_none_or(|named| *named == step.target)
        }
        (None, None) => step.target == target,
    };
    let named = command.event.filter(|_| direction == Direction::Undo);
    steps.iter().rfind(fits).map(|step| step.seq).or(named).ok_or_else(|| {
        let whose = match (command.event, command.session) {
            (Some(event), _) => format!("event {event}"),
            (None, Some(session)) => format!("session {}", session.short()),
            (None, None) => format!("the target {target}"),
        };
        let hint = match steps.last().filter(|step| step.target != target) {
            Some(step) => format!(
                "the latest change was to {0}: try `assent settings {verb} --target {0}`",
                step.target
            ),
            None => "`assent log` shows what has happened".into(),
        };
        Error::new(Code::NothingToUndo, format!("there is nothing to {verb} for {whose}"))
            .with_hint(hint)
    })
}

/// Reverses `of`. For a write, `intent` is the one that it closed.
pub fn reverse(
    state: &State,
    facts: &Facts<'_>,
    command: &Reverse,
    of: &Logged,
    intent: Option<&Intent>,
) -> Result<Decision, Error> {
    let consent = Consent::new(&command.confirm, &command.shown);
    let (target, parts): (_, Vec<&Part>) = match (&of.event, intent, of.session) {
        (Event::ModeChanged(change), _, Some(id)) => {
            let session = state.running(id)?;
            if session.posture() != (Posture { mode: change.mode, profile: change.profile.clone() })
            {
                return Err(conflict(
                    "the mode",
                    of.seq,
                    session.mode_since.max(session.profile_since),
                ));
            }
            return change_posture(facts, session, change.was.clone(), &consent, Some(of.seq));
        }
        (Event::OutsideEditSeen(edit), ..) => {
            (&edit.target, edit.changes.iter().map(|change| &change.part).collect())
        }
        (
            Event::SettingsApplied(done)
            | Event::SettingsUndone(done)
            | Event::SettingsRedone(done),
            Some(intent),
            _,
        ) => {
            let written = |part: &&Part| {
                done.files
                    .iter()
                    .any(|file| file.file == part.file && file.outcome == FileOutcome::Written)
            };
            (&done.target, intent.parts.iter().rev().filter(written).collect())
        }
        _ => {
            return Err(not_reversible(format!(
                "event {} is {}, which cannot be undone",
                of.seq,
                of.event.kind()
            )));
        }
    };
    if parts.is_empty() {
        return Err(not_reversible(format!("event {} changed no value in a file", of.seq)));
    }
    let planner = facts.planner(state, target)?;
    for folder in intent
        .into_iter()
        .flat_map(|intent| &intent.files)
        .filter_map(|edit| edit.path.as_ref()?.parent())
    {
        planner.governed.still_in(folder, format_args!("event {}", of.seq))?;
    }
    if let Some(undo) = state.undone.iter().find(|step| step.origin == of.seq) {
        return Err(Error::new(
            Code::Conflict,
            format!("event {} was already undone, by event {}", of.seq, undo.seq),
        )
        .with_hint(format!("`assent settings redo {}` brings it back", undo.seq)));
    }
    let cause = if matches!(of.event, Event::SettingsUndone(_)) {
        Cause::Redo { of: of.seq }
    } else {
        Cause::Undo { of: of.seq }
    };
    if let Some(intent) = intent.filter(|intent| intent.wiring) {
        let back = |row: &Row| {
            Ok(Wiring { file: row.file.clone(), table: row.key.parse()?, own: row.current.clone() })
        };
        let wirings = all_or_problems(intent.rows.iter().map(back))?;
        return rewire(&planner, &wirings, cause, &consent, Some(intent));
    }
    let back = |part: &&Part| {
        way_back(&planner, of.seq, part)
            .map_err(|error| error.with_problem(&part.key.to_string(), None))
    };
    let wanted = all_or_problems(parts.iter().map(back))?;
    let plans = all_or_problems(wanted.iter().map(|one| planner.plan(one, &wanted)))?;
    apply(&planner, command.session.or(of.session), cause, &plans, &consent, intent)
}

fn way_back(planner: &Planner<'_>, of: Seq, part: &Part) -> Result<Wanted, Error> {
    let Part { file, key, old, new } = part;
    let wrote = new.as_ref().map(|new| new.plain().ok_or_else(|| withheld(key))).transpose()?;
    let wanted = Wanted::restoring(file, key, old.as_ref())?;
    if planner.leaf(file, key)?.map(|leaf| &leaf.value) != wrote {
        let slot = planner.state.config.slot(&planner.governed.target, file, key);
        return Err(conflict(
            &format!("`{key}`"),
            of,
            slot.map(|slot| slot.since).unwrap_or_default(),
        ));
    }
    Ok(wanted)
}

impl Wanted {
    /// Gives a leaf a recorded value again, in its own spelling.
    pub(super) fn restoring(
        file: &str,
        key: &Key,
        recorded: Option<&Recorded>,
    ) -> Result<Self, Error> {
        let value = recorded
            .map(|recorded| recorded.plain().cloned().ok_or_else(|| withheld(key)))
            .transpose()?;
        let usual = || value.as_ref().filter(|value| !value.is_array()).map(toml::render);
        let raw = recorded.and_then(|recorded| recorded.raw.clone()).or_else(usual);
        Ok(Self {
            key: key.clone(),
            leaves: vec![WantedLeaf { file: file.into(), key: key.clone(), value, raw }],
            table: None,
        })
    }
}

fn conflict(what: &str, of: Seq, by: Seq) -> Error {
    Error::new(
        Code::Conflict,
        format!("{what} no longer holds what event {of} wrote: event {by} changed it"),
    )
    .with_hint(format!(
        "undo that first with `assent settings undo {by}`, or set the value you want"
    ))
}

fn withheld(key: &Key) -> Error {
    Error::new(
        Code::NotReversible,
        format!("the log holds only a digest of `{key}`, so it cannot be written again"),
    )
    .with_hint("change it in an editor")
}

fn not_reversible(message: String) -> Error {
    Error::new(Code::NotReversible, message)
        .with_hint("name an apply, an outside edit or a mode change from `assent log`")
}
