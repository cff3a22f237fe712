//! The static prompt, and the way from a plan to building.

use serde_json::{Value, json};

use crate::world::{World, block_on, set, shell, write};

fn prompt(world: &World, session: &Value) -> Value {
    world.call("prompt.get", json!({ "session": session }))
}

#[test]
fn the_prompt_asks_for_investigation_a_grounded_plan_and_a_handoff_or_else_for_verified_work() {
    let world = World::new();
    let prompt = prompt(&world, &world.start(json!({})));
    let text = prompt["text"].as_str().unwrap();
    let (planning, building) = text
        .split_once("When planning is `plan_only`")
        .unwrap()
        .1
        .split_once("When planning is `implementation_allowed`")
        .unwrap();
    let asks = [
        "read-only investigation first",
        "clarifying questions",
        "grounded",
        "decision-complete",
        "request approval explicitly",
    ];
    assert!(asks.map(|ask| planning.find(ask).unwrap()).is_sorted());
    assert!(building.contains("implement") && building.contains("verify"));
    assert!(
        text.contains("newest tag wins")
            && text.contains("receipt")
            && !text.contains("allow_shell")
    );
    for field in ["writes", "shell", "network", "approvals", "execution", "planning"] {
        assert_eq!(text.matches(&format!("- {field}: ")).count(), 1);
    }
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

#[test]
fn a_plan_lapses_when_rejected_replaced_or_overtaken_by_a_mode_change() {
    let world = World::new();
    let session = world.start(json!({ "mode": "plan" }));
    let submit = || {
        world.call("plan.submit", json!({ "session": session, "text": "Do it." }))["plan"].clone()
    };
    let overtakers: [&dyn Fn(&Value) -> Value; 4] = [
        &|plan| world.call("plan.decide", json!({ "plan": plan, "approve": false })),
        &|_| submit(),
        &|_| (world.mode(&session, "build"), world.mode(&session, "plan")).1,
        &|_| world.call("mode.set", json!({ "session": session, "profile": "full_access" })),
    ];
    for overtake in overtakers {
        let plan = submit();
        overtake(&plan);
        world.refused("closed", "plan.decide", json!({ "plan": plan, "approve": true }));
        assert_eq!(world.state(&session)["mode"], "plan");
    }
}
