//! What each event does to the covered roots: their trees, gaps, open calls and undos.

use assent_core::files::{is_running, share_files};
use assent_core::model::{
    Author, CoveredRoot, FilesState, Gap, Lineage, LoggedEvent, Look, MissedLook, Omission,
    OpenCall, OpenUndo, Period, Pruning, Session, UndoIntent, UndoOutcome, UntoldUndo,
};
use assent_core::{Error, Seq};

use super::decode::unreadable;

/// A call that the host refuses is never heard of again.
const MOST_OPEN_CALLS: usize = 32;
/// A notice for the model stays short however often a person undoes.
const MOST_UNTOLD_UNDOS: usize = 10;

pub(super) fn note_look(files: &mut FilesState, logged: &LoggedEvent, look: &Look) {
    files.oldest_kept.get_or_insert(logged.at);
    let known = files.roots.entry(look.root.clone()).or_default();
    known.tree = Some(look.after);
    known.head.clone_from(&look.head);
    known.since = logged.seq;
    if !look.partial {
        known.gap = None;
    }
    // What changes after this look is no longer laid to a call that never reported its end.
    if look.during == Period::Interrupted {
        for call in files.roots.values_mut().flat_map(|known| &mut known.open_calls) {
            call.may_be_running &= !look.authors.contains(&call.author);
        }
    }
}

pub(super) fn note_gap(
    files: &mut FilesState,
    session: &mut Session,
    seq: Seq,
    missed: &MissedLook,
) {
    session.gap_told_at = Some(seq);
    let known = files.roots.entry(missed.root.clone()).or_default();
    // What changes while tracking is off is not recorded later either.
    if missed.reason == Omission::TrackingOff {
        *known = CoveredRoot { gap: known.gap, ..CoveredRoot::default() };
    }
    if known.gap.is_none_or(|gap| gap.reason != missed.reason) {
        known.gap = Some(Gap { since: seq, reason: missed.reason });
    }
}

fn open_calls_of<'a>(
    files: &'a mut FilesState,
    lineage: Lineage<'_>,
) -> Option<&'a mut Vec<OpenCall>> {
    let known = files.roots.get_mut(lineage.root().workspace.covered_root())?;
    known.tree?;
    Some(&mut known.open_calls)
}

/// Most hosts run one such call at a time, so the caller's earlier ones are taken to be over.
pub(super) fn begin_call(files: &mut FilesState, caller: Lineage<'_>, logged: &LoggedEvent) {
    let is_overlapped = overlap_calls_in_nested_roots(files, caller.root(), logged);
    let Some(calls) = open_calls_of(files, caller) else { return };
    for call in calls.iter_mut() {
        call.may_be_running &= call.author.caller() != caller.id();
    }
    let root = caller.root();
    let child = if caller.id() == root.id { None } else { Some(caller.id()) };
    let author = Author { session: root.id, turn: root.turn, call: Some(logged.seq), child };
    calls.push(OpenCall { author, began: logged.at, may_be_running: true, is_overlapped });
    if calls.len() > MOST_OPEN_CALLS {
        let first_over = calls.iter().position(|call| !call.may_be_running);
        calls.remove(first_over.unwrap_or(0));
    }
}

/// Marks the calls that are running in a root around this session's, or within it. Says whether there are any.
fn overlap_calls_in_nested_roots(
    files: &mut FilesState,
    session: &Session,
    logged: &LoggedEvent,
) -> bool {
    let root = session.workspace.covered_root();
    let mut found = false;
    for (other, known) in &mut files.roots {
        for call in &mut known.open_calls {
            if other != root && share_files(root, other) && is_running(call, logged.at) {
                call.is_overlapped = true;
                found = true;
            }
        }
    }
    found
}

pub(super) fn end_call(files: &mut FilesState, caller: Lineage<'_>, receipt: Option<Seq>) {
    if let Some(calls) = open_calls_of(files, caller) {
        calls.retain(|call| call.author.call != receipt);
    }
}

/// A session's own calls end with its turn. A child may go on working in the background.
pub(super) fn end_own_calls(files: &mut FilesState, caller: Lineage<'_>) {
    if let Some(calls) = open_calls_of(files, caller) {
        calls.retain(|call| call.author.caller() != caller.id());
    }
}

/// When a root begins a turn or ends, its children's calls count only if their ends are reported after all.
pub(super) fn end_family_calls(files: &mut FilesState, caller: Lineage<'_>) {
    end_own_calls(files, caller);
    for call in open_calls_of(files, caller).into_iter().flatten() {
        call.may_be_running &= call.author.session != caller.id();
    }
}

pub(super) fn begin_undo(
    files: &mut FilesState,
    session: &Session,
    logged: &LoggedEvent,
    intent: &UndoIntent,
) {
    let LoggedEvent { seq, actor, .. } = *logged;
    files.oldest_kept.get_or_insert(logged.at);
    files.open_undo = Some(OpenUndo { seq, session: session.id, actor, intent: intent.clone() });
}

pub(super) fn close_undo(
    files: &mut FilesState,
    session: &mut Session,
    seq: Seq,
    outcome: &UndoOutcome,
) -> Result<(), Error> {
    if files.open_undo.take_if(|open| open.seq == outcome.intent).is_none() {
        return Err(unreadable(seq, "it closes an undo that had not begun"));
    }
    let known = files.roots.entry(outcome.root.clone()).or_default();
    known.tree = outcome.after;
    known.since = seq;
    // A person who undoes has stopped the agent, so what they edit next is not laid to its last call.
    for call in &mut known.open_calls {
        call.may_be_running &= call.author.session != session.id;
    }
    note_untold(&mut session.untold_undos, seq, outcome);
    Ok(())
}

/// The model need not hear of an undo that was taken back whole.
fn note_untold(untold: &mut Vec<UntoldUndo>, seq: Seq, outcome: &UndoOutcome) {
    let written = &outcome.written;
    let is_taken_back = |undo: &mut UntoldUndo| {
        Some(undo.seq) == outcome.redoes && undo.written.count == written.count
    };
    if untold.pop_if(is_taken_back).is_some() || written.count == 0 {
        return;
    }
    let is_redo = outcome.redoes.is_some();
    let has_room = untold.len() < MOST_UNTOLD_UNDOS;
    match untold.last_mut() {
        Some(last) if !has_room => last.written.count += written.count,
        _ => untold.push(UntoldUndo { seq, is_redo, written: written.clone() }),
    }
}

pub(super) fn note_pruning(files: &mut FilesState, pruning: &Pruning) {
    files.pruned_through = pruning.through;
    files.oldest_kept = pruning.oldest_kept;
    for root in &pruning.forgotten {
        files.roots.remove(root);
    }
}
