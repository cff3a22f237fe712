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
    assert_eq!(history.plan_of(UndoFiles::new(session)).outdated.len(), 3);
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

#[test]
fn a_file_that_was_made_after_an_uncovered_one_went_is_no_copy_of_it() {
    let (mut history, session) = session_with(&[]);
    history.files.uncover("test.db", Omission::TooLarge);
    turn(&mut history, session, |files| files.remove("test.db"));
    turn(&mut history, session, |files| files.write("test/new", ""));
    history.undo_files(UndoFiles::new(session)).then_accepted();
    assert!(history.files.all().is_empty());
}

#[test]
fn an_older_version_that_came_back_does_not_make_the_only_copy_dispensable() {
    let (mut history, session) = session_with(&[("data", "small")]);
    turn(&mut history, session, |files| files.uncover("data", Omission::TooLarge));
    turn(&mut history, session, |files| {
        files.remove("data");
        files.write("data.gz", "all of it");
    });
    history.undo_files(UndoFiles::new(session).turn(1_u32)).then_accepted();
    history.undo_files(UndoFiles::new(session)).then_refused(Code::Conflict);
}

#[test]
fn changes_that_come_to_nothing_neither_hide_a_loss_nor_are_offered_for_undo() {
    let (mut history, session) = session_with(&[]);
    history.files.uncover("video", Omission::TooLarge);
    for path in ["a", "reverted"] {
        turn(&mut history, session, |files| files.write(path, ""));
    }
    history.files.remove("reverted");
    history.given(BeginTurn(session));
    call(&mut history, session, |files| files.write("script", ""));
    call(&mut history, session, |files| files.remove("video"));
    call(&mut history, session, |files| files.remove("script"));

    let refusal = history.undo_files(UndoFiles::new(session)).then_refused(Code::NothingToUndo);
    assert!(refusal.hint().unwrap().contains("--turn 1"), "{refusal:?}");
}
