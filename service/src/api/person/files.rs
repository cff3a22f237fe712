//! Listing, undoing and redoing a session's changes to files, and pruning their contents.

use assent_core::decide::{Decision, PlannedUndo};
use assent_core::files::{
    FileHistory, Occasion, UndoPlan, may_have_unseen_changes, without_implied_folders,
};
use assent_core::model::{Event, LoggedEvent, Session};
use assent_core::view::ChangesReader;
use assent_core::{
    CallSummary, Code, Error, FileChanges, ListChanges, Pruned, RedoFiles, SessionId, Target,
    UndoFiles, UndoResult,
};
use itertools::Itertools;

use super::Person;
use crate::api::reply;
use crate::engine::Engine;
use crate::log::SHARED_FAMILY;
use crate::workspace::ContentStore;

impl Person {
    /// A session's changes to files, by turn and by call. During a turn it looks at the files first.
    pub async fn file_changes(&self, command: ListChanges) -> Result<FileChanges, Error> {
        self.worker.read(move |engine| list_changes(engine, &command)).await
    }

    /// Reverses a session's changes to files, and keeps what others have changed since.
    ///
    /// A conflict writes nothing, and is an error with the code `conflict`. A dry run lists conflicts instead.
    pub async fn undo_files(&self, command: UndoFiles) -> Result<UndoResult, Error> {
        if command.dry_run == Some(true) {
            return self.worker.read(move |engine| preview(engine, Reversal::Undo(&command))).await;
        }
        let decide =
            |engine: &mut Engine, command: &UndoFiles| begin(engine, Reversal::Undo(command));
        self.worker.change(self.actor, "files.undo", command, decide, result).await
    }

    /// Reverses a session's last undo of files, in the same way.
    pub async fn redo_files(&self, command: RedoFiles) -> Result<UndoResult, Error> {
        if command.dry_run == Some(true) {
            return self.worker.read(move |engine| preview(engine, Reversal::Redo(&command))).await;
        }
        let decide =
            |engine: &mut Engine, command: &RedoFiles| begin(engine, Reversal::Redo(command));
        self.worker.change(self.actor, "files.redo", command, decide, result).await
    }

    /// Removes the saved contents that `files.keep_days` and `files.max_store_mb` no longer keep.
    pub async fn prune_files(&self) -> Result<Pruned, Error> {
        self.worker.run_alone(self.actor, Engine::prune_now).await
    }
}

/// A root session, and what is recorded of its files.
struct Record {
    session: Session,
    store: ContentStore,
    history: FileHistory,
}

impl Record {
    fn of(engine: &Engine, session: Session, events: &[LoggedEvent]) -> Result<Self, Error> {
        let store = engine.content_store()?;
        let history = FileHistory::read(&store, &session, events)?;
        Ok(Self { session, store, history })
    }

    /// For showing, by way of the index.
    fn read(engine: &mut Engine, session: SessionId) -> Result<Self, Error> {
        let session = engine.root_session_of(session)?;
        let indexed = engine.audit.indexed()?.undamaged()?;
        let mut events = indexed.events_of(session.started_at, &FileHistory::KINDS)?;
        // Any session's look may be the one that ends a gap.
        let first_gap = events.iter().find(|logged| matches!(logged.event, Event::FilesMissed(_)));
        if let Some(gap) = first_gap.map(|logged| logged.seq) {
            for look in
                indexed.positions(Some(SHARED_FAMILY), &["files_seen", "files_changed"], gap)?
            {
                events.push(indexed.event(look)?);
            }
            events.sort_by_key(|logged| logged.seq);
            events.dedup_by_key(|logged| logged.seq);
        }
        Self::of(engine, session, &events)
    }

    /// For an undo, from the log itself. The lock is held, so that nothing comes between the look and the writes.
    fn after_look(engine: &mut Engine, session: SessionId) -> Result<Self, Error> {
        engine.begin()?;
        engine.look(session, Occasion::Undo)?;
        let session = engine.root_session_of(session)?;
        let events = engine.audit.events_of_kinds(session.started_at, &FileHistory::KINDS)?;
        Self::of(engine, session, &events)
    }
}

