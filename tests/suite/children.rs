use serde_json::{Value, json};

use crate::world::{CONFIG, OWN, World, set, shell, write};

fn spawn(world: &World, parent: &Value, role: &str) -> Value {
    world.call("session.spawn", json!({ "session": parent, "role": role }))["session"].clone()
}

#[test]
fn each_role_has_its_limits_under_a_parent_with_full_access() {
    let world = World::new();
    let parent = world.start(json!({ "mode": "yolo" }));
    for (role, verdicts) in [
        ("code", ["allow", "allow", "allow", "allow"]),
        ("worker", ["allow", "allow", "allow", "allow"]),
        ("documentor", ["deny", "allow", "allow", "deny"]),
        ("explore", ["deny", "deny", "allow", "deny"]),
        ("review", ["deny", "deny", "allow", "deny"]),
        ("research", ["deny", "deny", "deny", "deny"]),
    ] {
        let child = spawn(&world, &parent, role);
        assert_eq!(
            [write("src/a.rs"), write("docs/a.md"), shell("ls"), shell("make")]
                .map(|action| world.verdict(&child, action)),
            verdicts,
            "{role}"
        );
    }
    assert_eq!(
        world.verdict(&spawn(&world, &spawn(&world, &parent, "explore"), "code"), write("a")),
        "deny"
    );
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
fn a_write_must_pass_the_scope_of_each_ancestor() {
    let world = World::new();
    let child = world.call("session.spawn", json!({ "session": world.start(json!({ "scope": ["src/**"] })), "role": "code", "scope": ["**/*.rs"] }));
    assert!(child["tag"].as_str().unwrap().contains(r#"write_paths="**/*.rs|src/**""#));
    assert_eq!(
        ["src/a.rs", "src/a.md", "b.rs"].map(|path| world.verdict(&child["session"], write(path))),
        ["allow", "deny", "deny"]
    );
}

#[test]
fn in_plan_a_role_that_changes_files_is_neither_spawned_nor_followed_up() {
    let world = World::new();
    let parent = world.start(json!({}));
    let (coder, explorer) = (spawn(&world, &parent, "code"), spawn(&world, &parent, "explore"));
    world.mode(&parent, "plan");
    for role in ["code", "worker", "documentor"] {
        world.refused("denied", "session.spawn", json!({ "session": parent, "role": role }));
        world.refused("denied", "session.spawn", json!({ "session": explorer, "role": role }));
    }
    world.refused("denied", "session.follow_up", json!({ "session": parent, "child": coder }));
    assert_eq!(world.events_of("action_checked").len(), 7);
    assert_eq!(
        world.call("session.follow_up", json!({ "session": parent, "child": explorer }))["session"],
        explorer
    );
    world.refused("denied", "session.follow_up", json!({ "session": coder, "child": explorer }));
}

#[test]
fn depth_and_models_come_from_the_settings() {
    let world = World::with(
        OWN,
        "[subagents]\nmax_depth = 2\ndefault_model = 'small'\nmodels.review = 'careful'\n",
    );
    world.write(CONFIG, "subagents.scout_model = 'quick'\n");
    let parent = world.start(json!({}));
    let model = |role| {
        world.call("session.spawn", json!({ "session": parent, "role": role }))["model"].clone()
    };
    assert_eq!(["code", "review", "explore"].map(model), ["small", "careful", "quick"]);
    let grandchild = spawn(&world, &spawn(&world, &parent, "code"), "code");
    world.refused("denied", "session.spawn", json!({ "session": grandchild, "role": "explore" }));
    assert!(
        world
            .run("status")
            .1
            .contains("  └─ code 0000000b · writes: workspace · shell: workspace\n     └─ code"),
        "{}",
        world.run("status").1
    );
    world.apply("codewhale", set("subagents.enabled", false));
    world.refused("denied", "session.spawn", json!({ "session": parent, "role": "explore" }));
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
