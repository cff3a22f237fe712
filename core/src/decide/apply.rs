//! The one apply path: consent, then an intent, and after the files are written, its outcome.

use serde_json::Value;

use super::consent::Consent;
use super::{Decision, Facts};
use crate::base::{Code, Error, Outcome, Row, SessionId, Target, comparable};
use crate::model::{
    ApplyPreset, Change, Confirmation, DecideHeld, Event, FileOutcome, FileResult, OpenWrite,
    SetSettings, State, UnchangedRows, WriteCause, WriteIntent, WriteOutcome,
};
use crate::settings::{WantedRow, WritePlanner};

pub fn set(
    state: &State,
    facts: &Facts<'_>,
    target: &Target,
    command: &SetSettings,
) -> Result<Decision, Error> {
    let planner = facts.planner(state, target)?;
    let intent = planner.intent(WriteCause::Set, &planner.plan_changes(&command.changes)?, None)?;
    let consent =
        Consent::given_by(facts.actor, command.confirm.as_deref(), command.shown.as_deref());
    apply(&planner, command.session, intent, &consent)
}

pub fn apply_preset(
    state: &State,
    facts: &Facts<'_>,
    target: &Target,
    command: &ApplyPreset,
) -> Result<Decision, Error> {
    let planner = facts.planner(state, target)?;
    let mut presets = planner.files.catalog.presets.iter();
    let Some((name, preset)) =
        presets.find(|(name, _)| comparable(name) == comparable(&command.name))
    else {
        return Err(Error::new(
            Code::InvalidValue,
            format!("{target} has no preset {:?}", command.name),
        )
        .with_hint("`assent settings preset` lists the presets"));
    };
    let cause = WriteCause::Preset { name: name.clone() };
    let changes: Vec<_> =
        preset.changes.iter().map(|change| rules_first(&planner, change)).collect();
    let intent = planner.intent(cause, &planner.plan_changes(&changes)?, None)?;
    let consent =
        Consent::given_by(facts.actor, command.confirm.as_deref(), command.shown.as_deref());
    apply(&planner, command.session, intent, &consent)
}

/// A preset's rules go before those that are there, so that its exemptions lift none of them.
fn rules_first(planner: &WritePlanner<'_>, change: &Change) -> Change {
    let found = planner.files.spelled(&change.key).and_then(|key| planner.files.catalog.find(&key));
    let Some(found) = found.filter(|found| found.entry.list.is_some() && !change.add.is_empty())
    else {
        return change.clone();
    };
    let there = match planner.files.value(&found.entry.file, &found.key) {
        Some(Value::Array(rules)) => rules.clone(),
        other => other.cloned().into_iter().collect(),
    };
    // A rule that the person has too stays where it is, unless that is from applying this preset before.
    let was_applied =
        change.add.iter().filter(|rule| there.contains(rule)).count() * 2 > change.add.len();
    let rest = there.into_iter().filter(|rule| !(was_applied && change.add.contains(rule)));
    Change::set(&change.key, change.add.iter().cloned().chain(rest).collect::<Vec<_>>())
}

/// Confirms a held edit, or writes the stricter value back.
pub fn decide_held(
    state: &State,
    facts: &Facts<'_>,
    target: &Target,
    command: &DecideHeld,
) -> Result<Decision, Error> {
    let planner = facts.planner(state, target)?;
    let edit = command.event;
    let key = planner
        .files
        .spelled(&command.key)
        .ok_or_else(|| planner.files.unknown_key(&command.key))?;
    let mut keys = state.config.targets.get(target).into_iter().flat_map(|config| config.keys());
    let Some((file, _, known)) = keys
        .find(|(_, other, known)| **other == key && known.held.is_some() && known.since == edit)
    else {
        return Err(Error::new(
            Code::Closed,
            format!("event {edit} is not an edit of `{key}` that is still held"),
        )
        .with_hint("`assent review` shows the held edits"));
    };
    let (cause, value) = if command.keep {
        (WriteCause::Keep { of: edit }, known.in_file.as_ref())
    } else {
        (WriteCause::Undo { of: edit }, known.in_force())
    };
    let wanted = WantedRow::restoring(file, &key, value)?;
    let planned = planner.plan(&wanted, std::slice::from_ref(&wanted))?;
    let intent = planner.intent(cause, &[planned], None)?;
    // The person has answered for exactly this key and edit, which is its confirmation.
    let confirmed = [key.to_string()];
    apply(&planner, None, intent, &Consent::given_by(facts.actor, Some(&confirmed), None))
}

/// Checks the consent, and records each confirmation and then the intent.
pub(super) fn apply(
    planner: &WritePlanner<'_>,
    session: Option<SessionId>,
    intent: WriteIntent,
    consent: &Consent<'_>,
) -> Result<Decision, Error> {
    // A table of Assent's own entries in a host need not be in the catalog.
    let spell = |typed: &str| planner.files.spelled(typed).or_else(|| typed.parse().ok());
    consent.check(&intent.rows, |typed| Some(spell(typed)?.to_string()))?;
    if intent.leaves.is_empty() {
        let rows =
            intent.rows.into_iter().map(|row| Row { outcome: Some(Outcome::Applied), ..row });
        let unchanged = UnchangedRows { target: intent.target, rows: rows.collect() };
        return Ok(Decision::of(session, Event::SettingsUnchanged(unchanged)));
    }
    let mut decision = Decision::default();
    for row in intent.rows.iter().filter(|row| row.class.is_confirmed_before_write()) {
        decision.push(session, Event::RowConfirmed(confirmation(&intent, row)));
    }
    decision.push(session, Event::WriteBegan(intent));
    Ok(decision)
}

fn confirmation(intent: &WriteIntent, row: &Row) -> Confirmation {
    let proposal = match intent.cause {
        WriteCause::Proposal { proposal } => Some(proposal),
        _ => None,
    };
    let Row { key, current, new, class, .. } = row.clone();
    Confirmation { target: intent.target.clone(), key, current, new, class, proposal }
}

/// The event that closes a write, given what became of each file.
pub fn finish_write(write: &OpenWrite, files: Vec<FileResult>) -> Event {
    let intent = &write.intent;
    let with_outcome =
        |row: &Row| Row { outcome: Some(outcome_of(row, intent, &files)), ..row.clone() };
    let outcome = WriteOutcome {
        target: intent.target.clone(),
        cause: intent.cause.clone(),
        intent: write.seq,
        rows: intent.rows.iter().map(with_outcome).collect(),
        files,
    };
    match intent.cause {
        WriteCause::Undo { .. } => Event::SettingsUndone(outcome),
        WriteCause::Redo { .. } => Event::SettingsRedone(outcome),
        _ => Event::SettingsApplied(outcome),
    }
}

/// A row fares as the worst of its files did.
fn outcome_of(row: &Row, intent: &WriteIntent, files: &[FileResult]) -> Outcome {
    let key = row.key.parse().unwrap_or_default();
    let holds_row = |result: &&FileResult| {
        intent.leaves.iter().any(|leaf| leaf.file == result.file && leaf.key.is_within(&key))
    };
    match files.iter().filter(holds_row).map(|result| result.outcome).max() {
        None | Some(FileOutcome::Written) => Outcome::Applied,
        Some(FileOutcome::LeftAlone) => Outcome::Stale,
        Some(FileOutcome::Failed) => Outcome::Failed,
    }
}
