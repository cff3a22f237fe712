//! Three realistic histories, which between them have every kind of event, and the frozen logs of `tests/data`.
//!
//! A frozen log is never rewritten. `ASSENT_FREEZE=1` adds one for a kind that none of them has.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use assent_core::model::Event;
use assent_service::hosts::{Setup, hook};
use serde_json::{Value, json};

use crate::world::{CONFIG, OWN, World, block_on, each, set, shell, write};

pub(crate) fn live() -> World {
    let world = World::with(
        CONFIG,
        "allow_shell = true\napi_key = 'sk-madeup0123456789abcdef'\nreasoning_effort = 'low'\n",
    );
    let later = |minutes: u64| world.pass_seconds(minutes * 60);
    let session = world.start(json!({ "workspace": "/srv/site", "mode": "plan" }));
    let with = |mut params: Value| {
        params["session"] = session.clone();
        params
    };
    let answer = |asked: Value, remember| {
        world.call(
            "action.answer",
            json!({ "seq": asked["seq"], "approve": true, "remember": remember }),
        )
    };

    world.turn(&session);
    world.check(&session, shell("git log --oneline | head"));
    world.check(&session, write("src/app.rs"));
    let child = world.call("session.spawn", with(json!({ "role": "explore" })))["session"].clone();
    world.check(&child, shell("rg login"));
    world.call("session.follow_up", with(json!({ "child": child })));
    world.call("session.end", json!({ "session": child }));
    later(5);
    let plan = world.call(
        "plan.submit",
        with(json!({ "text": "Fix the login redirect in src/app.rs, then run the tests." })),
    );
    world.call("plan.decide", json!({ "plan": plan["plan"], "approve": true }));

    later(1);
    world.turn(&session);
    world.check(&session, write("src/app.rs"));
    let remembered = answer(world.check(&session, shell("cargo test")), true);
    world.check(&session, shell("cargo test"));
    world
        .try_call(
            "settings.propose",
            with(json!({ "changes": [set("api_key", "x")], "reason": "" })),
        )
        .unwrap_err();
    let changes = [
        json!({ "key": "permissions.allow", "add": ["shell:git push *"] }),
        set("subagents.max_depth", 1),
    ];
    let card = world.call("settings.propose", with(json!({ "target": "assent", "changes": changes, "reason": "So that I can push the fix myself." })));
    later(2);
    world.call(
        "proposal.decide",
        json!({ "proposal": card["proposal"], "confirm": ["permissions.allow"] }),
    );

    later(60);
    world.turn(&session);
    world.check(&session, shell("git push --force origin main"));
    world.check(&session, shell("deploy --token 0123456789abcdef"));
    world.call("action.revoke", json!({ "seq": remembered["seq"] }));
    world.call(
        "proposal.cancel",
        json!({ "proposal": world.propose(&session, json!([set("theme", "dark")]))["proposal"] }),
    );
    world.propose(&session, json!([set("effort", "high")]));

    later(24 * 60);
    world.call("settings.set", json!({ "changes": [set("permissions.network", "none")] }));
    world.call("settings.set", json!({ "changes": [set("permissions.network", "none")] }));
    world.undo("assent");
    world.call("settings.redo", json!({}));
    block_on(
        world
            .person
            .agent(session.as_str().unwrap().parse().unwrap())
            .settings_tool(json!({ "action": "read", "key": "theme" })),
    );
    world.write(OWN, world.read(OWN).replace("none", "allowed"));
    world.call("session.restore", with(json!({ "kind": "headless" })));
    world.turn(&session);
    world.check(&session, json!({ "kind": "network", "host": "crates.example.com" }));
    world
}

/// A session inside Codex, from the install on.
fn hosted() -> World {
    let world = World::new();
    let setup =
        Setup::new(&world.options, "codex".parse().unwrap(), "/usr/local/bin/assent".as_ref())
            .unwrap();
    block_on(setup.install(&world.person)).unwrap();
    let transcript = [
        json!({ "type": "session_meta", "payload": { "source": "cli" } }),
        json!({ "type": "turn_context", "payload": { "collaboration_mode": { "mode": "plan" } } }),
    ];
    world.write("transcript.jsonl", transcript.map(|line| format!("{line}\n")).concat());
    let send = |event: &str, mut payload: Value| {
        (payload["hook_event_name"], payload["session_id"]) = (event.into(), "one".into());
        (payload["cwd"], payload["transcript_path"]) =
            ("/srv/site".into(), json!(world.path("transcript.jsonl")));
        hook(world.options.clone(), "codex".parse().unwrap(), payload.to_string().as_bytes());
    };
    let call = |tool, command| json!({ "tool_name": tool, "tool_use_id": tool, "tool_input": { "command": command } });
    send("UserPromptSubmit", json!({}));
    send("PreToolUse", call("Bash", "make"));
    world.call(
        "action.answer",
        json!({ "seq": world.events_of("action_checked")[0]["seq"], "approve": true }),
    );
    send("PreToolUse", call("Bash", "make"));
    send("PostToolUse", call("Bash", "make"));
    send("PreToolUse", call("apply_patch", "*** Add File: a\n*** Add File: b"));
    send("PreToolUse", call("request_user_input", ""));
    send("SessionStart", json!({ "source": "compact" }));
    world
}

