//! Cards through the doors: waiting, expiry and folders.

use std::time::Duration;

use assent_service::{CardStatus, Decide, Person};
use serde_json::{Value, json};

use crate::world::{CONFIG, OWN, World, block_on, each, set};

const SAMPLE: &str = "allow_shell = false\nreasoning_effort = 'low'\n";

/// A world with a card of an ordinary, an elevating and a handoff row.
fn with_card() -> (World, Value, Value) {
    let world = World::with(CONFIG, SAMPLE);
    let session = world.start(json!({ "mode": "yolo" }));
    let card = world.propose(
        &session,
        json!([
            set("effort", "High"),
            set("shell", "on"),
            set("base_url", "https://example.com/a;b'c")
        ]),
    );
    (world, session, card["proposal"].clone())
}

#[test]
fn proposing_writes_nothing_and_shows_each_row() {
    let (world, ..) = with_card();
    assert_eq!(world.files("codewhale"), [(world.path(CONFIG), SAMPLE.into())]);
    let card = &world.call("proposal.list", json!({}))["proposals"][0];
    assert_eq!(each(&card["rows"], "class"), json!(["ordinary", "elevating", "handoff"]));
    assert_eq!(
        card["rows"][0],
        json!({ "key": "reasoning_effort", "current": "low", "new": "high", "class": "ordinary", "file": "config.toml",
                "scope": "user", "effect": "now", "description": "How hard the model thinks before it answers." })
    );
    let words = shlex::split(card["rows"][2]["command"].as_str().unwrap()).unwrap();
    assert_eq!(
        [&words[..3], &words[5..]].concat(),
        [
            "assent",
            "settings",
            "set",
            "--target",
            "codewhale",
            "base_url",
            "https://example.com/a;b'c"
        ]
    );
}

#[test]
fn an_elevating_row_needs_its_own_recorded_confirmation_and_a_handoff_is_never_written() {
    let (world, _, card) = with_card();
    world.refused(
        "needs_confirmation",
        "proposal.decide",
        json!({ "proposal": card, "accept": ["allow_shell"] }),
    );
    world.refused(
        "unknown_key",
        "proposal.decide",
        json!({ "proposal": card, "accept": ["theme"] }),
    );
    let decided = world.call(
        "proposal.decide",
        json!({ "proposal": card, "confirm": ["allow_shell", "base_url"] }),
    );
    assert_eq!(each(&decided["rows"], "outcome"), json!(["rejected", "applied", "handed_off"]));
    assert_eq!(world.read(CONFIG), "allow_shell = true\nreasoning_effort = 'low'\n");
    assert_eq!(each(&json!(world.events_of("row_confirmed")), "actor"), json!(["person:rust"]));
    assert_eq!(decided["seq"], world.events_of("settings_applied")[0]["seq"]);
}

#[test]
fn headless_runs_and_automations_can_search_and_read_but_not_propose() {
    let world = World::new();
    for kind in ["headless", "automation"] {
        let session = world.start(json!({ "kind": kind }));
        world.refused(
            "not_interactive",
            "settings.propose",
            json!({ "session": session, "changes": [set("theme", "x")], "reason": "" }),
        );
        assert_eq!(
            world.call("settings.search", json!({ "session": session, "query": "theme" }))["settings"]
                [0]["key"],
            "theme"
        );
        assert_eq!(
            world.call("settings.read", json!({ "session": session, "key": "theme" }))["default"],
            "underwater"
        );
    }
}

#[test]
fn a_model_reaches_only_its_sessions_target_and_assent() {
    let world = World::with(CONFIG, SAMPLE);
    let session = world.start(json!({ "target": "assent" }));
    world.refused(
        "denied",
        "settings.read",
        json!({ "session": session, "target": "codewhale", "key": "theme" }),
    );
    world.refused("denied", "settings.propose", json!({ "session": session, "target": "codewhale", "changes": [set("theme", "x")], "reason": "" }));
    assert!(!world.events().to_string().contains("codewhale"), "its files were not even read");
}

#[test]
fn expiry_and_cancellation_are_outcomes_of_their_own() {
    let mut world = World::with(OWN, "proposals.timeout_secs = 30\n");
    let session = world.start(json!({}));
    let card = || json!({ "proposal": world.propose(&session, json!([set("theme", "dark")]))["proposal"] });
    let (cancelled, expired) = (card(), card());
    assert_eq!(world.call("proposal.cancel", cancelled.clone())["status"], "cancelled");
    world.pass_seconds(29);
    world.restart();
    assert_eq!(
        each(&world.call("proposal.list", json!({}))["proposals"], "proposal"),
        json!([expired["proposal"]])
    );
    world.pass_seconds(1);
    for (card, status) in [(expired, "expired"), (cancelled, "cancelled")] {
        world.refused(
            "closed",
            "proposal.decide",
            json!({ "proposal": card["proposal"], "apply_all": true }),
        );
        let closed = world.call("proposal.wait", card);
        assert_eq!(
            [&closed["status"], &closed["rows"][0]["outcome"]],
            [&json!(status), &Value::Null]
        );
    }
    world.refused("unknown_proposal", "proposal.wait", json!({ "proposal": "p1" }));
    assert!(world.files("codewhale").is_empty());
}

#[test]
fn the_tool_waits_for_another_connections_answer_and_carries_the_new_tag() {
    let world = World::new();
    let agent = world.person.agent(world.start(json!({})).as_str().unwrap().parse().unwrap());
    let call =
        json!({ "action": "propose", "changes": [set("allow_shell", false)], "reason": "Safer." });
    let other = Person::open(world.options.clone()).unwrap();
    let answer = async {
        loop {
            if let Some(card) = other.proposals(None).await.unwrap().pop() {
                return other.decide(Decide::new(card.proposal).apply_all(true)).await.unwrap();
            }
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    let (result, card) = block_on(async { tokio::join!(agent.settings_tool(call), answer) });
    assert_eq!(
        (card.status, &result["rows"][0]["outcome"]),
        (CardStatus::Decided, &json!("applied"))
    );
    assert!(result["tag"].as_str().unwrap().contains(r#"shell="none""#));

    let read = block_on(agent.settings_tool(json!({ "action": "read", "key": "shell" })));
    assert_eq!([&read["value"], &read["tag"]], [&json!(false), &Value::Null]);
    assert_eq!(
        block_on(agent.settings_tool(json!({ "action": "write" })))["error"]["code"],
        "invalid_request"
    );
}

#[test]
fn a_card_is_never_written_to_another_folder_than_its_own() {
    let (world, _, card) = with_card();
    world.write("home/catalogs/codewhale.toml", "folders = ['../other']");
    world.refused("conflict", "proposal.decide", json!({ "proposal": card, "apply_all": true }));
    assert!(!world.path("other").exists());
}
