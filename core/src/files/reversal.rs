//! The writes that take some changes out of the present files, and keep every other.
//!
//! Each path is reversed by itself first. The results must then make a tree: a folder that still
//! holds something stays, and nothing is put beneath what is no folder.

use std::collections::{BTreeMap, BTreeSet};

use super::compare::{PathChange, join_runs};
use super::merge::{Reversed, reverse};
use super::tree::{Files, Node, Objects};
use crate::base::{Error, FilePath, words};
use crate::model::Omission;

/// For a folder that must come back to hold a file, and whose own mode is not known.
const USUAL_FOLDER: Node = Node::Folder { mode: 0o755 };

words! {
    /// Why a path cannot be put back without losing later work.
    #[non_exhaustive]
    ConflictCause, "cause of a conflict" {
        Edited = "edited",
        Deleted = "deleted",
        FolderInUse = "folder_in_use",
        NoFolder = "no_folder",
        OnlyCopy = "only_copy",
    }
}

impl ConflictCause {
    /// The cause in words.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Edited => {
                "it was changed since in the same or neighbouring lines, or cannot be merged as text"
            }
            Self::Deleted => "it was deleted since",
            Self::FolderInUse => "a folder that holds other files is in its place",
            Self::NoFolder => "a link or a file has replaced its folder",
            Self::OnlyCopy => {
                "it may be all that is left of a path that was not covered; name it to remove it"
            }
        }
    }
}

pub(super) struct Reversal<'a> {
    present: &'a Files,
    /// What each path is to hold, where that is not what it holds.
    wanted: BTreeMap<FilePath, Option<Node>>,
    pub(super) merged: BTreeSet<FilePath>,
    pub(super) conflicts: BTreeMap<FilePath, ConflictCause>,
    pub(super) uncovered: BTreeMap<FilePath, Omission>,
    /// Folders that would go, and hold something that stays.
    kept_folders: BTreeSet<FilePath>,
}

impl<'a> Reversal<'a> {
    /// `changes` are oldest first.
    pub(super) fn of<'c>(
        objects: &dyn Objects,
        present: &'a Files,
        changes: impl IntoIterator<Item = &'c PathChange>,
        possible_only_copies: &BTreeSet<&FilePath>,
    ) -> Result<Self, Error> {
        let mut reversal = Self {
            present,
            wanted: BTreeMap::new(),
            merged: BTreeSet::new(),
            conflicts: BTreeMap::new(),
            uncovered: BTreeMap::new(),
            kept_folders: BTreeSet::new(),
        };
        for change in join_runs(changes).iter().rev() {
            if !reversal.leaves_alone(&change.path) {
                reversal.take_out(objects, change)?;
            }
        }
        reversal.wanted.retain(|path, node| present.get(path) != node.as_ref());
        reversal.keep_files(possible_only_copies);
        reversal.keep_folders_in_use();
        reversal.restore_folders_above();
        Ok(reversal)
    }

    /// In the order of their paths.
    pub(super) fn writes(&self) -> Vec<PathChange> {
        let write = |(path, &after): (&FilePath, &Option<Node>)| PathChange {
            path: path.clone(),
            before: self.present.get(path).copied(),
            after,
        };
        self.wanted.iter().map(write).collect()
    }

    pub(super) fn has_work(&self) -> bool {
        !self.wanted.is_empty() || !self.conflicts.is_empty()
    }

    /// Whether a path's changes could not be taken out.
    pub(super) fn leaves_alone(&self, path: &FilePath) -> bool {
        self.conflicts.contains_key(path)
            || self.uncovered.contains_key(path)
            || self.kept_folders.contains(path)
    }

    /// What a path will hold.
    fn result(&self, path: &FilePath) -> Option<Node> {
        match self.wanted.get(path) {
            Some(&wanted) => wanted,
            None => self.present.get(path).copied(),
        }
    }

    fn take_out(&mut self, objects: &dyn Objects, change: &PathChange) -> Result<(), Error> {
        let path = &change.path;
        let mut on_the_way = path.folders_above().chain([path.clone()]);
        if let Some(reason) = on_the_way.find_map(|step| self.present.get(&step)?.omission()) {
            self.uncovered.insert(path.clone(), reason);
            return Ok(());
        }
        let now = self.result(path);
        match reverse(objects, change, now)? {
            Reversed::To { node, merged } => {
                self.wanted.insert(path.clone(), node);
                if merged {
                    self.merged.insert(path.clone());
                }
            }
            Reversed::Conflict if now.is_none() => self.conflict(path, ConflictCause::Deleted),
            Reversed::Conflict => self.conflict(path, ConflictCause::Edited),
            Reversed::Pruned => {
                self.wanted.remove(path);
                self.uncovered.insert(path.clone(), Omission::Pruned);
            }
        }
        Ok(())
    }

    fn conflict(&mut self, path: &FilePath, cause: ConflictCause) {
        self.wanted.remove(path);
        self.conflicts.insert(path.clone(), cause);
    }

    fn keep_files(&mut self, paths: &BTreeSet<&FilePath>) {
        for &path in paths {
            let is_file = self.present.get(path).is_some_and(|node| !node.is_folder());
            if is_file && self.result(path).is_none() {
                self.conflict(path, ConflictCause::OnlyCopy);
            }
        }
    }

    /// The deepest first, as one that stays keeps those above it.
    fn keep_folders_in_use(&mut self) {
        for write in self.writes().iter().rev() {
            let path = &write.path;
            let ends_folder = write.before.is_some_and(Node::is_folder)
                && !write.after.is_some_and(Node::is_folder);
            if !ends_folder || !self.will_hold_something(path) {
                continue;
            }
            if write.after.is_some() {
                self.conflict(path, ConflictCause::FolderInUse);
            } else {
                self.wanted.remove(path);
                self.kept_folders.insert(path.clone());
            }
        }
    }

    fn will_hold_something(&self, folder: &FilePath) -> bool {
        let present = self.present.range(folder.beneath()).map(|(path, _)| path);
        let wanted = self.wanted.range(folder.beneath()).map(|(path, _)| path);
        present.chain(wanted).any(|path| self.result(path).is_some())
    }

    /// Brings back the folders that are missing above what is put back.
    fn restore_folders_above(&mut self) {
        for write in self.writes().iter().filter(|write| write.after.is_some()) {
            let above: Vec<_> = write.path.folders_above().collect();
            if above.iter().any(|folder| self.result(folder).is_some_and(|node| !node.is_folder()))
            {
                self.conflict(&write.path, ConflictCause::NoFolder);
                continue;
            }
            for folder in above {
                if self.result(&folder).is_none() {
                    self.wanted.insert(folder, Some(USUAL_FOLDER));
                }
            }
        }
    }
}
