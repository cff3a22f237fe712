//! The data of the events about a workspace's files: looks, undos and pruning.
//!
//! A digest names an object in the content store. However many paths an event is about, it lists only a few.

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::base::{Digest, Masked, Seq};
use crate::model::{Author, ChangeKind, GitHead, Omission, Period};

/// What a look at a covered root found.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub root: PathBuf,
    /// The tree that the log had. A first look has none.
    pub before: Option<Digest>,
    pub after: Digest,
    pub head_before: Option<GitHead>,
    pub head: Option<GitHead>,
    pub during: Period,
    /// Who may have made the changes, the likeliest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub authors: Vec<Author>,
    /// For a first look, only the count.
    pub changed: PathSample,
    /// The first few paths that may have changed too, and are not covered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub uncovered: Vec<ListedOmission>,
    /// It ran out of time, so the tree has some files as an earlier look found them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
}

/// How many paths changed, and the first few.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PathSample {
    pub count: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<ListedChange>,
}

impl PathSample {
    /// How many are not listed.
    pub fn unlisted(&self) -> usize {
        self.count.saturating_sub(self.paths.len())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedChange {
    pub path: Masked,
    pub change: ChangeKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedOmission {
    pub path: Masked,
    pub reason: Omission,
}

/// A look was due, and was not made or not finished.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MissedLook {
    pub root: PathBuf,
    pub reason: Omission,
    pub error: Option<Masked>,
}

/// With its plan, all that is needed to finish an undo or a redo after a crash.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UndoIntent {
    pub root: PathBuf,
    pub plan: Digest,
    pub before: Digest,
    /// The tree that the plan leads to.
    pub after: Digest,
    /// For a redo, the undo that it reverses.
    pub redoes: Option<Seq>,
    /// For an undo, the last few looks whose changes it reverses.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reverses: Vec<Seq>,
    pub writes: PathSample,
}

/// What came of an undo or a redo.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UndoOutcome {
    pub root: PathBuf,
    pub intent: Seq,
    pub redoes: Option<Seq>,
    /// The part of the plan that was carried out.
    pub plan: Digest,
    /// `None` if the content store failed, so that the tree is not known.
    pub after: Option<Digest>,
    pub written: PathSample,
    /// Why some or all of the plan was not carried out.
    pub error: Option<Masked>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pruning {
    /// The last event whose contents are no longer kept.
    pub through: Seq,
    pub oldest_kept: Option<DateTime<Utc>>,
    /// The covered roots of which nothing is kept.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forgotten: Vec<PathBuf>,
    pub freed_bytes: u64,
}
