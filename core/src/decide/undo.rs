//! Undo and redo. Each appends an event; none takes one back.
//!
//! ```text
//! apply A, apply B     standing: A B     undone:
//! undo                 standing: A       undone: B
//! undo                 standing:         undone: B A
//! redo                 standing: A       undone: B
//! apply C              standing: A C     undone:          (B can no longer be redone)
//! ```

use std::path::Path;

use super::apply::apply;
use super::consent::Consent;
use super::install::intent_for_entries;
use super::modes::change_posture;
use super::{Decision, Facts};
use crate::base::{Code, Error, Row, Seq, Target, all_or_problems};
use crate::model::{
    Event, LeafChange, Lineage, LoggedEvent, ModeChange, Reverse, State, UndoStep, WriteCause,
    WriteIntent,
};
use crate::settings::{HostEntries, WantedRow, WritePlanner};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Undo,
    Redo,
}

/// The event that a command means to reverse. `target` is the one that the command means.
pub fn pick_event(
    state: &State,
    target: &Target,
    command: &Reverse,
    direction: Direction,
) -> Result<Seq, Error> {
    let (steps, verb) = match direction {
        Direction::Undo => (&state.standing, "undo"),
        Direction::Redo => (&state.undone, "redo"),
    };
    let fits = |step: &&UndoStep| match (command.event, command.session) {
        (Some(event), _) => step.seq == event || step.origin == event,
        (None, Some(session)) => {
            step.session == Some(session) && (command.target.is_none() || step.target == *target)
        }
        // Unless one is named, Assent's own settings are those of any layer.
        (None, None) if command.target.is_none() => step.target.layer().is_some(),
        (None, None) => step.target == *target,
    };
    if let Some(step) = steps.iter().rfind(fits) {
        return Ok(step.seq);
    }
    let whose = match (command.event, command.session) {
        // An outside edit or a mode change is in no history, and can be undone all the same.
        (Some(event), _) if direction == Direction::Undo => return Ok(event),
        (Some(event), _) => format!("event {event}"),
        (None, Some(session)) => format!("session {}", session.short()),
        (None, None) => format!("the target {target}"),
    };
    // Nobody who mistyped an undo wants to be led to take Assent out of their host.
    let hint = match steps.last() {
        Some(UndoStep { target: other, is_install: true, .. }) => format!(
            "the latest change was to Assent's hooks in {other}, which `assent install` and `assent uninstall` manage"
        ),
        Some(UndoStep { target: other, .. }) if other != target => {
            format!(
                "the latest change was to {other}: try `assent settings {verb} --target {other}`"
            )
        }
        _ => "`assent log` shows what has happened".into(),
    };
    Err(Error::new(Code::NothingToUndo, format!("there is nothing to {verb} for {whose}"))
        .with_hint(hint))
}

/// The event to reverse, with what the log has about it.
pub struct Reversal {
    pub of: LoggedEvent,
    /// For a write, the intent that it closed.
    pub intent: Option<WriteIntent>,
}

impl Reversal {
    /// `read` gives an event of the log.
    pub fn read(seq: Seq, read: impl Fn(Seq) -> Result<LoggedEvent, Error>) -> Result<Self, Error> {
        let of = read(seq)?;
        let mut intent = None;
        if let Some(outcome) = of.event.write_outcome()
            && let Event::WriteBegan(began) = read(outcome.intent)?.event
        {
            intent = Some(began);
        }
        Ok(Self { of, intent })
    }

    /// Whose files it would write.
    pub fn target(&self) -> Option<&Target> {
        match &self.of.event {
            Event::OutsideEditSeen(edit) => Some(&edit.target),
            other => other.write_outcome().map(|outcome| &outcome.target),
        }
    }

    /// The leaves that the event changed in files, in the order to take them back.
    fn leaves(&self) -> Vec<&LeafChange> {
        if let Event::OutsideEditSeen(edit) = &self.of.event {
            return edit.changes.iter().map(|change| &change.leaf).collect();
        }
        let (Some(outcome), Some(intent)) = (self.of.event.write_outcome(), &self.intent) else {
            return Vec::new();
        };
        intent.leaves.iter().rev().filter(|leaf| outcome.wrote(&leaf.file)).collect()
    }
}

