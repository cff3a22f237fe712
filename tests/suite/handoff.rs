//! The static prompt, and the way from a plan to building.

use serde_json::{Value, json};

use crate::world::{World, block_on, set, shell, write};

fn prompt(world: &World, session: &Value) -> Value {
    world.call("prompt.get", json!({ "session": session }))
}

#[test]
fn prompt_and_tools_keep_their_bytes_in_every_mode_and_a_child_gets_the_shorter_form() {
    let world = World::new();
    let session = world.start(json!({ "mode": "plan" }));
    let first = prompt(&world, &session);
    for mode in ["build", "yolo", "plan"] {
        world.mode(&session, mode);
        assert_eq!(prompt(&world, &session).to_string(), first.to_string());
    }
    let child = prompt(
        &world,
        &world.call("session.spawn", json!({ "session": session, "role": "explore" }))["session"],
    );
    assert!(
        first["text"].as_str().unwrap().starts_with(child["text"].as_str().unwrap())
            && !child.to_string().contains("handoff")
    );
    assert_eq!(
        child["tools"][0]["input_schema"]["properties"]["action"]["enum"],
        json!(["search", "read"])
    );
    insta::assert_snapshot!("prompt", serde_json::to_string_pretty(&first).unwrap());
}

#[test]
fn no_text_for_a_model_holds_a_label() {
    let world = World::new();
    let mut text = String::new();
    for (mode, kind) in ["plan", "agent", "yolo"]
        .into_iter()
        .flat_map(|mode| [(mode, "interactive"), (mode, "headless")])
    {
        let session = world.start(json!({ "mode": mode, "kind": kind }));
        let child = world.call("session.spawn", json!({ "session": session, "role": "research" }));
        for session in [&session, &child["session"]] {
            let agent = world.person.agent(session.as_str().unwrap().parse().unwrap());
            let actions = [
                write("a"),
                write("../a"),
                write("../home/a"),
                shell("make"),
                shell("bash"),
                shell("assent mode build"),
            ];
            let tool = [
                json!({ "action": "search", "query": "" }),
                json!({ "action": "search", "query": "", "target": "assent" }),
                json!({ "action": "propose", "changes": [set("x", 1)], "reason": "" }),
            ];
            let refusals = [
                ("session.spawn", json!({ "session": session, "role": "code" })),
                ("plan.submit", json!({ "session": session, "text": "" })),
            ];
            text += &json!([
                prompt(&world, session),
                world.turn(session)["tag"],
                actions.map(|action| world.check(session, action)),
                tool.map(|call| block_on(agent.settings_tool(call))),
                refusals.map(|(method, params)| world.try_call(method, params).err()),
            ])
            .to_string();
        }
    }
    for label in
        ["YOLO", "Plan", "Agent", r#"approval=\"auto\""#, r#"approval=\"never\""#, r#""label""#]
    {
        assert!(!text.contains(label), "{label}");
    }
}

#[test]
fn approving_a_plan_shows_the_label_first_and_moves_the_session_to_build() {
    let world = World::new();
    let session = world.start(json!({ "mode": "plan", "profile": "full_access" }));
    world.call(
        "plan.submit",
        json!({ "session": session, "text": "1. Edit a.rs\n2. Test\u{1b}[2J" }),
    );
    assert_eq!(world.verdict(&session, write("a.rs")), "deny");
    let (_, shown) = world.converse("review", &[("[s]kip?", "y")]);
    assert!(
        shown.contains("  │ 2. Test\\u{1b}[2J\nApproving it moves the session to YOLO."),
        "{shown}"
    );
    assert_eq!(world.verdict(&session, write("a.rs")), "allow");
    world.refused("denied", "plan.submit", json!({ "session": session, "text": "More." }));
}
