//! Writing settings files, and finishing a write after a crash.
//!
//! ```text
//!    stage each file     append the intent, sync     rename each file     append the outcome
//!  ─────────A──────────┬──────────────────────────┬──────────B─────────┬───────────────────────
//!  A crash at A leaves staged files, which the lock's next holder removes.
//!  After a crash at B it takes each file of the intent: one that is as before gets its splices,
//!  one that is as after is done, and any other is left alone. Then it appends the outcome.
//! ```

use std::path::PathBuf;

use assent_core::decide;
use assent_core::event::{Event, Logged};
use assent_core::settings::{FileEdit, FileOutcome, FileResult, replay};
use assent_core::{Error, SessionId};

use super::Engine;
use super::stage::{Staged, lock_beside};
use crate::fault;
use crate::targets::read_file;

enum Prepared {
    Ready(Staged),
    AlreadyWritten,
    Diverged,
}

impl Engine {
    /// Records and makes a write whose intent is the last event. `None`, with nothing recorded,
    /// if a file is no longer what the decision read.
    pub(super) fn write(
        &mut self,
        events: Vec<(Option<SessionId>, Event)>,
        mark: Option<&str>,
    ) -> Result<Option<Vec<Logged>>, Error> {
        let written = self.stage_and_write(events, mark);
        self.look_again();
        self.sweep()?;
        written
    }

    fn stage_and_write(
        &mut self,
        events: Vec<(Option<SessionId>, Event)>,
        mark: Option<&str>,
    ) -> Result<Option<Vec<Logged>>, Error> {
        let Some((_, Event::WriteBegan(intent))) = events.last() else { return Ok(None) };
        let locking = self
            .targets
            .governed
            .get(&intent.target)
            .is_some_and(|governed| governed.catalog.lock_files);
        let to_lock = intent.files.iter().filter(|_| locking);
        let _locks =
            to_lock.map(|edit| lock_beside(&self.path_of(edit))).collect::<Result<Vec<_>, _>>()?;
        let mut staged = Vec::new();
        for edit in &intent.files {
            match self.prepare(edit)? {
                ready @ Prepared::Ready(_) => staged.push(Ok(ready)),
                _ => return Ok(None),
            }
        }
        let mut recorded = self.append_all(self.actor(self.who), events, mark)?;
        self.sync()?;
        recorded.extend(self.finish(staged, mark)?);
        Ok(Some(recorded))
    }

    /// With the lock held, an intent that has no outcome is a crashed writer's.
    pub(super) fn recover(&mut self) -> Result<(), Error> {
        if let Some(writing) = &self.state.writing {
            let intent = self.audit.log.get(writing.seq.0).map_err(fault::store)?;
            let prepared = writing.intent.files.iter().map(|edit| self.prepare(edit)).collect();
            self.finish(prepared, intent.and_then(|intent| intent.request).as_deref())?;
        }
        self.sweep()
    }

    fn sweep(&self) -> Result<(), Error> {
        self.home.sweep().map_err(|error| fault::io("tidy", &self.home.path)(error))
    }

    /// Puts each prepared file in its place, and appends the outcome in the name of whoever began the write.
    fn finish(
        &mut self,
        prepared: Vec<Result<Prepared, Error>>,
        mark: Option<&str>,
    ) -> Result<Vec<Logged>, Error> {
        let Some(writing) = self.state.writing.clone() else { return Ok(vec![]) };
        let result = |(edit, prepared): (&FileEdit, Result<Prepared, Error>)| {
            let written = prepared.and_then(|prepared| match prepared {
                Prepared::Ready(staged) => staged.swap(&self.options),
                Prepared::AlreadyWritten => Ok(true),
                Prepared::Diverged => Ok(false),
            });
            let (outcome, error) = match written {
                Ok(true) => (FileOutcome::Written, None),
                Ok(false) => (FileOutcome::LeftAlone, None),
                Err(error) => {
                    (FileOutcome::Failed, Some(self.targets.masker.mask(&error.to_string())))
                }
            };
            FileResult { file: edit.file.clone(), outcome, error }
        };
        let outcome = decide::finish(
            &writing,
            writing.intent.files.iter().zip(prepared).map(result).collect(),
        );
        self.append_all(writing.actor, vec![(writing.session, outcome)], mark)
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
        let text = str::from_utf8(old.as_deref().unwrap_or_default())
            .ok()
            .filter(|_| digest == edit.before);
        let Some(new) = text.and_then(|text| replay(text, &edit.splices)) else {
            return Ok(Prepared::Diverged);
        };
        Staged::new(&self.home, &self.options, &path, old, edit.after.as_ref().map(|_| &*new))
            .map(Prepared::Ready)
    }
}
