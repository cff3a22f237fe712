//! The confined calls that the gate has let through, by which a starting command learns whose it is.

use serde::{Deserialize, Serialize};

use crate::base::{Seq, SessionId};

/// What a receipt says of a call that runs confined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConfinedRun {
    /// If it runs, it has the network.
    pub network: bool,
    /// A keyed digest of each command in it that is confined.
    pub commands: Vec<String>,
    /// One of those will have another text when it starts.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_unknown_words: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConfinedCall {
    pub receipt: Seq,
    pub session: SessionId,
    pub root: SessionId,
    pub run: ConfinedRun,
    pub stage: CallStage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallStage {
    /// It waits for a person's answer.
    Asked,
    Open,
    /// Kept, because a host may report a background command as done before it starts.
    Done,
}

impl ConfinedCall {
    pub fn runs(&self, command_digest: &str) -> bool {
        self.run.commands.iter().any(|digest| digest == command_digest)
    }

    /// Whether it is not done, and a command that starts now could be its.
    pub fn may_be_starting(&self, command_digest: &str) -> bool {
        self.stage != CallStage::Done && (self.runs(command_digest) || self.run.has_unknown_words)
    }
}
