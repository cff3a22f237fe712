//! A pinned host in a scratch home, with an emptied environment and a scripted model.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

use super::{offline, script};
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
    pub(super) fn new(host: &'static str, script: Value) -> Self {
        let (world, model) = (
            World::new(),
            Endpoint::start(move |request, number| script::answer(&script, request, number)),
        );
        std::fs::remove_dir(world.path("codewhale")).unwrap();
        offline::write_settings(&world, host, &model.url);
        std::fs::create_dir(world.path("tmp")).unwrap();
        let rig = Self { world, host, model };
        if HOSTS.contains(&host) {
            rig.add_own_hook();
        }
        assert!(rig.program("git").args(["init", "--quiet"]).status().unwrap().success());
        rig
    }

    /// The person has a hook of their own, which keeps each payload.
    fn add_own_hook(&self) {
        let keep =
            format!("printf '%s\\n' \"$(cat)\" >>{}", self.world.path("payloads.jsonl").display());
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
        self.world.write(
            if self.host == "codex" { ".codex/hooks.json" } else { ".claude/settings.json" },
            format!("{hooks:#}"),
        );
    }

    /// A program in the host's surroundings. Of the hosts, only this one is on its `PATH`.
    pub(super) fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let (mut command, world) = (Command::new(program), &self.world);
        command.env_clear().current_dir(world.path("project"));
        let folders = [
            ("HOME", ""),
            ("TMPDIR", "tmp"),
            ("CODEX_HOME", ".codex"),
            ("CLAUDE_CONFIG_DIR", ".claude"),
            ("CODEWHALE_HOME", "codewhale"),
        ];
        command.envs(folders.map(|(name, path)| (name, world.path(path))));
        command.env("PATH", format!("{}:/usr/bin:/bin", self.own_programs().display()));
        command.env("SHELL", "/bin/bash").envs(offline::variables(self.host, &self.model.url));
        command
    }

    fn own_programs(&self) -> PathBuf {
        let folder = self.world.path("bin");
        if std::fs::create_dir(&folder).is_ok() {
            for name in [self.host, "node"] {
                std::os::unix::fs::symlink(installed(name), folder.join(name)).unwrap();
            }
        }
        folder
    }

    pub(super) fn command(&self) -> Command {
        self.program(installed(self.host))
    }

    /// Assent, where it can run the host. It finds no other, whatever the machine has.
    pub(super) fn assent(&self, line: &str) -> Command {
        let mut command = self.program(crate::world::binary());
        command.env("PATH", self.own_programs()).env("ASSENT_HOME", self.world.path("home"));
        command.args(shlex::split(line).unwrap());
        command
    }

    /// Whether `doctor` is green, and what it says.
    pub(super) fn doctor(&self) -> (bool, String) {
        let output = self.assent(&format!("doctor {} --json", self.host)).output().unwrap();
        (output.status.success(), String::from_utf8(output.stdout).unwrap())
    }

    pub(super) fn output(&self, arguments: &[&str]) -> Output {
        self.command().args(arguments).output().unwrap()
    }

    /// Installs Assent in one step, but for Codex's trust.
    pub(super) fn install(self) -> Self {
        let output = self.assent("install --yes").output().unwrap();
        assert!(output.status.success(), "{output:?}");
        if self.host == "codex" {
            self.trust();
        }
        let (is_green, text) = self.doctor();
        assert!(is_green && !text.contains("not registered"), "{text}");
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
        let output = self.output(&[&offline::headless(self.host, &prompt, resume), flags].concat());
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
