//! The handoff from planning to building.

use super::gate::only_a_person;
use super::{Decision, Facts};
use crate::event::{Event, ModeChange, PlanDecided, Submitted};
use crate::state::State;
use crate::{Code, DecidePlan, Error, Mode, SessionId, limits};

pub fn submit_plan(
    state: &State,
    facts: &Facts<'_>,
    id: SessionId,
    text: &str,
) -> Result<Decision, Error> {
    let session = state.running(id)?;
    if session.parent.is_some() {
        return Err(Error::new(Code::NotInteractive, "a sub-agent cannot submit a plan")
            .with_hint("report your findings to the parent"));
    }
    if session.mode != Mode::Plan {
        return Err(Error::new(
            Code::Denied,
            "planning is implementation_allowed, so no approval is needed",
        )
        .with_hint("go on and implement"));
    }
    if text.trim().is_empty() {
        return Err(
            Error::new(Code::InvalidValue, "the plan is empty").with_hint("submit its whole text")
        );
    }
    limits::within("the plan", text.chars().count(), limits::PLAN_CHARS, "characters")?;
    Ok(Decision::of(id, Event::PlanSubmitted(Submitted { text: facts.masker.mask(text) })))
}

pub fn decide_plan(
    state: &State,
    facts: &Facts<'_>,
    command: &DecidePlan,
) -> Result<Decision, Error> {
    let DecidePlan { plan, approve } = *command;
    only_a_person(facts, "answer a plan")?;
    let Some(session) = state
        .sessions
        .values()
        .find(|session| session.plan.as_ref().is_some_and(|(seq, _)| *seq == plan.0))
    else {
        return Err(Error::new(Code::Closed, format!("{plan} is not waiting for an answer"))
            .with_hint("a plan is answered once, and lapses when a newer one comes, the mode or profile changes, or the session ends"));
    };
    let decision = Decision::of(session.id, Event::PlanDecided(PlanDecided { plan, approve }));
    let change = ModeChange {
        mode: Mode::Build,
        profile: session.profile.clone(),
        was: session.posture(),
        undoes: None,
        plan: Some(plan),
    };
    Ok(if approve { decision.and(session.id, Event::ModeChanged(change)) } else { decision })
}
