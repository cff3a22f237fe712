//! Children across restarts, and through the doors.

use serde_json::{Value, json};

use crate::world::{OWN, World, set, shell, write};

fn spawn(world: &World, parent: &Value, role: &str) -> Value {
    world.call("session.spawn", json!({ "session": parent, "role": role }))["session"].clone()
}

#[test]
fn a_child_follows_its_parent_live_at_every_depth_and_across_a_restart() {
    let mut world = World::new();
    let parent = world.start(json!({}));
    let child = spawn(&world, &parent, "code");
    let family = [
        child.clone(),
        spawn(&world, &child, "worker"),
        world.call("session.fork", json!({ "session": child }))["session"].clone(),
    ];
    let verdicts =
        |world: &World| family.clone().map(|member| world.verdict(&member, write("src/a.rs")));
    assert_eq!(verdicts(&world), ["allow"; 3]);
    world.mode(&parent, "plan");
    assert_eq!(verdicts(&world), ["deny"; 3]);
    world.call("mode.set", json!({ "session": parent, "mode": "build", "profile": "read_only" }));
    world.restart();
    assert_eq!(verdicts(&world), ["deny"; 3]);
    world.refused("denied", "mode.set", json!({ "session": child, "mode": "yolo" }));
    world.call("session.end", json!({ "session": parent }));
    assert_eq!(world.verdict(&child, shell("ls")), "deny");
}

#[test]
fn a_spawn_names_its_model_and_status_draws_the_family() {
    let world = World::with(OWN, "subagents.default_model = 'small'");
    let parent = world.start(json!({}));
    let child = world.call("session.spawn", json!({ "session": parent, "role": "code" }));
    assert_eq!(child["model"], "small");
    spawn(&world, &child["session"], "code");
    let id = &child["session"].as_str().unwrap()[..8];
    let drawn = format!("  └─ code {id} · writes: workspace · shell: workspace\n     └─ code");
    let (_, status, _) = world.run("status");
    assert!(status.contains(&drawn), "{status}");

    let follow_up = json!({ "session": parent, "child": child["session"] });
    assert_eq!(world.call("session.follow_up", follow_up)["session"], child["session"]);
}

#[test]
fn a_child_reads_settings_and_asks_the_parents_person_but_never_proposes() {
    let world = World::new();
    let parent = world.start(json!({ "mode": "plan" }));
    let child = spawn(&world, &parent, "explore");
    assert_eq!(
        world.call("settings.read", json!({ "session": child, "key": "theme" }))["key"],
        "theme"
    );
    world.refused(
        "not_interactive",
        "settings.propose",
        json!({ "session": child, "changes": [set("theme", "a")], "reason": "" }),
    );
    world.refused("not_interactive", "plan.submit", json!({ "session": child, "text": "Do it." }));
    assert_eq!(world.verdict(&child, shell("make")), "ask");
    assert!(world.run("review").1.contains("shell make"));
    world.call("session.restore", json!({ "session": parent, "kind": "headless" }));
    assert_eq!(world.verdict(&child, shell("make")), "deny");
}
