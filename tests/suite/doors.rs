//! A door adds no rule: one scenario gives the same events through each.

use std::io::Write;

use assent_service::{
    Action, Answer, Change, Decide, DecidePlan, Propose, Reverse, Role, SessionKind, Spawn,
    StartSession,
};
use serde_json::{Value, json};

use crate::server::{Server, over_stdio, request};
use crate::world::{CONFIG, World, block_on, set, shell, write};

fn by_handle(world: &World) {
    let person = &world.person;
    block_on(async {
        let start = StartSession::new(world.path("project"))
            .kind(SessionKind::Interactive)
            .mode("plan")
            .target("codewhale".parse::<assent_service::Target>()?);
        let agent = person.agent(person.start_session(start).await?.session);
        agent.begin_turn().await?;
        agent
            .child(&agent.spawn(Spawn::new(Role::Explore)).await?)
            .check(Action::write("a"))
            .await?;
        person.decide_plan(DecidePlan::new(agent.submit_plan("Do it.").await?, true)).await?;
        person
            .answer(Answer::new(
                agent.with_request_id("r").check(Action::shell("make")).await?.seq,
                true,
            ))
            .await?;
        let card = agent
            .propose(Propose::new(
                [Change::set("verbosity", "concise"), Change::set("telemetry", true)],
                "Why not.",
            ))
            .await?;
        person
            .decide(Decide::new(card.proposal).apply_all(true).confirm(["telemetry".into()]))
            .await?;
        person.undo(Reverse::new().session(agent.session())).await?;
        agent
            .cancel(agent.propose(Propose::new([Change::unset("theme")], "")).await?.proposal)
            .await?;
        agent.end().await
    })
    .unwrap();
}

fn by_rpc(world: &World, mut call: impl FnMut(&str, Value) -> Value) {
    let session = call("session.start", json!({ "workspace": world.path("project"), "kind": "interactive", "mode": "plan", "target": "codewhale" }))["session"].take();
    call("turn.begin", json!({ "session": session }));
    let child = call("session.spawn", json!({ "session": session, "role": "explore" }));
    call("action.check", json!({ "session": child["session"], "action": write("a") }));
    let plan = call("plan.submit", json!({ "session": session, "text": "Do it." }));
    call("plan.decide", json!({ "plan": plan["plan"], "approve": true }));
    let asked = call(
        "action.check",
        json!({ "session": session, "action": shell("make"), "request_id": "r" }),
    );
    call("action.answer", json!({ "seq": asked["seq"], "approve": true }));
    let card = call(
        "settings.propose",
        json!({ "session": session, "changes": [set("verbosity", "concise"), set("telemetry", true)], "reason": "Why not." }),
    );
    call(
        "proposal.decide",
        json!({ "proposal": card["proposal"], "apply_all": true, "confirm": ["telemetry"] }),
    );
    call("settings.undo", json!({ "session": session }));
    let card = call(
        "settings.propose",
        json!({ "session": session, "changes": [crate::world::unset("theme")], "reason": "" }),
    );
    call("proposal.cancel", json!({ "proposal": card["proposal"] }));
    call("session.end", json!({ "session": session }));
}

fn by_stdio(world: &World) {
    let (mut server, mut input, mut lines) = over_stdio(world);
    by_rpc(world, |method, params| {
        writeln!(input, "{}", request(method, params)).unwrap();
        serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()["result"].take()
    });
    drop(input);
    server.wait().unwrap();
}

fn by_http(world: &World) {
    let server = Server::start(world, "");
    by_rpc(world, |method, params| server.call(method, params));
}

/// The events with what differs from run to run made alike: times, ids, the scratch folder and the door.
fn run(door: &str, scenario: fn(&World)) -> Vec<String> {
    let mut world = World::with(CONFIG, "telemetry = false\n");
    world.write("home/digest.key", [7; 32]);
    world.restart();
    scenario(&world);
    let sessions =
        crate::world::each(&world.call("session.list", json!({}))["sessions"], "session");
    let alike = |mut event: Value| {
        assert_eq!(event["actor"].as_str().unwrap().split_once(':').unwrap().1, door);
        event["request"] = event["request"].is_string().into();
        ["id", "at", "hash"].into_iter().for_each(|field| event[field] = Value::Null);
        ["deadline", "user_home", "question"]
            .into_iter()
            .for_each(|field| event["data"][field] = Value::Null);
        let text = event
            .to_string()
            .replace(world.root.to_str().unwrap(), "~")
            .replace(&format!(":{door}\""), "\"");
        sessions
            .as_array()
            .unwrap()
            .iter()
            .enumerate()
            .fold(text, |text, (at, id)| text.replace(id.as_str().unwrap(), &at.to_string()))
    };
    world.events().as_array().unwrap().iter().cloned().map(alike).collect()
}

#[test]
fn the_rust_handle_stdio_and_http_give_the_same_events_but_for_the_door() {
    let events = run("rust", by_handle);
    assert_eq!(events.len(), 22);
    assert_eq!(run("stdio", by_stdio), events);
    assert_eq!(run("http", by_http), events);
}
