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
    let is_install = matches!(outcome.cause, WriteCause::Install | WriteCause::Uninstall);
    let step = UndoStep { seq, origin: seq, target: outcome.target.clone(), session, is_install };
    match outcome.cause {
        WriteCause::Undo { of } => move_step(&mut state.standing, &mut state.undone, of, step),
        WriteCause::Redo { of } => move_step(&mut state.undone, &mut state.standing, of, step),
        _ => {
            let is_overtaken = |undone: &UndoStep| {
                undone.target == outcome.target || session.is_some() && undone.session == session
            };
            state.undone.retain(|undone| !is_overtaken(undone));
            state.standing.push(step);
        }
    }
}

/// Moves the step at `reversed` to the other list, where it stands at the position of `reversal`.
fn move_step(from: &mut Vec<UndoStep>, to: &mut Vec<UndoStep>, reversed: Seq, reversal: UndoStep) {
    match from.iter().rposition(|step| step.seq == reversed) {
        Some(index) => to.push(UndoStep { seq: reversal.seq, ..from.remove(index) }),
        // An outside edit was never a step, so it becomes one here.
        None => to.push(UndoStep { origin: reversed, ..reversal }),
    }
}
