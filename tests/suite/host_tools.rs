//! What each host's tools are taken to do. No host runs here.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::world::{OWN, World, each};

const RULES: &str = "permissions.deny = ['shell:touch *', 'shell:python3 *', 'read:secret*', \
    'write:closed*', 'network:localhost', 'mcp:my-db/run', 'agent:general', 'agent:workflow']";

/// CodeWhale's hook with these variables: its status, and its decision or `none`.
fn codewhale(world: &World, variables: &Value) -> (i32, String) {
    let named =
        variables.as_object().unwrap().iter().map(|(name, it)| (name, it.as_str().unwrap()));
    let output = world.command("hook codewhale").envs(named).output().unwrap();
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    assert!(reply["additionalContext"].as_str().is_none_or(|text| text.len() < 2_000));
    (output.status.code().unwrap(), reply["decision"].as_str().unwrap_or("none").into())
}

fn replay_codewhale(world: &World, recording: &str) -> Vec<String> {
    let local = recording.replace("/home/user", world.root.to_str().unwrap());
    let calls = local.lines().map(|line| codewhale(world, &serde_json::from_str(line).unwrap()));
    calls.map(|(status, decision)| (assert_eq!(status, 0), decision).1).collect()
}

#[test]
fn codewhales_recorded_calls_are_a_turn_and_its_other_tools_are_gated() {
    let world = World::new();
    let decisions = replay_codewhale(&world, include_str!("../data/hooks/codewhale.jsonl"));
    assert!(decisions.iter().all(|decision| decision == "none"));
    let summary: Value = serde_json::from_str(&world.run("summary --json").1).unwrap();
    assert_eq!(each(&summary["turns"][0]["calls"], "outcome"), json!(["ran", "ran", "ran"]));

    let world = World::with(OWN, RULES);
    let decisions = replay_codewhale(&world, include_str!("../data/hooks/codewhale-tools.jsonl"));
    assert_eq!(decisions, ["deny"; 7]);
}

