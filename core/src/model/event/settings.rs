//! The data of the events about settings: outside edits, cards and writes.

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use crate::base::{Class, Key, Masked, Outcome, Problem, ProposalId, Row, Seq, Target};
use crate::model::{FileEdit, FileOutcome, FileResult, Hold, LeafChange};

/// How a target's files differ from what the log knew of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ObservedChanges {
    pub target: Target,
    pub files: Vec<ObservedFile>,
    pub changes: Vec<ObservedChange>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ObservedFile {
    pub file: String,
    pub broken: Option<Masked>,
    /// For a file that has never been readable: the strictest that it might imply for Assent's own keys.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assumed: Vec<(String, Value)>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ObservedChange {
    #[serde(flatten)]
    pub leaf: LeafChange,
    pub held: Option<Hold>,
    /// For an edit of a key that the catalog has, the class that it would have had on a card.
    pub class: Option<Class>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub target: Target,
    pub reason: Masked,
    pub rows: Vec<Row>,
    pub deadline: DateTime<Utc>,
    /// Where another program's files were. Assent's own move with its home.
    pub folder: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProposalRefusal {
    pub target: Target,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CardClosing {
    pub proposal: ProposalId,
    /// For a decision, what became of each row of the card.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<RowOutcome>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowOutcome {
    pub key: String,
    pub outcome: Outcome,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Confirmation {
    pub target: Target,
    pub key: String,
    pub current: Value,
    pub new: Value,
    pub class: Class,
    pub proposal: Option<ProposalId>,
}

/// Why settings are written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "by", rename_all = "snake_case")]
pub enum WriteCause {
    Set,
    Install,
    Uninstall,
    Preset {
        name: String,
    },
    Proposal {
        proposal: ProposalId,
    },
    /// A held outside edit was confirmed.
    Keep {
        of: Seq,
    },
    Undo {
        of: Seq,
    },
    Redo {
        of: Seq,
    },
}

/// All that is needed to finish a write after a crash, or to reverse it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WriteIntent {
    pub target: Target,
    pub cause: WriteCause,
    pub rows: Vec<Row>,
    #[serde(rename = "parts")]
    pub leaves: Vec<LeafChange>,
    pub files: Vec<FileEdit>,
    /// Tables that this write adds a header for, which an undo takes away again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub new_tables: Vec<(String, Key)>,
    /// The rows hold only Assent's own entries in a host's files.
    #[serde(default, skip_serializing_if = "std::ops::Not::not", rename = "wiring")]
    pub only_host_entries: bool,
}

/// What came of a write.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WriteOutcome {
    pub target: Target,
    pub cause: WriteCause,
    pub intent: Seq,
    pub rows: Vec<Row>,
    pub files: Vec<FileResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnchangedRows {
    pub target: Target,
    pub rows: Vec<Row>,
}

impl WriteOutcome {
    pub fn wrote(&self, file: &str) -> bool {
        self.files
            .iter()
            .any(|result| result.file == file && result.outcome == FileOutcome::Written)
    }

    /// Whether the file was to be written, and was not.
    pub fn missed(&self, file: &str) -> bool {
        self.files
            .iter()
            .any(|result| result.file == file && result.outcome != FileOutcome::Written)
    }
}
