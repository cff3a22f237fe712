//! The index beside the log, which makes a view cost what its answer does, however long the log is.
//!
//! Each use first brings it level with the log. No decision rests on it, and one that is missing,
//! damaged or another log's is made again. It ends before any damage to the log.

mod fill;
mod past;

use std::ops::RangeInclusive;

use assent_core::base::unknown_session;
use assent_core::model::{Event, LoggedEvent};
use assent_core::{CallOutcome, Code, Error, Seq, SessionId};
use assent_projections::views::{Activity, outcome_of};
use assent_store::{Head, Index, IndexError};
use chrono::{DateTime, Utc};
use serde::de::DeserializeOwned;

pub(super) use past::Past;

use super::{Audit, decode};
use crate::platform::{fault, home};

/// How many roots are read at a time.
const PAGE: u32 = 32;

/// A family is named by the position at which its root started. This one, at which none did, has the events
/// of no session, and the looks that may end another session's gap.
pub(crate) const SHARED_FAMILY: Seq = Seq(0);

/// The index, and the log that it is of.
pub(crate) struct Indexed<'a> {
    audit: &'a Audit,
    index: Index,
    /// How far it reaches.
    pub(crate) head: Head,
    /// Why that is short of the log's end.
    pub(crate) damage: Option<Error>,
}

impl Audit {
    /// Whatever is wrong with the index, making it again is the cure. A home that cannot be written gets an index that lasts for this one use.
    pub(crate) fn indexed(&self) -> Result<Indexed<'_>, Error> {
        let path = self.home.join(home::INDEX);
        let in_file = || Indexed::fill(self, Index::open(&path));
        in_file()
            .or_else(|_| {
                self.discard_index();
                in_file()
            })
            .or_else(|_| Indexed::fill(self, Index::temporary()))
    }

    /// Brings the index level with the log, and fails at any damage that it meets or that the latest events have.
    /// Only [`Audit::verify`] checks the older ones again.
    #[doc(hidden)]
    pub fn update_index(&self) -> Result<(), Error> {
        self.indexed()?.undamaged().map(drop)
    }

    fn discard_index(&self) {
        let _ = std::fs::remove_file(self.home.join(home::INDEX));
    }

    /// Discards the index, so that the next use starts afresh, and gives the error for this one.
    fn give_up_on_index(&self, why: impl std::fmt::Display) -> Error {
        self.discard_index();
        Error::new(Code::Io, format!("the index of the log cannot be used: {why}"))
            .with_hint("it is made again from the log, so try again; also check the free space")
    }
}

impl<'a> Indexed<'a> {
    /// Refuses a log that it does not reach the end of.
    pub(crate) fn undamaged(mut self) -> Result<Self, Error> {
        match self.damage.take() {
            Some(damage) => Err(damage),
            None => Ok(self),
        }
    }

    fn with<T>(&self, work: impl FnOnce(&Index) -> Result<T, IndexError>) -> Result<T, Error> {
        work(&self.index).map_err(|error| self.audit.give_up_on_index(error))
    }

    fn parse<T: DeserializeOwned>(&self, body: impl AsRef<[u8]>) -> Result<T, Error> {
        serde_json::from_slice(body.as_ref()).map_err(|error| self.audit.give_up_on_index(error))
    }

    fn activities(&self, bodies: impl IntoIterator<Item = String>) -> Result<Vec<Activity>, Error> {
        bodies.into_iter().map(|body| self.parse(body)).collect()
    }

    /// Of the sessions whose ids start so.
    pub(crate) fn with_prefix(&self, prefix: &str) -> Result<Vec<Activity>, Error> {
        self.activities(self.with(|index| index.sessions_with_prefix(prefix))?)
    }

    pub(crate) fn find(&self, id: SessionId) -> Result<Option<Activity>, Error> {
        Ok(self.with_prefix(&id.to_string())?.pop())
    }

