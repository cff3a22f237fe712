//! When the files are looked at, and to whom a change is laid.

use assent_core::decide::hooks::HookEvent;
use assent_core::model::Omission;
use assent_core::{Answer, Code, ListChanges, Role, UndoFiles};

use super::{another_session, begin_call, call, listed, paths, session_with, turn};
use crate::history::{
    BeginTurn, Check, Done, EndTurn, FakeHost, before_tool, hook_request, mode, shell, spawn, start,
};

#[test]
fn a_change_has_its_turn_and_the_receipt_of_its_call() {
    let (mut history, session) = session_with(&[("a", "1\n"), ("b", "")]);
    let first = turn(&mut history, session, |files| files.write("a", "2\n3\n"));
    let second = turn(&mut history, session, |files| files.remove("b"));

    assert_eq!(listed(&history, session), ["1 call modified a", "2 call deleted b"]);
    let changes = history.changes(ListChanges::new(session)).changes;
    assert_eq!((changes[0].seq, changes[1].seq), (Some(first), Some(second)));
    assert_eq!((changes[0].lines_added, changes[0].lines_removed), (Some(2), Some(1)));
    assert_eq!(history.changes(ListChanges::new(session).turn(2_u32)).changes, changes[1..]);
    assert_eq!(history.changes(ListChanges::new(session).call(first)).changes, changes[..1]);
}

#[test]
fn a_read_only_call_and_a_refused_one_bring_no_look() {
    let (mut history, session) = session_with(&[]);
    history.given(BeginTurn(session));
    history.files.write("a", "");
    let receipt = history.given(Check(session, shell("git status"))).seq();
    history.given(Done(session, receipt));
    history.given(mode(session, "plan"));
    history.given(Check(session, shell("rm a")));
    assert!(history.events_of("files_changed").is_empty());
}

#[test]
fn what_changes_between_turns_is_never_undone_even_by_name() {
    let (mut history, session) = session_with(&[]);
    turn(&mut history, session, |_| {});
    history.files.write("mine", "work");
    turn(&mut history, session, |_| {});

    assert!(listed(&history, session).is_empty());
    let command = UndoFiles::new(session).all(true).paths(paths("mine"));
    history.undo_files(command).then_refused(Code::NothingToUndo);
}

#[test]
fn what_changes_outside_any_call_is_undone_only_when_named() {
    let (mut history, session) = session_with(&[]);
    history.given(BeginTurn(session));
    history.files.write("before", "");
    call(&mut history, session, |files| files.write("during", ""));
    history.files.write("after", "");
    history.given(EndTurn(session));
    assert_eq!(
        listed(&history, session),
        ["1 outside_calls added before", "1 call added during", "1 outside_calls added after"]
    );

    history.undo_files(UndoFiles::new(session).all(true)).then_accepted();
    assert_eq!(history.files.all(), ["after=", "before="]);
    history.undo_files(UndoFiles::new(session).paths(paths("after"))).then_accepted();
    assert_eq!(history.files.all(), ["before="]);
}

#[test]
fn what_changes_while_two_sessions_calls_overlap_is_shown_to_both_and_undone_only_when_named() {
    let (mut history, one) = session_with(&[]);
    let other = another_session(&mut history);
    history.given(BeginTurn(one));
    history.given(BeginTurn(other));
    let long_call = begin_call(&mut history, one);
    history.files.write("alone", "");
    call(&mut history, other, |files| files.write("either", ""));
    history.given(Done(one, long_call));

    assert_eq!(listed(&history, one), ["1 call added alone", "1 overlap added either"]);
    assert_eq!(listed(&history, other), ["1 overlap added either"]);
    history.undo_files(UndoFiles::new(other)).then_refused(Code::NothingToUndo);
    history.undo_files(UndoFiles::new(one)).then_accepted();
    assert_eq!(history.files.all(), ["either="]);
}

#[test]
fn a_childs_change_counts_for_its_roots_turn_under_its_own_name() {
    let (mut history, session) = session_with(&[]);
    turn(&mut history, session, |_| {});
    history.given(BeginTurn(session));
    let child = history.given(spawn(session, Role::Code)).session();
    history.given(BeginTurn(child));
    call(&mut history, child, |files| files.write("a", ""));

    assert_eq!(listed(&history, session), ["2 call added a"]);
    assert_eq!(history.changes(ListChanges::new(session)).changes[0].child, Some(child));
}

#[test]
fn a_call_whose_end_is_not_reported_is_closed_by_the_next_or_by_the_turns_end() {
    let (mut history, session) = session_with(&[]);
    history.given(BeginTurn(session));
    let first = begin_call(&mut history, session);
    history.files.write("a", "");
    let second = begin_call(&mut history, session);
    history.files.write("b", "");
    history.given(EndTurn(session));

    assert_eq!(listed(&history, session), ["1 call added a", "1 call added b"]);
    let changes = history.changes(ListChanges::new(session)).changes;
    assert_eq!((changes[0].seq, changes[1].seq), (Some(first), Some(second)));
}

