//! Keeping the state level with the log, starting from cached state.
//!
//! The cache has one entry for each session and one for all the rest, so that opening a home costs
//! the same however many sessions it has had. A session is loaded when a call or an event names it.
//! Whenever the cache cannot give what is needed, the state is folded again from the first event.

use std::collections::BTreeSet;
use std::ops::ControlFlow::Continue;

use assent_core::event::{Event, Logged};
use assent_core::session::Session;
use assent_core::state::State;
use assent_core::{Code, Error, Seq, SessionId};
use assent_projections::STATE_VERSION;
use assent_store::{Head, Log};

use super::Engine;
use super::transaction::encode;
use crate::fault;

const REST: &str = "state";

#[derive(Default)]
pub(super) struct Cache {
    /// The position of the cached state, as far as this process knows.
    position: u64,
    /// The sessions that have had an event since then.
    changed: BTreeSet<SessionId>,
}

/// Why a session could not be loaded.
#[derive(Clone, Copy, PartialEq)]
enum Miss {
    /// Another process has cached a later position than this one has reached.
    Newer,
    Unusable,
}

/// Puts a session and its ancestors into `state`.
fn load(log: &Log, state: &mut State, id: SessionId) -> Result<(), Miss> {
    if state.sessions.contains_key(&id) || state.sessions.len() as u64 == state.session_count {
        return Ok(());
    }
    let Some((head, body)) = log.cached(STATE_VERSION, &id.to_string()) else {
        // If every session is accounted for, this one does not exist, and no fold would find it.
        let cached = log.cached_names().into_iter().filter_map(|name| name.parse().ok());
        let known: BTreeSet<SessionId> = cached.chain(state.sessions.keys().copied()).collect();
        return if known.len() as u64 == state.session_count && !known.contains(&id) {
            Ok(())
        } else {
            Err(Miss::Unusable)
        };
    };
    if head.seq > state.seq.0 {
        return Err(Miss::Newer);
    }
    let session: Session = serde_json::from_slice(&body).map_err(|_| Miss::Unusable)?;
    session.parent.map_or(Ok(()), |parent| load(log, state, parent))?;
    state.sessions.insert(id, session);
    Ok(())
}

/// The session that must be in the state before an event is folded.
pub(super) fn needed_for(logged: &Logged) -> Option<SessionId> {
    if let Event::SessionStarted(started) = &logged.event { started.parent } else { logged.session }
}

impl Engine {
    pub(super) fn catch_up(&mut self) -> Result<(), Error> {
        let head = self.audit.log.head().map_err(fault::store)?;
        if head == self.head {
            return Ok(());
        }
        // A head that is not ahead means that someone put another log in this one's place.
        if self.head.seq == 0 || head.seq <= self.head.seq {
            // An import fills an empty log, which this process may have had open.
            self.imported = self.audit.log.is_imported().map_err(fault::store)?;
            self.start_from_cache();
        }
        self.with_cache(|_, _| Ok(()), true)
    }

    /// Makes sure that a session, if it exists, is in the state.
    pub(crate) fn need(&mut self, id: Option<SessionId>) -> Result<(), Error> {
        id.map_or(Ok(()), |id| self.with_cache(|log, state| load(log, state, id), false))
    }

    /// The same for the session of an event.
    pub(crate) fn need_session_of(&mut self, seq: Seq) -> Result<Option<SessionId>, Error> {
        let id = self
            .audit
            .log
            .get(seq.0)
            .map_err(fault::store)?
            .and_then(|record| record.session?.parse().ok());
        self.need(id).map(|()| id)
    }

    pub(crate) fn need_all(&mut self) -> Result<(), Error> {
        let load_all = |log: &Log, state: &mut State| {
            let whole = |state: &State| state.sessions.len() as u64 == state.session_count;
            let names = if whole(state) { vec![] } else { log.cached_names() };
            names
                .iter()
                .filter_map(|name| name.parse().ok())
                .try_for_each(|id| load(log, state, id))?;
            if whole(state) { Ok(()) } else { Err(Miss::Unusable) }
        };
        self.with_cache(load_all, false)
    }

    /// Runs `fill`, after folding the log's tail if the state is `behind`. On a miss it starts again:
    /// once from a newer cache, else from the first event, after which nothing can be missing.
    fn with_cache(
        &mut self,
        fill: impl Fn(&Log, &mut State) -> Result<(), Miss>,
        mut behind: bool,
    ) -> Result<(), Error> {
        for may_retry in [true, false, false] {
            let folded = if behind { self.fold_tail()? } else { Ok(()) };
            match folded.and_then(|()| fill(&self.audit.log, &mut self.state)) {
                Ok(()) => break,
                Err(Miss::Newer) if may_retry => self.start_from_cache(),
                Err(_) => self.forget(),
            }
            behind = true;
        }
        Ok(())
    }

    fn fold_tail(&mut self) -> Result<Result<(), Miss>, Error> {
        let (Self { audit, head, state, cache, .. }, mut miss) = (self, None);
        let folded = audit.advance(head, state, None, |state, logged| {
            cache.note(logged);
            miss = needed_for(logged).and_then(|id| load(&audit.log, state, id).err());
            miss.map_or(Ok(Continue(())), |_| {
                Err(Error::new(Code::DamagedLog, "the cache lacks a session"))
            })
        });
        miss.map_or(folded.map(Ok), |miss| Ok(Err(miss)))
    }

    fn start_from_cache(&mut self) {
        self.forget();
        let cached = self.audit.log.cached(STATE_VERSION, REST);
        if let Some((head, state)) =
            cached.and_then(|(head, body)| Some((head, serde_json::from_slice(&body).ok()?)))
        {
            (self.head, self.state, self.cache.position) = (head, state, head.seq);
        }
    }

    pub(super) fn forget(&mut self) {
        (self.head, self.state, self.cache) = (Head::default(), State::default(), Cache::default());
        self.observed.clear();
        self.look_again();
    }

    /// Caches the state within the open transaction, if enough events have come since the last time.
    pub(super) fn save_cache(&mut self) -> Result<(), Error> {
        if self.head.seq < self.cache.position + self.options.cache_every {
            return Ok(());
        }
        // A child's event may have changed its ancestors too.
        for id in self.cache.changed.clone() {
            let lineage = self.state.lineage(self.state.session(id)?)?;
            self.cache.changed.extend(lineage.iter().map(|member| member.id));
        }
        let sessions = std::mem::take(&mut self.state.sessions);
        let changed = self
            .cache
            .changed
            .iter()
            .filter_map(|id| Some((id.to_string(), encode(sessions.get(id)?))));
        let entries: Result<Vec<_>, _> = changed
            .chain([(REST.into(), encode(&self.state))])
            .map(|(name, body)| body.map(|body| (name, body)))
            .collect();
        self.state.sessions = sessions;
        self.audit.log.cache(STATE_VERSION, &self.head, &entries?).map_err(fault::store)?;
        self.cache = Cache { position: self.head.seq, changed: BTreeSet::new() };
        Ok(())
    }
}

impl Cache {
    pub(super) fn note(&mut self, logged: &Logged) {
        self.changed.extend(logged.session);
    }
}
