//! Noticing that a settings file is not as the log knows it.

use super::{Decision, Facts};
use crate::base::{Error, Target};
use crate::model::State;

/// Records the outside edits to a target's files.
pub fn observe(state: &State, facts: &Facts<'_>, target: &Target) -> Result<Decision, Error> {
    let events = facts.planner(state, target)?.observe();
    Ok(Decision { events: events.into_iter().map(|event| (None, event)).collect(), refusal: None })
}
