//! From planning to building: a model submits a plan, and a person answers it.

use super::{Decision, Facts, require_person};
use crate::base::{Code, Error, limits};
use crate::model::{
    DecidePlan, Event, Lineage, Mode, ModeChange, PlanAnswer, PlanText, Posture, Session,
};

pub fn submit_plan(facts: &Facts<'_>, lineage: Lineage<'_>, text: &str) -> Result<Decision, Error> {
    let session = lineage.running()?;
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
    Ok(Decision::of(session.id, Event::PlanSubmitted(PlanText { text: facts.masker.mask(text) })))
}

/// `submitter` is the session of the event that the command names, if that has one.
pub fn decide_plan(
    facts: &Facts<'_>,
    submitter: Option<Lineage<'_>>,
    command: &DecidePlan,
) -> Result<Decision, Error> {
    let DecidePlan { plan, approve } = *command;
    require_person(facts.actor, "answer a plan")?;
    let waits_on_it = |session: &&Session| {
        session.waiting_plan.as_ref().is_some_and(|waiting| waiting.seq == plan.0)
    };
    let Some(session) = submitter.map(Lineage::session).filter(waits_on_it) else {
        return Err(Error::new(Code::Closed, format!("{plan} is not waiting for an answer")).with_hint(
            "a plan is answered once, and lapses when a newer one comes, the mode or profile changes, or the session ends",
        ));
    };
    let mut decision = Decision::of(session.id, Event::PlanDecided(PlanAnswer { plan, approve }));
    if approve {
        let building = Posture { mode: Mode::Build, ..session.posture() };
        let change =
            ModeChange { plan: Some(plan), ..ModeChange::new(session.posture(), building) };
        decision.push(session.id, Event::ModeChanged(change));
    }
    Ok(decision)
}
