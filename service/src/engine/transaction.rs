//! The write transaction.

use assent_core::model::{DATA_VERSION, Event, LoggedEvent, spell_time};
use assent_core::{Actor, ActorKind, Code, Error, SessionId};
use assent_store::Record;

use super::Engine;
use crate::log::{decode, encode};
use crate::platform::fault;

/// What a decision gives to be appended.
pub(super) type NewEvents = Vec<(Option<SessionId>, Event)>;

impl Engine {
    /// Catches up for a read. It appends nothing, unless a crashed write is waiting to be finished.
    pub(crate) fn prepare_to_read(&mut self) -> Result<(), Error> {
        self.catch_up()?;
        let has_open_intent =
            self.state().open_write.is_some() || self.state().files.open_undo.is_some();
        let has_unfinished_write = has_open_intent || self.home.has_staged();
        if has_unfinished_write && !self.imported {
            self.begin()?;
        }
        Ok(())
    }

    /// Takes the home's lock and the log's, catches up, and finishes what a crashed writer left.
    pub(crate) fn begin(&mut self) -> Result<(), Error> {
        if let Some(lost) = &self.lost {
            return Err(lost.clone());
        }
        if self.head().seq == 0 && !self.in_transaction {
            // The first fold may be long, and needs no lock.
            self.catch_up()?;
        }
        if self.imported {
            let message = "this home holds an imported log, which is for inspection only";
            let hint = "`log`, `show`, `why`, `blame` and `replay` work here; make changes in the home that it came from";
            return Err(Error::new(Code::Denied, message).with_hint(hint));
        }
        if self.in_transaction {
            return Ok(());
        }
        self.home.lock()?;
        self.in_transaction = true;
        self.read_clock();
        self.or_lose(|engine| {
            engine.audit.log.begin().map_err(fault::store)?;
            engine.catch_up()?;
            engine.recover()
        })
    }

    /// Commits and lets other writers in. No reply may be sent before this has returned.
    pub(crate) fn end(&mut self) -> Result<(), Error> {
        self.forget_disk_reads();
        if !self.in_transaction {
            return Ok(());
        }
        self.in_transaction = false;
        let committed = match self.lost.take() {
            Some(lost) => Err(lost),
            None => self.save_cache().and_then(|()| self.commit()),
        };
        if committed.is_err() {
            self.forget();
            // If this fails too, the next BEGIN reports it.
            let _ = self.audit.log.roll_back();
        }
        let unlocked = self.home.unlock();
        committed.and(unlocked).map_err(|error| error.masked(&self.targets.masker))
    }

    /// Makes the events so far durable, and carries on under the home's lock.
    pub(super) fn sync(&mut self) -> Result<(), Error> {
        self.or_lose(|engine| {
            engine.commit()?;
            engine.audit.log.begin().map_err(fault::store)
        })
    }

    fn commit(&self) -> Result<(), Error> {
        self.probe("commit")?;
        self.audit.log.commit().map_err(fault::store)
    }

    fn probe(&self, step: &str) -> Result<(), Error> {
        self.options.step(step).map_err(|error| fault::store(error.into()))
    }

    /// After a fault the state may be ahead of the log, so nothing more is decided in this transaction.
    fn or_lose<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        work(self).inspect_err(|error| self.lost = Some(error.clone()))
    }

    /// Appends events that came through this engine's door.
    pub(super) fn append_as(
        &mut self,
        who: ActorKind,
        events: NewEvents,
        request: Option<&str>,
    ) -> Result<Vec<LoggedEvent>, Error> {
        self.append_all(Actor { who, door: self.options.door }, events, request)
    }

    pub(super) fn append_all(
        &mut self,
        actor: Actor,
        events: NewEvents,
        request: Option<&str>,
    ) -> Result<Vec<LoggedEvent>, Error> {
        self.or_lose(|engine| {
            events
                .iter()
                .map(|(session, event)| engine.append(actor, *session, event, request))
                .collect()
        })
    }

    fn append(
        &mut self,
        actor: Actor,
        session: Option<SessionId>,
        event: &Event,
        request: Option<&str>,
    ) -> Result<LoggedEvent, Error> {
        let mut record = Record {
            seq: 0,
            id: (self.options.ids)().to_string().into(),
            at: spell_time(self.now).into(),
            session: session.map(|id| id.to_string().into()),
            actor: actor.to_string().into(),
            kind: event.kind().into(),
            v: DATA_VERSION,
            data: encode(event)?.into(),
            request: request.map(Into::into),
            hash: [0; 32],
        };
        let mut head = self.head();
        head.extend(&mut record);
        // Folding what was decoded makes live state equal replayed state, and keeps out what could not be read again.
        let logged = decode(&record)?;
        debug_assert_eq!(&logged.event, event);
        self.fold_own(head, &logged)?;
        self.probe("append")?;
        self.audit.log.append(&record).map_err(fault::store)?;
        Ok(logged)
    }
}
