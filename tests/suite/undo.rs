use serde_json::json;

use crate::world::{CONFIG, SETTINGS, World, set, unset};

#[test]
fn undo_walks_back_and_redo_forward_until_a_new_apply() {
    let world = World::with(SETTINGS, "theme = 'start'");
    let (target, theme) = (json!({ "target": "codewhale" }), |name| {
        assert_eq!(world.read(SETTINGS), format!("theme = '{name}'"))
    });
    world.apply("codewhale", set("theme", "A"));
    world.apply("codewhale", set("theme", "B"));
    for (method, expected) in
        [("settings.undo", "A"), ("settings.undo", "start"), ("settings.redo", "A")]
    {
        world.call(method, target.clone());
        theme(expected);
    }
    world.apply("codewhale", set("theme", "C"));
    world.refused("nothing_to_undo", "settings.redo", target.clone());
    for expected in ["A", "start"] {
        world.undo("codewhale");
        theme(expected);
    }
    world.refused("nothing_to_undo", "settings.undo", target);
}

#[test]
fn a_hand_edit_of_another_key_survives_and_the_old_spelling_returns() {
    let world = World::with(CONFIG, "[stream]\nchunk_timeout_secs = 1_000\n");
    world.call("settings.set", json!({ "target": "codewhale", "changes": [set("stream.chunk_timeout_secs", 5), set("notifications.quiet", true)] }));
    world.write(CONFIG, format!("mine = 1 # by hand\n{}", world.read(CONFIG)));
    world.undo("codewhale");
    assert_eq!(world.read(CONFIG), "mine = 1 # by hand\n[stream]\nchunk_timeout_secs = 1_000\n");
}

#[test]
fn a_hand_edit_of_the_same_key_is_a_conflict_that_names_its_event() {
    let world = World::new();
    world.apply("codewhale", set("theme", "A"));
    world.write(SETTINGS, "theme = 'mine'\n");
    let message = world.refused("conflict", "settings.undo", json!({ "target": "codewhale" }));
    assert!(message.ends_with(&format!(
        "event {} changed it",
        world.events_of("outside_edit_seen")[0]["seq"]
    )));
    assert_eq!(world.read(SETTINGS), "theme = 'mine'\n");
}

#[test]
fn absence_is_restored_as_absence() {
    let world = World::new();
    world.call("settings.set", json!({ "target": "codewhale", "changes": [set("theme", "A"), set("verbosity", "concise")] }));
    world.undo("codewhale");
    assert!(!world.path(SETTINGS).exists() && !world.path(CONFIG).exists());
    world.call("settings.redo", json!({ "target": "codewhale" }));
    assert_eq!(world.read(SETTINGS), "theme = \"A\"\n");
}

#[test]
fn undoing_a_tightening_needs_its_own_confirmation() {
    let world = World::with(CONFIG, "allow_shell = true\n");
    world.call(
        "settings.set",
        json!({ "target": "codewhale", "changes": [set("allow_shell", false)] }),
    );
    world.refused("needs_confirmation", "settings.undo", json!({ "target": "codewhale" }));
    world.call("settings.undo", json!({ "target": "codewhale", "confirm": ["allow_shell"] }));
    assert_eq!(
        (world.read(CONFIG).as_str(), world.events_of("row_confirmed").len()),
        ("allow_shell = true\n", 1)
    );
}

#[test]
fn a_named_session_undoes_only_its_own_work() {
    let world = World::new();
    let (mine, theirs) = (world.start(json!({})), world.start(json!({})));
    world.call("settings.set", json!({ "session": mine, "changes": [set("theme", "A")] }));
    world.call("settings.set", json!({ "session": theirs, "changes": [set("locale", "fr")] }));
    world.call("settings.undo", json!({ "session": mine }));
    assert_eq!(world.read(SETTINGS), "locale = \"fr\"\n");
    world.refused("nothing_to_undo", "settings.undo", json!({ "session": mine }));
    world.refused("nothing_to_undo", "settings.redo", json!({ "session": theirs }));
}

#[test]
fn naming_an_event_reverses_an_apply_an_outside_edit_or_a_mode_change() {
    let world = World::with(SETTINGS, "theme = 'old'\ncalm_mode = true\n");
    let first = world.apply("codewhale", set("theme", "A"));
    world.apply("codewhale", unset("calm_mode"));
    world.call("settings.undo", json!({ "event": first["seq"] }));
    assert_eq!(world.read(SETTINGS), "theme = 'old'\n");
    world.refused("conflict", "settings.undo", json!({ "event": first["seq"] }));

    world.write(SETTINGS, "theme = \"by hand\"\n");
    let session = world.start(json!({}));
    world.call("settings.undo", json!({ "event": world.events_of("outside_edit_seen")[0]["seq"] }));
    assert_eq!(world.read(SETTINGS), "theme = 'old'\n");

    let change = world.mode(&session, "plan")["seq"].clone();
    world.refused("needs_confirmation", "settings.undo", json!({ "event": change }));
    world.call("settings.undo", json!({ "event": change, "confirm": ["mode"] }));
    assert_eq!(world.state(&session)["mode"], "build");
    world.refused("conflict", "settings.undo", json!({ "event": change, "confirm": ["mode"] }));
    world.refused("not_reversible", "settings.undo", json!({ "event": 1 }));
}

#[test]
fn a_confirmation_holds_only_for_the_rows_that_were_shown() {
    let world = World::with(CONFIG, "network.allow = []\n");
    let mut params = json!({ "target": "codewhale", "changes": [{ "key": "network.allow", "add": ["a.test"] }] });
    params["shown"] =
        world.try_call("settings.set", params.clone()).unwrap_err()["data"]["rows"].clone();
    params["confirm"] = json!(["network.allow"]);
    world.write(CONFIG, "network.allow = ['b.test']\n");
    world.refused("conflict", "settings.set", params);
}
