//! The one apply path: consent, then an intent, and after the files are written, its outcome.

use super::{Decision, Facts};
use crate::event::{Applied, Cause, Confirmation, Event, Intent, Unchanged};
use crate::settings::{FileOutcome, FileResult, Plan, Planner, Recorded, Wanted};
use crate::state::{State, Writing};
use crate::words::fold;
use crate::{
    ApplyPreset, Change, Class, Code, DecideHeld, Error, Outcome, Row, SessionId, SetSettings, Who,
};

/// What the person agreed to, and what they were looking at.
pub(super) struct Consent<'a> {
    pub(super) confirm: &'a [String],
    pub(super) shown: Option<&'a [Row]>,
    /// A script may confirm too. That is only for adding Assent's own hooks.
    pub(super) from_anyone: bool,
}

impl<'a> Consent<'a> {
    pub(super) fn new(confirm: &'a Option<Vec<String>>, shown: &'a Option<Vec<Row>>) -> Self {
        Self {
            confirm: confirm.as_deref().unwrap_or_default(),
            shown: shown.as_deref(),
            from_anyone: false,
        }
    }

    /// Refuses unless a person confirmed, by its key, each row that is not ordinary.
    pub(super) fn check(
        &self,
        facts: &Facts<'_>,
        rows: &[Row],
        spell: impl Fn(&str) -> Option<String>,
    ) -> Result<(), Error> {
        let same = |(a, b): (&Row, &Row)| {
            (&a.key, &a.current, &a.new, a.class) == (&b.key, &b.current, &b.new, b.class)
        };
        if self
            .shown
            .is_some_and(|shown| shown.len() != rows.len() || !shown.iter().zip(rows).all(same))
        {
            return Err(Error::new(
                Code::Conflict,
                "something changed while you were deciding, so nothing was written",
            )
            .with_hint("run it again to see how things stand"));
        }
        let confirmed: Vec<_> = self
            .confirm
            .iter()
            .filter(|_| facts.who == Who::Person || self.from_anyone)
            .filter_map(|key| spell(key))
            .collect();
        let missing =
            rows.iter().filter(|row| row.class != Class::Ordinary && !confirmed.contains(&row.key));
        let refusal = missing.map(needs_confirmation).reduce(Error::and);
        refusal.map_or(Ok(()), |refusal| Err(refusal.with_rows(rows.to_vec())))
    }
}

pub(super) fn needs_confirmation(row: &Row) -> Error {
    let why =
        if row.class == Class::Handoff { "is a handoff key" } else { "loosens what is allowed" };
    Error::new(
        Code::NeedsConfirmation,
        format!("this change to `{}` {why}, and needs its own confirmation", row.key),
    )
    .with_hint("ask the person about that row by itself, then name its key in `confirm`")
    .with_problem(&row.key, None)
}

pub fn set(state: &State, facts: &Facts<'_>, command: &SetSettings) -> Result<Decision, Error> {
    let planner = facts.planner(state, &state.target(command.target.as_ref(), command.session)?)?;
    let consent = Consent::new(&command.confirm, &command.shown);
    apply_changes(&planner, command.session, Cause::Set, &command.changes, &consent)
}

pub fn preset(state: &State, facts: &Facts<'_>, command: &ApplyPreset) -> Result<Decision, Error> {
    let planner = facts.planner(state, &state.target(command.target.as_ref(), command.session)?)?;
    let presets = &planner.governed.catalog.presets;
    let Some((name, preset)) = presets.iter().find(|(name, _)| fold(name) == fold(&command.name))
    else {
        let message = format!("{} has no preset {:?}", planner.governed.target, command.name);
        return Err(Error::new(Code::InvalidValue, message)
            .with_hint("`assent settings preset` lists the presets"));
    };
    let consent = Consent::new(&command.confirm, &command.shown);
    apply_changes(
        &planner,
        command.session,
        Cause::Preset { name: name.clone() },
        &preset.changes,
        &consent,
    )
}