/// `lineage` is that of the reversed event's session, if it has one.
pub fn reverse(
    state: &State,
    facts: &Facts<'_>,
    lineage: Option<Lineage<'_>>,
    reversal: &Reversal,
    command: &Reverse,
) -> Result<Decision, Error> {
    let of = &reversal.of;
    let consent =
        Consent::given_by(facts.actor, command.confirm.as_deref(), command.shown.as_deref());
    if let (Event::ModeChanged(change), Some(lineage)) = (&of.event, lineage) {
        return reverse_mode_change(lineage, of.seq, change, &consent);
    }
    let Some(target) = reversal.target() else {
        return Err(not_reversible(format!(
            "event {} is {}, which cannot be undone",
            of.seq,
            of.event.kind()
        )));
    };
    let leaves = reversal.leaves();
    if leaves.is_empty() {
        return Err(not_reversible(format!("event {} changed no value in a file", of.seq)));
    }
    let planner = facts.planner(state, target)?;
    check_still_reversible(state, &planner, reversal)?;

    // Reversing an undo is a redo, whichever command named it.
    let cause = match of.event {
        Event::SettingsUndone(_) => WriteCause::Redo { of: of.seq },
        _ => WriteCause::Undo { of: of.seq },
    };
    if let Some(install) = &reversal.intent
        && install.only_host_entries
    {
        let entries = all_or_problems(install.rows.iter().map(entries_before))?;
        let intent = intent_for_entries(&planner, &entries, cause, Some(install))?;
        return apply(&planner, None, intent, &consent);
    }
    let batch = ways_back(&planner, of.seq, &leaves)?;
    let rows = all_or_problems(batch.iter().map(|wanted| planner.plan(wanted, &batch)))?;
    let intent = planner.intent(cause, &rows, reversal.intent.as_ref())?;
    apply(&planner, command.session.or(of.session), intent, &consent)
}

fn reverse_mode_change(
    lineage: Lineage<'_>,
    of: Seq,
    change: &ModeChange,
    consent: &Consent<'_>,
) -> Result<Decision, Error> {
    let session = lineage.running()?;
    if session.posture() != change.next() {
        return Err(changed_since("the mode", of, session.mode_since.max(session.profile_since)));
    }
    let back =
        ModeChange { undoes: Some(of), ..ModeChange::new(session.posture(), change.was.clone()) };
    change_posture(session, back, consent)
}

fn check_still_reversible(
    state: &State,
    planner: &WritePlanner<'_>,
    reversal: &Reversal,
) -> Result<(), Error> {
    let of = reversal.of.seq;
    for edit in reversal.intent.iter().flat_map(|intent| &intent.files) {
        let depth = Path::new(&edit.file).components().count();
        if let Some(folder) = edit.path.as_ref().and_then(|path| path.ancestors().nth(depth)) {
            planner.files.check_still_in(folder, format_args!("event {of}"))?;
        }
    }
    if let Some(undo) = state.undone.iter().find(|step| step.origin == of) {
        return Err(Error::new(
            Code::Conflict,
            format!("event {of} was already undone, by event {}", undo.seq),
        )
        .with_hint(format!("`assent settings redo {}` brings it back", undo.seq)));
    }
    Ok(())
}

fn entries_before(row: &Row) -> Result<HostEntries, Error> {
    Ok(HostEntries { file: row.file.clone(), table: row.key.parse()?, own: row.current.clone() })
}

fn ways_back(
    planner: &WritePlanner<'_>,
    of: Seq,
    leaves: &[&LeafChange],
) -> Result<Vec<WantedRow>, Error> {
    all_or_problems(leaves.iter().map(|leaf| {
        way_back(planner, of, leaf).map_err(|error| error.with_problem(&leaf.key.to_string(), None))
    }))
}

/// The change that takes a leaf back, if its file still holds what event `of` put there.
fn way_back(planner: &WritePlanner<'_>, of: Seq, change: &LeafChange) -> Result<WantedRow, Error> {
    let LeafChange { file, key, old, new } = change;
    let written = new.as_ref().map(|new| new.to_write_again(key)).transpose()?;
    let wanted = WantedRow::restoring(file, key, old.as_ref())?;
    if planner.leaf(file, key)?.map(|leaf| &leaf.value) != written {
        let known = planner.config.key(&planner.files.target, file, key);
        let by = known.map(|known| known.since).unwrap_or_default();
        return Err(changed_since(&format!("`{key}`"), of, by));
    }
    Ok(wanted)
}

fn changed_since(what: &str, of: Seq, by: Seq) -> Error {
    Error::new(
        Code::Conflict,
        format!("{what} no longer holds what event {of} wrote: event {by} changed it"),
    )
    .with_hint(format!(
        "undo that first with `assent settings undo {by}`, or set the value you want"
    ))
}

fn not_reversible(message: String) -> Error {
    Error::new(Code::NotReversible, message)
        .with_hint("name an apply, an outside edit or a mode change from `assent log`")
}
