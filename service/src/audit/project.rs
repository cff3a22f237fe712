//! Feeding the log to the projections.

use std::ops::ControlFlow::{self, Break, Continue};

use assent_core::event::{Event, Logged, Started};
use assent_core::state::State;
use assent_core::{
    Card, Code, Error, ProposalId, Seq, SessionId, SessionState, Turn, unknown_proposal,
    unknown_session,
};
use assent_projections::{CardFold, Stored, TurnFold, fold};
use assent_store::{Filter, Head, Record};

use super::{Audit, unknown_event};
use crate::fault;

pub(crate) fn decode(record: &Record<'_>) -> Result<Logged, Error> {
    let Record { seq, at, session, actor, kind, v, data, .. } = record;
    assent_projections::decode(Stored {
        seq: *seq,
        at,
        session: session.as_deref(),
        actor,
        kind,
        v: *v,
        data,
    })
}

impl Audit {
    /// Folds the events after `head` into `state`, checking the chain on the way.
    /// `before` sees each event with the state that it meets.
    pub(crate) fn advance(
        &self,
        head: &mut Head,
        state: &mut State,
        through: Option<Seq>,
        mut before: impl FnMut(&mut State, &Logged) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        self.scan(
            &Filter { after: head.seq, through: through.map(|seq| seq.0), ..Filter::default() },
            |record| {
                let mut next = *head;
                let (linked, decoded) = (next.follow(record).map_err(fault::store), decode(record));
                // A bad mode has its own message, whatever else is wrong with its event.
                let logged = match (&decoded, linked) {
                    (Err(error), linked) if error.code() == Code::UnknownMode || linked.is_ok() => {
                        return Err(error.clone());
                    }
                    (Ok(logged), Ok(())) => logged,
                    (_, linked) => return linked.map(Continue),
                };
                let flow = before(state, logged)?;
                fold(state, logged)?;
                *head = next;
                Ok(flow)
            },
        )
    }

    /// Folds from the first event, with no cached state.
    pub(super) fn walk(
        &self,
        through: Option<Seq>,
        before: impl FnMut(&mut State, &Logged) -> Result<ControlFlow<()>, Error>,
    ) -> Result<State, Error> {
        let mut state = State::default();
        self.advance(&mut Head::default(), &mut state, through, before).map(|()| state)
    }

    /// The state after the event at `position`, folded from the first event.
    #[doc(hidden)]
    pub fn state_at(&self, position: Seq) -> Result<State, Error> {
        let state = self.walk(Some(position), |_, _| Ok(Continue(())))?;
        if state.seq == position { Ok(state) } else { Err(unknown_event(position)) }
    }

    pub(crate) fn logged(&self, seq: Seq) -> Result<Logged, Error> {
        decode(&self.record(seq)?)
    }

    /// A card, open or closed, as it stood at `through`.
    pub(crate) fn card(&self, id: ProposalId, through: Option<Seq>) -> Result<Card, Error> {
        let made = self.log.get(id.0.0).map_err(fault::store)?.as_ref().map(decode).transpose()?;
        let mut card = made.as_ref().and_then(CardFold::new).ok_or_else(|| unknown_proposal(id))?;
        let filter = Filter {
            after: id.0.0,
            through: through.map(|seq| seq.0),
            session: Some(card.card.session.to_string()),
            kind: None,
        };
        self.scan(&filter, |record| {
            Ok(if card.fold(&decode(record)?) { Continue(()) } else { Break(()) })
        })?;
        Ok(card.card)
    }

    /// The answer to an ask, and whether it was yes.
    pub(crate) fn answer(
        &self,
        session: SessionId,
        ask: Seq,
    ) -> Result<Option<(Seq, bool)>, Error> {
        let mut found = None;
        let filter = Filter {
            after: ask.0,
            session: Some(session.to_string()),
            kind: Some("action_answered".into()),
            through: None,
        };
        self.scan(&filter, |record| match decode(record)?.event {
            Event::ActionAnswered(answer) if answer.ask == ask => {
                found = Some((Seq(record.seq), answer.approve));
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
        let (mut forks, mut source, mut through) = (Vec::new(), id, None);
        let first = loop {
            let mut start = None;
            let filter = Filter {
                after: 0,
                through,
                session: Some(source.to_string()),
                kind: Some("session_started".into()),
            };
            self.scan(&filter, |record| {
                start = Some(decode(record)?);
                Ok(Break(()))
            })?;
            let start = start.ok_or_else(|| unknown_session(source))?;
            let Event::SessionStarted(Started { fork: Some(fork), .. }) = start.event else {
                break start.seq;
            };
            (source, through) = (fork.source, Some(start.seq.0 - 1));
            forks.push(fork);
        };
        let mut turns = TurnFold::new(id, &forks);
        self.scan(
            &Filter { after: first.0, kind: Some("turn_began".into()), ..Filter::default() },
            |record| {
                turns.fold(&decode(record)?);
                Ok(if turns.turns.len() < enough { Continue(()) } else { Break(()) })
            },
        )?;
        Ok(turns.turns)
    }

    pub(super) fn turn(&self, id: SessionId, turn: u32) -> Result<(SessionId, Turn), Error> {
        self.turns(id, turn as usize)?.into_iter().find(|(_, found)| found.turn == turn).ok_or_else(
            || {
                Error::new(Code::UnknownEvent, format!("session {} has no turn {turn}", id.short()))
                    .with_hint("turns count from 1; `assent log --kind turn_began` lists them")
            },
        )
    }

    /// A session as it was when a turn began. An inherited turn began in the fork's source.
    pub(crate) fn at_turn(&self, id: SessionId, turn: u32) -> Result<SessionState, Error> {
        let (source, found) = self.turn(id, turn)?;
        let mut then = SessionState::of(&self.state_at(found.seq)?, source)?;
        (then.session, then.tag) = (id, found.tag);
        Ok(then)
    }
}
