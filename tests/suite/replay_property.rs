//! Over random histories, what the live service said at each position is what replay says.

use assent_core::SessionState;
use assent_service::hosts::{HookExit, hook};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::world::{CONFIG, OWN, World, seeded, set, shell, unset, write};

#[derive(Clone, Debug)]
pub(crate) enum Step {
    /// A method, with `"$session"`, `"$card"`, `"$ask"` and `"$plan"` standing for ones that exist.
    Call(&'static str, Value, Index),
    /// A call of Codex's hook, with these fields in its payload.
    Hook(Value),
    Edit(&'static str, &'static str),
    Restart,
    Wait,
}

pub(crate) fn step() -> impl Strategy<Value = Step> {
    let own = |change: Value| json!({ "target": "assent", "confirm": [change["key"]], "changes": [change] });
    let propose = |changes| json!({ "session": "$session", "changes": changes, "reason": "r" });
    let session = |field: &str, value: &str| json!({ "session": "$session", field: value });
    let calls = vec![
        (
            "session.start",
            json!({ "workspace": ".", "kind": "interactive", "target": "codewhale" }),
        ),
        ("session.import", json!({ "workspace": ".", "saved_mode": "plan" })),
        ("session.fork", session("kind", "interactive")),
        ("session.restore", session("kind", "headless")),
        ("session.restore", session("kind", "interactive")),
        ("session.end", json!({ "session": "$session" })),
        ("mode.set", session("mode", "plan")),
        ("mode.set", session("mode", "yolo")),
        ("mode.set", session("mode", "agent")),
        ("mode.set", session("profile", "read_only")),
        ("turn.begin", json!({ "session": "$session" })),
        ("session.spawn", session("role", "code")),
        ("session.spawn", session("role", "explore")),
        ("session.spawn", session("role", "documentor")),
        ("session.spawn", json!({ "session": "$session", "role": "worker", "scope": ["src/**"] })),
        ("action.check", json!({ "session": "$session", "action": shell("make") })),
        ("action.check", json!({ "session": "$session", "action": write("../a") })),
        ("action.answer", json!({ "seq": "$ask", "approve": false, "remember": true })),
        ("action.answer", json!({ "seq": "$ask", "approve": true, "remember": true })),
        ("action.answer", json!({ "seq": "$ask", "approve": true })),
        ("plan.submit", session("text", "Do it.")),
        ("plan.decide", json!({ "plan": "$plan", "approve": true })),
        ("settings.set", own(set("permissions.allow", json!(["shell:make *"])))),
        ("settings.propose", propose(json!([set("allow_shell", false), set("theme", "a")]))),
        ("settings.propose", propose(json!([set("allow_shell", true)]))),
        (
            "proposal.decide",
            json!({ "proposal": "$card", "apply_all": true, "confirm": ["allow_shell"] }),
        ),
        ("proposal.cancel", json!({ "proposal": "$card" })),
        ("settings.set", own(set("permissions.shell", "read_only"))),
        ("settings.set", own(unset("permissions.shell"))),
        ("settings.set", own(set("modes.plan_dirs", json!(["notes"])))),
        ("settings.undo", json!({ "confirm": ["permissions.shell", "modes.plan_dirs"] })),
        ("settings.undo", json!({ "session": "$session", "confirm": ["allow_shell"] })),
        ("settings.redo", json!({ "confirm": ["permissions.shell", "modes.plan_dirs"] })),
    ];
    let edits = vec![
        (OWN, "permissions.writes = 'none'"),
        (OWN, ""),
        (OWN, "oops"),
        (CONFIG, "allow_shell = false"),
        (CONFIG, "x = 1"),
    ];
    prop_oneof![
        16 => (select(calls), any::<Index>()).prop_map(|((method, params), pick)| Step::Call(method, params, pick)),
        6 => hosted_step(),
        3 => select(edits).prop_map(|(file, text)| Step::Edit(file, text)),
        1 => Just(Step::Restart),
        1 => Just(Step::Wait),
    ]
}

/// What goes on in a planning Codex session: its root and two sub-agents call tools, and a person says yes.
pub(crate) fn hosted_step() -> impl Strategy<Value = Step> {
    let callers = select(vec![Value::Null, json!("a"), json!("b")]);
    let tool_call =
        (callers, select(vec!["make", "make", "ninja", "ls"])).prop_map(|(agent, command)| {
            let mut payload = json!({ "hook_event_name": "PreToolUse", "agent_id": agent });
            payload["tool_name"] = "Bash".into();
            payload["tool_input"] = json!({ "command": command });
            Step::Hook(payload)
        });
    let others = vec![
        json!({ "hook_event_name": "UserPromptSubmit" }),
        json!({ "hook_event_name": "SessionStart", "source": "resume" }),
        json!({ "hook_event_name": "SessionStart", "source": "compact" }),
        json!({ "hook_event_name": "SubagentStop", "agent_id": "a" }),
        json!({ "hook_event_name": "SessionEnd" }),
    ];
    let approve =
        |pick| Step::Call("action.answer", json!({ "seq": "$ask", "approve": true }), pick);
    prop_oneof![
        6 => tool_call,
        3 => any::<Index>().prop_map(approve),
        1 => select(others).prop_map(Step::Hook),
    ]
}

fn call_hook(world: &World, mut payload: Value) {
    let transcript = [
        json!({ "type": "session_meta", "payload": { "source": "cli" } }),
        json!({ "type": "turn_context", "payload": { "collaboration_mode": { "mode": "plan" } } }),
    ];
    world.write("transcript.jsonl", transcript.map(|line| format!("{line}\n")).concat());
    payload["session_id"] = "one".into();
    payload["cwd"] = json!(world.path("project"));
    payload["transcript_path"] = json!(world.path("transcript.jsonl"));
    let exit =
        hook(world.options.clone(), "codex".parse().unwrap(), payload.to_string().as_bytes());
    assert!(matches!(exit, HookExit::Print(_)), "{exit:?}");
}

/// Takes a step. Many are refused, which is part of any history.
pub(crate) fn take(world: &mut World, step: Step) -> Option<Value> {
    match step {
        Step::Edit(file, text) => world.write(file, text),
        Step::Hook(payload) => call_hook(world, payload),
        Step::Restart => world.restart(),
        Step::Wait => world.pass_seconds(400),
        Step::Call(method, mut params, pick) => {
            let lists = [
                ("session", "$session", "session.list", "sessions"),
                ("proposal", "$card", "proposal.list", "proposals"),
                ("seq", "$ask", "status.get", "asks"),
                ("plan", "$plan", "status.get", "plans"),
            ];
            for (field, stands_for, method, list) in lists {
                if params[field] == stands_for {
                    let items = world.call(method, json!({}))[list].as_array().unwrap().clone();
                    params[field] = items.get(pick.index(items.len().max(1)))?[field].clone();
                }
            }
            return world.try_call(method, params).ok();
        }
    }
    None
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn live_state_equals_replayed_state_at_every_position(steps in prop::collection::vec(step(), 10..50)) {
        let mut world = World::new();
        world.start(json!({}));
        let mut live = Vec::new();
        for step in steps {
            take(&mut world, step);
            live.push(crate::world::block_on(world.person.live_state()).unwrap());
        }
        // Replay needs the log alone.
        std::fs::remove_dir_all(world.path("codewhale")).unwrap();
        std::fs::remove_dir_all(world.path("home/catalogs")).unwrap();
        let audit = world.audit();
        for state in live {
            prop_assert_eq!(audit.state_at(state.state.seq).unwrap(), state);
        }
        prop_assert_eq!(audit.replay().unwrap().difference, None);
        for turn in world.events_of("turn_began") {
            let state = audit.state_at(serde_json::from_value(turn["seq"].clone()).unwrap()).unwrap();
            prop_assert_eq!(&turn["data"]["tag"], &SessionState::of(&state.state, state.sessions.lineage(turn["session"].as_str().unwrap().parse().unwrap()).unwrap()).tag);
        }
    }
}
