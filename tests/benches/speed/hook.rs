//! A whole hook process against a whole process that only appends.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::ours::Ours;
use crate::{built, race, report};

pub(crate) fn measure(ours: &Ours, floor: &Path) {
    let (assent, bare) = (built("assent"), built("examples/floor"));
    let transcript = ours.root.join("transcript.jsonl");
    let lines = [
        json!({ "type": "event_msg", "payload": { "turn_attribution": { "turn_trigger": "user" } } }),
        json!({ "type": "turn_context", "payload": { "collaboration_mode": { "mode": "default" }, "sandbox_policy": { "type": "workspace-write" } } }),
        json!({ "type": "response_item", "payload": "x".repeat(20_000) }),
    ];
    std::fs::write(&transcript, lines.map(|line| format!("{line}\n")).concat()).unwrap();
    let command = || ours.command(&assent);
    for host in ["claude", "codex"] {
        assert!(command().args(["install", host, "--yes"]).output().unwrap().status.success());
    }
    let hook = |host: &'static str| {
        let (mut number, command, transcript) = (0, &command, &transcript);
        move || {
            number += 1;
            let line =
                ["git status --short", "rg -n handler src | head -20", "cargo test"][number % 3];
            let payload = json!({
                "hook_event_name": "PreToolUse", "session_id": "s", "cwd": ours.root.join("project"),
                "transcript_path": transcript, "permission_mode": "default",
                "tool_name": "Bash", "tool_input": { "command": line }, "tool_use_id": format!("call_{number}"),
            });
            let mut child = command()
                .arg("--home")
                .arg(ours.root.join("home"))
                .args(["hook", host])
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .spawn()
                .unwrap();
            child.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
            assert!(child.wait().unwrap().success());
        }
    };
    let mut append =
        || assert!(Command::new(&bare).arg(floor).env_clear().status().unwrap().success());
    let [claude, codex, bare] = race(513, [&mut hook("claude"), &mut hook("codex"), &mut append]);
    for (host, time) in [("Claude Code", claude), ("Codex", codex)] {
        let figure = format!(
            "{:.2} ms; the floor {:.2} ms; ratio {:.2}",
            time * 1e3,
            bare * 1e3,
            time / bare
        );
        report(
            &format!("A hook process for {host}, on a million"),
            figure,
            "1.5 or less",
            time <= 1.5 * bare,
        );
    }
}
