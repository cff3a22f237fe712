use serde_json::{Value, json};

use crate::world::{CONFIG, OWN, World, each, set};

fn shell(world: &World, session: &Value) -> Value {
    world.turn(session)["capabilities"]["shell"].clone()
}

fn held(world: &World) -> Value {
    world.call("status.get", json!({}))["held"].clone()
}

fn answer(world: &World, keep: bool) {
    let edit = &held(world)[0];
    world.call("held.decide", json!({ "target": edit["target"], "key": edit["key"], "event": edit["event"], "keep": keep }));
}

#[test]
fn a_loosening_is_recorded_and_held_until_a_person_confirms_it() {
    for (file, tight, loose) in [
        (OWN, "permissions.shell = 'none'\n", "permissions.shell = 'all'\n"),
        (OWN, "permissions.shell = 'none'\n", ""),
        (CONFIG, "allow_shell = false\n", "allow_shell = true\n"),
        (CONFIG, "allow_shell = false\n", "allow_shell = 'maybe'\n"),
    ] {
        let mut world = World::with(file, tight);
        let session = world.start(json!({}));
        world.write(file, loose);
        assert_eq!(shell(&world, &session), "none");
        assert_eq!(
            each(&json!(world.events_of("outside_edit_seen")), "actor"),
            json!(["outside:rust"])
        );
        world.restart();
        assert_eq!(shell(&world, &world.start(json!({}))), "none");
        if !loose.contains("maybe") {
            answer(&world, true);
            assert_eq!(
                (shell(&world, &session), held(&world), world.read(file).as_str()),
                (json!("workspace"), json!([]), loose)
            );
        }
    }
}

#[test]
fn a_held_edit_can_be_undone_past_later_edits() {
    let world = World::with(OWN, "[permissions]\nshell = 'none' # mine\n");
    let session = world.start(json!({}));
    for level in ["read_only", "all"] {
        world.write(OWN, format!("[permissions]\nshell = \"{level}\" # mine\n"));
        assert_eq!(shell(&world, &session), "none");
    }
    answer(&world, false);
    assert_eq!(
        (world.read(OWN).as_str(), held(&world)),
        ("[permissions]\nshell = 'none' # mine\n", json!([]))
    );
}

#[test]
fn a_tightening_binds_at_once_and_ends_a_hold() {
    let world = World::new();
    let session = world.start(json!({}));
    for (level, in_force, holds) in
        [("read_only", "read_only", 0), ("all", "read_only", 1), ("none", "none", 0)]
    {
        world.write(OWN, format!("permissions.shell = '{level}'\n"));
        assert_eq!(
            (shell(&world, &session), held(&world).as_array().unwrap().len()),
            (json!(in_force), holds)
        );
    }
}

#[test]
fn of_a_list_the_tightening_half_binds_and_the_rest_is_held() {
    let world = World::with(OWN, "permissions.deny = ['shell:a *']\n");
    world.start(json!({}));
    world.write(OWN, "permissions.deny = ['shell:b *']\n");
    let setting = world.call("settings.read", json!({ "key": "permissions.deny" }));
    assert_eq!(
        [&setting["value"], &setting["in_force"]],
        [&json!(["shell:b *"]), &json!(["shell:a *", "shell:b *"])]
    );
    // Any write to the key would release the hold, so even a tightening one asks.
    world.refused(
        "needs_confirmation",
        "settings.set",
        json!({ "changes": [{ "key": "permissions.deny", "add": ["shell:c *"] }] }),
    );
}

#[test]
fn a_file_that_appears_later_cannot_loosen_new_sessions() {
    let world = World::new();
    world.start(json!({}));
    world.write(OWN, "[permissions]\nprofile = 'full_access'\ntrusted_paths = ['/']\n");
    assert_eq!(world.state(&world.start(json!({})))["profile"], "workspace");
    assert_eq!(
        each(&held(&world), "key"),
        json!(["permissions.profile", "permissions.trusted_paths"])
    );
    world.refused(
        "needs_confirmation",
        "settings.set",
        json!({ "changes": [set("permissions.profile", "full_access")] }),
    );
}

#[test]
fn a_broken_file_leaves_the_last_good_values_in_force_and_is_recorded_once() {
    let world = World::with(OWN, "permissions.shell = 'none'\n");
    let session = world.start(json!({}));
    world.write(OWN, "permissions.shell = \n");
    assert_eq!([shell(&world, &session), shell(&world, &session)], ["none", "none"]);
    assert_eq!(world.events_of("outside_edit_seen").len(), 1);
    assert!(
        world.call("status.get", json!({}))["warnings"][0].as_str().unwrap().contains("line 1")
    );
}

#[test]
fn a_config_that_was_never_readable_starts_no_session() {
    World::with(OWN, "permissions.shell = \n").refused(
        "bad_file",
        "session.start",
        json!({ "workspace": "." }),
    );
}

#[test]
fn a_slip_in_assents_own_config_fails_closed_and_is_named() {
    let world = World::with(
        OWN,
        "[permissions]\nshell = 'reed_only'\nnetwork = 'NONE'\nWrites = 'none'\ndney = []\n",
    );
    let state = world.state(&world.start(json!({})));
    assert_eq!(
        ["shell", "network", "writes"].map(|field| &state["capabilities"][field]),
        ["none"; 3]
    );
    let warnings = world.call("status.get", json!({}))["warnings"].to_string();
    assert!(
        warnings.contains("`permissions.shell` must be one of")
            && warnings.contains("did you mean `permissions.deny`"),
        "{warnings}"
    );
}

#[test]
fn a_setting_can_be_read_at_an_earlier_position() {
    let world = World::new();
    let first = world.apply("codewhale", set("theme", "A"));
    world.apply("codewhale", set("theme", "B"));
    assert_eq!(
        world.call(
            "settings.read",
            json!({ "target": "codewhale", "key": "theme", "at": first["seq"] })
        )["value"],
        "A"
    );
}

#[test]
fn an_own_key_in_another_letter_case_is_edited_where_it_stands_unless_it_is_there_twice() {
    let world = World::with(OWN, "[Permissions]\nShell = 'read_only'\n");
    world.apply("assent", set("permissions.shell", "none"));
    assert_eq!(world.read(OWN), "[Permissions]\nShell = 'none'\n");
    world.write(OWN, "[Permissions]\nShell = 'none'\nshell = 'all'\n");
    let message =
        world.refused("bad_file", "settings.set", json!({ "changes": [set("model.name", "m")] }));
    assert!(message.contains("`permissions.shell` twice"), "{message}");
}

#[test]
fn a_targets_file_that_was_never_readable_counts_as_the_strictest_it_could_be() {
    let world = World::with(CONFIG, "allow_shell = true\noops");
    let session = world.start(json!({}));
    assert_eq!(shell(&world, &session), "none");
    world.write(CONFIG, "allow_shell = true\n");
    assert_eq!(shell(&world, &session), "workspace");
}