/// Of those that the content store still has the trees for.
pub(super) fn count_changed_files(engine: &mut Engine, session: SessionId) -> Result<usize, Error> {
    let steps = Record::read(engine, session)?.history.steps;
    let changes = steps.iter().flat_map(|step| without_implied_folders(&step.changes));
    Ok(changes.map(|change| &change.path).unique().count())
}

pub(super) fn list_changes(
    engine: &mut Engine,
    command: &ListChanges,
) -> Result<FileChanges, Error> {
    // This also learns the secrets that a patch must not show.
    engine.observe(&Target::own())?;
    let root = engine.root_session_of(command.session)?;
    if !engine.is_imported() && may_have_unseen_changes(&engine.state().files, &root) {
        engine.look(root.id, Occasion::Listing)?;
    }
    // Comparing many files may be long, and needs no lock.
    engine.end()?;
    let Record { session, store, history } = &Record::read(engine, root.id)?;
    let (files, masker) = (&engine.state().files, engine.facts().masker);
    let mut listing =
        ChangesReader { files, objects: store, masker, session, history }.list(command)?;
    let rows = listing.changes.iter().chain(&listing.undone);
    for seq in rows.filter_map(|row| row.seq).sorted().dedup() {
        let call = engine.audit.logged(seq)?;
        let (_, _, caller) = engine.find_session(call.session)?;
        listing.calls.push(CallSummary::of(&call, caller.map(|caller| caller.session())));
    }
    Ok(listing)
}

#[derive(Clone, Copy)]
enum Reversal<'a> {
    Undo(&'a UndoFiles),
    Redo(&'a RedoFiles),
}

impl<'a> Reversal<'a> {
    fn session(self) -> SessionId {
        match self {
            Self::Undo(command) => command.session,
            Self::Redo(command) => command.session,
        }
    }

    fn plan(self, engine: &Engine, record: &'a Record) -> Result<PlannedUndo<'a>, Error> {
        let Record { session, store, history } = record;
        match self {
            Self::Undo(command) => {
                PlannedUndo::undo(engine.state(), store, session, history, command)
            }
            Self::Redo(command) => {
                PlannedUndo::redo(engine.state(), store, session, history, command)
            }
        }
    }
}

fn preview(engine: &mut Engine, reversal: Reversal<'_>) -> Result<UndoResult, Error> {
    let record = Record::after_look(engine, reversal.session())?;
    let planned = reversal.plan(engine, &record)?;
    let root = record.session.workspace.covered_root();
    UndoResult::of(engine.facts().digester, root, &planned.plan, None)
}

fn begin(engine: &mut Engine, reversal: Reversal<'_>) -> Result<Decision, Error> {
    let record = Record::after_look(engine, reversal.session())?;
    let decision = reversal.plan(engine, &record)?.begin(&engine.facts(), &record.store)?;
    record.store.commit()?;
    Ok(decision)
}

fn result(engine: &mut Engine, events: &[LoggedEvent]) -> Result<UndoResult, Error> {
    let last = events.last().ok_or_else(reply::unexpected)?;
    let (Event::FilesUndone(outcome) | Event::FilesRedone(outcome)) = &last.event else {
        return Err(reply::unexpected());
    };
    if let Some(error) = &outcome.error {
        let hint = "the other files were written. Mend the cause, then run it again for the rest";
        return Err(Error::new(Code::Io, error.as_str()).with_hint(hint));
    }
    let Some(plan) = UndoPlan::load(&engine.content_store()?, outcome.plan)? else {
        let message =
            format!("it was carried out at {}, and its details have been pruned", last.seq);
        return Err(
            Error::new(Code::RequestReused, message).with_hint("`assent log` has its event")
        );
    };
    UndoResult::of(engine.facts().digester, &outcome.root, &plan, Some(last.seq))
}
