//! An undo or a redo, worked out against the present files.
//!
//! Undo appends: the undos form a stack, and a redo reverses the writes of the top one.
//!
//! ```text
//!  turn 1 ── turn 2 ── undo ── undo ── redo ── undo
//!                      (2)     (1)     (1)     (1)      whose changes it is about
//! ```

use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::compare::{PathChange, UncoveredPath, listed};
use super::git::command_to_move_back;
use super::history::{FileHistory, Standing, Step};
use super::reversal::{ConflictCause, Reversal};
use super::selection::{Range, Selection};
use super::tree::{Files, Node, Objects, encode, load};
use crate::base::{Code, Digest, Digester, Error, FilePath, Seq};
use crate::model::{GitHead, Omission, Period};

/// Its serialized form is a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UndoPlan {
    /// In the order of their paths.
    pub writes: Vec<PathChange>,
    pub merged: BTreeSet<FilePath>,
    /// The changes that it takes out, each by its step and its path.
    pub undone: Vec<(Seq, FilePath)>,
    /// Those that it was asked to take out, and cannot.
    pub passed_over: Vec<(Seq, FilePath)>,
    pub turns: Vec<u32>,
    pub conflicts: Vec<(FilePath, ConflictCause)>,
    /// What may have changed too, and cannot be put back.
    pub uncovered: Vec<UncoveredPath>,
    /// What is not covered, and is not known to have changed.
    pub unwatched: Vec<UncoveredPath>,
    pub left: Vec<LeftChange>,
    /// The arguments of each git command that moves `HEAD` back.
    pub git: Vec<Vec<String>>,
}

/// A change that may be someone else's, and was not named.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftChange {
    pub path: FilePath,
    pub turn: u32,
    pub during: Period,
}

impl UndoPlan {
    /// `None` if it has been pruned.
    pub fn load(objects: &dyn Objects, digest: Digest) -> Result<Option<Self>, Error> {
        load(objects, digest)
    }

    /// The files that its writes lead to.
    pub fn applied_to(&self, mut files: Files) -> Files {
        for write in &self.writes {
            match write.after {
                Some(node) => files.insert(write.path.clone(), node),
                None => files.remove(&write.path),
            };
        }
        files
    }

    /// What is left of it without the writes to these paths.
    pub fn without(mut self, is_unwritten: impl Fn(&FilePath) -> bool) -> Self {
        self.writes.retain(|write| !is_unwritten(&write.path));
        self.undone.retain(|(_, path)| !is_unwritten(path));
        self
    }

    /// Names what a person is shown of it, so that they approve nothing else.
    pub fn fingerprint(&self, digester: &Digester) -> Result<String, Error> {
        Ok(digester.digest(encode(&(&self.writes, &self.conflicts))?))
    }

    /// As shell commands.
    pub fn git_commands(&self, root: &Path) -> Vec<String> {
        let root = root.to_string_lossy();
        let line = |arguments: &Vec<String>| {
            let arguments = arguments.iter().map(String::as_str);
            shlex::try_join(["git", "-C", &root].into_iter().chain(arguments)).ok()
        };
        self.git.iter().filter_map(line).collect()
    }

    fn of(reversal: Reversal<'_>) -> Self {
        let writes = reversal.writes();
        let uncovered = reversal.uncovered.into_iter();
        Self {
            writes,
            merged: reversal.merged,
            conflicts: reversal.conflicts.into_iter().collect(),
            uncovered: uncovered.map(|(path, reason)| UncoveredPath { path, reason }).collect(),
            ..Self::default()
        }
    }
}

/// A plan with no writes and no conflicts means that there is nothing to undo.
pub fn plan_undo(
    objects: &dyn Objects,
    history: &FileHistory,
    selection: &Selection,
    present: &Files,
    head: Option<&GitHead>,
) -> Result<UndoPlan, Error> {
    let undo = Undo { history, selection };
    let all: Vec<_> = history.steps.iter().filter(|step| selection.has_step(step)).collect();
    let mut steps = &all[..];
    if selection.range == Range::LastTurn {
        steps = undo.back_to_last_turn_that_stands(objects, present, steps)?;
    }
    let reversal = undo.reversal(objects, present, steps)?;

    let (mut undone, mut passed_over) = (Vec::new(), Vec::new());
    let mut turns = Vec::new();
    for (step, change) in undo.changes(steps) {
        let list = if reversal.leaves_alone(&change.path) { &mut passed_over } else { &mut undone };
        list.push((step.seq, change.path.clone()));
        turns.push(step.author.turn);
    }
    let mut plan = UndoPlan { undone, passed_over, ..UndoPlan::of(reversal) };
    plan.turns = turns.into_iter().sorted().dedup().collect();
    plan.uncovered = undo.uncovered(steps).chain(plan.uncovered).sorted().dedup().collect();
    plan.unwatched = selection.uncovered_among(present);
    plan.unwatched.extend(history.gaps_in(selection.turns(steps)));
    plan.left = undo.left(steps);
    if selection.is_whole() {
        plan.git = command_to_move_back(undo.head_before(steps), head);
    }
    Ok(plan)
}

