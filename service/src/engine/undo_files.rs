//! Carrying out an undo or a redo of files, and finishing one after a crash.
//!
//! ```text
//!    look, store the plan     append the intent, sync     write each path     append the outcome
//!  ───────────A─────────────┬──────────────────────────┬─────────B─────────┬──────────────────────
//!  A crash at A has changed no file. After a crash at B, the lock's next holder makes the plan's
//!  writes again, which leaves alone any path that has changed since. Then it appends the outcome.
//! ```

use assent_core::files::{UndoPlan, all_files};
use assent_core::model::{Event, LoggedEvent, Omission, OpenUndo};
use assent_core::{Code, Error, decide};

use super::Engine;
use super::transaction::NewEvents;
use crate::workspace::{ContentStore, FileWriter};

impl Engine {
    /// Records `events`, the last of which is the intent, and makes its writes.
    pub(super) fn write_files(
        &mut self,
        events: NewEvents,
        request: Option<&str>,
    ) -> Result<Vec<LoggedEvent>, Error> {
        let mut recorded = self.append_as(self.actor, events, request)?;
        self.sync()?;
        recorded.extend(self.finish_undo(request)?);
        Ok(recorded)
    }

    /// Appends the outcome in the name of whoever began the undo. A broken store must not leave it open.
    pub(super) fn finish_undo(&mut self, request: Option<&str>) -> Result<Vec<LoggedEvent>, Error> {
        let Some(open) = self.state().files.open_undo.clone() else { return Ok(Vec::new()) };
        let outcome = self.make_writes(&open).unwrap_or_else(|error| {
            decide::outcome_of_lost_undo(&self.targets.masker, &open, &error)
        });
        self.forget_disk_reads();
        self.append_all(open.actor, vec![(Some(open.session), outcome)], request)
    }

    fn make_writes(&self, open: &OpenUndo) -> Result<Event, Error> {
        let store = self.content_store()?;
        let intent = &open.intent;
        let (Some(plan), Some(before)) =
            (UndoPlan::load(&store, intent.plan)?, all_files(&store, intent.before)?)
        else {
            return Err(Error::new(Code::NotReversible, Omission::Pruned.explanation()));
        };
        let unwritten = self.file_writer(&store, &intent.root).write(&before, &plan.writes);
        let outcome = decide::finish_undo(&self.targets.masker, &store, open, plan, &unwritten)?;
        store.commit()?;
        Ok(outcome)
    }

    pub(crate) fn file_writer<'a>(
        &'a self,
        store: &'a ContentStore,
        root: &'a std::path::Path,
    ) -> FileWriter<'a> {
        FileWriter { home: &self.home, options: &self.options, store, root }
    }
}
