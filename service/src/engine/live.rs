//! The state that the engine decides on, kept level with the log, starting from cached state.
//!
//! The cache has one entry for each session and one for all the rest, so that opening a home costs
//! the same however many sessions it has had. A session is loaded when a call or an event names it,
//! or a lookup finds it.
//! Whenever the cache cannot give what is needed, the state is folded again from the first event.
//!
//! The sessions that happen to be loaded are private to this module. The only way to one is a
//! method that loads it, so a session that looks absent is absent.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::ControlFlow::Continue;
use std::path::Path;

use assent_core::decide::Facts;
use assent_core::model::{Lineage, LoggedEvent, Session, Sessions, State};
use assent_core::{Code, Error, SessionId};
use assent_projections::state::{STATE_VERSION, fold, session_needed_for};
use assent_store::{CacheEntry, Head, Listing, Log, Lookup};
use itertools::Itertools;

use super::Engine;
use crate::log::encode;
use crate::platform::fault;

/// The name of the entry that holds all but the sessions, and how many of those there are.
const REST: &str = "state";

/// What a decision takes: the state, the facts, and the sessions that were asked for.
pub(crate) type Loaded<'a, T> = (&'a State, Facts<'a>, T);

#[derive(Default)]
pub(super) struct LiveState {
    head: Head,
    state: State,
    loaded: Sessions,
    /// How many sessions there are, loaded or not.
    session_count: usize,
    /// The position of the cached state, as far as this process knows.
    cached_at: u64,
    /// The sessions that may have changed since then.
    changed: BTreeSet<SessionId>,
}

/// Why a session could not be loaded.
#[derive(Clone, Copy, PartialEq)]
enum Miss {
    /// Another process has cached a later position than this one has reached.
    Newer,
    Unusable,
}

impl LiveState {
    fn from_cache(log: &Log) -> Option<Self> {
        let (head, body) = log.cached(STATE_VERSION, REST)?;
        let (state, session_count) = serde_json::from_slice(&body).ok()?;
        Some(Self { head, state, session_count, cached_at: head.seq, ..Self::default() })
    }

    fn has_every_session(&self) -> bool {
        self.loaded.count() == self.session_count
    }

    /// Loads a session and its ancestors, if it exists.
    fn load(&mut self, log: &Log, id: SessionId) -> Result<(), Miss> {
        if self.loaded.contains(id) || self.has_every_session() {
            return Ok(());
        }
        let Some((head, body)) = log.cached(STATE_VERSION, &id.to_string()) else {
            return self.check_is_absent(log, id);
        };
        if head.seq > self.state.seq.0 {
            return Err(Miss::Newer);
        }
        let session: Session = serde_json::from_slice(&body).map_err(|_| Miss::Unusable)?;
        if let Some(parent) = session.parent {
            self.load(log, parent)?;
        }
        if self.loaded.insert(session) { Ok(()) } else { Err(Miss::Unusable) }
    }

    /// An entry that is there and cannot be used is no proof that its session never was.
    fn check_is_absent(&self, log: &Log, id: SessionId) -> Result<(), Miss> {
        self.check_cache_is_whole(log)?;
        match log.cached_names(Lookup::Prefix(&id.to_string()), 1).as_deref() {
            Some([]) => Ok(()),
            _ => Err(Miss::Unusable),
        }
    }

    /// Whether the cache has an entry for each session that had started by its position, and no other.
    fn check_cache_is_whole(&self, log: &Log) -> Result<(), Miss> {
        let (position, entries) = log.cache_extent(REST).ok_or(Miss::Unusable)?;
        if position > self.state.seq.0 {
            return Err(Miss::Newer);
        }
        let later = self.loaded.iter().filter(|session| session.started_at.0 > position).count();
        if entries + later == self.session_count { Ok(()) } else { Err(Miss::Unusable) }
    }

    /// Loads at least the first `limit` of the sessions that a lookup finds.
    fn load_found(&mut self, log: &Log, lookup: Lookup<'_>, limit: usize) -> Result<(), Miss> {
        if self.has_every_session() {
            return Ok(());
        }
        // The entries of those that have changed may be out of date, and they are loaded already.
        let names = log.cached_names(lookup, limit.saturating_add(self.changed.len()));
        self.check_cache_is_whole(log)?;
        for id in names.ok_or(Miss::Unusable)?.iter().filter_map(|name| name.parse().ok()) {
            self.load(log, id)?;
        }
        Ok(())
    }

