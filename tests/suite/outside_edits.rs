//! Outside edits across restarts, and reading the past.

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
