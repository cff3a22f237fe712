use serde::{Deserialize, Serialize};

use super::{Band, Need, Receipt};
use crate::state::State;
use crate::{Role, Seq, SessionId};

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
    /// Show them when `action` is cut or holds a mask.
    pub parts: Vec<String>,
    /// Why it needs an answer.
    pub reason: String,
}

impl Ask {
    #[doc(hidden)]
    pub fn of(state: &State, seq: Seq, session: SessionId, receipt: &Receipt) -> Self {
        let runs = receipt.needs.iter().any(|need| matches!(need, Need::Run { .. }));
        let part = |need: &Need<_>| match need {
            Need::Run { text, .. } => Some(ToString::to_string(text)),
            Need::Write(_) if runs => need.subject().map(|path| format!("> {path}")),
            _ => None,
        };
        Self {
            seq,
            session,
            role: state.sessions.get(&session).and_then(|asker| asker.role),
            action: receipt.action.to_string(),
            cwd: receipt.cwd.as_ref().map(ToString::to_string),
            parts: receipt.needs.iter().filter_map(part).collect(),
            reason: receipt.reason.to_string(),
        }
    }
}

/// An answer that holds for the same action, in a session and its children, until it is revoked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Remembered {
    /// The answer's position, by which it is revoked.
    pub seq: Seq,
    /// The session that it was given for.
    pub session: SessionId,
    /// The action, as its receipt has it.
    pub action: String,
    /// Whether the answer was yes.
    pub approved: bool,
    /// Whether it is spent by its first use, as a yes for a host that cannot wait for one is.
    #[serde(default)]
    pub once: bool,
    pub(crate) band: Band,
    pub(crate) id: String,
}

impl Remembered {
    #[doc(hidden)]
    pub fn of(seq: Seq, session: SessionId, receipt: &Receipt, approved: bool) -> Option<Self> {
        let (band, id) = receipt.question.clone()?;
        Some(Self {
            seq,
            session,
            action: receipt.action.to_string(),
            approved,
            once: false,
            band,
            id,
        })
    }
}
