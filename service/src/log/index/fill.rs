//! Bringing the index level with the log.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::ControlFlow::{Break, Continue};

use assent_core::model::{Event, LoggedEvent, State, WholeState};
use assent_core::{CallOutcome, Code, Error, Seq, SessionId};
use assent_projections::state::STATE_VERSION;
use assent_projections::views::{Activity, VIEWS_VERSION, changing_call_in, ending_in};
use assent_store::{Head, Index, IndexError, SessionRow};

use super::{Indexed, Past, SHARED_FAMILY, kind_number};
use crate::log::{Audit, encode};

/// An earlier position is never more than this many events from a snapshot.
const SNAPSHOT_EVERY: u64 = 256;
/// What is indexed in one transaction, and so stays if the reader is interrupted.
const BATCH: u64 = 128 * SNAPSHOT_EVERY;
/// How many of the latest links each use checks again.
const RECHECKED: u64 = 256;

fn version() -> String {
    format!("{STATE_VERSION} {VIEWS_VERSION} {}", Event::KINDS.join(","))
}

impl<'a> Indexed<'a> {
    pub(super) fn fill(audit: &'a Audit, opened: Result<Index, IndexError>) -> Result<Self, Error> {
        let index = opened.map_err(|error| audit.give_up_on_index(error))?;
        let mut indexed = Self { audit, index, head: Head::default(), damage: None };
        let known = indexed.head_in_this_log()?;
        indexed.head = known.unwrap_or_default();
        indexed.check_latest_links()?;
        // What an open transaction has appended may yet be rolled back.
        let length = if audit.log.is_in_transaction() { 0 } else { audit.length_if_known() };
        let mut is_behind = known.is_none() || indexed.head.seq < length;
        while is_behind && indexed.damage.is_none() {
            let before = indexed.head;
            indexed.fill_batch(length)?;
            is_behind = indexed.head != before && indexed.head.seq < length;
        }
        Ok(indexed)
    }

    /// `None` unless this version has filled it, from the log as that is now.
    fn head_in_this_log(&self) -> Result<Option<Head>, Error> {
        let head = self.with(|index| index.head(&version()))?;
        let is_in_log = |head: &Head| {
            head.seq == 0 || self.audit.log.head_at(head.seq).ok() == Some(Some(*head))
        };
        Ok(head.filter(is_in_log))
    }

    fn check_latest_links(&mut self) -> Result<(), Error> {
        let first = self.audit.log.head_at(self.head.seq.saturating_sub(RECHECKED));
        let mut checked = first.ok().flatten().unwrap_or_default();
        let result = self.audit.scan_chain(&mut checked, Some(self.head.seq), |_| Ok(Continue(())));
        self.damage = damage_in(result)?;
        self.head = checked;
        Ok(())
    }

    fn fill_batch(&mut self, length: u64) -> Result<(), Error> {
        self.with(Index::begin)?;
        // Another reader may have gone further meanwhile.
        let known = self.head_in_this_log()?;
        if known.is_none() {
            self.with(Index::clear)?;
        }
        self.head = known.unwrap_or_default();

        let mut filler = Filler { indexed: self, activities: BTreeMap::new() };
        let mut past = Past::from_snapshot(self, self.head.seq)?;
        let damage = damage_in(filler.take_events(&mut past, length.min(self.head.seq + BATCH)))?;
        filler.save()?;
        let reached = past.head;
        // New damage may stop it short of what the index has, and those rows must not be counted twice.
        let furthest = if reached.seq > self.head.seq { reached } else { self.head };
        self.with(|index| index.commit(&version(), furthest))?;
        (self.head, self.damage) = (reached, damage);
        Ok(())
    }
}

impl Audit {
    /// A file that has lost its end cannot say, and can still be read up to there.
    fn length_if_known(&self) -> u64 {
        self.log.length().unwrap_or(u64::MAX)
    }
}

/// Tells the log's damage from a failure to read it or to write the index.
fn damage_in(result: Result<(), Error>) -> Result<Option<Error>, Error> {
    match result {
        Err(error) if error.code() == Code::Io => Err(error),
        other => Ok(other.err()),
    }
}