    /// The event's session must have been loaded.
    fn fold(&mut self, logged: &LoggedEvent) -> Result<(), Error> {
        let count_before = self.loaded.count();
        fold(&mut self.state, &mut self.loaded, logged)?;
        self.session_count += self.loaded.count() - count_before;
        // A child's event may change its ancestors too.
        if let Some(lineage) = logged.session.and_then(|id| self.loaded.find(id)) {
            self.changed.extend(lineage.members().map(|member| member.id));
        }
        Ok(())
    }

    fn save(&mut self, log: &Log) -> Result<(), Error> {
        let body = encode(&(&self.state, self.session_count))?;
        let mut entries = vec![CacheEntry { name: REST.into(), body, listing: Listing::default() }];
        for &id in &self.changed {
            let lineage = self.loaded.lineage(id)?;
            let body = encode(lineage.session())?;
            entries.push(CacheEntry { name: id.to_string(), body, listing: listing_of(lineage) });
        }
        // A fold from the first event has every session, so any other entry is a stray one.
        if self.cached_at == 0 {
            log.clear_cache().map_err(fault::store)?;
        }
        log.cache(STATE_VERSION, &self.head, &entries).map_err(fault::store)?;
        self.cached_at = self.head.seq;
        self.changed.clear();
        Ok(())
    }
}

/// What a lookup can find a session by. It rests only on the session itself, and on what never changes of its root.
fn listing_of(lineage: Lineage<'_>) -> Listing {
    let session = lineage.session();
    let text = |folder: &Path| Some(folder.to_string_lossy().into_owned());
    let has_questions = !session.open_asks.is_empty() || session.waiting_plan.is_some();
    let mut listing =
        Listing { rank: session.kind_since.0, waits: has_questions, ..Listing::default() };
    if session.parent.is_none() {
        listing.workspace = text(&session.workspace.path);
        listing.covered_root = text(session.workspace.covered_root());
        listing.is_open = session.is_open();
    } else if !session.has_ended() {
        listing.running_under = Some(lineage.root().id.to_string());
    }
    listing
}

impl Engine {
    /// All but the sessions.
    pub(crate) fn state(&self) -> &State {
        &self.live.state
    }

    pub(super) fn head(&self) -> Head {
        self.live.head
    }

    /// A session that must exist.
    pub(crate) fn load_session(&mut self, id: SessionId) -> Result<Loaded<'_, Lineage<'_>>, Error> {
        self.with_cache(|live, log| live.load(log, id))?;
        Ok((self.state(), self.facts(), self.live.loaded.lineage(id)?))
    }

    /// A session that may not have been named, or may not exist.
    pub(crate) fn find_session(
        &mut self,
        id: Option<SessionId>,
    ) -> Result<Loaded<'_, Option<Lineage<'_>>>, Error> {
        if let Some(id) = id {
            self.with_cache(|live, log| live.load(log, id))?;
        }
        Ok((self.state(), self.facts(), id.and_then(|id| self.live.loaded.find(id))))
    }

