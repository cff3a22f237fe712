//! The confined calls that the gate has let through, by which a starting command learns whose it is.

use serde::{Deserialize, Serialize};

use crate::base::{Seq, SessionId};

/// What a receipt says of a call that runs confined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConfinedRun {
    /// If it runs, it has the network.
    pub network: bool,
    /// A keyed digest of each command in it that is confined.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<String>,
    /// For one that has a glob or a variable, a digest of the words before that.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub beginnings: Vec<String>,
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

/// The digests by which a starting command's call is found.
pub struct CommandDigests {
    pub whole: String,
    pub beginnings: Vec<String>,
}

impl ConfinedCall {
    pub fn runs(&self, command: &CommandDigests) -> bool {
        self.run.commands.contains(&command.whole)
    }

    /// Whether it has a glob or a variable that could have come to this command.
    pub fn may_expand_to(&self, command: &CommandDigests) -> bool {
        self.run.beginnings.iter().any(|digest| command.beginnings.contains(digest))
    }

    /// Whether it is not done, and a command that starts now could be its.
    pub fn may_be_starting(&self, command: &CommandDigests) -> bool {
        self.stage != CallStage::Done && (self.runs(command) || self.may_expand_to(command))
    }

    pub fn has_network(&self) -> bool {
        self.run.network && self.stage != CallStage::Asked
    }
}
