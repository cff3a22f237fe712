//! Edits that were made without Assent: which bind, and which are held.

use assent_core::view::{held_edits, warnings};
use assent_core::{
    Change, Code, DecideHeld, Network, SessionId, SetSettings, Shell, Target, Writes,
};
use serde_json::json;

use crate::history::{ASSENT_CONFIG, BeginTurn, CODEWHALE_CONFIG, History, set_confirmed, start};

fn shell_in_next_turn(history: &mut History, session: SessionId) -> Shell {
    history.state_after(BeginTurn(session)).capabilities.shell
}

fn held_keys(history: &History) -> Vec<String> {
    held_edits(history.state()).into_iter().map(|edit| edit.key).collect()
}

fn own_warnings(history: &mut History) -> Vec<String> {
    let settings = history.settings(&Target::own());
    warnings(settings.files, &Default::default())
}

#[test]
fn a_held_edit_can_be_undone_past_later_edits() {
    let original = "[permissions]\nshell = 'none' # mine\n";
    let mut history = History::with_file(ASSENT_CONFIG, original);
    let session = history.given(start()).session();
    for level in ["read_only", "all"] {
        history.edit(ASSENT_CONFIG, format!("[permissions]\nshell = \"{level}\" # mine\n"));
        assert_eq!(shell_in_next_turn(&mut history, session), Shell::None);
    }
    let held = held_edits(history.state()).remove(0);
    history.given(DecideHeld::new(held.key, held.event, false));
    assert_eq!(history.file(ASSENT_CONFIG), Some(original));
    assert!(held_keys(&history).is_empty());
}

#[test]
fn a_tightening_binds_at_once_and_ends_a_hold() {
    let mut history = History::new();
    let session = history.given(start()).session();
    for (level, in_force, holds) in
        [("read_only", Shell::ReadOnly, 0), ("all", Shell::ReadOnly, 1), ("none", Shell::None, 0)]
    {
        history.edit(ASSENT_CONFIG, format!("permissions.shell = '{level}'\n"));
        assert_eq!(shell_in_next_turn(&mut history, session), in_force);
        assert_eq!(held_keys(&history).len(), holds);
    }
}

#[test]
fn of_a_list_the_tightening_half_binds_and_the_rest_is_held() {
    let mut history = History::with_file(ASSENT_CONFIG, "permissions.deny = ['shell:a *']\n");
    history.given(start());
    history.edit(ASSENT_CONFIG, "permissions.deny = ['shell:b *']\n");
    let setting = history.read_setting(&Target::own(), "permissions.deny").unwrap();
    assert_eq!(setting.value, Some(json!(["shell:b *"])));
    assert_eq!(setting.in_force, Some(json!(["shell:a *", "shell:b *"])));
    // Any write to the key would release the hold, so even a tightening one asks.
    let tighten = SetSettings::new([Change::add("permissions.deny", ["shell:c *"])]);
    history.when(tighten).then_refused(Code::NeedsConfirmation);
}

#[test]
fn a_file_that_appears_later_cannot_loosen_new_sessions() {
    let mut history = History::new();
    history.given(start());
    history.edit(ASSENT_CONFIG, "[permissions]\nprofile = 'full_access'\ntrusted_paths = ['/']\n");
    assert_eq!(history.state_after(start()).profile, "workspace");
    assert_eq!(held_keys(&history), ["permissions.profile", "permissions.trusted_paths"]);
    let same = SetSettings::new([Change::set("permissions.profile", "full_access")]);
    history.when(same).then_refused(Code::NeedsConfirmation);
}

#[test]
fn a_config_that_was_never_readable_starts_no_session() {
    History::with_file(ASSENT_CONFIG, "permissions.shell = \n")
        .when(start())
        .then_refused(Code::BadFile);
}

#[test]
fn a_slip_in_assents_own_config_fails_closed_and_is_named() {
    let slips =
        "[permissions]\nshell = 'reed_only'\nnetwork = 'NONE'\nWrites = 'none'\ndney = []\n";
    let mut history = History::with_file(ASSENT_CONFIG, slips);
    let can = history.state_after(start()).capabilities;
    assert_eq!((can.shell, can.network, can.writes), (Shell::None, Network::None, Writes::None));
    let warnings = own_warnings(&mut history).join("\n");
    assert!(warnings.contains("`permissions.shell` must be one of"), "{warnings}");
    assert!(warnings.contains("did you mean `permissions.deny`"), "{warnings}");
}

#[test]
fn an_own_key_in_another_letter_case_is_edited_where_it_stands_unless_it_is_there_twice() {
    let mut history = History::with_file(ASSENT_CONFIG, "[Permissions]\nShell = 'read_only'\n");
    history.given(set_confirmed(Target::own(), "permissions.shell", "none"));
    assert_eq!(history.file(ASSENT_CONFIG), Some("[Permissions]\nShell = 'none'\n"));
    history.edit(ASSENT_CONFIG, "[Permissions]\nShell = 'none'\nshell = 'all'\n");
    let refusal =
        history.when(set_confirmed(Target::own(), "model.name", "m")).then_refused(Code::BadFile);
    assert!(refusal.to_string().contains("`permissions.shell` twice"), "{refusal}");
}

#[test]
fn a_targets_file_that_was_never_readable_counts_as_the_strictest_it_could_be() {
    let mut history = History::with_file(CODEWHALE_CONFIG, "allow_shell = true\noops");
    let session = history.given(start()).session();
    assert_eq!(shell_in_next_turn(&mut history, session), Shell::None);
    history.edit(CODEWHALE_CONFIG, "allow_shell = true\n");
    assert_eq!(shell_in_next_turn(&mut history, session), Shell::Workspace);
}
