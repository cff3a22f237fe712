//! `doctor` is green only when the hooks will run. `real_hosts::never_off` checks such cases against the hosts.

use serde_json::{Value, json};

use crate::hosted::Hosted;
use crate::workspace::sh;
use crate::world::{CONFIG, World};

const CLAUDE: &str = ".claude/settings.json";

/// The messages of the problems that `doctor` finds in a subfolder of the project.
fn problems(world: &World, host: &str) -> String {
    world.write("project/sub/a.md", "");
    let mut doctor = world.command(&format!("doctor {host} --json"));
    let output = doctor.current_dir(world.path("project/sub")).output().unwrap();
    let printed: Value = serde_json::from_slice(&output.stdout).unwrap();
    let all = printed["findings"].as_array().unwrap().iter();
    let messages: Vec<_> = all
        .filter(|one| one["health"] == "problem")
        .map(|one| one["message"].as_str().unwrap())
        .collect();
    assert_eq!(output.status.success(), messages.is_empty());
    messages.join("\n")
}

fn installed(host: &str) -> World {
    let world = World::new();
    sh(&world, "git init --quiet");
    assert_eq!(world.run(&format!("install {host} --yes")).0, 0);
    world
}

#[test]
fn doctor_names_each_fault_of_the_wiring_and_the_log() {
    let world = World::new();
    assert_eq!((world.run("doctor").0, world.run("doctor claude").0), (0, 1));
    world.run("install claude --yes");
    let good = world.read(CLAUDE);
    let with = |member: &str| good.replacen('{', &format!("{{{member},"), 1);
    for mode in ["bypassPermissions", "auto", "dontAsk"] {
        world.write(CLAUDE, with(&format!(r#""permissions": {{"defaultMode": "{mode}"}}"#)));
        assert_eq!(world.run("doctor").0, 0, "{mode}");
    }
    for (text, fault) in [
        (good.replace("\"block\"", "\"continue\""), "missing or changed: PreToolUse"),
        (good.replace("/assent --home", "/gone --home"), "not there"),
        (good.replacen('{', "{\"disableAllHooks\": true,", 1), "every hook off"),
        (good.replace("]", ""), "cannot be read"),
        (good.replacen('{', "{\"cleanupPeriodDays\": \"90\",", 1), "may ignore the whole file"),
        (with(r#""permissions": {"defaultMode": "yolo"}"#), "may ignore the whole file"),
        (with(r#""statusLine": {"command": "a"}"#), "has no `type`"),
        (with(r#""env": {"CLAUDE_CODE_SHELL_PREFIX": "/bin/true"}"#), "does not run the hooks"),
        ("{}".into(), "not installed"),
    ] {
        world.write(CLAUDE, text);
        let (status, shown, _) = world.run("doctor");
        assert!(
            status == 1 && shown.split_whitespace().collect::<Vec<_>>().join(" ").contains(fault),
            "{shown}"
        );
    }
    world.write(CLAUDE, good);
    world.write("project/.claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    assert_eq!(world.run("doctor").0, 1);
    world.run("install codex --yes");
    assert!(world.run("doctor codex").1.contains("until you trust them"));
    world.tamper("UPDATE events SET actor = 'person:cli' WHERE seq = 1");
    assert!(world.run("doctor").1.contains("damaged at event 1"));
}

#[test]
fn each_layer_that_switches_the_hooks_off_is_named() {
    let all_off = "\u{feff}{\r\n\"disableAllHooks\": false, \"disableAllHooks\": true}";
    let prefix = r#"{"env": {"CLAUDE_CODE_SHELL_PREFIX": "wrap"}}"#;
    for (host, file, text) in [
        ("codex", "project/.codex/config.toml", "[features]\r\nhooks = false"),
        ("codex", "project/sub/.codex/config.toml", "\u{feff}features.codex_hooks = false"),
        ("codex", "project/.codex/config.toml", "[features]\nhooks = "),
        ("codex", ".codex/quick.config.toml", "features.codex_hooks = false"),
        ("claude", "project/.claude/settings.local.json", all_off),
        ("claude", "project/sub/.claude/settings.json", prefix),
        (
            "gemini",
            "project/sub/.gemini/settings.json",
            "{\"hooksConfig\": /* off */ {\"enabled\": false}}",
        ),
        ("gemini", "project/.env", "A=1\r\nexport GEMINI_RESTRICTED_MODE=\"true\"\r\n"),
        ("copilot", "project/.github/copilot/settings.json", all_off),
        ("pi", ".pi/agent/settings.json", r#"{"extensions": ["-extensions/assent.js"]}"#),
        ("pi", ".pi/agent/extensions/index.ts", ""),
        (
            "pi",
            "project/sub/.pi/settings.json",
            r#"{"extensions": ["~/.pi/agent/extensions/assent.js", "!*.js"]}"#,
        ),
    ] {
        let world = installed(host);
        assert!(!problems(&world, host).contains(file), "{host}: {file}");
        world.write(file, text);
        assert!(problems(&world, host).contains(file), "{host}: {file}");
    }
}

#[test]
fn codewhales_hook_must_be_enabled_and_waited_for() {
    let world = installed("codewhale");
    let good = world.read(CONFIG);
    assert_eq!(problems(&world, "codewhale"), "");
    let with =
        |field: &str| good.replace("continue_on_error", &format!("{field}\ncontinue_on_error"));
    for (text, fault) in [
        (format!("[hooks]\nenabled = false\n{good}"), "every hook off"),
        (with("background = true"), "in the background"),
        (with("condition = { type = 'mode', mode = 'plan' }"), "has a condition"),
        (good.replace("= false", "= true"), "if Assent fails"),
        (format!("{good}\n[profiles.quick.hooks]\nenabled = true"), "under that profile"),
    ] {
        world.write(CONFIG, text);
        assert!(problems(&world, "codewhale").contains(fault), "{fault}");
    }
}

#[test]
fn a_changed_plugin_and_a_server_that_is_gone_are_problems() {
    for (host, file) in [
        ("opencode", ".config/opencode/plugins/assent.js"),
        ("copilot", ".copilot/hooks/assent.json"),
    ] {
        let world = installed(host);
        assert_eq!(problems(&world, host), "");
        world.write(file, world.read(file).replace("PreToolUse", "Never"));
        assert!(problems(&world, host).contains("was changed"), "{host}");
        world.run(&format!("install {host} --yes"));
        assert_eq!(problems(&world, host), "");
    }
    let world = installed("codex");
    world.write(
        ".codex/config.toml",
        world.read(".codex/config.toml").replace("/assent\"", "/gone\""),
    );
    assert!(problems(&world, "codex").contains("/gone, which is not there"));
}

#[test]
fn it_says_when_a_hook_was_last_heard_from() {
    let world = installed("claude");
    assert!(world.run("doctor claude").1.contains("has not been heard from"));
    Hosted::new(&world, "claude").prompt();
    assert!(world.run("doctor claude").1.contains("last heard from today"));
}

#[test]
fn a_model_cannot_reach_a_switch_outside_the_project_or_behind_a_link() {
    let world = World::with("project/linked.json", "{}");
    world.run("install codex --yes");
    sh(
        &world,
        "mkdir .claude; ln -s ../linked.json .claude/settings.json; touch work.toml; ln -s $PWD/work.toml ../.codex/work.config.toml",
    );
    let claude = Hosted { mode: "bypassPermissions", ..Hosted::new(&world, "claude") };
    for file in [
        ".codex/quick.config.toml",
        ".codex/rules/own.rules",
        ".claude.json",
        "project/linked.json",
        "project/work.toml",
    ] {
        assert_eq!(
            claude.tool("Write", json!({ "file_path": world.path(file) })),
            "deny",
            "{file}"
        );
    }
    assert_eq!(claude.shell("python3 -c 'open(\"~/.codex/a.config.toml\", \"w\")'"), "deny");
    assert_eq!(
        [claude.shell("cat ~/.codex/rules/a"), claude.shell("touch ~/.codex/AGENTS.md")],
        ["none"; 2]
    );
}

#[test]
fn changes_and_status_warn_of_a_host_whose_hooks_are_off() {
    let world = installed("codex");
    for command in ["changes", "undo", "status"] {
        assert!(
            world.run(command).2.contains("what Codex does here may not be recorded"),
            "{command}"
        );
    }
    assert_eq!(installed("pi").run("status").2, "");
}
