//! Feeding the log to the projections.

use std::ops::ControlFlow::{self, Break, Continue};

use assent_core::base::{unknown_proposal, unknown_session};
use assent_core::model::{AskAnswer, Event, Fork, LoggedEvent, SessionStart, WholeState};
use assent_core::{Card, Code, Error, ProposalId, Seq, SessionId, SessionState, Turn};
use assent_projections::state::{StoredEvent, fold};
use assent_projections::views::{CardFold, TurnFold};
use assent_store::{Filter, Head, Record};

use super::{Audit, unknown_event};
use crate::platform::fault;

pub(crate) fn decode(record: &Record<'_>) -> Result<LoggedEvent, Error> {
    let Record { seq, at, session, actor, kind, v, data, .. } = record;
    let session = session.as_deref();
    assent_projections::state::decode(StoredEvent {
        seq: Seq(*seq),
        at,
        session,
        actor,
        kind,
        v: *v,
        data,
    })
}

impl Audit {
    /// Visits the events after `head`, each once its link has been checked and it has been decoded.
    pub(crate) fn scan_events(
        &self,
        head: &mut Head,
        through: Option<Seq>,
        mut visit: impl FnMut(LoggedEvent) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let scanned =
            self.scan_chain_ahead(head, through.map(|seq| seq.0), |record| visit(decode(record)?));
        // A bad mode has its own message, whatever else is wrong with its event.
        if scanned.is_err()
            && let Err(bad) = self.logged(Seq(head.seq + 1))
            && bad.code() == Code::UnknownMode
        {
            return Err(bad);
        }
        scanned
    }

    /// Folds from the first event, with no cached state. `visit` sees each event with the state before it.
    pub(super) fn walk(
        &self,
        through: Option<Seq>,
        mut visit: impl FnMut(&WholeState, &LoggedEvent) -> Result<ControlFlow<()>, Error>,
    ) -> Result<WholeState, Error> {
        let mut whole = WholeState::default();
        self.scan_events(&mut Head::default(), through, |logged| {
            let flow = visit(&whole, &logged)?;
            fold(&mut whole.state, &mut whole.sessions, &logged)?;
            Ok(flow)
        })?;
        Ok(whole)
    }

    /// The state after the event at `position`, folded from the first event. A decision may rest on it.
    #[doc(hidden)]
    pub fn state_at(&self, position: Seq) -> Result<WholeState, Error> {
        let whole = self.walk(Some(position), |_, _| Ok(Continue(())))?;
        if whole.state.seq == position { Ok(whole) } else { Err(unknown_event(position)) }
    }

    pub(crate) fn session_at(&self, id: SessionId, position: Seq) -> Result<SessionState, Error> {
        let indexed = self.indexed()?;
        let mut past = indexed.past(position)?;
        past.load(id)?;
        Ok(SessionState::of(&past.whole.state, past.whole.sessions.lineage(id)?))
    }

    pub(crate) fn logged(&self, seq: Seq) -> Result<LoggedEvent, Error> {
        decode(&self.record(seq)?)
    }

    /// The session of an event, if there is such an event and it has one.
    pub(crate) fn session_of(&self, seq: Seq) -> Result<Option<SessionId>, Error> {
        let record = self.log.get(seq.0).map_err(fault::store)?;
        Ok(record.and_then(|record| record.session?.parse().ok()))
    }

    /// A card, open or closed, as it stood at `through`.
    pub(crate) fn card(&self, id: ProposalId, through: Seq) -> Result<Card, Error> {
        let ProposalId(Seq(opened)) = id;
        let made = self.log.get(opened).map_err(fault::store)?.as_ref().map(decode).transpose()?;
        let mut fold = made.as_ref().and_then(CardFold::new).ok_or_else(|| unknown_proposal(id))?;
        let session = Some(fold.card.session.to_string());
        let filter = Filter { after: opened, through: Some(through.0), session, kind: None };
        self.scan(&filter, |record| {
            Ok(if fold.fold(&decode(record)?) { Continue(()) } else { Break(()) })
        })?;
        Ok(fold.card)
    }

    /// The answer to an ask, after its position.
    pub(crate) fn answer(
        &self,
        session: SessionId,
        ask: Seq,
    ) -> Result<Option<(Seq, AskAnswer)>, Error> {
        let mut found = None;
        let filter = Filter {
            after: ask.0,
            session: Some(session.to_string()),
            ..of_kind("action_answered")
        };
        self.scan_indexed(&filter, |record| match decode(record)?.event {
            Event::ActionAnswered(answer) if answer.ask == ask => {
                found = Some((Seq(record.seq), answer));
                Ok(Break(()))
            }
            _ => Ok(Continue(())),
        })?;
        Ok(found)
    }

    /// A session's turns, each with the session in which it began. It stops once it has `enough`.
    pub(crate) fn turns(
        &self,
        id: SessionId,
        enough: usize,
    ) -> Result<Vec<(SessionId, Turn)>, Error> {
        let mut forks: Vec<Fork> = Vec::new();
        let mut start = self.start_of(id, None)?;
        while let Event::SessionStarted(SessionStart { fork: Some(fork), .. }) = start.event {
            forks.push(fork);
            start = self.start_of(fork.source, Some(start.seq.previous().0))?;
        }
        let mut fold = TurnFold::new(id, &forks);
        for source in forks.iter().rev().map(|fork| fork.source).chain([id]) {
            let filter = Filter { session: Some(source.to_string()), ..of_kind("turn_began") };
            self.scan_indexed(&filter, |record| {
                if fold.turns.len() >= enough {
                    return Ok(Break(()));
                }
                fold.fold(&decode(record)?);
                Ok(Continue(()))
            })?;
        }
        Ok(fold.turns)
    }

    /// The events of some kinds after a position, oldest first. It does not use the index, so a decision may rest on it.
    pub(crate) fn events_of_kinds(
        &self,
        after: Seq,
        kinds: &[&str],
    ) -> Result<Vec<LoggedEvent>, Error> {
        let mut events = Vec::new();
        self.scan(&Filter { after: after.0, ..Filter::default() }, |record| {
            if kinds.contains(&&*record.kind) {
                events.push(decode(record)?);
            }
            Ok(Continue(()))
        })?;
        Ok(events)
    }

    fn start_of(&self, id: SessionId, through: Option<u64>) -> Result<LoggedEvent, Error> {
        let mut start = None;
        let filter =
            Filter { through, session: Some(id.to_string()), ..of_kind("session_started") };
        self.scan_indexed(&filter, |record| {
            start = Some(decode(record)?);
            Ok(Break(()))
        })?;
        start.ok_or_else(|| unknown_session(id))
    }

    pub(super) fn turn(&self, id: SessionId, number: u32) -> Result<(SessionId, Turn), Error> {
        let turns = self.turns(id, number as usize)?;
        turns.into_iter().find(|(_, turn)| turn.turn == number).ok_or_else(|| {
            Error::new(Code::UnknownEvent, format!("session {} has no turn {number}", id.short()))
                .with_hint("turns count from 1; `assent log --kind turn_began` lists them")
        })
    }

    /// A session as it was when a turn began. An inherited turn began in the fork's source.
    pub(crate) fn session_at_turn(
        &self,
        id: SessionId,
        number: u32,
    ) -> Result<SessionState, Error> {
        let (source, turn) = self.turn(id, number)?;
        let mut state = self.session_at(source, turn.seq)?;
        state.session = id;
        state.tag = turn.tag;
        Ok(state)
    }
}

pub(crate) fn of_kind(kind: &str) -> Filter {
    Filter { kind: Some(kind.into()), ..Filter::default() }
}
