//! The asks that wait for a person, and the answers that are remembered.

use assent_core::event::Answered;
use assent_core::gate::Receipt;
use assent_core::session::Session;
use assent_core::{Remembered, Seq, Verdict};

/// A host that asks the person in its own way never reports an answer, so old asks must not pile up.
const MOST_WAITING: usize = 64;

pub(crate) fn checked(session: &mut Session, seq: Seq, receipt: &Receipt) {
    if let Some(tag) = &receipt.tag {
        session.told.clone_from(tag);
    }
    if receipt.verdict != Verdict::Deny {
        crate::hosts::called(session, seq, receipt.call.as_ref());
    }
    if receipt.verdict == Verdict::Ask && !receipt.host_decides {
        session.asks.insert(seq, receipt.clone());
    }
    if session.asks.len() > MOST_WAITING {
        session.asks.pop_first();
    }
}

/// A one-time approval is gone after its first use, also if a child used its ancestor's.
pub(crate) fn spend_answer(
    state: &mut assent_core::state::State,
    caller: assent_core::SessionId,
    receipt: &Receipt,
) {
    let Some(answer) = receipt.remembered() else { return };
    let mut next = Some(caller);
    while let Some(session) = next.and_then(|id| state.sessions.get_mut(&id)) {
        session.remembered.retain(|kept| !kept.once || kept.seq != answer);
        next = session.parent;
    }
}

pub(crate) fn answered(session: &mut Session, seq: Seq, answered: &Answered) {
    // A hook has already refused the call that asked, so a yes is kept for its retry.
    let once = session.host.is_some() && answered.approve && !answered.remember;
    let asked = session.asks.remove(&answered.ask).filter(|_| answered.remember || once);
    let kept = asked.and_then(|asked| Remembered::of(seq, session.id, &asked, answered.approve));
    if let Some(mut kept) = kept {
        kept.once = once;
        session.remembered.push(kept);
    }
}

pub(crate) fn lapse(session: &mut Session) {
    session.asks.clear();
    session.heard.calls.clear();
}
