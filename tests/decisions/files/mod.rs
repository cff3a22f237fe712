//! Whose a change to the files is, and what an undo makes of it.

mod authors;
mod uncovered;
mod undo;

use assent_core::{ListChanges, Seq, SessionId};

use crate::history::{BeginTurn, Check, Done, EndTurn, History, MemoryFiles, shell, start};

/// A session that asks about nothing, in a workspace with these files.
fn session_with(files: &[(&str, &str)]) -> (History, SessionId) {
    let mut history = History::new();
    history.files = MemoryFiles::empty();
    for (path, text) in files {
        history.files.write(path, text);
    }
    let session = another_session(&mut history);
    (history, session)
}

fn another_session(history: &mut History) -> SessionId {
    history.given(start().profile("full_access")).session()
}

fn begin_call(history: &mut History, session: SessionId) -> Seq {
    history.given(Check(session, shell("make"))).seq()
}

fn call(history: &mut History, session: SessionId, work: impl FnOnce(&mut MemoryFiles)) -> Seq {
    let receipt = begin_call(history, session);
    work(&mut history.files);
    history.given(Done(session, receipt));
    receipt
}

/// A whole turn with one call.
fn turn(history: &mut History, session: SessionId, work: impl FnOnce(&mut MemoryFiles)) -> Seq {
    history.given(BeginTurn(session));
    let receipt = call(history, session, work);
    history.given(EndTurn(session));
    receipt
}

/// Each change that stands, as `turn period change path`.
fn listed(history: &History, session: SessionId) -> Vec<String> {
    let changes = history.changes(ListChanges::new(session)).changes.into_iter();
    changes.map(|one| format!("{} {} {} {}", one.turn, one.during, one.change, one.path)).collect()
}

fn paths(path: &str) -> Vec<String> {
    vec![path.to_owned()]
}
