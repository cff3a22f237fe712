//! The questions that replay answers.

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::PathBuf;

use assent_core::event::Event as Decoded;
use assent_core::state::State;
use assent_core::{Error, Seq, SessionId, Target};
use assent_projections::{
    Altered, Blame, BlameFold, Difference, KeyFilter, Replayed, Snapshot, WhatIf, fold,
};
use assent_store::{Filter, Head};
use chrono::{DateTime, Utc};
use serde::Serialize;

use super::{Audit, Event, decode};

/// A session, as its start describes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// Its id.
    pub session: SessionId,
    /// The session that spawned it.
    pub parent: Option<SessionId>,
    /// The folder that it works in.
    pub workspace: PathBuf,
    /// The event that started it.
    pub started: Seq,
}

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
    /// Every session, oldest first. On a damaged log, those that can be read.
    pub fn sessions(&self) -> Result<Vec<Listed>, Error> {
        let mut sessions = Vec::new();
        let read = self.scan(
            &Filter { kind: Some("session_started".into()), ..Filter::default() },
            |record| {
                if let Ok(logged) = decode(record)
                    && let (Decoded::SessionStarted(started), Some(session)) =
                        (logged.event, logged.session)
                {
                    sessions.push(Listed {
                        session,
                        parent: started.parent,
                        workspace: started.workspace,
                        started: logged.seq,
                    });
                }
                Ok(Continue(()))
            },
        );
        read.or_else(|error| {
            if error.code() == assent_core::Code::DamagedLog { Ok(()) } else { Err(error) }
        })
        .map(|()| sessions)
    }

    /// The position that the log had reached at a time.
    pub fn position_at(&self, time: DateTime<Utc>) -> Result<Seq, Error> {
        let mut position = Seq(0);
        self.scan(&Filter::default(), |record| {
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
        let state = self.state_at(position)?;
        Snapshot::of(&state, session.filter(|id| state.sessions.contains_key(id)))
    }

    /// The same when a turn began, with its recorded tag. A fork's inherited turn shows how its source stood.
    pub fn snapshot_at_turn(&self, session: SessionId, turn: u32) -> Result<Snapshot, Error> {
        let (source, found) = self.turn(session, turn)?;
        let mut snapshot = self.snapshot(Some(source), found.seq)?;
        snapshot.inherited_from = (source != session).then_some(source);
        snapshot
            .session
            .iter_mut()
            .for_each(|state| (state.session, state.tag) = (session, found.tag.clone()));
        Ok(snapshot)
    }

    /// Visits each value that a key, or any beneath a table, has had. An empty key stands for every one.
    pub fn blame(
        &self,
        key: &str,
        mut visit: impl FnMut(Blame) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let (mut blame, mut head) = (
            BlameFold::new(if key.is_empty() { KeyFilter::any() } else { KeyFilter::new(key)? }),
            Head::default(),
        );
        self.scan(&Filter::default(), |record| {
            head.follow(record).map_err(crate::fault::store)?;
            Ok(blame.fold(&decode(record)?).into_iter().try_for_each(&mut visit))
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

    /// Visits each past verdict that would have differed, and returns how many were judged again.
    ///
    /// A supposition is `KEY=VALUE`, `KEY+=ITEM`, `KEY=` to unset, `mode=NAME` or `profile=NAME`; the keys
    /// are `target`'s. With a `session`, only it and its children count; with `since`, only later receipts.
    pub fn what_if(
        &self,
        suppositions: &[String],
        target: &Target,
        session: Option<SessionId>,
        since: Seq,
        mut visit: impl FnMut(Altered) -> ControlFlow<()>,
    ) -> Result<u64, Error> {
        let mut what_if = WhatIf::new(suppositions, target)?;
        if what_if.names_custom_profile() {
            what_if.latest = self.walk(None, |_, _| Ok(Continue(())))?.config;
        }
        self.walk(None, |state, logged| {
            let counts = logged.seq > since
                && session
                    .is_none_or(|root| logged.session.is_some_and(|id| state.is_within(id, root)));
            Ok(counts
                .then(|| what_if.judge(state, logged))
                .transpose()?
                .flatten()
                .map_or(Continue(()), &mut visit))
        })?;
        Ok(what_if.judged)
    }

    /// Visits each event of a session or its children, and each other event that changed something for it.
    pub fn steps(
        &self,
        session: SessionId,
        mut visit: impl FnMut(Step) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let (mut state, mut head, mut before) =
            (State::default(), Head::default(), None::<Snapshot>);
        self.scan(&Filter::default(), |record| {
            let logged = decode(record)?;
            head.follow(record).map_err(crate::fault::store)?;
            if before.is_none() && logged.session == Some(session) {
                before = Some(Snapshot::of(&state, None)?);
            }
            fold(&mut state, &logged)?;
            let Some(before) = &mut before else { return Ok(Continue(())) };
            let mut changes = Vec::new();
            // Most events are receipts, and one that does not ask changes nothing.
            if !matches!(&logged.event, Decoded::ActionChecked(receipt) if receipt.verdict != assent_core::Verdict::Ask) {
                let after = Snapshot::of(&state, Some(session))?;
                changes = std::mem::replace(before, after).differences(before);
            }
            let own = logged.session.is_some_and(|id| state.is_within(id, session));
            Ok(if own || !changes.is_empty() { visit(Step { seq: logged.seq, changes }) } else { Continue(()) })
        })
    }

    /// One event.
    pub fn event(&self, seq: Seq) -> Result<Event, Error> {
        Ok(Event::from_record(&self.record(seq)?))
    }
}
