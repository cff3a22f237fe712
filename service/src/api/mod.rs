//! The handles that a program embeds. Each method gathers what its decision needs and calls it; none holds a rule.

pub(crate) mod agent;
mod cards;
pub(crate) mod person;
pub(crate) mod reply;
pub(crate) mod tokens;

use std::time::Duration;

pub(crate) use agent::Agent;
pub(crate) use person::Person;

/// How often a waiting call looks for another process's answer.
const POLL: Duration = Duration::from_millis(40);
