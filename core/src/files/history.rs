//! One session's changes to files, and which of them still stand.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::compare::{PathChange, UncoveredChange, UncoveredPath, compare};
use super::git::HeadMove;
use super::plan::UndoPlan;
use super::tree::Objects;
use crate::base::{Error, FilePath, Seq, SessionId};
use crate::model::{
    Author, Event, ListedChange, LoggedEvent, Look, Omission, Period, Session, UndoOutcome,
};

/// What one look found, as far as the session may have made it.
#[derive(Debug)]
pub struct Step {
    pub seq: Seq,
    pub during: Period,
    pub author: Author,
    pub changes: Vec<PathChange>,
    pub uncovered: Vec<UncoveredChange>,
    /// What the store has of the paths that ceased to be covered here, and that the session later removed.
    pub(super) recoverable: Vec<PathChange>,
    /// If its trees have been pruned, the changes that its event lists.
    pub pruned: Vec<ListedChange>,
    pub(super) head_move: Option<HeadMove>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Stands,
    /// An undo had to go on without it. It stands, and a bare undo does not come back to it.
    Skipped,
    Undone,
}

#[derive(Debug)]
pub(super) struct PastUndo {
    pub(super) seq: Seq,
    /// The part that has not been redone. `None` if it has been pruned.
    pub(super) plan: Option<UndoPlan>,
    /// A redo could write none of it, so the other undos are redone before it is tried again.
    pub(super) is_given_up: bool,
}

#[derive(Debug)]
pub struct FileHistory {
    session: SessionId,
    /// Oldest first.
    pub steps: Vec<Step>,
    /// The undos that have not been wholly redone, oldest first.
    pub(super) undos: Vec<PastUndo>,
    /// The turns in which looks were missed, and why.
    gaps: Vec<(RangeInclusive<u32>, Omission)>,
    standings: BTreeMap<Seq, BTreeMap<FilePath, Standing>>,
}

impl FileHistory {
    /// The kinds of event that [`Self::read`] needs.
    pub const KINDS: [&str; 7] = [
        "turn_began",
        "turn_ended",
        "files_seen",
        "files_changed",
        "files_missed",
        "files_undone",
        "files_redone",
    ];

    /// `session` is a root. Events that are not about it are skipped.
    pub fn read(
        objects: &dyn Objects,
        session: &Session,
        events: &[LoggedEvent],
    ) -> Result<Self, Error> {
        let mut history = Self {
            session: session.id,
            steps: Vec::new(),
            undos: Vec::new(),
            gaps: Vec::new(),
            standings: BTreeMap::new(),
        };
        let root = session.workspace.covered_root();
        let (mut last_begun, mut first_unended) = (0, 0);
        for logged in events {
            match &logged.event {
                Event::FilesSeen(look) | Event::FilesChanged(look) if look.root == root => {
                    if !look.partial {
                        history.end_gaps(last_begun);
                    }
                    history.add_look(objects, logged.seq, look)?;
                }
                _ if logged.session != Some(session.id) => {}
                Event::TurnBegan(start) => (last_begun, first_unended) = (start.turn, start.turn),
                Event::TurnEnded(end) => first_unended = end.turn + 1,
                Event::FilesMissed(missed) => {
                    history.gaps.push((first_unended..=u32::MAX, missed.reason))
                }
                Event::FilesUndone(outcome) => {
                    let plan = UndoPlan::load(objects, outcome.plan)?;
                    history.undos.push(PastUndo { seq: logged.seq, plan, is_given_up: false });
                }
                Event::FilesRedone(outcome) => history.add_redo(objects, outcome)?,
                _ => {}
            }
        }
        history.find_recoverable(objects)?;
        history.work_out_standings();
        Ok(history)
    }

    /// The root, once for each reason why looks were missed in any of these turns.
    pub fn gaps_in(&self, turns: RangeInclusive<u32>) -> impl Iterator<Item = UncoveredPath> {
        let overlaps = move |gap: &RangeInclusive<u32>| {
            gap.start().max(turns.start()) <= gap.end().min(turns.end())
        };
        let gaps = self.gaps.iter().filter(move |(gap, _)| overlaps(gap));
        gaps.map(|&(_, reason)| UncoveredPath { path: FilePath::default(), reason })
    }

    pub fn standing(&self, step: &Step, path: &FilePath) -> Standing {
        let known = self.standings.get(&step.seq).and_then(|paths| paths.get(path));
        known.copied().unwrap_or(Standing::Stands)
    }

