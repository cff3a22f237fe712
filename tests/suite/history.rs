//! One realistic history, with every kind of event. `tests/data/format-1.db` is a frozen run of it.

use assent_core::event::Event;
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

/// A home that holds nothing but the frozen log.
pub(crate) fn frozen() -> World {
    let world = World::new();
    world.write("frozen/log.db", include_bytes!("../data/format-1.db"));
    world
}

#[test]
fn the_history_and_the_frozen_log_hold_every_kind_of_event() {
    let world = live();
    if let Some(path) = std::env::var_os("ASSENT_FREEZE") {
        rusqlite::Connection::open(world.path("home/log.db"))
            .unwrap()
            .execute("VACUUM INTO ?", [path.to_str()])
            .unwrap();
    }
    let (live, frozen) =
        (each(&world.events(), "kind").to_string(), frozen().run("log --home ../frozen").1);
    for kind in Event::KINDS {
        assert!(live.contains(kind) && frozen.contains(kind), "{kind}");
    }
    assert_eq!(world.audit().replay().unwrap().difference, None);
}