fn apply_changes(
    planner: &Planner<'_>,
    session: Option<SessionId>,
    cause: Cause,
    changes: &[Change],
    consent: &Consent<'_>,
) -> Result<Decision, Error> {
    apply(planner, session, cause, &planner.plan_changes(changes)?, consent, None)
}

/// Confirms a held edit, or writes the stricter value back.
pub fn decide_held(
    state: &State,
    facts: &Facts<'_>,
    command: &DecideHeld,
) -> Result<Decision, Error> {
    let planner = facts.planner(state, &command.target.clone().unwrap_or_default())?;
    let (governed, of) = (planner.governed, command.event);
    let key = governed.spelled(&command.key).ok_or_else(|| governed.unknown_key(&command.key))?;
    let slots =
        state.config.targets.get(&governed.target).into_iter().flat_map(|config| config.slots());
    let Some((file, _, slot)) = slots
        .into_iter()
        .find(|(_, leaf, slot)| **leaf == key && slot.held.is_some() && slot.since == of)
    else {
        return Err(Error::new(
            Code::Closed,
            format!("event {of} is not an edit of `{key}` that is still held"),
        )
        .with_hint("`assent review` shows the held edits"));
    };
    let (cause, value): (_, Option<&Recorded>) = if command.keep {
        (Cause::Keep { of }, slot.now.as_ref())
    } else {
        (Cause::Undo { of }, slot.in_force())
    };
    let wanted = [Wanted::restoring(file, &key, value)?];
    let plan = planner.plan(&wanted[0], &wanted)?;
    // The person has answered for exactly this key and edit, which is its confirmation.
    apply(
        &planner,
        None,
        cause,
        &[plan],
        &Consent { confirm: &[key.to_string()], shown: None, from_anyone: false },
        None,
    )
}

pub(super) fn apply(
    planner: &Planner<'_>,
    session: Option<SessionId>,
    cause: Cause,
    plans: &[Plan],
    consent: &Consent<'_>,
    reversing: Option<&Intent>,
) -> Result<Decision, Error> {
    let intent = planner.write(cause, plans, reversing)?;
    consent.check(planner.facts, &intent.rows, |key| {
        Some(planner.governed.spelled(key)?.to_string())
    })?;
    let mut decision = Decision::default();
    if intent.parts.is_empty() {
        let rows = intent
            .rows
            .into_iter()
            .map(|row| Row { outcome: Some(Outcome::Applied), ..row })
            .collect();
        return Ok(Decision::of(
            session,
            Event::SettingsUnchanged(Unchanged { target: intent.target, rows }),
        ));
    }
    let proposal =
        if let Cause::Proposal { proposal } = intent.cause { Some(proposal) } else { None };
    for Row { key, current, new, class, .. } in
        intent.rows.iter().filter(|row| row.class != Class::Ordinary).cloned()
    {
        let confirmation =
            Confirmation { target: intent.target.clone(), key, current, new, class, proposal };
        decision = decision.and(session, Event::RowConfirmed(confirmation));
    }
    Ok(decision.and(session, Event::WriteBegan(intent)))
}

/// The event that closes a write, given what became of each file.
pub fn finish(writing: &Writing, files: Vec<FileResult>) -> Event {
    let Intent { target, cause, rows, parts, .. } = &writing.intent;
    let outcome = |row: &Row| {
        let key = row.key.parse().unwrap_or_default();
        let own = files.iter().filter(|result| {
            parts.iter().any(|part| part.file == result.file && part.key.is_within(&key))
        });
        match own.map(|result| result.outcome).max() {
            None | Some(FileOutcome::Written) => Outcome::Applied,
            Some(FileOutcome::LeftAlone) => Outcome::Stale,
            Some(FileOutcome::Failed) => Outcome::Failed,
        }
    };
    let rows = rows.iter().map(|row| Row { outcome: Some(outcome(row)), ..row.clone() }).collect();
    let applied =
        Applied { target: target.clone(), cause: cause.clone(), intent: writing.seq, rows, files };
    match cause {
        Cause::Undo { .. } => Event::SettingsUndone(applied),
        Cause::Redo { .. } => Event::SettingsRedone(applied),
        _ => Event::SettingsApplied(applied),
    }
}
