//! A stand-in for a host, which calls the hook with payloads that were recorded from the real one.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::world::World;

pub(crate) fn recorded(host: &str) -> &'static str {
    if host == "codex" {
        include_str!("../data/hooks/codex.jsonl")
    } else {
        include_str!("../data/hooks/claude.jsonl")
    }
}

/// One session of a host, whose payloads are those of the recording with some fields changed.
pub(crate) struct Hosted<'a> {
    pub(crate) world: &'a World,
    pub(crate) host: &'static str,
    pub(crate) attended: bool,
    /// Claude Code's permission mode, or Codex's mode and sandbox with a space between.
    pub(crate) mode: &'static str,
}

impl<'a> Hosted<'a> {
    pub(crate) fn new(world: &'a World, host: &'static str) -> Self {
        Self { world, host, attended: true, mode: "default" }
    }

    pub(crate) fn feed(&self, bytes: &[u8]) -> (i32, String, String) {
        let mut command = self.world.command(&format!("hook {}", self.host));
        command.env("CLAUDE_CODE_SESSION_ATTENDED", if self.attended { "1" } else { "0" });
        let mut hook = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let _ = hook.stdin.take().unwrap().write_all(bytes);
        let output = hook.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    pub(crate) fn payload(&self, event: &str, fields: Value) -> Value {
        let local = recorded(self.host).replace("/home/user", self.world.root.to_str().unwrap());
        let mut payloads = local.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let mut payload = payloads.find(|payload| payload["hook_event_name"] == event).unwrap();
        if self.host == "codex" {
            let (mode, sandbox) =
                self.mode.split_once(' ').unwrap_or((self.mode, "workspace-write"));
            let lines = [
                json!({ "type": "session_meta", "payload": { "source": if self.attended { "cli" } else { "exec" } } }),
                json!({ "type": "turn_context", "payload": { "collaboration_mode": { "mode": mode }, "sandbox_policy": { "type": sandbox } } }),
                json!({ "type": "response_item", "payload": { "output": r#"{"type":"turn_context"}"#.repeat(9_000) } }),
            ];
            self.world.write("transcript.jsonl", lines.map(|line| format!("{line}\n")).concat());
            payload["transcript_path"] = json!(self.world.path("transcript.jsonl"));
        } else if payload.get("permission_mode").is_some() {
            payload["permission_mode"] = self.mode.into();
        }
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        payload
    }

    #[track_caller]
    pub(crate) fn send(&self, event: &str, fields: Value) -> Value {
        let (status, output, error) = self.feed(self.payload(event, fields).to_string().as_bytes());
        assert_eq!(status, 0, "{error}");
        serde_json::from_str(&output).unwrap_or_default()
    }

    pub(crate) fn context(&self, event: &str, fields: Value) -> String {
        self.send(event, fields)["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .unwrap_or_default()
            .into()
    }

    pub(crate) fn prompt(&self) -> String {
        self.context("UserPromptSubmit", json!({}))
    }

    pub(crate) fn resume(&self) {
        self.send("SessionEnd", json!({}));
        self.send("SessionStart", json!({ "source": "resume" }));
    }

    /// The decision that the hook prints, or `none`.
    #[track_caller]
    pub(crate) fn tool(&self, name: &str, input: Value) -> String {
        let reply = self.send("PreToolUse", json!({ "tool_name": name, "tool_input": input }));
        reply["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("none").into()
    }

    #[track_caller]
    pub(crate) fn shell(&self, command: &str) -> String {
        self.tool("Bash", json!({ "command": command }))
    }

    /// The label and profile after a prompt in this mode.
    pub(crate) fn after(&mut self, mode: &'static str) -> String {
        self.mode = mode;
        self.prompt();
        self.world.run("status --line").1.split(" · ").take(2).collect::<Vec<_>>().join(" ")
    }
}
