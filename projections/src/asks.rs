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
    if receipt.verdict == Verdict::Ask {
        session.asks.insert(seq, receipt.clone());
    }
    if session.asks.len() > MOST_WAITING {
        session.asks.pop_first();
    }
}

pub(crate) fn answered(session: &mut Session, seq: Seq, answered: &Answered) {
    if let Some(receipt) = session.asks.remove(&answered.ask).filter(|_| answered.remember) {
        session.remembered.extend(Remembered::of(seq, session.id, &receipt, answered.approve));
    }
}
