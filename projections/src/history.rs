//! The undo history: which applies stand, and which undos can be redone.

use assent_core::event::{Applied, Cause};
use assent_core::settings::FileOutcome;
use assent_core::state::{State, Step};
use assent_core::{Seq, SessionId};

pub(crate) fn step(state: &mut State, seq: Seq, session: Option<SessionId>, applied: &Applied) {
    if !applied.files.iter().any(|file| file.outcome == FileOutcome::Written) {
        return;
    }
    let fresh = |origin| Step { seq, origin, target: applied.target.clone(), session };
    let shift = |from: &mut Vec<Step>, to: &mut Vec<Step>, of: Seq| {
        let found = from.iter().rposition(|step| step.seq == of).map(|at| from.remove(at));
        to.push(found.map_or_else(|| fresh(of), |step| Step { seq, ..step }));
    };
    match applied.cause {
        Cause::Undo { of } => shift(&mut state.standing, &mut state.undone, of),
        Cause::Redo { of } => shift(&mut state.undone, &mut state.standing, of),
        _ => {
            state.undone.retain(|step| {
                step.target != applied.target && (session.is_none() || step.session != session)
            });
            state.standing.push(fresh(seq));
        }
    }
}
