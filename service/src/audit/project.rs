//! Feeding the log to the projections.

use std::ops::ControlFlow::{Break, Continue};

use assent_core::event::{Event, Logged};
use assent_core::state::State;
use assent_core::{
    Card, Code, Error, ProposalId, Seq, SessionId, SessionState, Turn, unknown_proposal,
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
    pub(crate) fn advance(
        &self,
        head: &mut Head,
        state: &mut State,
        through: Option<Seq>,
    ) -> Result<(), Error> {
        self.scan(
            &Filter { after: head.seq, through: through.map(|seq| seq.0), ..Filter::default() },
            |record| {
                let (logged, mut next) = (decode(record)?, *head);
                next.follow(record).map_err(fault::store)?;
                fold(state, &logged)?;
                *head = next;
                Ok(Continue(()))
            },
        )
    }

    /// The state after the event at `position`, folded from the first event.
    #[doc(hidden)]
    pub fn state_at(&self, position: Seq) -> Result<State, Error> {
        let mut state = State::default();
        self.advance(&mut Head::default(), &mut state, Some(position))?;
        if state.seq == position { Ok(state) } else { Err(unknown_event(position)) }
    }

    pub(crate) fn logged(&self, seq: Seq) -> Result<Logged, Error> {
        decode(&self.log.get(seq.0).map_err(fault::store)?.ok_or_else(|| unknown_event(seq))?)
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

    /// Whether a person approved an ask that no longer waits.
    pub(crate) fn approved(&self, session: SessionId, ask: Seq) -> Result<bool, Error> {
        let mut approved = false;
        let filter = Filter {
            after: ask.0,
            session: Some(session.to_string()),
            kind: Some("action_answered".into()),
            through: None,
        };
        self.scan(&filter, |record| match decode(record)?.event {
            Event::ActionAnswered(answer) if answer.ask == ask => {
                approved = answer.approve;
                Ok(Break(()))
            }
            _ => Ok(Continue(())),
        })?;
        Ok(approved)
    }

    /// A session's turns, each with the session in which it began.
    pub(crate) fn turns(
        &self,
        state: &State,
        id: SessionId,
    ) -> Result<Vec<(SessionId, Turn)>, Error> {
        let (mut forks, mut first) = (Vec::new(), state.session(id)?.started);
        while let Event::SessionStarted(started) = self.logged(first)?.event
            && let Some(fork) = started.fork.filter(|fork| {
                state.session(fork.source).is_ok_and(|source| source.started < first)
            })
        {
            first = state.session(fork.source)?.started;
            forks.push(fork);
        }
        let mut turns = TurnFold::new(id, &forks);
        let filter = Filter {
            after: first.0,
            through: Some(state.seq.0),
            kind: Some("turn_began".into()),
            session: None,
        };
        self.scan(&filter, |record| {
            turns.fold(&decode(record)?);
            Ok(Continue(()))
        })?;
        Ok(turns.turns)
    }

    /// A session as it was when a turn began. An inherited turn began in the fork's source.
    pub(crate) fn at_turn(
        &self,
        state: &State,
        id: SessionId,
        turn: u32,
    ) -> Result<SessionState, Error> {
        let Some((source, found)) =
            self.turns(state, id)?.into_iter().find(|(_, found)| found.turn == turn)
        else {
            let message = format!("session {} has no turn {turn}", id.short());
            return Err(Error::new(Code::UnknownEvent, message)
                .with_hint(format!("it has had {}, counted from 1", state.session(id)?.turn)));
        };
        let mut then = SessionState::of(&self.state_at(found.seq)?, source)?;
        (then.session, then.tag) = (id, found.tag);
        Ok(then)
    }
}
