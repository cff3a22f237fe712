//! Writing settings files, and finishing a write after a crash.
//!
//! ```text
//!    stage each file     append the intent, sync     rename each file     append the outcome
//!  ─────────A──────────┬──────────────────────────┬──────────B─────────┬───────────────────────
//!  A crash at A leaves staged files, which the lock's next holder removes.
//!  After a crash at B it takes each file of the intent: one that is as before gets its splices,
//!  one that is as after is done, and any other is left alone. Then it appends the outcome.
//! ```

use std::fs::File;
use std::path::PathBuf;

use assent_core::formats::apply_splices;
use assent_core::model::{FileEdit, FileOutcome, FileResult, LoggedEvent, WriteIntent};
use assent_core::{Error, Seq, decide};

use super::Engine;
use super::transaction::NewEvents;
use crate::platform::fault;
use crate::platform::stage::{Staged, lock_beside};
use crate::platform::targets::read_file;

enum Prepared {
    Ready(Staged),
    AlreadyWritten,
    Diverged,
}

/// What came of carrying out a decision.
pub(super) enum Attempt {
    Recorded(Vec<LoggedEvent>),
    /// A file is no longer what the decision read. Nothing was recorded, and it must be decided again.
    FileChanged,
}

impl Engine {
    /// Records `events`, the last of which is `intent`, and makes that write.
    pub(super) fn write(
        &mut self,
        intent: &WriteIntent,
        events: NewEvents,
        request: Option<&str>,
    ) -> Result<Attempt, Error> {
        let attempt = self.stage_and_write(intent, events, request);
        self.forget_disk_reads();
        self.sweep()?;
        attempt
    }

    fn stage_and_write(
        &mut self,
        intent: &WriteIntent,
        events: NewEvents,
        request: Option<&str>,
    ) -> Result<Attempt, Error> {
        let _locks = self.lock_files(intent)?;
        let mut staged = Vec::new();
        for edit in &intent.files {
            match self.prepare(edit)? {
                ready @ Prepared::Ready(_) => staged.push(Ok(ready)),
                Prepared::AlreadyWritten | Prepared::Diverged => return Ok(Attempt::FileChanged),
            }
        }
        let mut recorded = self.append_as(self.actor, events, request)?;
        self.sync()?;
        recorded.extend(self.finish(staged, request)?);
        Ok(Attempt::Recorded(recorded))
    }

    /// Takes the locks that the program's own writers take, if they take any.
    fn lock_files(&self, intent: &WriteIntent) -> Result<Vec<File>, Error> {
        let mut locks = Vec::new();
        if self.facts().files(&intent.target)?.catalog.lock_files {
            for edit in &intent.files {
                locks.extend(lock_beside(&self.path_of(edit))?);
            }
        }
        Ok(locks)
    }

    /// With the lock held, an intent that has no outcome is a crashed writer's.
    pub(super) fn recover(&mut self) -> Result<(), Error> {
        if let Some(write) = &self.state().open_write {
            let request = self.request_of(write.seq)?;
            let prepared = write.intent.files.iter().map(|edit| self.prepare(edit)).collect();
            self.finish(prepared, request.as_deref())?;
        }
        self.sweep()?;
        if let Some(undo) = &self.state().files.open_undo {
            self.finish_undo(self.request_of(undo.seq)?.as_deref())?;
        }
        Ok(())
    }

    /// An outcome answers the same request as its intent.
    fn request_of(&self, intent: Seq) -> Result<Option<String>, Error> {
        let record = self.audit.log.get(intent.0).map_err(fault::store)?;
        Ok(record.and_then(|record| record.request).map(String::from))
    }

    fn sweep(&self) -> Result<(), Error> {
        self.home.sweep().map_err(|error| fault::io("tidy", &self.home.path)(error))
    }

    /// Puts each prepared file in its place, and appends the outcome in the name of whoever began the write.
    fn finish(
        &mut self,
        prepared: Vec<Result<Prepared, Error>>,
        request: Option<&str>,
    ) -> Result<Vec<LoggedEvent>, Error> {
        let Some(write) = self.state().open_write.clone() else { return Ok(vec![]) };
        let mut results = Vec::new();
        for (edit, prepared) in write.intent.files.iter().zip(prepared) {
            let (outcome, error) = match prepared.and_then(|prepared| self.put_in_place(prepared)) {
                Ok(outcome) => (outcome, None),
                Err(error) => {
                    (FileOutcome::Failed, Some(self.targets.masker.mask(&error.to_string())))
                }
            };
            results.push(FileResult { file: edit.file.clone(), outcome, error });
        }
        let outcome = decide::finish_write(&write, results);
        self.append_all(write.actor, vec![(write.session, outcome)], request)
    }

    fn put_in_place(&self, prepared: Prepared) -> Result<FileOutcome, Error> {
        let is_written = match prepared {
            Prepared::Ready(staged) => staged.swap(&self.options)?,
            Prepared::AlreadyWritten => true,
            Prepared::Diverged => false,
        };
        Ok(if is_written { FileOutcome::Written } else { FileOutcome::LeftAlone })
    }

    fn path_of(&self, edit: &FileEdit) -> PathBuf {
        edit.path.clone().unwrap_or_else(|| self.home.path.join(&edit.file))
    }

    fn prepare(&self, edit: &FileEdit) -> Result<Prepared, Error> {
        let path = self.path_of(edit);
        let old = read_file(&path).map_err(fault::io("read", &path))?;
        let digest = old.as_ref().map(|bytes| self.home.digester.digest(bytes));
        if digest == edit.after {
            return Ok(Prepared::AlreadyWritten);
        }
        if digest != edit.before {
            return Ok(Prepared::Diverged);
        }
        let text = str::from_utf8(old.as_deref().unwrap_or_default()).ok();
        let Some(spliced) = text.and_then(|text| apply_splices(text, &edit.splices)) else {
            return Ok(Prepared::Diverged);
        };
        let new = if edit.after.is_some() { Some(spliced.as_str()) } else { None };
        Staged::new(&self.home, &self.options, &path, old, new).map(Prepared::Ready)
    }
}
