//! What the model hears of an undo, and the person of files that are not being recorded.

use itertools::Itertools;

use crate::base::quoted;
use crate::model::{
    ChangeKind, Event, FilesState, Gap, ListedChange, Omission, Session, UntoldUndo,
};

/// For the turn that is about to begin.
pub fn notice_for_model(session: &Session) -> Option<String> {
    if session.untold_undos.is_empty() {
        return None;
    }
    let undos = session.untold_undos.iter().map(tell_undo).join(" ");
    Some(format!("{undos} Read a file again before you rely on it or change it."))
}

/// A file's name is anyone's text, so it is quoted.
fn tell_undo(undo: &UntoldUndo) -> String {
    let file = |listed: &ListedChange| {
        let now = if listed.change == ChangeKind::Deleted { "removed" } else { "put back" };
        format!("{} ({now})", quoted(listed.path.as_str()))
    };
    let mut files = undo.written.paths.iter().map(file).join(", ");
    if undo.written.unlisted() > 0 {
        files += &format!(", and {} more", undo.written.unlisted());
    }
    let did = if undo.is_redo { "brought back" } else { "undid" };
    format!("The person {did} changes that you had made to these files: {files}.")
}

/// An event is recorded only when something starts to go wrong, so the person hears of it once.
pub fn notice_for_person(event: &Event) -> Option<String> {
    match event {
        Event::FilesMissed(missed) if missed.reason != Omission::TrackingOff => {
            let why = match &missed.error {
                Some(error) => error.as_str(),
                None => missed.reason.explanation(),
            };
            let advice = match missed.reason {
                Omission::HomeFolder => " Start the agent in a project's folder to have undo.",
                Omission::OutOfTime => {
                    " It goes on at each call; files.exclude leaves folders out."
                }
                _ => "",
            };
            let root = missed.root.display();
            Some(format!("Assent may not be able to undo changes in {root}: {why}.{advice}"))
        }
        Event::FilesSeen(look) | Event::FilesChanged(look) => {
            let failed = look.uncovered.iter().find(|listed| listed.reason.is_failure())?;
            Some(format!(
                "Assent cannot undo changes to {}: {}. `assent changes` lists all that is not covered.",
                quoted(failed.path.as_str()),
                failed.reason.explanation()
            ))
        }
        _ => None,
    }
}

/// For as long as the looks at a session's root are failing.
pub fn warning_of_gap(files: &FilesState, session: &Session) -> Option<String> {
    let root = session.workspace.covered_root();
    let Gap { since, reason } = files.roots.get(root)?.gap?;
    if reason == Omission::TrackingOff {
        return None;
    }
    let why = reason.explanation();
    Some(format!("changes in {} since event {since} may not be undoable: {why}", root.display()))
}
