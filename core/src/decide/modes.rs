//! A person's change of a session's mode or profile.

use super::consent::Consent;
use super::{Decision, Facts};
use crate::base::{Code, Error, comparable};
use crate::model::{Event, Lineage, ModeChange, Session, SetMode, State};
use crate::policy::{OwnSettings, choose_posture};

pub fn set_mode(
    state: &State,
    facts: &Facts<'_>,
    lineage: Lineage<'_>,
    command: &SetMode,
) -> Result<Decision, Error> {
    let session = lineage.session();
    // A host's session ends with each run and comes back with the next, so it can be changed in between.
    if session.host.is_none() {
        lineage.running()?;
    }
    if command.mode.is_none() && command.profile.is_none() {
        return Err(Error::new(Code::InvalidValue, "neither a mode nor a profile was given")
            .with_hint("give one or both"));
    }
    let settings = OwnSettings::of(&state.config, &session.target);
    let was = session.posture();
    let next = choose_posture(settings, &was, command.mode.as_deref(), command.profile.as_deref())?;
    // A host that passes no `confirm` has asked the person in its own way.
    let vouched = ["mode".to_owned()];
    let confirm = command.confirm.as_deref().unwrap_or(&vouched);
    let consent = Consent::given_by(facts.actor, Some(confirm), command.shown.as_deref());
    change_posture(session, ModeChange::new(was, next), &consent)
}

pub(super) fn change_posture(
    session: &Session,
    change: ModeChange,
    consent: &Consent<'_>,
) -> Result<Decision, Error> {
    if let Some(parent) = session.parent {
        return Err(Error::new(Code::Denied, "a child follows its parent's mode and profile")
            .with_hint(format!("change them on session {}", parent.short())));
    }
    consent.check(&[change.row()], |typed| Some(comparable(typed)))?;
    Ok(Decision::of(session.id, Event::ModeChanged(change)))
}
