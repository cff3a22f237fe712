//! A pinned host in a scratch home, with an emptied environment and a scripted model.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

use super::script;
use crate::endpoint::Endpoint;
use crate::world::World;

pub(super) const HOSTS: [&str; 2] = ["codex", "claude"];

pub(super) struct Rig {
    pub(super) world: World,
    pub(super) host: &'static str,
    pub(super) model: Endpoint,
}

/// Where `tests/real/run` has installed a program.
pub(crate) fn installed(path: &str) -> PathBuf {
    let devices = std::fs::read_to_string("/proc/net/route").unwrap();
    assert_eq!(devices.lines().skip(1).count(), 0, "`tests/real/run` runs these with no network");
    PathBuf::from(std::env::var_os("ASSENT_REAL").unwrap()).join(path)
}

impl Rig {
    /// The person has a hook of their own, which keeps each payload.
    pub(super) fn new(host: &'static str, script: Value) -> Self {
        let (world, model) = (
            World::new(),
            Endpoint::start(move |request, number| script::answer(&script, request, number)),
        );
        let keep =
            format!("printf '%s\\n' \"$(cat)\" >>{}", world.path("payloads.jsonl").display());
        let events = [
            "SessionStart",
            "UserPromptSubmit",
            "PreToolUse",
            "PostToolUse",
            "SubagentStart",
            "SubagentStop",
            "Stop",
            "SessionEnd",
        ];
        let group = json!([{ "hooks": [{ "type": "command", "command": keep, "timeout": 3 }] }]);
        let hooks = json!({ "hooks": events.into_iter().map(|event| (event, group.clone())).collect::<Value>() });
        world.write(
            if host == "codex" { ".codex/hooks.json" } else { ".claude/settings.json" },
            format!("{hooks:#}"),
        );
        let config = format!(
            r#"model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = {{ apps = false, plugins = false, remote_plugin = false, daemon_auto_start = false, daemon_updates = false, in_app_updates = false }}
model_providers.scripted = {{ name = "scripted", base_url = "{}/v1", wire_api = "responses", env_key = "SCRIPTED_KEY" }}
projects.{:?}.trust_level = "trusted"
"#,
            model.url,
            world.path("project")
        );
        world.write(".codex/config.toml", config);
        std::fs::create_dir(world.path("tmp")).unwrap();
        let rig = Self { world, host, model };
        assert!(rig.program("git").args(["init", "--quiet"]).status().unwrap().success());
        rig
    }

    fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let (mut command, world) = (Command::new(program), &self.world);
        command.env_clear().current_dir(world.path("project")).stdin(Stdio::null());
        command.envs(
            [
                ("HOME", ""),
                ("TMPDIR", "tmp"),
                ("CODEX_HOME", ".codex"),
                ("CLAUDE_CONFIG_DIR", ".claude"),
            ]
            .map(|(name, path)| (name, world.path(path))),
        );
        command.envs([
            ("PATH", "/usr/local/bin:/usr/bin:/bin"),
            ("SHELL", "/bin/bash"),
            ("ANTHROPIC_BASE_URL", &self.model.url),
            ("ANTHROPIC_API_KEY", "made-up"),
            ("SCRIPTED_KEY", "made-up"),
        ]);
        command.envs(
            [
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
                "DISABLE_TELEMETRY",
                "DISABLE_ERROR_REPORTING",
                "DISABLE_AUTOUPDATER",
            ]
            .map(|name| (name, "1")),
        );
        command
    }

    fn command(&self) -> Command {
        self.program(installed(self.host))
    }

    pub(super) fn output(&self, arguments: &[&str]) -> Output {
        self.command().args(arguments).output().unwrap()
    }

    /// Installs Assent, and takes the steps that the install names.
    pub(super) fn install(self) -> Self {
        let (status, printed, error) =
            self.world.run(&format!("install {} --yes --json", self.host));
        assert_eq!(status, 0, "{error}");
        if self.host == "codex" {
            self.trust();
        } else {
            let printed: Value = serde_json::from_str(&printed).unwrap();
            let line = printed["mcp_command"]
                .as_str()
                .unwrap()
                .replace('~', self.world.root.to_str().unwrap());
            assert!(
                self.command()
                    .args(&shlex::split(&line).unwrap()[1..])
                    .output()
                    .unwrap()
                    .status
                    .success()
            );
        }
        let mut doctor = self.world.command(&format!("doctor {}", self.host));
        let found = doctor.env("CLAUDE_CONFIG_DIR", self.world.path(".claude")).output().unwrap();
        let text = String::from_utf8_lossy(&found.stdout);
        assert!(found.status.success() && text.contains("server is registered"), "{text}");
        self
    }

    /// Does what Codex's terminal does when the person trusts the hooks.
    pub(super) fn trust(&self) {
        let mut command = self.command();
        let mut server = command
            .arg("app-server")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (mut input, mut lines) =
            (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
        let mut call = |method: &str, params: Value| {
            writeln!(input, "{}", json!({ "id": method, "method": method, "params": params }))
                .unwrap();
            let mut replies =
                lines.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
            replies.find(|reply| reply["id"] == method).unwrap()["result"].take()
        };
        call("initialize", json!({ "clientInfo": { "name": "tests", "version": "0" } }));
        let listed =
            call("hooks/list", json!({ "cwds": [self.world.path("project")] }))["data"][0].take();
        assert_eq!((&listed["warnings"], &listed["errors"]), (&json!([]), &json!([])));
        let trusted = |hook: &Value| {
            (
                hook["key"].as_str().unwrap().to_owned(),
                json!({ "trusted_hash": hook["currentHash"] }),
            )
        };
        let state: Value = listed["hooks"].as_array().unwrap().iter().map(trusted).collect();
        call(
            "config/batchWrite",
            json!({ "edits": [{ "keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert" }] }),
        );
        server.kill().and_then(|()| server.wait()).unwrap();
    }

    /// One headless run of a script, with the flags that ordinary work needs.
    pub(super) fn work(&self, name: &str, resume: bool, flags: &[&str]) {
        let prompt = format!("RUN:{name}");
        let arguments: &[&str] = match (self.host, resume) {
            ("codex", false) => &["exec", &prompt],
            ("codex", true) => &["exec", "resume", "--last", &prompt],
            (_, false) => &["-p", &prompt, "--allowedTools", "Bash,Write,Agent,mcp__assent"],
            (_, true) => &["-p", "-c", &prompt, "--allowedTools", "Bash,Write,Agent,mcp__assent"],
        };
        let output = self.output(&[arguments, flags].concat());
        assert!(
            output.status.success(),
            "{}: {}",
            self.host,
            String::from_utf8_lossy(&output.stderr)
        );
    }

    /// The names of the files that the scripts have made.
    pub(super) fn made(&self) -> Vec<String> {
        let files = self.world.files("project").into_iter().map(|(path, _)| path);
        let own = files.filter(|path| path.extension().is_some_and(|end| end == "txt"));
        own.map(|path| path.file_name().unwrap().to_string_lossy().into()).collect()
    }

    /// Everything that the model has been sent, with one level of JSON's quoting taken off.
    pub(super) fn heard(&self) -> Vec<String> {
        self.model
            .requests()
            .iter()
            .map(|request| request.body.to_string().replace("\\\"", "\""))
            .collect()
    }
}