/// A root that pruning has forgotten may have had a gap too.
fn may_end_gap(before: &State, logged: &LoggedEvent) -> bool {
    let (Event::FilesSeen(look) | Event::FilesChanged(look)) = &logged.event else { return false };
    !look.partial && before.files.roots.get(&look.root).is_none_or(|known| known.gap.is_some())
}

/// One transaction's work.
struct Filler<'a> {
    indexed: &'a Indexed<'a>,
    /// The activities that it has changed.
    activities: BTreeMap<SessionId, Activity>,
}

impl Filler<'_> {
    fn take_events(&mut self, past: &mut Past<'_>, through: u64) -> Result<(), Error> {
        // The events from the snapshot to the head are in the index already, and only need folding.
        past.walk(Some(Seq(self.indexed.head.seq)), |_, _| Ok(Continue(())))?;
        while past.head.seq < through {
            let before = past.head;
            past.scan(None, |past, logged| {
                let may_end_gap = may_end_gap(&past.whole.state, logged);
                past.fold(logged)?;
                if may_end_gap {
                    self.add_to_family(SHARED_FAMILY, logged)?;
                }
                self.take(&past.whole, logged)?;
                let is_last =
                    logged.seq.0 == through || logged.seq.0.is_multiple_of(SNAPSHOT_EVERY);
                Ok(if is_last { Break(()) } else { Continue(()) })
            })?;
            if past.head == before {
                break;
            }
            if past.head.seq.is_multiple_of(SNAPSHOT_EVERY) {
                past.save_snapshot()?;
            }
        }
        Ok(())
    }

    /// `after` is the state after the event.
    fn take(&mut self, after: &WholeState, logged: &LoggedEvent) -> Result<(), Error> {
        let Some(caller) = logged.session.and_then(|id| after.sessions.find(id)) else {
            return self.add_to_family(SHARED_FAMILY, logged);
        };
        self.add_to_family(caller.root().started_at, logged)?;
        self.note_ending(logged)?;
        if let Event::SessionStarted(_) = logged.event {
            self.activities.insert(caller.id(), Activity::new(caller, logged));
        }
        for member in caller.members() {
            self.activity(member.id)?.fold(&after.state, caller, logged);
        }
        if let Event::FilesChanged(look) = &logged.event {
            for author in &look.authors {
                let activity = self.activity(author.session)?;
                activity.fold_changes(look);
                let family = activity.family;
                self.add_to_family(family, logged)?;
            }
        }
        Ok(())
    }

    fn note_ending(&self, logged: &LoggedEvent) -> Result<(), Error> {
        self.indexed.with(|index| {
            if let Some((call, ending)) = ending_in(logged) {
                index.put_ending(call.0, ending.as_str())?;
            } else if let Some(call) = changing_call_in(logged)
                && index.ending(call.0)?.is_none()
            {
                index.put_ending(call.0, CallOutcome::MayHaveRun.as_str())?;
            }
            Ok(())
        })
    }

    fn add_to_family(&self, family: Seq, logged: &LoggedEvent) -> Result<(), Error> {
        let kind = kind_number(logged.event.kind()).unwrap_or(u8::MAX);
        self.indexed.with(|index| index.add_to_family(family.0, kind, logged.seq.0))
    }

    fn activity(&mut self, id: SessionId) -> Result<&mut Activity, Error> {
        match self.activities.entry(id) {
            Entry::Occupied(known) => Ok(known.into_mut()),
            Entry::Vacant(place) => match self.indexed.find(id)? {
                Some(stored) => Ok(place.insert(stored)),
                None => Err(self.indexed.audit.give_up_on_index("it lacks a session")),
            },
        }
    }

    fn save(self) -> Result<(), Error> {
        for (id, activity) in &self.activities {
            let row = SessionRow {
                id: &id.to_string(),
                started: activity.started_at.0,
                family: activity.family.0,
                workspace: &activity.workspace.to_string_lossy(),
                body: &encode(activity)?,
            };
            self.indexed.with(|index| index.put_session(row))?;
        }
        Ok(())
    }
}
