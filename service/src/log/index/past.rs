//! The state at an earlier position: the snapshot before it, and a short fold from there.

use std::collections::BTreeSet;
use std::ops::ControlFlow::{self, Continue};

use assent_core::model::{LoggedEvent, Session, WholeState};
use assent_core::{Error, Seq, SessionId};
use assent_projections::state::{fold, session_needed_for};
use assent_projections::views::RuleOrigins;
use assent_store::Head;
use serde::{Deserialize, Serialize};

use super::Indexed;
use crate::log::{encode, unknown_event};

/// Its sessions are loaded when an event names them, or with [`Past::load`].
pub(crate) struct Past<'a> {
    indexed: &'a Indexed<'a>,
    /// The snapshot that it started from. A session that is not loaded has not changed since.
    base: u64,
    pub(super) head: Head,
    pub(crate) whole: WholeState,
    pub(crate) rules: RuleOrigins,
    /// The greatest time of any event so far, in milliseconds.
    latest_time: i64,
    /// The sessions that may have changed since the last snapshot.
    changed: BTreeSet<SessionId>,
}

/// What a snapshot holds beside its sessions.
#[derive(Default, Serialize, Deserialize)]
struct Snapshot<S, R> {
    state: S,
    rules: R,
    latest_time: i64,
}

impl Indexed<'_> {
    /// The state after the event at `position`.
    pub(crate) fn past(&self, position: Seq) -> Result<Past<'_>, Error> {
        let mut past = Past::from_snapshot(self, position.0)?;
        past.walk(Some(position), |_, _| Ok(Continue(())))?;
        if past.head.seq == position.0 { Ok(past) } else { Err(unknown_event(position)) }
    }
}

impl<'a> Past<'a> {
    /// The last one at or before a position.
    pub(super) fn from_snapshot(indexed: &'a Indexed<'a>, position: u64) -> Result<Self, Error> {
        let position = position.min(indexed.head.seq);
        let (head, Snapshot { state, rules, latest_time }) =
            match indexed.with(|index| index.snapshot(position))? {
                Some((head, body)) => (head, indexed.parse(body)?),
                None => Default::default(),
            };
        let whole = WholeState { state, ..WholeState::default() };
        let changed = BTreeSet::new();
        Ok(Self { indexed, base: head.seq, head, whole, rules, latest_time, changed })
    }

    pub(super) fn save_snapshot(&mut self) -> Result<(), Error> {
        let Self { indexed, head, whole, rules, latest_time, .. } = self;
        let body =
            encode(&Snapshot { state: &whole.state, rules: &rules, latest_time: *latest_time })?;
        indexed.with(|index| index.put_snapshot(*head, *latest_time, &body))?;
        for id in std::mem::take(&mut self.changed) {
            let body = encode(whole.sessions.lineage(id)?.session())?;
            indexed.with(|index| index.put_session_snapshot(&id.to_string(), head.seq, &body))?;
        }
        Ok(())
    }

    /// Loads a session and its ancestors, if it had started.
    pub(crate) fn load(&mut self, id: SessionId) -> Result<(), Error> {
        if self.whole.sessions.contains(id) {
            return Ok(());
        }
        let stored =
            self.indexed.with(|index| index.session_snapshot(&id.to_string(), self.base))?;
        let Some(body) = stored else { return Ok(()) };
        let session: Session = self.indexed.parse(body)?;
        if let Some(parent) = session.parent {
            self.load(parent)?;
        }
        self.whole.sessions.insert(session);
        Ok(())
    }

    /// Goes on along the log, checking each link. `visit` sees each event with the state before it.
    pub(crate) fn walk(
        &mut self,
        through: Option<Seq>,
        mut visit: impl FnMut(&WholeState, &LoggedEvent) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        self.scan(through, |past, logged| {
            let flow = visit(&past.whole, logged)?;
            past.fold(logged)?;
            Ok(flow)
        })
    }

    /// Gives `take` each next event, whose session has been loaded. It must [fold](Self::fold) that.
    pub(super) fn scan(
        &mut self,
        through: Option<Seq>,
        mut take: impl FnMut(&mut Self, &LoggedEvent) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let mut head = self.head;
        let scanned = self.indexed.audit.scan_events(&mut head, through, |logged| {
            if let Some(id) = session_needed_for(&logged) {
                self.load(id)?;
            }
            take(self, &logged)
        });
        self.head = head;
        scanned
    }

    pub(super) fn fold(&mut self, logged: &LoggedEvent) -> Result<(), Error> {
        let WholeState { state, sessions } = &mut self.whole;
        fold(state, sessions, logged)?;
        self.rules.follow(&state.config);
        self.latest_time = self.latest_time.max(logged.at.timestamp_millis());
        // A child's event may change its ancestors too.
        if let Some(lineage) = logged.session.and_then(|id| sessions.find(id)) {
            self.changed.extend(lineage.members().map(|member| member.id));
        }
        Ok(())
    }
}
