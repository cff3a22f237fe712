//! opencode, Gemini CLI, Copilot CLI and pi: one record and one rule set in each.

use serde_json::{Value, json};

use super::rig::Rig;
use super::script::call;
use super::verdicts;
use crate::workspace::{sh, tree};
use crate::world::{OWN, World, each};

const HOSTS: [&str; 4] = ["opencode", "gemini", "copilot", "pi"];

fn run(host: &str, line: &str) -> Value {
    let name = if host == "gemini" { "run_shell_command" } else { "bash" };
    let mut step = call(name, json!({ "command": line }));
    if host != "pi" {
        step["arguments"]["description"] = "Run it".into();
    }
    step
}

fn write(host: &str, path: &str) -> Value {
    match host {
        "opencode" => call("write", json!({ "filePath": path, "content": "hi\n" })),
        "gemini" => call("write_file", json!({ "file_path": path, "content": "hi\n" })),
        "copilot" => call("create", json!({ "path": path, "file_text": "hi\n" })),
        _ => call("write", json!({ "path": path, "content": "hi\n" })),
    }
}

/// pi has no sub-agents, so there the agent itself does what a child would.
fn spawn(host: &str, prompt: &str) -> Value {
    match host {
        "opencode" => call(
            "task",
            json!({ "description": "Help", "prompt": prompt, "subagent_type": "general" }),
        ),
        "gemini" => call("invoke_agent", json!({ "agent_name": "generalist", "prompt": prompt })),
        "copilot" => call(
            "task",
            json!({ "name": "helper", "description": "Help", "prompt": prompt, "agent_type": "general-purpose", "mode": "sync" }),
        ),
        _ => run(host, "echo hi > child.txt"),
    }
}

fn rig(host: &'static str) -> Rig {
    let mut child = vec![run(host, "echo hi > child.txt")];
    if host == "gemini" {
        child.push(call("complete_task", json!({ "result": { "response": "done" } })));
    }
    let settings = match host {
        "gemini" => "mcp_assent_settings",
        "copilot" => "assent-settings",
        _ => "assent_settings",
    };
    let script = json!({
        "all": [run(host, "git status"), run(host, "rm .env; echo hi > shell.txt"), write(host, "tool.txt"), spawn(host, "RUN:child")],
        "child": child,
        "deep": [spawn(host, "RUN:middle")],
        "middle": [spawn(host, "RUN:child")],
        "ruled": [run(host, "git push; touch pushed.txt"), write(host, "secrets/a.txt"), write(host, "@secrets/b.txt"), run(host, "touch free.txt")],
        "one": [run(host, "touch one.txt")],
        "settings": [call(settings, json!({ "action": "read", "key": "modes.default", "target": "assent" }))],
    });
    Rig::new(host, script).install()
}

#[test]
#[ignore = "needs the real hosts"]
fn work_is_recorded_and_undone_and_plan_then_holds_across_a_resume() {
    for host in HOSTS {
        let rig = rig(host);
        let (world, project) = (&rig.world, rig.world.path("project"));
        sh(world, "echo mine >.env");
        let before = tree(&project);
        rig.work("all", false, &[]);
        assert_eq!(rig.made(), ["child.txt", "shell.txt", "tool.txt"], "{host}");
        let last = rig.heard().pop().unwrap();
        assert!(last.contains("implementation_allowed"), "{host}");
        assert_eq!(last.matches("# Runtime capabilities").count(), 1, "{host}");
        let summary: Value = serde_json::from_str(&world.run("summary --json").1).unwrap();
        assert_eq!((&summary["turn"], &summary["ended"]), (&json!(1), &json!(true)), "{host}");
        assert!(summary["title"].as_str().unwrap().contains("RUN:all"), "{host}");
        assert!(rig.doctor().1.contains("last heard from"), "{host}");

        assert_eq!(world.converse("undo", &[("[y/N]", "y")]).0, 0, "{host}");
        assert_eq!(tree(&project), before, "{host}");
        assert_eq!(world.run("mode plan").0, 0);
        rig.work("all", true, &[]);
        assert_eq!(tree(&project), before, "{host}");
        let last = rig.heard().pop().unwrap();
        assert!(
            last.contains("(put back)") && last.contains("put this step in your plan"),
            "{host}"
        );
        assert!(last.contains("plan_only"), "{host}");
        let sessions = world.call("session.list", json!({}))["sessions"].clone();
        let roles = each(&sessions, "role");
        assert_eq!(
            roles.as_array().unwrap().iter().filter(|role| role.is_null()).count(),
            1,
            "{host}"
        );
        assert_eq!(world.run("replay").0, 0);
    }
}