#[test]
fn after_an_interrupted_call_the_change_may_be_the_persons_so_its_turn_must_be_named() {
    let (mut history, session) = session_with(&[("a", "old")]);
    turn(&mut history, session, |files| files.write("earlier", ""));
    history.given(BeginTurn(session));
    begin_call(&mut history, session);
    history.files.write("a", "new");
    history.given(BeginTurn(session));

    assert_eq!(listed(&history, session), ["1 call added earlier", "2 interrupted modified a"]);
    let refusal = history.undo_files(UndoFiles::new(session)).then_refused(Code::NothingToUndo);
    assert!(refusal.hint().unwrap().contains("--turn 2"), "{refusal:?}");
    history.undo_files(UndoFiles::new(session).turn(2_u32)).then_accepted();
    assert_eq!(history.files.all(), ["a=old", "earlier="]);
}

#[test]
fn an_undo_right_after_an_interrupted_call_takes_its_changes_and_says_that_they_are_in_doubt() {
    let (mut history, session) = session_with(&[("a", "old")]);
    history.given(BeginTurn(session));
    begin_call(&mut history, session);
    history.files.remove("a");

    assert_eq!(history.plan_of(UndoFiles::new(session)).taken_in_doubt.len(), 1);
    assert_eq!(listed(&history, session), ["1 unfinished deleted a"]);
    history.undo_files(UndoFiles::new(session)).then_accepted();
    history.files.write("mine", "");
    history.undo_files(UndoFiles::new(session)).then_refused(Code::NothingToUndo);
    assert_eq!(history.files.all(), ["a=old", "mine="]);
}

#[test]
fn where_a_turns_end_is_not_reported_a_named_file_keeps_its_later_edit_until_it_is_named_again() {
    let (mut history, session) = session_with(&[("a", "1\n2\n3\n")]);
    history.given(BeginTurn(session));
    call(&mut history, session, |files| files.write("a", "agent\n2\n3\n"));
    history.files.write("a", "agent\n2\nmine\n");

    for expected in ["a=1\n2\nmine\n", "a=1\n2\n3\n"] {
        history.undo_files(UndoFiles::new(session).paths(paths("a"))).then_accepted();
        assert_eq!(history.files.all(), [expected]);
    }
}

#[test]
fn a_killed_hosts_last_call_does_not_overlap_others_for_ever() {
    let (mut history, killed) = session_with(&[]);
    history.given(BeginTurn(killed));
    begin_call(&mut history, killed);
    history.pass_minutes(11);
    let session = another_session(&mut history);
    turn(&mut history, session, |files| files.write("a", ""));
    assert_eq!(listed(&history, session), ["1 call added a"]);
}

#[test]
fn what_the_person_edits_before_answering_an_ask_is_not_the_calls() {
    let (mut history, _) = session_with(&[]);
    let session = history.given(start()).session();
    history.given(BeginTurn(session));
    let ask = begin_call(&mut history, session);
    history.files.write("mine", "");
    history.given(Answer::new(ask, true));
    history.files.write("made", "");
    history.given(Done(session, ask));
    assert_eq!(listed(&history, session), ["1 outside_calls added mine", "1 call added made"]);
}

#[test]
fn a_gap_is_recorded_once_and_what_changed_in_it_is_undone_only_when_named() {
    let (mut history, session) = session_with(&[]);
    turn(&mut history, session, |_| {});
    history.files.looks_fail = true;
    turn(&mut history, session, |files| files.write("a", ""));
    history.undo_files(UndoFiles::new(session)).then_refused(Code::NotReversible);
    assert_eq!(history.events_of("files_missed").len(), 1);

    history.files.looks_fail = false;
    history.undo_files(UndoFiles::new(session)).then_refused(Code::NothingToUndo);
    assert_eq!(listed(&history, session), ["2 gap added a"]);
    let uncovered = history.changes(ListChanges::new(session)).uncovered;
    assert_eq!((uncovered[0].path.as_str(), uncovered[0].reason), (".", Omission::LookFailed));
    history.undo_files(UndoFiles::new(session).paths(paths("a"))).then_accepted();
}

#[test]
fn only_a_receipt_of_the_session_can_be_reported_done() {
    let (mut history, one) = session_with(&[]);
    let other = another_session(&mut history);
    let turn_began = history.given(BeginTurn(one)).seq();
    let receipt = begin_call(&mut history, one);
    history.when(Done(other, receipt)).then_refused(Code::UnknownEvent);
    history.when(Done(one, turn_began)).then_refused(Code::UnknownEvent);
}

#[test]
fn in_a_host_that_reports_no_prompts_a_turn_begins_with_its_first_call() {
    let (mut history, _) = session_with(&[]);
    let mut host = FakeHost::new();
    host.reports_prompts = false;
    for path in ["a", "b"] {
        history.hook(&host, before_tool(None, shell("make")));
        history.files.write(path, "");
        history.hook(&host, hook_request(HookEvent::TurnEnded));
    }
    assert_eq!(listed(&history, host.session()), ["1 call added a", "2 call added b"]);
}
