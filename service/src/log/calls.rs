//! What became of calls, and how many were stopped.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::ControlFlow::Continue;
use std::path::PathBuf;

use assent_core::model::LoggedEvent;
use assent_core::{CallOutcome, CountCalls, Error, Seq, SessionId};
use assent_projections::views::{Activity, Stats, StatsFold};

use super::Audit;
use super::index::Indexed;

/// Tells what became of each call, as far as the log had gone when it was made.
#[doc(hidden)]
pub struct Outcomes<'a> {
    indexed: Indexed<'a>,
    /// For each session that has been asked about, its activity and its root's.
    known: BTreeMap<SessionId, (Activity, Activity)>,
}

/// A call, and what became of it.
#[doc(hidden)]
pub struct TracedCall {
    pub logged: LoggedEvent,
    pub outcome: CallOutcome,
    /// Its session's covered root.
    pub project: PathBuf,
}

impl Outcomes<'_> {
    /// `None` unless the event is one of an agent's calls, and its outcome can be told.
    pub fn trace(&mut self, logged: LoggedEvent) -> Result<Option<TracedCall>, Error> {
        let Some(id) = logged.session else { return Ok(None) };
        // Beyond damage nothing is known. A call that is newer than the index has no ending yet.
        if self.indexed.damage.is_some() && logged.seq.0 > self.indexed.head.seq {
            return Ok(None);
        }
        let (caller, root) = match self.known.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let Some(caller) = self.indexed.find(id)? else { return Ok(None) };
                let root = self.indexed.activity(caller.root)?;
                place.insert((caller, root))
            }
        };
        let outcome = self.indexed.outcome(&logged, caller, root)?;
        Ok(outcome.map(|outcome| TracedCall { logged, outcome, project: root.project.clone() }))
    }
}

impl Audit {
    #[doc(hidden)]
    pub fn outcomes(&self) -> Result<Outcomes<'_>, Error> {
        Ok(Outcomes { indexed: self.indexed()?, known: BTreeMap::new() })
    }

    /// Counts the calls, asks, denials and undos.
    pub fn stats(&self, command: CountCalls) -> Result<Stats, Error> {
        let CountCalls { since, session, .. } = command;
        let indexed = self.indexed()?.undamaged()?;
        let family = session.map(|id| indexed.activity(id)).transpose()?.map(|named| named.family);
        let start = since.map_or(Ok(Seq(0)), |since| indexed.position_before(since))?;
        let mut head = self.head_at(start.max(family.unwrap_or_default()))?;
        let mut stats = StatsFold::default();
        let mut callers = BTreeMap::new();
        self.scan_events(&mut head, Some(Seq(indexed.head.seq)), |logged| {
            if let Some(id) = logged.session
                && since.is_none_or(|since| logged.at >= since)
            {
                let caller = match callers.entry(id) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(place) => place.insert(indexed.activity(id)?),
                };
                if family.is_none_or(|family| family == caller.family) {
                    stats.fold(&logged, caller);
                }
            }
            Ok(Continue(()))
        })?;
        Ok(stats.finish())
    }
}
