use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::event::Proposal;
use crate::words::words;
use crate::{ProposalId, Seq, SessionId, Target};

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

words! {
    /// Whether a card is open, and what closed it.
    #[non_exhaustive]
    CardStatus, "status" { Pending = "pending", Decided = "decided", Expired = "expired", Cancelled = "cancelled", }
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
    /// Whose settings these are: `user`.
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

/// A proposal, as a person sees it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Card {
    /// The proposal's id.
    pub proposal: ProposalId,
    /// The program whose settings would change.
    pub target: Target,
    /// Whether the card is open, and what closed it.
    pub status: CardStatus,
    /// The model's reason, masked and harmless to print, but not to be trusted.
    pub reason: String,
    /// A row for each change.
    pub rows: Vec<Row>,
    /// The card's latest event. After an apply it is the apply, which undo takes.
    pub seq: Seq,
    /// The session that proposed.
    pub session: SessionId,
    /// When the card expires.
    pub deadline: DateTime<Utc>,
    /// The folder of the rows' files, unless that is Assent's home.
    pub folder: Option<std::path::PathBuf>,
}

impl Card {
    #[doc(hidden)]
    pub fn pending(seq: Seq, session: SessionId, made: &Proposal) -> Self {
        let Proposal { target, reason, rows, deadline, folder } = made.clone();
        let (proposal, status) = (ProposalId(seq), CardStatus::Pending);
        Self {
            proposal,
            target,
            status,
            reason: reason.to_string(),
            rows,
            seq,
            session,
            deadline,
            folder,
        }
    }
}

/// What a set, an undo or a redo did.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Written {
    /// Its event, which undo takes.
    pub seq: Seq,
    /// A row for each key.
    pub rows: Vec<Row>,
}

impl Written {
    #[doc(hidden)]
    pub fn new(seq: Seq, rows: Vec<Row>) -> Self {
        Self { seq, rows }
    }
}

/// An outside edit that would loosen Assent's verdicts, and that no person has confirmed yet.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Held {
    /// The program whose file was edited.
    pub target: Target,
    /// The file's name.
    pub file: String,
    /// The key that was edited.
    pub key: String,
    /// The stricter value that sessions keep. Null is unset.
    pub in_force: Value,
    /// The value in the file. Null is unset.
    pub in_file: Value,
    /// The event that saw the edit.
    pub event: Seq,
}
