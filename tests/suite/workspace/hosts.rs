//! Recording through the hosts' hooks.

use serde_json::{Value, json};

use super::{pairs, sh, tree};
use crate::hosted::Hosted;
use crate::world::World;

fn run_tool(host: &Hosted<'_>, script: &str) -> Value {
    let call =
        json!({ "tool_name": "Bash", "tool_use_id": script, "tool_input": { "command": script } });
    let reply = host.send("PreToolUse", call.clone());
    sh(host.world, script);
    host.send("PostToolUse", call);
    reply
}

fn periods(world: &World) -> Vec<String> {
    pairs(
        &serde_json::from_str::<Value>(&world.run("changes --json").1).unwrap()["changes"],
        "during",
    )
}

#[test]
fn a_hosts_turn_is_undone_and_its_model_is_told_with_the_next_prompt() {
    for name in ["codex", "claude"] {
        let world = World::with("project/a", "mine\n");
        let (host, before) = (Hosted::new(&world, name), tree(&world.path("project")));
        host.prompt();
        run_tool(&host, "rm a; touch b");
        sh(&world, "touch late");
        assert_eq!(host.send("Stop", json!({})), Value::Null);
        sh(&world, "touch mine");
        assert_eq!(periods(&world), ["a: call", "b: call", "late: outside_calls"]);

        assert_eq!(world.run("undo --yes").0, 0);
        sh(&world, "rm late mine");
        assert_eq!(tree(&world.path("project")), before);
        assert!(host.prompt().contains(r#""a" (put back), "b" (removed)"#), "{name}");
        assert!(!host.prompt().contains("put back"), "{name}");
    }
}

#[test]
fn a_hosts_tool_that_changes_no_file_brings_no_look_and_an_unknown_one_does() {
    for (name, harmless) in [("codex", "update_plan"), ("claude", "TodoWrite")] {
        let world = World::new();
        let host = Hosted::new(&world, name);
        host.prompt();
        sh(&world, "touch a");
        for (tool, looks) in [(harmless, 0), ("unknown_tool", 1)] {
            host.send("PreToolUse", json!({ "tool_name": tool, "tool_input": {} }));
            assert_eq!(world.events_of("files_changed").len(), looks, "{name}: {tool}");
        }
    }
}

#[test]
fn the_person_is_told_once_that_looks_fail_and_the_agent_goes_on() {
    let world = World::new();
    std::fs::create_dir(world.path("home/contents.db")).unwrap();
    let host = Hosted::new(&world, "claude");
    let told = host.send("UserPromptSubmit", json!({}))["systemMessage"].to_string();
    assert!(told.contains("may not be able to undo"), "{told}");
    assert_eq!(run_tool(&host, "touch a"), Value::Null);
    assert_eq!(host.send("UserPromptSubmit", json!({}))["systemMessage"], Value::Null);
}

#[test]
fn the_person_is_told_once_of_a_path_that_cannot_be_read() {
    // Unlike a file's mode, nesting past the limit stops root too.
    let world = World::with(&format!("project/{}file", "d/".repeat(130)), "");
    let host = Hosted::new(&world, "claude");
    let told = host.send("UserPromptSubmit", json!({}))["systemMessage"].to_string();
    assert!(told.contains("could not be read"), "{told}");
    assert_eq!(run_tool(&host, "touch a"), Value::Null);
    assert_eq!(host.send("UserPromptSubmit", json!({}))["systemMessage"], Value::Null);
    assert_eq!(periods(&world), ["a: call"]);
}

#[test]
fn an_install_with_no_hook_for_a_turns_end_works_and_doctor_says_what_it_lacks() {
    let (world, file) = (World::with("project/a", "mine\n"), ".claude/settings.json");
    assert_eq!(world.run("install claude --yes").0, 0);
    let mut settings: Value = serde_json::from_str(&world.read(file)).unwrap();
    settings["hooks"].as_object_mut().unwrap().remove("Stop").unwrap();
    world.write(file, settings.to_string());
    let found = world.run("doctor claude").1;
    assert!(found.contains("its hooks are in") && found.contains("would add a Stop"), "{found}");

    let host = Hosted::new(&world, "claude");
    host.prompt();
    run_tool(&host, "rm a");
    sh(&world, "touch mine");
    host.prompt();
    assert_eq!(world.run("undo --yes").0, 0);
    assert_eq!(sh(&world, "ls"), "a\nmine\n");

    assert_eq!(world.run("install claude --yes").0, 0);
    assert!(!world.run("doctor claude").1.contains("Stop"));
}

#[test]
fn codewhales_turns_are_undone_with_all_its_hooks_or_only_the_gate() {
    for later_events in [&["tool_call_after", "turn_end"][..], &[]] {
        let world = World::with("project/a", "mine\n");
        let hook = |event: &str| {
            let mut command = world.command("hook codewhale");
            command
                .env("ASSENT_HOOK_EVENT", event)
                .env("DEEPSEEK_WORKSPACE", world.path("project"));
            let output = command
                .env("DEEPSEEK_SESSION_ID", "one")
                .env("DEEPSEEK_TOOL_NAME", "exec_shell")
                .env("DEEPSEEK_TOOL_ARGS", r#"{"command":"rm a"}"#)
                .output()
                .unwrap();
            assert!(output.status.success(), "{output:?}");
            String::from_utf8(output.stdout).unwrap()
        };
        hook("");
        sh(&world, "rm a");
        for event in later_events {
            assert_eq!(hook(event), "");
        }
        assert_eq!(world.run("undo --yes").0, 0);
        assert_eq!(world.read("project/a"), "mine\n");
        assert!(hook("").contains("put back"));
    }
}
