//! The undo history: which applies stand, and which undos can be redone.

use assent_core::model::{FileOutcome, State, UndoStep, WriteCause, WriteOutcome};
use assent_core::{Seq, SessionId};

pub(super) fn note_write(
    state: &mut State,
    seq: Seq,
    session: Option<SessionId>,
    outcome: &WriteOutcome,
) {
    if !outcome.files.iter().any(|file| file.outcome == FileOutcome::Written) {
        return;
    }
    let step_from = |origin| UndoStep { seq, origin, target: outcome.target.clone(), session };
    match outcome.cause {
        WriteCause::Undo { of } => move_step(&mut state.standing, &mut state.undone, step_from(of)),
        WriteCause::Redo { of } => move_step(&mut state.undone, &mut state.standing, step_from(of)),
        _ => {
            let is_overtaken = |undone: &UndoStep| {
                undone.target == outcome.target || session.is_some() && undone.session == session
            };
            state.undone.retain(|undone| !is_overtaken(undone));
            state.standing.push(step_from(seq));
        }
    }
}

/// Moves the step that `reversal` reverses. An outside edit was never a step, so `reversal` stands for it.
fn move_step(from: &mut Vec<UndoStep>, to: &mut Vec<UndoStep>, reversal: UndoStep) {
    match from.iter().rposition(|step| step.seq == reversal.origin) {
        Some(index) => to.push(UndoStep { seq: reversal.seq, ..from.remove(index) }),
        None => to.push(reversal),
    }
}