    /// The same for a session that must exist.
    pub(crate) fn activity(&self, id: SessionId) -> Result<Activity, Error> {
        self.find(id)?.ok_or_else(|| self.damage.clone().unwrap_or_else(|| unknown_session(id)))
    }

    /// Of a session and all beneath it, oldest first.
    pub(crate) fn descendants(&self, id: SessionId) -> Result<Vec<Activity>, Error> {
        let Some(top) = self.find(id)? else { return Ok(Vec::new()) };
        let mut family = self.activities(self.with(|index| index.family(top.family.0))?)?;
        let mut within = std::collections::BTreeSet::from([id]);
        family.retain(|member| {
            if member.parent.is_some_and(|parent| within.contains(&parent)) {
                within.insert(member.session);
            }
            within.contains(&member.session)
        });
        Ok(family)
    }

    /// Up to `limit` of the wanted roots that had started by a position, newest first.
    pub(crate) fn roots(
        &self,
        mut through: Seq,
        limit: usize,
        is_wanted: impl Fn(&Activity) -> bool,
    ) -> Result<Vec<Activity>, Error> {
        let mut roots = Vec::new();
        while roots.len() < limit {
            let page = self.activities(self.with(|index| index.roots(through.0, PAGE))?)?;
            let Some(oldest) = page.last() else { break };
            through = oldest.started_at.previous();
            let room = limit - roots.len();
            roots.extend(page.into_iter().filter(&is_wanted).take(room));
        }
        Ok(roots)
    }

    /// The newest root that had started by a position in exactly this folder.
    pub(crate) fn root_in(&self, folder: &str, through: Seq) -> Result<Option<Activity>, Error> {
        Ok(self.activities(self.with(|index| index.root_in(folder, through.0))?)?.pop())
    }

    /// Where the events of some kinds are, in order. With a family, also the looks that name it as an author.
    pub(crate) fn positions(
        &self,
        family: Option<Seq>,
        kinds: &[impl AsRef<str>],
        after: Seq,
    ) -> Result<Vec<Seq>, Error> {
        let within: RangeInclusive<u64> = after.0.saturating_add(1)..=self.head.seq;
        let family = family.map(|started| started.0);
        let mut positions = Vec::new();
        for kind in kinds.iter().filter_map(|kind| kind_number(kind.as_ref())) {
            let found = self.with(|index| index.positions(family, kind, &within))?;
            positions.extend(found.into_iter().map(Seq));
        }
        positions.sort();
        positions.dedup();
        Ok(positions)
    }

    /// An event, once its link has been checked.
    pub(crate) fn event(&self, seq: Seq) -> Result<LoggedEvent, Error> {
        decode(&self.audit.log.get_linked(seq.0).map_err(fault::store)?)
    }

    /// A family's events of some kinds, oldest first.
    pub(crate) fn events_of(&self, family: Seq, kinds: &[&str]) -> Result<Vec<LoggedEvent>, Error> {
        let positions = self.positions(Some(family), kinds, Seq(0))?;
        positions.into_iter().map(|seq| self.event(seq)).collect()
    }

    /// A position up to which every event is earlier than `time`.
    pub(crate) fn position_before(&self, time: DateTime<Utc>) -> Result<Seq, Error> {
        let earlier = time.timestamp_millis() - 1;
        Ok(Seq(self.with(|index| index.position_before(earlier))?.min(self.head.seq)))
    }

    /// `None` unless the event is one of the agent's calls.
    pub(crate) fn outcome(
        &self,
        call: &LoggedEvent,
        caller: &Activity,
        root: &Activity,
    ) -> Result<Option<CallOutcome>, Error> {
        let ending = self.with(|index| index.ending(call.seq.0))?;
        Ok(outcome_of(call, ending.and_then(|word| word.parse().ok()), caller, root))
    }
}

/// How the index names a kind. Its version changes with the list of kinds.
fn kind_number(kind: &str) -> Option<u8> {
    u8::try_from(Event::KINDS.iter().position(|known| *known == kind)?).ok()
}
