//! Undo and redo.

use assent_core::{Change, Code, Mode, Reverse, Seq, SetSettings};

use crate::history::{
    CODEWHALE_CONFIG, CODEWHALE_SETTINGS, History, Redo, Undo, codewhale, keys, mode,
    set_confirmed, start,
};

fn latest() -> Reverse {
    Reverse::new().target(codewhale())
}

fn theme(name: &str) -> SetSettings {
    set_confirmed(codewhale(), "theme", name)
}

/// The drawing in `core/src/decide/undo.rs`.
#[test]
fn undo_walks_back_and_redo_forward_until_a_new_apply() {
    let mut history = History::with_file(CODEWHALE_SETTINGS, "theme = 'start'");
    history.given(theme("A"));
    history.given(theme("B"));
    history.given(Undo(latest()));
    assert_eq!(history.file(CODEWHALE_SETTINGS), Some("theme = 'A'"));
    history.given(Undo(latest()));
    assert_eq!(history.file(CODEWHALE_SETTINGS), Some("theme = 'start'"));
    history.given(Redo(latest()));
    assert_eq!(history.file(CODEWHALE_SETTINGS), Some("theme = 'A'"));

    history.given(theme("C"));
    history.when(Redo(latest())).then_refused(Code::NothingToUndo);
    for expected in ["theme = 'A'", "theme = 'start'"] {
        history.given(Undo(latest()));
        assert_eq!(history.file(CODEWHALE_SETTINGS), Some(expected));
    }
    history.when(Undo(latest())).then_refused(Code::NothingToUndo);
}

#[test]
fn a_hand_edit_of_another_key_survives_and_the_old_spelling_returns() {
    let original = "[stream]\nchunk_timeout_secs = 1_000\n";
    let mut history = History::with_file(CODEWHALE_CONFIG, original);
    let changes =
        [Change::set("stream.chunk_timeout_secs", 5), Change::set("notifications.quiet", true)];
    history.given(SetSettings::new(changes).target(codewhale()));
    history.edit(
        CODEWHALE_CONFIG,
        format!("mine = 1 # by hand\n{}", history.file(CODEWHALE_CONFIG).unwrap()),
    );
    history.given(Undo(latest()));
    assert_eq!(history.file(CODEWHALE_CONFIG).unwrap(), format!("mine = 1 # by hand\n{original}"));
}

#[test]
fn a_hand_edit_of_the_same_key_is_a_conflict_that_names_its_event() {
    let mut history = History::new();
    history.given(theme("A"));
    history.edit(CODEWHALE_SETTINGS, "theme = 'mine'\n");
    let refusal = history.when(Undo(latest())).then_refused(Code::Conflict);
    let edit = history.events_of("outside_edit_seen")[0].seq;
    assert!(refusal.to_string().ends_with(&format!("event {edit} changed it")));
    assert_eq!(history.file(CODEWHALE_SETTINGS), Some("theme = 'mine'\n"));
}

#[test]
fn undoing_a_tightening_needs_its_own_confirmation() {
    let mut history = History::with_file(CODEWHALE_CONFIG, "allow_shell = true\n");
    history.given(SetSettings::new([Change::set("allow_shell", false)]).target(codewhale()));
    history.when(Undo(latest())).then_refused(Code::NeedsConfirmation);
    history.when(Undo(latest().confirm(keys(["allow_shell"])))).then_events(&[
        "row_confirmed",
        "write_began",
        "settings_undone",
    ]);
    assert_eq!(history.file(CODEWHALE_CONFIG), Some("allow_shell = true\n"));
    assert_eq!(history.events_of("row_confirmed").len(), 1);
}

#[test]
fn a_named_session_undoes_only_its_own_work() {
    let mut history = History::new();
    let mine = history.given(start()).session();
    let theirs = history.given(start()).session();
    history.given(SetSettings::new([Change::set("theme", "A")]).session(mine));
    history.given(SetSettings::new([Change::set("locale", "fr")]).session(theirs));
    history.given(Undo(Reverse::new().session(mine)));
    assert_eq!(history.file(CODEWHALE_SETTINGS), Some("locale = \"fr\"\n"));
    history.when(Undo(Reverse::new().session(mine))).then_refused(Code::NothingToUndo);
    history.when(Redo(Reverse::new().session(theirs))).then_refused(Code::NothingToUndo);
}

#[test]
fn an_earlier_apply_is_undone_by_name_and_only_once() {
    let mut history = History::with_file(CODEWHALE_SETTINGS, "theme = 'old'\ncalm_mode = true\n");
    let first = Reverse::new().event(history.given(theme("A")).seq());
    history.given(SetSettings::new([Change::unset("calm_mode")]).target(codewhale()));
    history.given(Undo(first.clone()));
    assert_eq!(history.file(CODEWHALE_SETTINGS), Some("theme = 'old'\n"));
    history.when(Undo(first)).then_refused(Code::Conflict);
}

#[test]
fn an_outside_edit_is_undone_by_name_and_a_baseline_is_not() {
    let mut history = History::with_file(CODEWHALE_SETTINGS, "theme = 'old'\n");
    history.given(start());
    history.edit(CODEWHALE_SETTINGS, "theme = \"by hand\"\n");
    history.given(start());
    history.given(Undo(Reverse::new().event(history.events_of("outside_edit_seen")[0].seq)));
    assert_eq!(history.file(CODEWHALE_SETTINGS), Some("theme = 'old'\n"));
    history.when(Undo(Reverse::new().event(Seq(1)))).then_refused(Code::NotReversible);
}

#[test]
fn a_mode_change_is_undone_by_name_with_a_confirmation_if_that_loosens() {
    let mut history = History::new();
    let session = history.given(start()).session();
    let change = Reverse::new().event(history.given(mode(session, "plan")).seq());
    history.when(Undo(change.clone())).then_refused(Code::NeedsConfirmation);
    let confirmed = change.confirm(keys(["mode"]));
    assert_eq!(history.state_after(Undo(confirmed.clone())).mode, Mode::Build);
    history.when(Undo(confirmed)).then_refused(Code::Conflict);
}

#[test]
fn a_confirmation_holds_only_for_the_rows_that_were_shown() {
    let mut history = History::with_file(CODEWHALE_CONFIG, "network.allow = []\n");
    let add = SetSettings::new([Change::add("network.allow", ["a.test"])]).target(codewhale());
    let shown = history.when(add.clone()).then_refused(Code::NeedsConfirmation).rows().to_vec();
    history.edit(CODEWHALE_CONFIG, "network.allow = ['b.test']\n");
    history.when(add.shown(shown).confirm(keys(["network.allow"]))).then_refused(Code::Conflict);
}