/// The plan, after the undo that it reverses.
pub fn plan_redo(
    objects: &dyn Objects,
    history: &FileHistory,
    present: &Files,
) -> Result<(Seq, UndoPlan), Error> {
    let Some((seq, undo)) = history.undos.last() else {
        return Err(Error::new(Code::NothingToUndo, "this session has no undo of files to redo")
            .with_hint(
                "`assent changes` shows what stands; settings have `assent settings redo`",
            ));
    };
    let Some(undo) = undo else {
        let message =
            format!("the undo at {seq} cannot be redone: {}", Omission::Pruned.explanation());
        return Err(Error::new(Code::NotReversible, message)
            .with_hint("files.keep_days and files.max_store_mb say how much is kept"));
    };
    let plan = UndoPlan::of(Reversal::of(objects, present, &undo.writes)?);
    Ok((*seq, UndoPlan { turns: undo.turns.clone(), ..plan }))
}

#[derive(Clone, Copy)]
struct Undo<'a> {
    history: &'a FileHistory,
    selection: &'a Selection,
}

impl<'a> Undo<'a> {
    /// The steps from that turn on. Those of later turns come to nothing, and are undone with it.
    fn back_to_last_turn_that_stands<'s>(
        self,
        objects: &dyn Objects,
        present: &Files,
        steps: &'s [&'a Step],
    ) -> Result<&'s [&'a Step], Error> {
        let mut first = steps.len();
        for turn in steps.chunk_by(|a, b| a.author.turn == b.author.turn).rev() {
            first -= turn.len();
            let is_pruned = self.uncovered(turn).any(|one| one.reason == Omission::Pruned);
            let has_changes = self.changes(turn).next().is_some();
            if is_pruned
                || has_changes && self.reversal(objects, present, &steps[first..])?.has_work()
            {
                break;
            }
        }
        Ok(&steps[first..])
    }

    fn reversal<'p>(
        self,
        objects: &dyn Objects,
        present: &'p Files,
        steps: &[&'a Step],
    ) -> Result<Reversal<'p>, Error> {
        Reversal::of(objects, present, self.changes(steps).map(|(_, change)| change))
    }

    /// The changes to take out, oldest first.
    fn changes(self, steps: &[&'a Step]) -> impl Iterator<Item = (&'a Step, &'a PathChange)> {
        let steps = steps.iter().filter(move |step| self.selection.may_undo(step));
        let all = steps.flat_map(|&step| step.changes.iter().map(move |change| (step, change)));
        all.filter(move |(step, change)| self.is_meant(change) && self.is_due(step, &change.path))
    }

    /// A named file brings back the folders that went with it, and takes away those that came with it.
    fn is_meant(self, change: &PathChange) -> bool {
        let is_folder = |node: Option<Node>| node.is_some_and(Node::is_folder);
        let folder_went = is_folder(change.before) && !is_folder(change.after);
        let folder_came = change.before.is_none() && is_folder(change.after);
        self.selection.has_path(&change.path)
            || (folder_went || folder_came) && self.selection.leads_to_named(&change.path)
    }

    fn is_due(self, step: &Step, path: &FilePath) -> bool {
        match self.history.standing(step, path) {
            Standing::Stands => true,
            Standing::PassedOver => {
                self.selection.range != Range::LastTurn || !self.selection.is_whole()
            }
            Standing::Undone => false,
        }
    }

    fn uncovered(self, steps: &[&'a Step]) -> impl Iterator<Item = UncoveredPath> {
        let steps = steps.iter().filter(move |step| self.selection.may_undo(step));
        let all = steps.flat_map(|step| &step.uncovered);
        all.filter(move |one| self.selection.touches(&one.path)).cloned()
    }

    fn left(self, steps: &[&Step]) -> Vec<LeftChange> {
        let mut left = Vec::new();
        for step in steps.iter().filter(|step| !self.selection.may_undo(step)) {
            for change in listed(&step.changes) {
                if self.history.standing(step, &change.path) != Standing::Undone {
                    let path = change.path.clone();
                    left.push(LeftChange { path, turn: step.author.turn, during: step.during });
                }
            }
        }
        left
    }

    /// Where `HEAD` stood before the first of these steps that moved it.
    fn head_before(self, steps: &[&'a Step]) -> Option<&'a GitHead> {
        let mut own = steps.iter().filter(|step| self.selection.may_undo(step));
        let (before, _) = own.find_map(|step| step.head_move.as_ref())?;
        before.as_ref()
    }
}
