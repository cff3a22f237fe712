//! Which changes an undo takes out, given what the person named and what still stands.

use std::collections::{BTreeMap, BTreeSet};

use super::compare::{PathChange, UncoveredPath, join_runs, without_implied_folders};
use super::history::{FileHistory, Standing, Step};
use super::plan::LeftChange;
use super::reversal::Reversal;
use super::selection::{Range, Selection};
use super::tree::{Files, Node, Objects};
use crate::base::{Error, FilePath};
use crate::model::{Omission, Period};

pub(super) struct Choice<'a> {
    history: &'a FileHistory,
    selection: &'a Selection,
    present: &'a Files,
    /// Oldest first.
    steps: Vec<&'a Step>,
    /// The changes to take out, oldest first.
    changes: Vec<(&'a Step, &'a PathChange)>,
}

impl<'a> Choice<'a> {
    pub(super) fn of(
        objects: &dyn Objects,
        history: &'a FileHistory,
        selection: &'a Selection,
        present: &'a Files,
    ) -> Result<Self, Error> {
        let steps = history.steps.iter().filter(|step| selection.has_step(step)).collect();
        let all = Self::new(history, selection, present, steps);
        match selection.range {
            Range::LastTurn => all.back_to_last_turn_that_stands(objects),
            Range::Turn(_) | Range::Call(_) | Range::All => Ok(all),
        }
    }

    fn new(
        history: &'a FileHistory,
        selection: &'a Selection,
        present: &'a Files,
        steps: Vec<&'a Step>,
    ) -> Self {
        let mut choice = Self { history, selection, present, steps, changes: Vec::new() };
        choice.changes = choice.without_later_edits(choice.named_changes().collect());
        choice
    }

    pub(super) fn changes(&self) -> impl Iterator<Item = (&'a Step, &'a PathChange)> {
        self.changes.iter().copied()
    }

    pub(super) fn steps(&self) -> &[&'a Step] {
        &self.steps
    }

    /// Later turns are kept in the choice: they need no write, as when the person has reverted
    /// them by hand, and so they count as undone too.
    fn back_to_last_turn_that_stands(self, objects: &dyn Objects) -> Result<Self, Error> {
        let mut first = self.steps.len();
        for steps in self.steps.chunk_by(|a, b| a.author.turn == b.author.turn).rev() {
            first -= steps.len();
            let turn = self.with_steps(steps);
            let is_in_the_way = turn.is_in_the_way();
            if !is_in_the_way && turn.changes.is_empty() {
                continue;
            }
            let since_turn = self.with_steps(&self.steps[first..]);
            if is_in_the_way || since_turn.reversal(objects)?.has_work() {
                return Ok(since_turn);
            }
        }
        Ok(self)
    }

    pub(super) fn earlier_turn_with_work(
        &self,
        objects: &dyn Objects,
    ) -> Result<Option<u32>, Error> {
        let Some(first) = self.steps.first() else { return Ok(None) };
        let earlier: Vec<_> =
            self.history.steps.iter().filter(|step| step.seq < first.seq).collect();
        for steps in earlier.chunk_by(|a, b| a.author.turn == b.author.turn).rev() {
            if self.with_steps(steps).reversal(objects)?.has_work() {
                return Ok(Some(steps[0].author.turn));
            }
        }
        Ok(None)
    }

    fn with_steps(&self, steps: &[&'a Step]) -> Self {
        Self::new(self.history, self.selection, self.present, steps.to_vec())
    }

    /// Whether this turn has probably done something, none of which an undo can take.
    /// A person who wants it gone must hear that, and not find the turn before undone in its place.
    fn is_in_the_way(&self) -> bool {
        if self.uncovered_changes().any(|one| one.reason == Omission::Pruned) {
            return true;
        }
        let own = self.steps.iter().filter(|step| step.during.is_undone_unnamed());
        join_runs(own.flat_map(|step| &step.changes)).is_empty()
            && self
                .steps
                .iter()
                .any(|step| self.holds_up(step) && !self.history.has_gone_past(step))
    }

    fn holds_up(&self, step: &Step) -> bool {
        if self.selection.is_specific_enough_for(step) {
            let mut losses = step.uncovered.iter().filter(|change| change.may_be_loss());
            return step.author.call.is_some()
                && losses.any(|change| {
                    self.selection.touches(&change.path) && !self.present.contains_key(&change.path)
                });
        }
        let may_be_a_calls = !matches!(step.during, Period::OutsideCalls | Period::AfterCalls);
        may_be_a_calls && step.changes.iter().any(|change| !self.is_undone(step, change))
    }

    pub(super) fn reversal(&self, objects: &dyn Objects) -> Result<Reversal<'a>, Error> {
        let changes = self.changes().map(|(_, change)| change);
        Reversal::of(objects, self.present, changes, &self.possible_only_copies())
    }