    /// Whether the person has since undone an earlier turn than this step's.
    pub(super) fn has_gone_past(&self, step: &Step) -> bool {
        let later_undos = self.undos.iter().filter(|undo| undo.seq > step.seq);
        let mut turns = later_undos.flat_map(|undo| &undo.plan).flat_map(|plan| &plan.turns);
        turns.any(|&turn| turn < step.author.turn)
    }

    fn end_gaps(&mut self, turn: u32) {
        for (gap, _) in &mut self.gaps {
            *gap = *gap.start()..=turn.min(*gap.end());
        }
    }

    fn add_look(&mut self, objects: &dyn Objects, seq: Seq, look: &Look) -> Result<(), Error> {
        let Some(&author) = look.authors.iter().find(|author| author.session == self.session)
        else {
            return Ok(());
        };
        let mut step = Step {
            seq,
            during: look.during,
            author,
            changes: Vec::new(),
            uncovered: Vec::new(),
            recoverable: Vec::new(),
            pruned: Vec::new(),
            head_move: None,
        };
        if look.head != look.head_before {
            step.head_move =
                Some(HeadMove { from: look.head_before.clone(), to: look.head.clone() });
        }
        match compare(objects, look.before, look.after)? {
            Some(found) => (step.changes, step.uncovered) = (found.changes, found.uncovered),
            None => step.take_from_event(look),
        }
        self.steps.push(step);
        Ok(())
    }

    /// The paths that a redo had to go on without are still undone. One that failed can be made again.
    fn add_redo(&mut self, objects: &dyn Objects, outcome: &UndoOutcome) -> Result<(), Error> {
        let position = self.undos.iter().position(|undo| Some(undo.seq) == outcome.redoes);
        let (Some(position), None) = (position, &outcome.error) else { return Ok(()) };
        let redo = UndoPlan::load(objects, outcome.plan)?.unwrap_or_default();
        let skipped: BTreeSet<_> = redo.conflicts.iter().map(|(path, _)| path).collect();
        if skipped.is_empty() {
            self.undos.remove(position);
        } else {
            let undo = &mut self.undos[position];
            undo.plan = undo.plan.take().map(|plan| plan.without(|path| !skipped.contains(path)));
            undo.is_given_up = redo.writes.is_empty();
        }
        Ok(())
    }

    fn find_recoverable(&mut self, objects: &dyn Objects) -> Result<(), Error> {
        // By path: the first step in which it ceased to be covered, and that change.
        let mut ceased = BTreeMap::new();
        let mut found = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            for change in &step.uncovered {
                if change.before.is_some_and(|before| before.node.omission().is_none()) {
                    ceased.entry(&change.path).or_insert((index, change));
                } else if change.is_gone
                    && step.during.is_undone_unnamed()
                    && let Some((index, first)) = ceased.remove(&change.path)
                {
                    found.push((index, first.as_deletions(objects)?));
                }
            }
        }
        for (index, deletions) in found {
            self.steps[index].recoverable.extend(deletions);
        }
        Ok(())
    }

    fn work_out_standings(&mut self) {
        for plan in self.undos.iter().flat_map(|undo| &undo.plan) {
            let lists = [(&plan.skipped, Standing::Skipped), (&plan.undone, Standing::Undone)];
            for (changes, standing) in lists {
                for (step, path) in changes {
                    self.standings.entry(*step).or_default().insert(path.clone(), standing);
                }
            }
        }
    }
}

impl Step {
    /// A position at which the files were as before it.
    pub(super) fn position_before(&self) -> Seq {
        self.author.call.unwrap_or(self.seq.previous())
    }

    /// The root stands for the paths that the event does not list.
    fn take_from_event(&mut self, look: &Look) {
        let uncovered = |path: &str, reason| {
            let path = if path == "." { "" } else { path };
            UncoveredChange::at(FilePath::new(path), reason)
        };
        self.pruned.clone_from(&look.changed.paths);
        for listed in &look.changed.paths {
            self.uncovered.push(uncovered(listed.path.as_str(), Omission::Pruned));
        }
        for listed in &look.uncovered {
            self.uncovered.push(uncovered(listed.path.as_str(), listed.reason));
        }
        if look.changed.unlisted() > 0 {
            self.uncovered.push(uncovered(".", Omission::Pruned));
        }
    }
}
