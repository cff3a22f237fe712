//! A row: one change to one key, as a person sees it. A refusal can carry rows, so they come this early.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::words;

words! {
    /// How a change is handled. Later classes are stricter.
    #[non_exhaustive]
    Class, "class" {
        /// Accepted by row or by "Apply all".
        Ordinary = "ordinary",
        /// Loosens something, and needs its own confirmation.
        Elevating = "elevating",
        /// Never written by a proposal: the person gets a command to run.
        Handoff = "handoff",
        /// Never proposed, set, read or logged.
        Secret = "secret",
    }
}

words! {
    /// When a change takes effect.
    #[non_exhaustive]
    Effect, "effect" { Now = "now", NextSession = "next_session", Restart = "restart", }
}

words! {
    /// What became of a row.
    #[non_exhaustive]
    Outcome, "outcome" {
        Applied = "applied",
        Rejected = "rejected",
        /// The value or class was no longer what the person saw, so nothing was written.
        Stale = "stale",
        HandedOff = "handed_off",
        /// The file could not be written.
        Failed = "failed",
    }
}

/// One change, as a person sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Row {
    /// The key, as its file spells it.
    pub key: String,
    /// The value now. Null is unset.
    pub current: Value,
    /// The value asked for. Null is unset.
    pub new: Value,
    /// How the change is handled.
    pub class: Class,
    /// The file's name, in the target's folder.
    pub file: String,
    /// Whose settings these are: `user` or `project`.
    pub scope: String,
    /// When the change takes effect.
    pub effect: Effect,
    /// What the key does.
    pub description: String,
    /// For a handoff row, the command that makes the change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// What became of the row, once that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
}
