//! The write transaction.

use assent_core::event::{Event, Logged, VERSION, stamp};
use assent_core::{Actor, Code, Error, Seq, SessionId};
use assent_projections::fold;
use assent_store::Record;

use super::Engine;
use crate::fault;

impl Engine {
    /// Catches up for a read. It appends nothing, unless a crashed write is waiting to be finished.
    pub(crate) fn look(&mut self) -> Result<(), Error> {
        self.catch_up()?;
        if !self.imported && (self.state.writing.is_some() || self.home.has_staged()) {
            self.begin()
        } else {
            Ok(())
        }
    }

    /// Takes the home's lock and the log's, catches up, and finishes what a crashed writer left.
    pub(crate) fn begin(&mut self) -> Result<(), Error> {
        if let Some(lost) = &self.lost {
            return Err(lost.clone());
        }
        if self.head.seq == 0 && !self.in_transaction {
            // The first fold may be long, and needs no lock.
            self.catch_up()?;
        }
        if self.imported {
            return Err(Error::new(Code::Denied, "this home holds an imported log, which is for inspection only")
                .with_hint("`log`, `show`, `why`, `blame` and `replay` work here; make changes in the home that it came from"));
        }
        if self.in_transaction {
            return Ok(());
        }
        self.home.lock()?;
        self.in_transaction = true;
        self.stamp();
        let begun = self
            .audit
            .log
            .begin()
            .map_err(fault::store)
            .and_then(|()| self.catch_up())
            .and_then(|()| self.recover());
        begun.map_err(|error| self.lose(error))
    }

    /// Commits and lets other writers in. No reply may be sent before this has returned.
    pub(crate) fn end(&mut self) -> Result<(), Error> {
        self.look_again();
        if !std::mem::take(&mut self.in_transaction) {
            return Ok(());
        }
        let committed =
            self.lost.take().map_or_else(|| self.save_cache().and_then(|()| self.commit()), Err);
        if committed.is_err() {
            self.forget();
            // If this fails too, the next BEGIN reports it.
            let _ = self.audit.log.roll_back();
        }
        committed.and(self.home.unlock()).map_err(|error| error.masked(&self.targets.masker))
    }

    /// Makes the events so far durable, and carries on under the home's lock.
    pub(super) fn sync(&mut self) -> Result<(), Error> {
        self.commit()
            .and_then(|()| self.audit.log.begin().map_err(fault::store))
            .map_err(|error| self.lose(error))
    }

    fn commit(&self) -> Result<(), Error> {
        self.options
            .step("commit")
            .map_err(Into::into)
            .and_then(|()| self.audit.log.commit())
            .map_err(fault::store)
    }

    /// After a fault the state may be ahead of the log, so nothing more is decided in this transaction.
    fn lose(&mut self, error: Error) -> Error {
        self.lost.insert(error).clone()
    }

    pub(super) fn append_all(
        &mut self,
        actor: Actor,
        events: Vec<(Option<SessionId>, Event)>,
        mark: Option<&str>,
    ) -> Result<Vec<Logged>, Error> {
        let appended: Result<_, _> = events
            .into_iter()
            .map(|(session, event)| self.append(actor, session, event, mark))
            .collect();
        appended.map_err(|error| self.lose(error))
    }

    fn append(
        &mut self,
        actor: Actor,
        session: Option<SessionId>,
        event: Event,
        mark: Option<&str>,
    ) -> Result<Logged, Error> {
        let mut record = Record {
            seq: self.head.seq + 1,
            id: (self.options.ids)().to_string().into(),
            at: stamp(self.now).into(),
            session: session.map(|id| id.to_string().into()),
            actor: actor.to_string().into(),
            kind: event.kind().into(),
            v: VERSION,
            data: encode(&event)?.into(),
            request: mark.map(Into::into),
            hash: [0; 32],
        };
        // Folding what was decoded makes live state equal replayed state, and keeps out what could not be read again.
        let logged = crate::audit::decode(&record)?;
        debug_assert_eq!((logged.seq, &logged.event), (Seq(record.seq), &event));
        self.need(super::cache::needed_for(&logged))?;
        self.head.extend(&mut record);
        fold(&mut self.state, &logged)?;
        self.cache.note(&logged);
        self.options
            .step("append")
            .map_err(Into::into)
            .and_then(|()| self.audit.log.append(&record))
            .map_err(fault::store)?;
        Ok(logged)
    }
}

pub(crate) fn encode(value: &impl serde::Serialize) -> Result<String, Error> {
    serde_json::to_string(value).map_err(|error| {
        Error::new(Code::InvalidValue, format!("this cannot be recorded: {error}"))
            .with_hint("use paths that are UTF-8 text")
    })
}
