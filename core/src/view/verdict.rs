//! The gate's answers and questions, as the handles give them.

use serde::Serialize;

use crate::base::{Masked, Seq, SessionId, is_abridged};
use crate::model::{Receipt, Requirement, Role, Session, Sessions, Verdict};

/// The gate's answer to one action.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Checked"))]
pub struct CheckResult {
    /// Whether the action may go ahead.
    pub verdict: Verdict,
    /// What decided: a row of the table, a listed rule, or a remembered answer.
    pub rule: String,
    /// Why, in words for the model.
    pub reason: String,
    /// The receipt's position, which names the question if the verdict is to ask.
    pub seq: Seq,
    /// The new tag, to show the model, if its capabilities have changed since it last got one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    /// Whether it is a command that the kernel will hold to the session's permissions.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub confined: bool,
}

impl CheckResult {
    #[doc(hidden)]
    pub fn of(seq: Seq, receipt: &Receipt) -> Self {
        let Receipt { verdict, rule, reason, tag, .. } = receipt;
        Self {
            verdict: *verdict,
            rule: rule.to_string(),
            reason: reason.to_string(),
            seq,
            tag: tag.clone(),
            confined: receipt.is_wholly_confined(),
        }
    }
}

/// An action that waits for the person's answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Ask {
    /// The receipt's position, which names the question.
    pub seq: Seq,
    /// The session that asked.
    pub session: SessionId,
    /// Its role, if it is a child.
    pub role: Option<Role>,
    /// The action as its receipt has it: masked, and cut with `…` if it is long.
    pub action: String,
    /// The folder that it starts from, unless that is the workspace.
    pub cwd: Option<String>,
    /// For a command, each simple command in it, and `> PATH` for each file that it names to write.
    pub parts: Vec<String>,
    /// Whether to show `parts` too, because `action` is cut or holds a mask.
    pub show_parts: bool,
    /// Why it needs an answer.
    pub reason: String,
}

impl Ask {
    fn of(seq: Seq, asker: &Session, receipt: &Receipt) -> Self {
        let is_command = receipt.requirements.iter().any(Requirement::is_command);
        let part = |requirement: &Requirement<Masked>| match requirement {
            Requirement::Run { text, .. } => Some(text.to_string()),
            Requirement::Write(_) if is_command => {
                requirement.subject().map(|path| format!("> {path}"))
            }
            _ => None,
        };
        let action = receipt.action.to_string();
        let parts: Vec<_> = receipt.requirements.iter().filter_map(part).collect();
        Self {
            seq,
            session: asker.id,
            show_parts: !parts.is_empty() && is_abridged(&action),
            role: asker.role,
            action,
            cwd: receipt.cwd.as_ref().map(ToString::to_string),
            parts,
            reason: receipt.reason.to_string(),
        }
    }
}

/// The asks of running sessions that wait for an answer, oldest first.
pub fn open_asks(sessions: &Sessions) -> Vec<Ask> {
    let mut asks = Vec::new();
    for lineage in sessions.lineages() {
        let asker = lineage.session();
        if !asker.open_asks.is_empty() && lineage.is_running() {
            asks.extend(asker.open_asks.iter().map(|(&seq, receipt)| Ask::of(seq, asker, receipt)));
        }
    }
    asks.sort_by_key(|ask| ask.seq);
    asks
}
