//! What came of an undo, a redo, a checkout or a pruning.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::{Digester, Error, Seq};
use crate::files::{ConflictCause, PathChange, UncoveredPath, UndoPlan, without_implied_folders};
use crate::model::{ChangeKind, Omission, Period};

/// What an undo or a redo of files did, or in a dry run would do.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct UndoResult {
    /// The event that records it. A dry run has none.
    pub seq: Option<Seq>,
    /// The covered root. Every path is from here.
    pub root: PathBuf,
    /// The turns whose changes it is about.
    pub turns: Vec<u32>,
    /// What it does to each path.
    pub changes: Vec<WrittenFile>,
    /// The paths that it cannot write without losing later work.
    pub conflicts: Vec<FileConflict>,
    /// What it cannot put back, and never deletes.
    pub uncovered: Vec<UncoveredFile>,
    /// Changes that may be someone else's. They are undone only when their paths are named.
    pub left: Vec<LeftFile>,
    /// A position at which `files.checkout` gives the files as they were before what it reverses.
    pub position_before: Option<Seq>,
    /// Where git's `HEAD` stood, if the changes moved it.
    pub head_before: Option<String>,
    /// The shell commands that move it back, unless someone else has moved it since. Assent runs none of them.
    pub git: Vec<String>,
    /// Give this with the real call, so that it does just what the dry run showed.
    pub shown: String,
}

/// One write of an undo or a redo.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct WrittenFile {
    /// The path.
    pub path: String,
    /// What the write does: a file that comes back is `added`.
    pub change: ChangeKind,
    /// Whether it is a folder.
    pub folder: bool,
    /// Whether later edits to the file are merged in, and so kept.
    pub merged: bool,
    /// Whether what it takes out may be someone else's work.
    pub doubtful: bool,
    /// Whether it comes back as it was when last covered. What was written to it after that is lost.
    pub outdated: bool,
}

/// A path that cannot be put back without losing later work.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FileConflict {
    /// The path.
    pub path: String,
    /// Why.
    pub reason: ConflictCause,
}

/// A file or a folder whose contents Assent does not have. `.` is the whole root.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct UncoveredFile {
    /// The path.
    pub path: String,
    /// Why.
    pub reason: Omission,
    /// Whether it was seen to change. If not, it may have changed all the same.
    pub changed: bool,
}

/// A change that an undo leaves alone, as it may be someone else's.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LeftFile {
    /// The path.
    pub path: String,
    /// The turn in which it changed.
    pub turn: u32,
    /// What was going on then.
    pub during: Period,
}

/// A copy of a session's files as they once were.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CheckedOut {
    /// The new folder.
    pub into: PathBuf,
    /// The last event that had recorded the files by the position that was asked for.
    pub seq: Seq,
    /// How many files and links were written.
    pub files: usize,
    /// What was there too, and is not in the copy.
    pub uncovered: Vec<UncoveredFile>,
}

/// What a pruning of the content store came to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Pruned {
    /// The room that it freed.
    pub freed_bytes: u64,
    /// The room that the store still takes.
    pub kept_bytes: u64,
}

impl UndoResult {
    #[doc(hidden)]
    pub fn of(
        digester: &Digester,
        root: &Path,
        plan: &UndoPlan,
        seq: Option<Seq>,
    ) -> Result<Self, Error> {
        let written = |write: &PathChange| WrittenFile {
            path: write.path.to_string(),
            change: write.kind(),
            folder: write.is_of_folder(),
            merged: plan.merged.contains(&write.path),
            outdated: plan.outdated.contains(&write.path),
            doubtful: plan.taken_in_doubt.contains(&write.path),
        };
        let conflicts = plan.conflicts.iter();
        let left = plan.left_in_doubt.iter();
        Ok(Self {
            seq,
            root: root.to_owned(),
            turns: plan.turns.clone(),
            changes: without_implied_folders(&plan.writes).map(written).collect(),
            conflicts: conflicts
                .map(|(path, reason)| FileConflict { path: path.to_string(), reason: *reason })
                .collect(),
            uncovered: UncoveredFile::list(&plan.uncovered_changes, &plan.uncovered),
            left: left
                .map(|one| LeftFile {
                    path: one.path.to_string(),
                    turn: one.turn,
                    during: one.during,
                })
                .collect(),
            position_before: plan.position_before,
            head_before: plan.head_before.clone(),
            git: plan.git_commands(root),
            shown: plan.fingerprint(digester)?,
        })
    }
}

impl UncoveredFile {
    /// Each path once for each of its reasons, those that changed first.
    pub(super) fn list(changed: &[UncoveredPath], others: &[UncoveredPath]) -> Vec<Self> {
        let others = others.iter().map(|one| (one, false));
        let all: BTreeMap<_, _> = others.chain(changed.iter().map(|one| (one, true))).collect();
        let mut list = Vec::new();
        for (UncoveredPath { path, reason }, changed) in all {
            list.push(Self { path: path.to_string(), reason: *reason, changed });
        }
        list.sort_by_key(|one| !one.changed);
        list
    }
}

impl CheckedOut {
    #[doc(hidden)]
    pub fn new(into: PathBuf, seq: Seq, files: usize, uncovered: &[UncoveredPath]) -> Self {
        Self { into, seq, files, uncovered: UncoveredFile::list(&[], uncovered) }
    }
}

impl Pruned {
    #[doc(hidden)]
    pub fn new(freed_bytes: u64, kept_bytes: u64) -> Self {
        Self { freed_bytes, kept_bytes }
    }
}
