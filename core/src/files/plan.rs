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

use super::choice::Choice;
use super::compare::{PathChange, UncoveredPath};
use super::git::{HeadMove, commands_to_move_back, describe_head, lead_to};
use super::history::{FileHistory, PastUndo, Step};
use super::reversal::{ConflictCause, Reversal};
use super::selection::Selection;
use super::tree::{Files, Objects, encode, load};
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
    pub skipped: Vec<(Seq, FilePath)>,
    pub turns: Vec<u32>,
    /// Where in the log the files were as it would have them.
    pub position_before: Option<Seq>,
    pub conflicts: Vec<(FilePath, ConflictCause)>,
    /// What has changed too, and cannot be put back.
    pub uncovered_changes: Vec<UncoveredPath>,
    /// All that is not covered, whether or not it has changed.
    pub uncovered: Vec<UncoveredPath>,
    /// The paths that it brings back as they were last covered, which is not as they last were.
    pub outdated: BTreeSet<FilePath>,
    /// If a bare undo stops at a turn that it cannot undo, the last earlier one that can be.
    pub earlier_turn: Option<u32>,
    /// The paths from which it takes a change that may be someone else's.
    pub taken_in_doubt: BTreeSet<FilePath>,
    /// The changes that it leaves for that reason.
    pub left_in_doubt: Vec<LeftChange>,
    /// Where `HEAD` stood, if these changes moved it.
    pub head_before: Option<String>,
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
    pub fn without(mut self, is_dropped: impl Fn(&FilePath) -> bool) -> Self {
        self.writes.retain(|write| !is_dropped(&write.path));
        self.undone.retain(|(_, path)| !is_dropped(path));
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

    fn of(reversal: &Reversal<'_>) -> Self {
        let uncovered = reversal.uncovered.clone().into_iter();
        Self {
            writes: reversal.writes(),
            merged: reversal.merged.clone(),
            conflicts: reversal.conflicts.clone().into_iter().collect(),
            uncovered_changes: uncovered
                .map(|(path, reason)| UncoveredPath { path, reason })
                .collect(),
            ..Self::default()
        }
    }

    /// `first` is the first of the undone steps that moved `HEAD`.
    fn advise_on_head(&mut self, history: &FileHistory, first: &Step, now: &GitHead) {
        let Some(HeadMove { from: Some(before), .. }) = &first.head_move else { return };
        if before == now {
            return;
        }
        self.head_before = Some(describe_head(before));
        let since = history.steps.iter().filter(|step| step.seq >= first.seq);
        let own = since.filter(|step| step.seq == first.seq || step.during.is_undone_unnamed());
        if lead_to(own.flat_map(|step| &step.head_move), now) {
            self.git = commands_to_move_back(before, now);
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
    let choice = Choice::of(objects, history, selection, present)?;
    let reversal = choice.reversal(objects)?;
    let mut plan = UndoPlan::of(&reversal);
    for (step, change) in choice.changes() {
        let path = change.path.clone();
        if step.during != Period::Call {
            plan.taken_in_doubt.insert(path.clone());
        }
        if reversal.leaves_alone(&path) {
            plan.skipped.push((step.seq, path));
        } else {
            plan.undone.push((step.seq, path));
        }
        plan.turns.push(step.author.turn);
    }
    plan.turns = plan.turns.into_iter().sorted().dedup().collect();
    plan.position_before = choice.steps().first().map(|step| step.position_before());
    plan.uncovered_changes =
        choice.uncovered_changes().chain(plan.uncovered_changes).sorted().dedup().collect();
    plan.uncovered = selection.uncovered_among(present);
    plan.uncovered.extend(history.gaps_in(selection.turns(choice.steps())));
    plan.outdated = choice.recovered_paths().cloned().collect();
    if selection.is_default() && !reversal.has_work() {
        plan.earlier_turn = choice.earlier_turn_with_work(objects)?;
    }
    plan.left_in_doubt = choice.left_in_doubt();
    if let (Some(first), Some(head)) = (choice.first_to_move_head(), head) {
        plan.advise_on_head(history, first, head);
    }
    Ok(plan)
}

/// The position of the undo that is to be redone, and the plan that does it.
pub fn plan_redo(
    objects: &dyn Objects,
    history: &FileHistory,
    present: &Files,
) -> Result<(Seq, UndoPlan), Error> {
    let last = history.undos.iter().rfind(|undo| !undo.is_given_up).or(history.undos.last());
    let Some(PastUndo { seq, plan, .. }) = last else {
        return Err(Error::new(Code::NothingToUndo, "this session has no undo of files to redo")
            .with_hint(
                "`assent changes` shows what stands; settings have `assent settings redo`",
            ));
    };
    let Some(undo) = plan else {
        let message =
            format!("the undo at {seq} cannot be redone: {}", Omission::Pruned.explanation());
        return Err(Error::new(Code::NotReversible, message)
            .with_hint("files.keep_days and files.max_store_mb say how much is kept"));
    };
    let mut plan = UndoPlan::of(&Reversal::of(objects, present, &undo.writes, &BTreeSet::new())?);
    plan.turns.clone_from(&undo.turns);
    plan.position_before = Some(seq.previous());
    Ok((*seq, plan))
}
