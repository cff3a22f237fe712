//! What an undo makes of the paths that Assent has no copy of.

use assent_core::model::Omission;
use assent_core::{Code, UndoFiles};

use super::{call, paths, session_with, turn};
use crate::history::BeginTurn;

#[test]
fn what_is_not_covered_is_never_taken_for_added_or_deleted() {
    let (mut history, session) = session_with(&[("grows", "small"), ("a", "old")]);
    history.files.uncover("shrinks", Omission::TooLarge);
    turn(&mut history, session, |files| {
        files.uncover("grows", Omission::TooLarge);
        files.write("shrinks", "small");
        files.uncover("web/node_modules", Omission::Dependencies);
        files.write("a", "new");
    });

    let plan = history.plan_of(UndoFiles::new(session));
    let named: Vec<_> = plan.uncovered_changes.iter().map(|one| one.path.to_string()).collect();
    assert_eq!(named, ["grows", "shrinks", "web/node_modules"]);
    history.undo_files(UndoFiles::new(session)).then_accepted();
    assert_eq!(
        history.files.all(),
        ["a=old", "grows?", "shrinks=small", "web/", "web/node_modules?"]
    );
}

#[test]
fn what_may_be_the_only_copy_of_an_uncovered_file_is_removed_only_when_named() {
    let (mut history, session) = session_with(&[]);
    history.files.uncover("big.csv", Omission::TooLarge);
    history.files.uncover("raw", Omission::Excluded);
    turn(&mut history, session, |files| {
        files.remove("big.csv");
        files.remove("raw");
        for path in ["big.csv.gz", "raw_old/data", "bigger"] {
            files.write(path, "");
        }
    });

    history.undo_files(UndoFiles::new(session)).then_refused(Code::Conflict);
    history.undo_files(UndoFiles::new(session).skip_conflicts(true)).then_accepted();
    assert_eq!(history.files.all(), ["big.csv.gz=", "raw_old/", "raw_old/data="]);
    history.undo_files(UndoFiles::new(session).paths(paths("raw_old"))).then_accepted();
    assert_eq!(history.files.all(), ["big.csv.gz="]);
}

#[test]
fn what_ceased_to_be_covered_and_was_then_deleted_comes_back_as_it_was_last_covered() {
    let (mut history, session) = session_with(&[("grows", "small"), ("build/notes", "mine")]);
    history.given(BeginTurn(session));
    call(&mut history, session, |files| {
        files.uncover("grows", Omission::TooLarge);
        files.uncover("build", Omission::Dependencies);
    });
    call(&mut history, session, |files| {
        files.remove("grows");
        files.remove("build");
    });
    history.undo_files(UndoFiles::new(session)).then_accepted();
    assert_eq!(history.files.all(), ["build/", "build/notes=mine", "grows=small"]);
}

#[test]
fn a_turn_that_only_deleted_what_is_not_covered_stops_a_bare_undo_until_the_person_goes_past_it() {
    let (mut history, session) = session_with(&[]);
    history.files.uncover("video", Omission::TooLarge);
    for path in ["a", "b"] {
        turn(&mut history, session, |files| files.write(path, ""));
    }
    turn(&mut history, session, |files| files.remove("video"));

    let refusal = history.undo_files(UndoFiles::new(session)).then_refused(Code::NothingToUndo);
    assert!(refusal.to_string().contains("video: larger than"), "{refusal}");
    assert!(refusal.hint().unwrap().contains("--turn 2"), "{refusal:?}");
    history.undo_files(UndoFiles::new(session).turn(2_u32)).then_accepted();
    history.undo_files(UndoFiles::new(session)).then_accepted();
    assert!(history.files.all().is_empty());
}
