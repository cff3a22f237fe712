//! Undoing and redoing changes to files: the plan, its intent, and its outcome.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::looks::LONGEST_ERROR;
use super::undo_refusals::{conflict, nothing_to_undo};
use super::{Decision, Facts};
use crate::base::{Code, Digest, Error, FilePath, Masked, Masker, Seq};
use crate::files::{
    FileHistory, Files, MOST_LISTED, Objects, Range, Selection, UndoPlan, all_files, encode,
    plan_redo, plan_undo, sample, store_files,
};
use crate::model::{
    CoveredRoot, Event, OpenUndo, PathSample, RedoFiles, Session, State, UndoFiles, UndoIntent,
    UndoOutcome,
};

/// The paths of a plan that were not written, each with the cause.
pub type Unwritten = BTreeMap<FilePath, String>;

/// An undo or a redo that has something to do, and has not begun.
pub struct PlannedUndo<'a> {
    pub plan: UndoPlan,
    session: &'a Session,
    present: Present,
    redoes: Option<Seq>,
    skips_conflicts: bool,
    shown: Option<&'a str>,
}

/// The files as the look just before the undo found them.
struct Present {
    tree: Digest,
    files: Files,
}

impl Present {
    /// An undo that could not record the present could not be redone.
    fn of(objects: &dyn Objects, known: Option<&CoveredRoot>) -> Result<Self, Error> {
        let gap = known.and_then(|known| known.gap);
        if let (None, Some(tree)) = (gap, known.and_then(|known| known.tree))
            && let Some(files) = all_files(objects, tree)?
        {
            return Ok(Self { tree, files });
        }
        let why = gap.map_or("the folder is not there", |gap| gap.reason.explanation());
        Err(Error::new(Code::NotReversible, format!("no file can be put back: {why}"))
            .with_hint("`assent log --kind files_missed` says since when, and why"))
    }
}

impl<'a> PlannedUndo<'a> {
    /// `session` is a root.
    pub fn undo(
        state: &State,
        objects: &dyn Objects,
        session: &'a Session,
        history: &FileHistory,
        command: &'a UndoFiles,
    ) -> Result<Self, Error> {
        let range = Range::given(command.turn, command.call, command.all == Some(true))?;
        let paths = command.paths.as_deref().unwrap_or_default();
        let selection = Selection::new(session, range.unwrap_or(Range::LastTurn), paths)?;
        let known = state.files.roots.get(session.workspace.covered_root());
        let present = Present::of(objects, known)?;
        let head = known.and_then(|known| known.head.as_ref());
        let plan = plan_undo(objects, history, &selection, &present.files, head)?;
        if plan.writes.is_empty() && plan.conflicts.is_empty() {
            return Err(nothing_to_undo(session, history, &selection, &plan));
        }
        let skips_conflicts = command.skip_conflicts == Some(true);
        let shown = command.shown.as_deref();
        Ok(Self { plan, session, present, redoes: None, skips_conflicts, shown })
    }

    pub fn redo(
        state: &State,
        objects: &dyn Objects,
        session: &'a Session,
        history: &FileHistory,
        command: &'a RedoFiles,
    ) -> Result<Self, Error> {
        let known = state.files.roots.get(session.workspace.covered_root());
        let present = Present::of(objects, known)?;
        let (undo, plan) = plan_redo(objects, history, &present.files)?;
        let skips_conflicts = command.skip_conflicts == Some(true);
        let shown = command.shown.as_deref();
        Ok(Self { plan, session, present, redoes: Some(undo), skips_conflicts, shown })
    }

    /// Stores the plan, and gives its intent.
    pub fn begin(self, facts: &Facts<'_>, objects: &dyn Objects) -> Result<Decision, Error> {
        let Self { plan, session, present, redoes, skips_conflicts, shown } = self;
        if let Some(shown) = shown
            && shown != plan.fingerprint(facts.digester)?
        {
            let message = "the files changed while you were deciding, so nothing was written";
            return Err(Error::new(Code::Conflict, message)
                .with_hint("run it again to see how things stand"));
        }
        if !plan.conflicts.is_empty() && !skips_conflicts {
            return Err(conflict(&plan));
        }
        let looks = plan.undone.iter().map(|(look, _)| *look).dedup().collect_vec();
        let intent = UndoIntent {
            root: session.workspace.covered_root().to_owned(),
            plan: objects.put(&encode(&plan)?)?,
            before: present.tree,
            after: store_files(objects, &plan.applied_to(present.files))?,
            redoes,
            reverses: looks.into_iter().tail(MOST_LISTED).collect(),
            writes: sample(facts.masker, &plan.writes),
        };
        Ok(Decision::of(session.id, Event::FilesWriteBegan(intent)))
    }
}

/// The outcome of an undo, once its writes have been tried.
pub fn finish_undo(
    masker: &Masker,
    objects: &dyn Objects,
    open: &OpenUndo,
    plan: UndoPlan,
    unwritten: &Unwritten,
) -> Result<Event, Error> {
    let intent = &open.intent;
    let Some((path, cause)) = unwritten.first_key_value() else {
        return Ok(outcome(open, intent.plan, Some(intent.after), intent.writes.clone(), None));
    };
    let done = plan.without(|path| unwritten.contains_key(path));
    let after = match all_files(objects, intent.before)? {
        Some(before) => Some(store_files(objects, &done.applied_to(before))?),
        None => None,
    };
    let error = match unwritten.len() - 1 {
        0 => format!("{path} was not written: {cause}"),
        more => format!("{path} and {more} more were not written: {cause}"),
    };
    let error = masker.excerpt(&error, LONGEST_ERROR);
    let written = sample(masker, &done.writes);
    Ok(outcome(open, objects.put(&encode(&done)?)?, after, written, Some(error)))
}

/// The outcome of an undo whose content store failed it, so that what it wrote is not known.
pub fn outcome_of_lost_undo(masker: &Masker, open: &OpenUndo, cause: &Error) -> Event {
    let error = format!("the undo may not have been finished: {cause}");
    let error = masker.excerpt(&error, LONGEST_ERROR);
    outcome(open, open.intent.plan, None, PathSample::default(), Some(error))
}

fn outcome(
    open: &OpenUndo,
    plan: Digest,
    after: Option<Digest>,
    written: PathSample,
    error: Option<Masked>,
) -> Event {
    let UndoIntent { root, redoes, .. } = open.intent.clone();
    let outcome = UndoOutcome { root, intent: open.seq, redoes, plan, after, written, error };
    if redoes.is_some() { Event::FilesRedone(outcome) } else { Event::FilesUndone(outcome) }
}