#[test]
#[ignore = "needs the real hosts"]
fn rules_bind_damage_and_a_crash_refuse_and_uninstall_leaves_nothing() {
    for host in HOSTS {
        let rig = rig(host);
        let world = &rig.world;
        world.write("project/secrets/kept.md", "");
        world.write(OWN, "permissions.deny = ['shell:git push *', 'write:secrets/**']");
        rig.work("ruled", false, &[]);
        assert!(!world.path("project/secrets/b.txt").exists(), "{host}");
        let made: Vec<_> = rig.made().into_iter().filter(|name| name != "b.txt").collect();
        assert_eq!(made, ["free.txt"], "{host}: {}", verdicts(world));

        world.tamper("UPDATE events SET kind = 'later' WHERE seq = 2; DROP TABLE IF EXISTS cache");
        rig.work("one", false, &[]);
        assert!(rig.heard().pop().unwrap().contains("assent uninstall"), "{host}");
        crash_in_place_of_assent(world, host);
        rig.work("one", false, &[]);
        assert!(!world.path("project/one.txt").exists(), "{host}");

        assert_eq!(World::converse_with(rig.assent("uninstall"), &[("[y/N]", "y")]).0, 0);
        let left = std::fs::read_to_string(world.path(hooks_file(host))).unwrap_or_default();
        assert!(!left.contains("assent"), "{host}: {left}");
    }
}

fn hooks_file(host: &str) -> &'static str {
    match host {
        "opencode" => ".config/opencode/plugins/assent.js",
        "gemini" => ".gemini/settings.json",
        "copilot" => ".copilot/hooks/assent.json",
        _ => ".pi/agent/extensions/assent.js",
    }
}

fn crash_in_place_of_assent(world: &World, host: &str) {
    sh(world, "printf '#!/bin/sh\\nkill -9 $$\\n' >../crash; chmod +x ../crash");
    let (binary, crash) = (crate::world::binary(), world.path("crash"));
    let text = world.read(hooks_file(host));
    world.write(hooks_file(host), text.replace(binary.to_str().unwrap(), crash.to_str().unwrap()));
}

#[test]
#[ignore = "needs the real hosts"]
fn a_hosts_own_plan_mode_is_followed_and_binds_its_sub_agents_at_any_depth() {
    for (host, flags) in [("opencode", &["--agent", "plan"][..]), ("copilot", &["--plan"])] {
        let rig = rig(host);
        rig.work("nothing", false, flags);
        rig.work("deep", true, &[]);
        assert!(rig.world.run("status --line").1.starts_with("Plan"), "{host}");
        assert!(rig.made().is_empty(), "{host}");
        if host == "opencode" {
            rig.work("one", true, &["mend", "the", "build"]);
            rig.work("one", true, &["--fork"]);
            assert!(rig.made().is_empty());
        } else {
            let started = json!(rig.world.events_of("session_started"));
            let parents = each(&each(&started, "data"), "parent");
            assert_eq!(parents, json!([null, started[0]["session"], started[1]["session"]]));
        }
    }
    let rig = rig("gemini");
    assert!(rig.output(&["-p", "RUN:nothing", "--approval-mode", "plan"]).status.success());
    assert!(rig.world.run("status --line").1.starts_with("Plan"));
}

#[test]
#[ignore = "needs the real hosts"]
fn the_settings_tool_is_registered_and_reads() {
    for host in ["opencode", "gemini", "copilot"] {
        let rig = rig(host);
        rig.work("settings", false, &[]);
        assert!(rig.heard().pop().unwrap().contains("is_set"), "{host}");
        assert_eq!(rig.world.events_of("tool_seen").len(), 1, "{host}");
    }
}