#[test]
fn codewhales_modes_roles_and_cut_arguments() {
    let world = World::with(OWN, "permissions.deny = ['write:closed*', 'mcp:my-db/run']");
    let cut = r#"{"path":"a","content":"xx...[truncated]"#;
    for (mode, tool, arguments, status, decision) in [
        ("PLAN", "bash", r#"{"command":"ls"}"#, 0, "none"),
        ("Plan", "bash", r#"{"command":"make"}"#, 0, "deny"),
        ("Plan", "Bash", r#"{"action":"wait","task_id":"a"}"#, 0, "none"),
        ("Plan", "terminal/send", r#"{"text":"y"}"#, 0, "deny"),
        ("Plan", "Git", r#"{"action":"diff"}"#, 0, "none"),
        ("Plan", "write", cut, 0, "deny"),
        ("Plan", "agent", r#"{"objective":"go"}"#, 0, "deny"),
        ("Plan", "agent", r#"{"message":"go","role":"planner"}"#, 0, "none"),
        ("Plan", "agent", r#"{"prompt":"go","type":"reviewer"}"#, 0, "none"),
        (
            "Plan",
            "agent",
            r#"{"prompt":"go","type":"reviewer","write_authority":"workspace_write"}"#,
            0,
            "deny",
        ),
        ("Plan", "agent", r#"{"action":"status"}"#, 0, "none"),
        ("Operate", "write", cut, 0, "none"),
        ("Agent", "write", r#"{"content":"xx...[truncated]"#, 2, "deny"),
        ("Agent", "fim_edit", r#"{"path":"closed.md"}"#, 0, "deny"),
        (
            "Agent",
            "pandoc_convert",
            r#"{"source_path":"a.md","output_path":"closed.html"}"#,
            0,
            "deny",
        ),
        ("Agent", "task_shell_start", r#"{"command":"echo a >closed.md"}"#, 0, "deny"),
        ("Agent", "terminal/run", r#"{"command":"ls;cd codewhale"}"#, 2, "deny"),
        ("Agent", "Bash", r#"{"command":"sh","stdin":"echo a >closed.md\n"}"#, 0, "deny"),
        ("Agent", "mcp_my-db_run", "{}", 0, "deny"),
        (
            "Agent",
            "apply_patch",
            r#"{"patch":"--- a/x\n+++ b/codewhale/config.toml\n"}"#,
            0,
            "deny",
        ),
        ("Agent", "", "{}", 2, "deny"),
    ] {
        let variables = json!({
            "DEEPSEEK_SESSION_ID": "s",
            "DEEPSEEK_WORKSPACE": world.root,
            "DEEPSEEK_MODE": mode,
            "DEEPSEEK_TOOL_NAME": tool,
            "DEEPSEEK_TOOL_ARGS": arguments,
        });
        assert_eq!(
            codewhale(&world, &variables),
            (status, decision.into()),
            "{mode} {tool} {arguments}"
        );
    }
}

/// Whether a call is stopped, in any host's way of saying so.
fn is_stopped(world: &World, host: &str, tool: &str, input: Value) -> bool {
    let event = if host == "gemini" { "BeforeTool" } else { "PreToolUse" };
    let payload = json!({
        "hook_event_name": event, "session_id": "s", "cwd": world.path("project"),
        "tool_name": tool, "tool_input": input, "mcp_servers": ["my-db"],
    });
    let mut command = world.command(&format!("hook {host}"));
    let mut hook =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    let output = hook.wait_with_output().unwrap();
    !output.status.success() || String::from_utf8(output.stdout).unwrap().contains(r#":"deny""#)
}

#[test]
fn one_rule_set_binds_however_a_host_spells_the_call() {
    let world = World::with(OWN, RULES);
    world.write("project/secret.md", "a");
    let patch = "*** Begin Patch\n*** Add File: closed.md\n+a\n*** End Patch";
    for (host, tool, input) in [
        ("opencode", "bash", json!({ "command": "cat ../secret.md", "workdir": "sub" })),
        (
            "opencode",
            "apply_patch",
            json!({ "patchText": patch.replace("File: ", "File:\u{feff}") }),
        ),
        ("opencode", "grep", json!({ "pattern": "a", "path": "open.md" })),
        ("opencode", "task", json!({ "subagent_type": "explore", "prompt": "See @secret.md." })),
        ("opencode", "my-db_run", json!({})),
        ("gemini", "write_file", json!({ "file_path": "cl%6Fsed.md" })),
        ("gemini", "write_file", json!({ "file_path": "@/closed.md" })),
        ("gemini", "replace", json!({ "file_path": "somewhere.md" })),
        (
            "gemini",
            "web_fetch",
            json!({ "prompt": "Compare https://a.test/ and (http://localhost:1/)." }),
        ),
        (
            "gemini",
            "run_shell_command",
            json!({ "command": "echo GEMINI_RESTRICTED_MODE=true >>.env" }),
        ),
        ("gemini", "mcp_my-db_run", json!({})),
        ("copilot", "Edit", patch.into()),
        ("copilot", "Grep", json!({ "pattern": "a", "paths": ["open.md", "secret.md"] })),
        ("copilot", "my-db-run", json!({})),
        ("pi", "edit", json!({ "path": "@closed.md" })),
        ("pi", "read", json!({ "path": "~/project/secret.md" })),
    ] {
        assert!(is_stopped(&world, host, tool, input.clone()), "{host} {tool} {input}");
    }
    for (host, tool, input) in [
        (
            "opencode",
            "task",
            json!({ "subagent_type": "explore", "prompt": "Ask @someone, or a@b.test." }),
        ),
        ("gemini", "write_file", json!({ "file_path": "100%.md" })),
        ("copilot", "Edit", json!({ "path": "open.md" })),
        ("pi", "ls", json!({})),
    ] {
        assert!(!is_stopped(&world, host, tool, input.clone()), "{host} {tool} {input}");
    }
}
