//! The asks that wait for a person, and the answers that are remembered.

use assent_core::model::{AskAnswer, DecidingRule, Operation, Receipt, Session, Sessions};
use assent_core::{Remembered, Seq, SessionId, Verdict};

use super::sessions::open_call;

/// A host that asks the person in its own way never reports an answer, so old asks must not pile up.
const MOST_OPEN_ASKS: usize = 64;

pub(super) fn note_receipt(session: &mut Session, seq: Seq, receipt: &Receipt) {
    if let Some(tag) = &receipt.tag {
        session.last_tag.clone_from(tag);
    }
    if receipt.verdict != Verdict::Deny {
        open_call(session, seq, receipt.call_id.as_ref());
    }
    if receipt.verdict == Verdict::Ask && !receipt.host_decides {
        session.open_asks.insert(seq, receipt.clone());
    }
    if session.open_asks.len() > MOST_OPEN_ASKS {
        session.open_asks.pop_first();
    }
}

/// A one-time approval is gone after its first use, also if a child used its ancestor's.
pub(super) fn spend_answer(sessions: &mut Sessions, caller: SessionId, receipt: &Receipt) {
    let DecidingRule::Remembered(used) = receipt.rule else { return };
    let mut next = Some(caller);
    while let Some(session) = next.and_then(|id| sessions.get_mut(id)) {
        session.remembered.retain(|answer| !(answer.once && answer.seq == used));
        next = session.parent;
    }
}

/// How long an answer holds.
#[derive(Clone, Copy, PartialEq)]
enum AnswerLifetime {
    /// The call that asked is waiting for it.
    ThisCall,
    /// A hook or a spawn has already refused the call that asked, so a yes is kept for its retry.
    NextCall,
    UntilRevoked,
}

impl AnswerLifetime {
    fn of(answer: &AskAnswer, session: &Session, asked: &Receipt) -> Self {
        let is_about_child =
            matches!(asked.action, Operation::Spawn { .. } | Operation::FollowUp { .. });
        if answer.remember {
            Self::UntilRevoked
        } else if answer.approve && (session.host.is_some() || is_about_child) {
            Self::NextCall
        } else {
            Self::ThisCall
        }
    }
}

pub(super) fn note_answer(session: &mut Session, seq: Seq, answer: &AskAnswer) {
    let Some(receipt) = session.open_asks.remove(&answer.ask) else { return };
    let lifetime = AnswerLifetime::of(answer, session, &receipt);
    if lifetime != AnswerLifetime::ThisCall
        && let Some(mut kept) = Remembered::new(seq, session.id, &receipt, answer.approve)
    {
        kept.once = lifetime == AnswerLifetime::NextCall;
        session.remembered.push(kept);
    }
}

pub(super) fn revoke(session: &mut Session, answer: Seq) {
    session.remembered.retain(|kept| kept.seq != answer);
}