/// A turn that changes files, with all that can then happen to its record.
fn with_files() -> World {
    let world = World::with("project/notes.txt", "mine\n");
    let session = json!({ "session": world.start(json!({})) });
    world.call("turn.begin", session.clone());
    world.check(&session["session"], write("notes.txt"));
    world.write("project/notes.txt", "the agent's\n");
    for method in ["turn.end", "files.undo", "files.redo"] {
        world.call(method, session.clone());
    }
    world.pass_seconds(15 * 24 * 60 * 60);
    world.call("files.gc", json!({}));
    world.apply("assent", set("files.track", false));
    world.call("turn.begin", json!({ "session": session["session"], "prompt": "Tidy the notes" }));
    world.call("session.rename", json!({ "session": session["session"], "title": "Notes" }));
    world
}

/// A world whose folders `frozen` and `hosted` hold nothing but a frozen run of each history.
pub(crate) fn frozen() -> World {
    let world = World::new();
    world.write("frozen/log.db", include_bytes!("../data/format-1.db"));
    world.write("hosted/log.db", include_bytes!("../data/format-1-hosted.db"));
    world
}

/// The events of the frozen logs that today's rules are meant to decide differently: a file's name, and a position.
const OUTDATED: [(&str, u64); 0] = [];

fn data_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("data")
}

/// The kinds of event in the frozen logs, each of which must replay.
fn kinds_in_frozen_logs() -> BTreeSet<String> {
    let mut kinds = BTreeSet::new();
    for entry in std::fs::read_dir(data_folder()).unwrap() {
        let entry = entry.unwrap();
        if !entry.file_name().to_string_lossy().starts_with("format-") {
            continue;
        }
        let world = World::new();
        world.write("frozen/log.db", std::fs::read(entry.path()).unwrap());
        let (status, printed, _) = world.run("replay --json --home ../frozen");
        assert_eq!(status, 0, "{entry:?} does not replay");
        let replayed: Value = serde_json::from_str(&printed).unwrap();
        let outdated = replayed["outdated"].as_array().cloned().unwrap_or_default();
        let name = entry.file_name();
        let expected = OUTDATED.iter().filter(|(log, _)| name == *log).map(|(_, seq)| *seq);
        assert_eq!(each(&outdated.into(), "seq"), json!(expected.collect::<Vec<_>>()), "{name:?}");
        let listed = world.run("log --verbose --home ../frozen").1;
        let found = Event::KINDS.iter().filter(|kind| listed.contains(**kind));
        kinds.extend(found.map(|kind| kind.to_string()));
    }
    kinds
}

fn freeze(world: &World, kind: &str) {
    let path = data_folder().join(format!("format-1-{kind}.db"));
    let log = rusqlite::Connection::open(world.path("home/log.db")).unwrap();
    log.execute("VACUUM INTO ?", [path.to_str()]).unwrap();
}

#[test]
fn the_histories_and_the_frozen_logs_hold_every_kind_of_event_and_replay() {
    let worlds = [with_files(), live(), hosted()];
    for world in &worlds {
        assert_eq!(world.audit().replay().unwrap().difference, None);
    }
    let mut frozen_kinds = kinds_in_frozen_logs();
    for &kind in Event::KINDS {
        let Some(world) = worlds.iter().find(|world| !world.events_of(kind).is_empty()) else {
            panic!("make a history in this file record a {kind} event");
        };
        if !frozen_kinds.contains(kind) && std::env::var_os("ASSENT_FREEZE").is_some() {
            freeze(world, kind);
            frozen_kinds = kinds_in_frozen_logs();
        }
        assert!(frozen_kinds.contains(kind), "no frozen log has {kind}: run with ASSENT_FREEZE=1");
    }
}
