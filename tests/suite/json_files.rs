//! JSON settings files: a change alters only its key, and undo gives the bytes back.

use assent_core::base::Key;
use assent_core::formats::Editor;
use assent_core::formats::json::{Draft, read};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::world::{World, seeded, set, unset};

const FILE: &str = ".claude/settings.json";

#[test]
fn a_change_takes_the_files_layout_and_undo_gives_the_bytes_back() {
    let add = json!({ "key": "permissions.deny", "add": ["b"] });
    for (before, change, after) in [
        (
            "\u{feff}{\r\n\t\"model\" : \"\\u0061\", \"x\":1e3\r\n}",
            set("model", "é"),
            "\u{feff}{\r\n\t\"model\" : \"é\", \"x\":1e3\r\n}",
        ),
        (
            "{\r\n\t\"x\": null\r\n}",
            add.clone(),
            "{\r\n\t\"x\": null,\r\n\t\"permissions\": {\r\n\t\t\"deny\": [\r\n\t\t\t\"b\"\r\n\t\t]\r\n\t}\r\n}",
        ),
        (
            r#"{"permissions":{"deny":["\u0061"]}}"#,
            add,
            r#"{"permissions":{"deny":["\u0061", "b"]}}"#,
        ),
        (r#"{"model": null}"#, set("model", "a"), r#"{"model": "a"}"#),
        ("{\n    \"model\": \"a\",\n    \"x\": {}\n}\n", unset("model"), "{\n    \"x\": {}\n}\n"),
        ("", set("cleanupPeriodDays", "30"), "{\n  \"cleanupPeriodDays\": 30\n}\n"),
    ] {
        let world = World::with(FILE, before);
        world.apply("claude", change);
        assert_eq!(world.read(FILE), after);
        world.undo("claude");
        assert_eq!(world.read(FILE), before);
    }
}

#[test]
fn undo_after_another_edit_takes_out_the_objects_that_the_change_made() {
    let world = World::with(FILE, "{\n  \"model\": \"a\"\n}\n");
    world.apply("claude", set("sandbox.network.allowLocalBinding", true));
    world.write(FILE, world.read(FILE).replace("\"a\"", "\"b\""));
    world.undo("claude");
    assert_eq!(world.read(FILE), "{\n  \"model\": \"b\"\n}\n");
}

#[test]
fn what_is_not_plain_json_is_refused_with_its_place_and_keeps_its_secrets() {
    for (text, why) in [
        ("{\n  \"env\": {\"A\": \"canary-0123456789\"},\n}", "line 3, column 1: trailing comma"),
        ("{\"n\": 1, \"env\": {\"A\":\n \"canary-0123456789\"} // mine\n}", "line 2, column 23"),
        (
            "{\"env\": {\"A\": \"canary-0123456789\"},\n\"model\": 1, \"model\": 2}",
            "line 2, column 13: this key is set twice",
        ),
        ("[]", "expected an object"),
    ] {
        let world = World::with(FILE, text);
        let message = world.refused(
            "bad_file",
            "settings.set",
            json!({ "target": "claude", "changes": [set("model", "a")] }),
        );
        assert!(message.contains(why) && world.read(FILE) == text, "{message}");
        world.check(
            &world.start(json!({ "target": "claude" })),
            crate::world::shell("echo canary-0123456789"),
        );
        assert_eq!(world.events().to_string().contains("canary"), !text.contains("canary"));
    }
}

#[test]
fn a_key_that_the_host_takes_only_with_another_is_not_written_alone() {
    let world = World::new();
    let alone = |change: Value| json!({ "target": "claude", "confirm": [change["key"]], "changes": [change] });
    world.refused("invalid_value", "settings.set", alone(set("statusLine.command", "date")));
    world.apply("claude", set("statusLine", json!({ "type": "command", "command": "date" })));
    world.refused("invalid_value", "settings.set", alone(unset("statusLine.type")));
    world.apply("claude", unset("statusLine"));
    assert_eq!(world.read(FILE), "{}\n");
}

fn value() -> impl Strategy<Value = Value> {
    select(vec![json!(1), json!("a,]"), json!(null), json!(true)]).prop_recursive(
        3,
        12,
        4,
        |inner| {
            let name = select(&["a", "b", "é\""][..]);
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
                prop::collection::vec((name, inner), 0..4).prop_map(Value::from_iter),
            ]
        },
    )
}

proptest! {
    #![proptest_config(seeded(2_000))]

    #[test]
    fn any_leaf_can_be_given_any_value_and_a_new_one_comes_out_without_a_trace(
        (a, b, new) in (value(), value(), value()),
        layout in select(&["", "\n", "\r\n", " "][..]),
    ) {
        let document = json!({ "a": a, "b": b });
        let text = if layout.is_empty() { document.to_string() } else { format!("{document:#}").replace('\n', layout) };
        let (new, fresh) = (if new.is_object() { json!([new]) } else { new }, Key::new(["c"]));
        for key in read(&text).unwrap().keys().chain([&fresh]) {
            let mut draft = Box::new(Draft::new(&text));
            // `put` reads its result again, and fails unless that key alone differs.
            prop_assert_eq!(draft.put(key, Some(&new), None), Ok(()));
            prop_assert_eq!(draft.put(key, None, None), Ok(()));
            prop_assert!(*key != fresh || draft.finish().0 == text);
        }
    }
}
