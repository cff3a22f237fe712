//! The questions that folding the log again answers: snapshots, blame and replay.

use std::ops::ControlFlow::{self, Break, Continue};

use assent_core::model::{DecidingRule, Event as Decoded, LoggedEvent, WholeState};
use assent_core::{Error, Seq, SessionId, Verdict};
use assent_projections::state::fold;
use assent_projections::views::{Blame, BlameFold, Difference, KeyFilter, Replayed, Snapshot};
use assent_store::{Filter, Head};
use chrono::{DateTime, Utc};
use serde::Serialize;

use super::{Audit, Event};

/// An event, and what it changed for a session.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The event.
    pub seq: Seq,
    /// What was different after it.
    pub changes: Vec<Difference>,
}

impl Audit {
    /// The position that the log had reached at a time.
    pub fn position_at(&self, time: DateTime<Utc>) -> Result<Seq, Error> {
        let mut position = self.indexed()?.position_before(time)?;
        self.scan(&Filter { after: position.0, ..Filter::default() }, |record| {
            if record.at.parse::<DateTime<Utc>>().is_ok_and(|at| at > time) {
                return Ok(Break(()));
            }
            position = Seq(record.seq);
            Ok(Continue(()))
        })?;
        Ok(position)
    }

    /// The config, and a session if it had started, after the event at `position`.
    pub fn snapshot(&self, session: Option<SessionId>, position: Seq) -> Result<Snapshot, Error> {
        let indexed = self.indexed()?;
        let mut past = indexed.past(position)?;
        if let Some(id) = session {
            for member in indexed.descendants(id)? {
                past.load(member.session)?;
            }
        }
        Ok(Snapshot::of(&past.whole, session))
    }

    /// The same when a turn began, with its recorded tag. A fork's inherited turn shows how its source stood.
    pub fn snapshot_at_turn(&self, session: SessionId, turn: u32) -> Result<Snapshot, Error> {
        let (source, found) = self.turn(session, turn)?;
        let mut snapshot = self.snapshot(Some(source), found.seq)?;
        if source != session {
            snapshot.inherited_from = Some(source);
        }
        if let Some(state) = &mut snapshot.session {
            state.session = session;
            state.tag = found.tag;
        }
        Ok(snapshot)
    }

    /// Visits each value that a key, or any beneath a table, has had. An empty key stands for every one.
    pub fn blame(
        &self,
        key: &str,
        mut visit: impl FnMut(Blame) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let filter = if key.is_empty() { KeyFilter::any() } else { KeyFilter::new(key)? };
        let mut blame = BlameFold::new(filter);
        self.scan_events(&mut Head::default(), None, |logged| {
            Ok(blame.fold(&logged).into_iter().try_for_each(&mut visit))
        })
    }

    /// Folds from the first event with no cached state, and derives every recorded tag and verdict again.
    pub fn replay(&self) -> Result<Replayed, Error> {
        let mut replayed = Replayed::default();
        self.walk(None, |state, logged| {
            replayed.check(state, logged)?;
            Ok(if replayed.difference.is_some() { Break(()) } else { Continue(()) })
        })?;
        Ok(replayed)
    }

    /// Visits each event of a session or its children, and each other event that changed something for it.
    pub fn steps(
        &self,
        session: SessionId,
        mut visit: impl FnMut(Step) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let mut whole = WholeState::default();
        let mut last: Option<Snapshot> = None;
        self.scan_events(&mut Head::default(), None, |logged| {
            if last.is_none() && logged.session == Some(session) {
                last = Some(Snapshot::of(&whole, None));
            }
            fold(&mut whole.state, &mut whole.sessions, &logged)?;
            let Some(last) = &mut last else { return Ok(Continue(())) };
            let mut changes = Vec::new();
            if may_change_snapshot(&logged) {
                let now = Snapshot::of(&whole, Some(session));
                changes = last.differences(&now);
                *last = now;
            }
            if changes.is_empty() && !is_of_family(&whole, &logged, session) {
                return Ok(Continue(()));
            }
            Ok(visit(Step { seq: logged.seq, changes }))
        })
    }

    /// Checks one event against the hash of the one before it.
    #[doc(hidden)]
    pub fn check_link(&self, seq: Seq) -> Result<(), Error> {
        self.log.get_linked(seq.0).map(drop).map_err(crate::platform::fault::store)
    }

    /// One event.
    pub fn event(&self, seq: Seq) -> Result<Event, Error> {
        Ok(Event::from_record(&self.record(seq)?))
    }
}

pub(super) fn is_of_family(whole: &WholeState, logged: &LoggedEvent, root: SessionId) -> bool {
    logged.session.is_some_and(|id| whole.sessions.is_within(id, root))
}

/// Most events are receipts, and one that neither asks nor may spend an answer changes nothing.
fn may_change_snapshot(logged: &LoggedEvent) -> bool {
    match &logged.event {
        Decoded::ActionChecked(receipt) => {
            receipt.verdict == Verdict::Ask || matches!(receipt.rule, DecidingRule::Remembered(_))
        }
        _ => true,
    }
}