    /// After `gzip big.csv` or `mv raw raw_old`, the new file is all there is of an uncovered one.
    /// Only its name shows that, and that it was made before the other went.
    /// A person who names paths has looked at them.
    fn possible_only_copies(&self) -> BTreeSet<&'a FilePath> {
        let mut lost_at = BTreeMap::new();
        for step in &self.history.steps {
            for lost in step.uncovered.iter().filter(|change| change.may_be_loss()) {
                lost_at.insert(first_word(&lost.path.split().1.to_string()).to_owned(), step.seq);
            }
        }
        let mut copies = BTreeSet::new();
        if lost_at.is_empty() || !self.selection.takes_every_path() {
            return copies;
        }
        for (step, change) in self.changes().filter(|(_, change)| change.before.is_none()) {
            let was_lost_since = |name| lost_at.get(first_word(name)) >= Some(&step.seq);
            if change.path.to_string().split('/').any(was_lost_since) {
                copies.insert(&change.path);
            }
        }
        copies
    }

    /// What follows a turn's last call is most often the person's next edit. So of a named file,
    /// the calls' changes go first, and that one only when the file is named again.
    fn without_later_edits(
        &self,
        mut changes: Vec<(&'a Step, &'a PathChange)>,
    ) -> Vec<(&'a Step, &'a PathChange)> {
        let own = changes.iter().filter(|(step, change)| {
            step.during.is_undone_unnamed()
                && self.history.standing(step, &change.path) == Standing::Stands
        });
        let own_paths: BTreeSet<_> = own.map(|&(_, change)| &change.path).collect();
        changes.retain(|(step, change)| {
            step.during != Period::AfterCalls || !own_paths.contains(&change.path)
        });
        changes
    }

    fn named_changes(&self) -> impl Iterator<Item = (&'a Step, &'a PathChange)> {
        let all = self.named_steps().flat_map(|step| {
            step.changes.iter().chain(&step.recoverable).map(move |change| (step, change))
        });
        all.filter(|(step, change)| self.has_path_of(change) && self.is_open_to_undo(step, change))
    }

    fn named_steps(&self) -> impl Iterator<Item = &'a Step> {
        self.steps.iter().copied().filter(|step| self.selection.is_specific_enough_for(step))
    }

    /// A named file brings back the folders that went with it, and takes away those that came with it.
    fn has_path_of(&self, change: &PathChange) -> bool {
        let is_folder = |node: Option<Node>| node.is_some_and(Node::is_folder);
        let folder_went = is_folder(change.before) && !is_folder(change.after);
        let folder_came = change.before.is_none() && is_folder(change.after);
        self.selection.has_path(&change.path)
            || (folder_went || folder_came) && self.selection.leads_to_named(&change.path)
    }

    fn is_open_to_undo(&self, step: &Step, change: &PathChange) -> bool {
        match self.history.standing(step, &change.path) {
            Standing::Stands => true,
            Standing::Skipped => !self.selection.is_default(),
            Standing::Undone => false,
        }
    }

    fn is_undone(&self, step: &Step, change: &PathChange) -> bool {
        self.history.standing(step, &change.path) == Standing::Undone
    }

    pub(super) fn recovered_paths(&self) -> impl Iterator<Item = &'a FilePath> {
        self.named_steps().flat_map(|step| &step.recoverable).map(|change| &change.path)
    }

    /// Without those whose last covered contents the undo brings back.
    pub(super) fn uncovered_changes(&self) -> impl Iterator<Item = UncoveredPath> {
        let recovered: BTreeSet<_> = self.recovered_paths().collect();
        let all = self.named_steps().flat_map(|step| &step.uncovered);
        all.filter(move |one| self.selection.touches(&one.path) && !recovered.contains(&one.path))
            .map(|one| one.uncovered_path())
    }

    pub(super) fn left_in_doubt(&self) -> Vec<LeftChange> {
        let taken: BTreeSet<_> =
            self.changes().map(|(step, change)| (step.seq, &change.path)).collect();
        let mut left = Vec::new();
        for step in self.steps.iter().filter(|step| !step.during.is_undone_unnamed()) {
            for change in without_implied_folders(&step.changes) {
                let is_left =
                    !taken.contains(&(step.seq, &change.path)) && !self.is_undone(step, change);
                if is_left && self.selection.has_path(&change.path) {
                    let path = change.path.clone();
                    left.push(LeftChange { path, turn: step.author.turn, during: step.during });
                }
            }
        }
        left
    }

    /// An undo of some paths has nothing to do with `HEAD`.
    pub(super) fn first_to_move_head(&self) -> Option<&'a Step> {
        if !self.selection.takes_every_path() {
            return None;
        }
        self.named_steps().find(|step| step.head_move.is_some())
    }
}

/// `big` of `big.csv.gz`, and `git` of `.git`.
fn first_word(name: &str) -> &str {
    name.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or(name)
}
