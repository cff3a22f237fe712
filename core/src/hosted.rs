//! What the log knows of a session that runs inside a host with permission prompts of its own.

use serde::{Deserialize, Serialize};

use crate::secrets::Masked;
use crate::{Mode, Seq};

/// The host's side of a session, as its start records it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hosting {
    /// The host's own id for the session or the sub-agent.
    pub id: Masked,
    /// Whether the host can put one of Assent's questions to the person.
    pub asks: bool,
    /// Globs for the host's own plan files, which a planner may write.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plans: Vec<String>,
}

/// What a host says of its own mode and sandbox.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// Its own word for its mode.
    pub said: Masked,
    pub mode: Mode,
    /// The built-in profile that its sandbox amounts to. Some modes say nothing of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
}

/// What a session's events have added to its [`Hosting`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Heard {
    pub report: Option<Report>,
    /// The session has been restored, and the host has not reported since.
    pub resumed: bool,
    /// The model holds the static prompt.
    pub briefed: bool,
    /// The host's ids for the calls that have not been seen to run, each with its receipt.
    pub calls: Vec<(Masked, Seq)>,
}

impl Heard {
    pub fn receipt_of(&self, call: &Masked) -> Option<Seq> {
        self.calls.iter().rfind(|(id, _)| id == call).map(|(_, seq)| *seq)
    }
}
