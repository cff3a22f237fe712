//! Restoring, forking, importing and looking back.

use serde_json::{Value, json};

use crate::world::{OWN, World, each, set};

const PROFILES: [&str; 3] = ["read_only", "workspace", "full_access"];

fn levels(state: &Value) -> String {
    ["writes", "shell", "network", "approvals"]
        .map(|field| state["capabilities"][field].as_str().unwrap())
        .join(" ")
}

#[test]
fn no_tag_holds_a_label_and_a_restart_keeps_label_and_tag() {
    let mut world = World::new();
    for (mode, profile) in
        ["plan", "build"].into_iter().flat_map(|mode| PROFILES.map(|profile| (mode, profile)))
    {
        for kind in ["interactive", "headless", "automation"] {
            let session = world.start(json!({ "mode": mode, "profile": profile, "kind": kind }));
            let before = world.turn(&session);
            for word in ["YOLO", "Plan", "Agent", r#"approval="auto""#, r#"approval="never""#] {
                assert!(!before["tag"].as_str().unwrap().contains(word), "{before}");
            }
            world.restart();
            let after = world.call("session.restore", json!({ "session": session, "kind": kind }));
            for field in ["mode", "profile", "label", "capabilities", "tag", "turn"] {
                assert_eq!(after[field], before[field]);
            }
        }
    }
}

#[test]
fn a_restored_session_ignores_a_loosened_default() {
    let mut world = World::with(OWN, "[permissions]\nprofile = 'read_only'\n");
    let session = world.start(json!({}));
    world.call("session.end", json!({ "session": session }));
    world.refused("closed", "turn.begin", json!({ "session": session }));
    world.apply("assent", set("permissions.profile", "full_access"));
    world.restart();
    let restored = world.call("session.restore", json!({ "session": session, "kind": "headless" }));
    assert_eq!(levels(&restored), "none read_only ask blocked");
    assert_eq!(world.state(&world.start(json!({})))["label"], "YOLO");
}

#[test]
fn earlier_turns_keep_their_tags_and_can_be_looked_at() {
    let world = World::new();
    let session = world.start(json!({ "mode": "plan" }));
    let turns =
        ["plan", "build", "plan"].map(|mode| (world.mode(&session, mode), world.turn(&session)).1);
    assert_eq!(turns[0]["tag"], turns[2]["tag"]);
    world.apply("assent", set("permissions.network", "none"));
    let length = world.events().as_array().unwrap().len();
    assert_eq!(
        each(&world.call("turn.list", json!({ "session": session }))["turns"], "tag"),
        each(&json!(turns), "tag")
    );
    assert_eq!(world.call("session.get", json!({ "session": session, "turn": 2 })), turns[1]);
    assert_eq!(
        world.call("session.get", json!({ "session": session, "at": turns[1]["seq"] })),
        turns[1]
    );
    world.refused("unknown_event", "session.get", json!({ "session": session, "turn": 4 }));
    world.refused("unknown_event", "session.get", json!({ "session": session, "at": 999 }));
    assert_eq!(world.events().as_array().unwrap().len(), length);
}

#[test]
fn a_fork_copies_mode_and_turns_but_no_cards_or_history() {
    let world = World::with(OWN, "permissions.profile = 'full_access'\n");
    let source = world.start(json!({ "mode": "plan" }));
    let first = world.turn(&source);
    world.call("settings.set", json!({ "session": source, "changes": [set("theme", "dark")] }));
    world.propose(&source, json!([set("theme", "light")]));
    assert_eq!(world.call("session.fork", json!({ "session": source }))["label"], "Plan");

    world.mode(&source, "build");
    world.turn(&source);
    let fork = world.call(
        "session.fork",
        json!({ "session": source, "at": first["seq"], "kind": "interactive" }),
    );
    assert_eq!([&fork["tag"], &fork["turn"]], [&first["tag"], &json!(1)]);
    let own = world.turn(&fork["session"]);
    let fork = json!({ "session": world.call("session.fork", json!({ "session": fork["session"] }))["session"] });
    assert_eq!(
        each(&world.call("turn.list", fork.clone())["turns"], "seq"),
        json!([first["seq"], own["seq"]])
    );
    assert_eq!(world.call("proposal.list", fork.clone())["proposals"], json!([]));
    world.refused("nothing_to_undo", "settings.undo", fork);
}

#[test]
fn an_import_takes_plan_build_or_the_default_and_nothing_else() {
    let world = World::with(OWN, "modes.default = 'plan'\n");
    let params = |saved| json!({ "workspace": world.path("project"), "saved_mode": saved });
    for saved in ["yolo", "agent", "Plan", " "] {
        let message = world.refused("unknown_mode", "session.import", params(saved));
        assert_eq!(message, format!("load session failed: load session: unknown mode \"{saved}\""));
    }
    assert_eq!(world.events(), json!([]));
    for (saved, mode) in [("", "plan"), ("plan", "plan"), ("build", "build")] {
        assert_eq!(world.call("session.import", params(saved))["mode"], mode);
    }
}

#[test]
fn a_bad_mode_in_a_stored_event_fails_the_same_way() {
    let mut world = World::new();
    let session = world.start(json!({}));
    world.tamper(r#"UPDATE events SET data = replace(data, '"mode":"build"', '"mode":"turbo"')"#);
    world.restart();
    let message = world.refused(
        "unknown_mode",
        "session.restore",
        json!({ "session": session, "kind": "headless" }),
    );
    assert_eq!(message, r#"load session failed: load session: unknown mode "turbo""#);
}