    pub(crate) fn load_two_sessions(
        &mut self,
        first: SessionId,
        second: SessionId,
    ) -> Result<Loaded<'_, [Lineage<'_>; 2]>, Error> {
        self.with_cache(|live, log| live.load(log, first).and_then(|()| live.load(log, second)))?;
        let loaded = &self.live.loaded;
        Ok((self.state(), self.facts(), [loaded.lineage(first)?, loaded.lineage(second)?]))
    }

    /// The first `limit` of the sessions that a lookup finds, from the last to start or be restored.
    pub(crate) fn look_up(
        &mut self,
        lookup: Lookup<'_>,
        limit: usize,
    ) -> Result<Vec<Lineage<'_>>, Error> {
        self.with_cache(|live, log| live.load_found(log, lookup, limit))?;
        let is_found =
            |lineage: &Lineage<'_>| lookup.finds(&lineage.id().to_string(), &listing_of(*lineage));
        let found = self.live.loaded.lineages().filter(is_found);
        Ok(found
            .sorted_by_key(|lineage| Reverse(lineage.session().kind_since))
            .take(limit)
            .collect())
    }

    /// At least those of some sessions that exist, and all that some lookups find. It may have any others.
    pub(crate) fn load_sessions(
        &mut self,
        ids: &[SessionId],
        lookups: &[Lookup<'_>],
    ) -> Result<Loaded<'_, &Sessions>, Error> {
        self.with_cache(|live, log| {
            ids.iter().try_for_each(|id| live.load(log, *id))?;
            lookups.iter().try_for_each(|lookup| live.load_found(log, *lookup, usize::MAX))
        })?;
        Ok((self.state(), self.facts(), &self.live.loaded))
    }

    /// This costs more with each session that the home has had.
    pub(crate) fn load_all_sessions(&mut self) -> Result<Loaded<'_, &Sessions>, Error> {
        self.load_sessions(&[], &[Lookup::Prefix("")])
    }

    pub(super) fn catch_up(&mut self) -> Result<(), Error> {
        let head = self.audit.log.head().map_err(fault::store)?;
        if head == self.live.head {
            return Ok(());
        }
        // A head that is not ahead means that someone put another log in this one's place.
        if self.live.head.seq == 0 || head.seq <= self.live.head.seq {
            // An import fills an empty log, which this process may have had open.
            self.imported = self.audit.log.is_imported().map_err(fault::store)?;
            self.start_from_cache();
        }
        match self.fold_tail()? {
            Some(miss) => self.start_again(miss, |_, _| Ok(())),
            None => Ok(()),
        }
    }

    /// Folds the event that is about to be appended, whose link is `head`.
    pub(super) fn fold_own(&mut self, head: Head, logged: &LoggedEvent) -> Result<(), Error> {
        self.find_session(session_needed_for(logged))?;
        self.live.fold(logged)?;
        self.live.head = head;
        Ok(())
    }

    fn with_cache(
        &mut self,
        load: impl Fn(&mut LiveState, &Log) -> Result<(), Miss>,
    ) -> Result<(), Error> {
        match load(&mut self.live, &self.audit.log) {
            Ok(()) => Ok(()),
            Err(miss) => self.start_again(miss, load),
        }
    }

    /// Tries a newer cache once, and else folds from the first event, after which nothing can be missing.
    fn start_again(
        &mut self,
        miss: Miss,
        load: impl Fn(&mut LiveState, &Log) -> Result<(), Miss>,
    ) -> Result<(), Error> {
        if miss == Miss::Newer {
            self.start_from_cache();
            if self.fold_tail()?.is_none() && load(&mut self.live, &self.audit.log).is_ok() {
                return Ok(());
            }
        }
        self.forget();
        self.fold_tail()?;
        Ok(())
    }

    /// Folds the events after the state, up to any whose session cannot be loaded.
    fn fold_tail(&mut self) -> Result<Option<Miss>, Error> {
        let Self { audit, live, .. } = self;
        let mut head = live.head;
        let mut miss = None;
        let folded = audit.scan_events(&mut head, None, |logged| {
            if let Some(id) = session_needed_for(&logged)
                && let Err(why) = live.load(&audit.log, id)
            {
                miss = Some(why);
                // A `Break` would move `head` past this event. The error goes no further than here.
                return Err(Error::new(Code::DamagedLog, "the cache lacks a session"));
            }
            live.fold(&logged).map(Continue)
        });
        live.head = head;
        if miss.is_none() {
            folded?;
        }
        Ok(miss)
    }

    fn start_from_cache(&mut self) {
        self.forget();
        self.live = LiveState::from_cache(&self.audit.log).unwrap_or_default();
    }

    pub(super) fn forget(&mut self) {
        self.live = LiveState::default();
        self.in_step_at.clear();
        self.forget_disk_reads();
    }

    /// Caches the state within the open transaction, if enough events have come since the last time.
    pub(super) fn save_cache(&mut self) -> Result<(), Error> {
        if self.live.head.seq < self.live.cached_at + self.options.cache_every {
            return Ok(());
        }
        self.live.save(&self.audit.log)
    }
}
