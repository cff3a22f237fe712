//! The asks that wait for a person, and the answers that are remembered.

use assent_core::event::Answered;
use assent_core::gate::Receipt;
use assent_core::state::State;
use assent_core::{Remembered, Seq, SessionId, Verdict};

/// A host that asks the person in its own way never reports an answer, so old asks must not pile up.
const MOST_WAITING: usize = 64;

pub(crate) fn checked(state: &mut State, seq: Seq, session: SessionId, receipt: &Receipt) {
    if receipt.verdict == Verdict::Ask {
        state.asks.insert(seq, (session, receipt.clone()));
        let too_old =
            state.asks.iter().rev().filter(|(_, (asker, _))| *asker == session).nth(MOST_WAITING);
        if let Some(seq) = too_old.map(|(&seq, _)| seq) {
            state.asks.remove(&seq);
        }
    }
}

pub(crate) fn answered(state: &mut State, seq: Seq, answered: &Answered) {
    let Some((id, receipt)) = state.asks.remove(&answered.ask) else { return };
    if let Some(session) = state.sessions.get_mut(&id).filter(|_| answered.remember) {
        session.remembered.extend(Remembered::of(seq, id, &receipt, answered.approve));
    }
}

/// The tool calls that these were about are over.
pub(crate) fn lapse(state: &mut State, sessions: &[SessionId]) {
    state.asks.retain(|_, (session, _)| !sessions.contains(session));
}
