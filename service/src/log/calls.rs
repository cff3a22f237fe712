//! What became of calls, and how many were stopped.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::ControlFlow::Continue;

use assent_core::model::LoggedEvent;
use assent_core::{CallOutcome, Error, Seq, SessionId};
use assent_projections::views::{Progress, Stats, StatsFold};
use chrono::{DateTime, Utc};

use super::Audit;
use super::index::Indexed;

/// Tells what became of each call, as far as the log had gone when it was made.
#[doc(hidden)]
pub struct Outcomes<'a> {
    indexed: Indexed<'a>,
    progress: BTreeMap<SessionId, Progress>,
}

impl Outcomes<'_> {
    /// `None` unless the event is a call.
    pub fn of(&mut self, call: &LoggedEvent) -> Result<Option<CallOutcome>, Error> {
        let Some(caller) = call.session else { return Ok(None) };
        // Beyond damage nothing is known. A call that is newer than the index has no ending yet.
        if self.indexed.damage.is_some() && call.seq.0 > self.indexed.head.seq {
            return Ok(None);
        }
        let progress = match self.progress.entry(caller) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => *place.insert(self.indexed.progress(caller)?),
        };
        self.indexed.outcome(call, progress)
    }
}

impl Audit {
    #[doc(hidden)]
    pub fn outcomes(&self) -> Result<Outcomes<'_>, Error> {
        Ok(Outcomes { indexed: self.indexed()?, progress: BTreeMap::new() })
    }

    /// Counts the calls, asks, denials and undos, from a time on or in all.
    pub fn stats(&self, since: Option<DateTime<Utc>>) -> Result<Stats, Error> {
        let indexed = self.indexed()?.whole()?;
        let start = since.map_or(Ok(Seq(0)), |since| indexed.position_before(since))?;
        let mut head = self.head_at(start)?;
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
                stats.fold(&logged, caller);
            }
            Ok(Continue(()))
        })?;
        Ok(stats.finish())
    }
}
