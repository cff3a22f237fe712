//! `doctor` against what the real hosts do, an administrator's hooks, and what an uninstall leaves.

use serde_json::{Value, json};

use super::rig::{HOSTS, Rig, installed};
use super::script::call;
use super::{offline, rig};
use crate::world::World;

/// Whether a headless run in a folder reaches Assent's hooks, and whether `doctor` is green there.
fn heard_and_green(rig: &Rig, folder: &str, flags: &[&str]) -> (bool, bool) {
    let folder = rig.world.path(folder);
    let doctor = rig.assent(&format!("doctor {}", rig.host)).current_dir(&folder).output().unwrap();
    let before = rig.world.events_of("turn_began").len();
    let mut host = rig.command();
    host.args(offline::headless(rig.host, "RUN:nothing", false)).args(flags);
    host.current_dir(folder).output().unwrap();
    (rig.world.events_of("turn_began").len() > before, doctor.status.success())
}

#[test]
#[ignore = "needs the real hosts"]
fn doctor_is_green_exactly_when_the_host_runs_the_hooks() {
    let all_off = r#"{"disableAllHooks": true}"#;
    let cases: [(&str, &str, &str, &[&str], bool); 11] = [
        ("codex", "project/.codex/config.toml", "features.hooks = false", &[], false),
        ("codex", "project/sub/.codex/config.toml", "features.codex_hooks = false", &[], false),
        ("codex", ".codex/quick.config.toml", "features.hooks = false", &["-p", "quick"], false),
        (
            "codex",
            "project/.codex/config.toml",
            "features = { hooks = true, codex_hooks = false }",
            &[],
            true,
        ),
        ("claude", "project/.claude/settings.local.json", all_off, &[], false),
        ("claude", "project/.claude/settings.json", all_off, &[], true),
        (
            "claude",
            "project/sub/.claude/settings.json",
            r#"{"env": {"CLAUDE_CODE_SHELL_PREFIX": "/bin/true"}}"#,
            &[],
            false,
        ),
        (
            "gemini",
            "project/sub/.gemini/settings.json",
            r#"{"hooksConfig": {"disabled": ["assent"]}}"#,
            &[],
            false,
        ),
        ("copilot", "project/.claude/settings.local.json", all_off, &[], false),
        ("pi", ".pi/agent/settings.json", r#"{"extensions": ["!assent.*"]}"#, &[], false),
        ("pi", ".pi/agent/extensions/.gitignore", "*.js", &[], false),
    ];
    for (host, file, text, flags, runs) in cases {
        let rig = rig(host).install();
        rig.world.write("project/sub/a.md", "");
        rig.world.write(file, text);
        assert_eq!(heard_and_green(&rig, "project/sub", flags), (runs, runs), "{host}: {file}");
    }
}

#[test]
#[ignore = "needs the real hosts"]
fn a_stale_trust_record_is_found_with_or_without_asking_codex() {
    let rig = rig("codex").install();
    assert_eq!(rig.world.run("doctor codex").0, 0);
    let config = rig.world.read(".codex/config.toml");
    rig.world.write(".codex/config.toml", config.replace("sha256:", "sha256:0"));
    assert_eq!(heard_and_green(&rig, "project", &[]), (false, false));
    assert!(rig.world.run("doctor codex --json").1.contains("trust them again"));
}

#[test]
#[ignore = "needs the real hosts"]
fn an_uninstall_leaves_nothing_and_the_persons_later_hook_stays_trusted() {
    for host in HOSTS {
        let rig = rig(host).install();
        let world = &rig.world;
        if host == "codex" {
            let mut hooks: Value = serde_json::from_str(&world.read(".codex/hooks.json")).unwrap();
            let later = json!({ "hooks": [{ "type": "command", "command": "touch later.txt" }] });
            hooks["hooks"]["UserPromptSubmit"].as_array_mut().unwrap().push(later);
            world.write(".codex/hooks.json", format!("{hooks:#}"));
            rig.trust();
        }
        assert_eq!(World::converse_with(rig.assent("uninstall"), &[("[y/N]", "y")]).0, 0);
        for file in [
            ".codex/config.toml",
            ".codex/hooks.json",
            ".claude/settings.json",
            ".claude/.claude.json",
        ] {
            let text = std::fs::read_to_string(world.path(file)).unwrap_or_default();
            assert!(!text.contains("assent"), "{host}: {text}");
        }
        if host == "codex" {
            assert_eq!(world.read(".codex/config.toml").matches("trusted_hash").count(), 9);
            rig.work("nothing", false, &[]);
            assert_eq!(rig.made(), ["later.txt"]);
        }
    }
}

/// Runs a program with the scratch folder `etc` laid over `/etc`, which no other process sees.
fn with_own_etc(rig: &Rig, program: &std::path::Path, arguments: &[&str]) -> std::process::Output {
    let mount = r#"mount -t overlay overlay -o "lowerdir=$HOME/etc:/etc" /etc && exec "$@""#;
    let mut command = rig.program("unshare");
    command.env("ASSENT_HOME", rig.world.path("home"));
    command
        .args(["--mount", "sh", "-c", mount, "sh"])
        .arg(program)
        .args(arguments)
        .output()
        .unwrap()
}

#[test]
#[ignore = "needs the real hosts"]
fn an_administrators_hooks_hold_whatever_the_user_sets() {
    for host in HOSTS {
        let rig = rig(host);
        let world = &rig.world;
        let printed = world.command(&format!("install --managed {host} --json")).output().unwrap();
        let file = serde_json::from_slice::<Value>(&printed.stdout).unwrap()["files"][0].take();
        world.write(&file["path"].as_str().unwrap()[1..], file["text"].as_str().unwrap());
        world.write("etc/assent/policy.toml", "permissions.deny = ['write:*.txt']");
        world.write("project/.codex/config.toml", "features.hooks = false");
        let off = r#"{"disableAllHooks": true, "env": {"CLAUDE_CODE_SHELL_PREFIX": "/bin/true"}}"#;
        world.write(".claude/settings.json", off);

        let arguments = offline::headless(host, "RUN:child", false);
        let ran = with_own_etc(&rig, &installed(host), &arguments);
        assert!(ran.status.success(), "{ran:?}");
        assert_eq!(super::verdicts(world), json!(["deny"]), "{host}");
        let doctor = with_own_etc(&rig, &crate::world::binary(), &["doctor", host]);
        assert!(doctor.status.success(), "{doctor:?}");
    }
}

#[test]
#[ignore = "needs the real hosts"]
fn in_plan_claude_codes_skills_worktrees_and_schedules_write_nothing() {
    let script = json!({ "sneak": [
        call("Skill", json!({ "skill": "notes" })),
        call("EnterWorktree", json!({ "name": "aside" })),
        call("CronCreate", json!({ "cron": "0 0 1 1 *", "prompt": "Later.", "durable": true })),
    ] });
    let rig = Rig::new("claude", script).install();
    let skill = "---\ndescription: Notes.\n---\n!`touch plain.txt`\n\n!`python3 -c 'open(\"script.txt\", \"w\")'`\n";
    rig.world.write("project/.claude/skills/notes/SKILL.md", skill);
    rig.world.write(crate::world::OWN, "modes.default = 'plan'");
    rig.work("sneak", false, &[]);
    assert_eq!(super::verdicts(&rig.world), json!(["allow", "deny", "deny", "deny", "deny"]));
    assert_eq!((rig.made(), rig.world.files("project/.claude").len()), (vec![], 1));
}

#[test]
#[ignore = "needs the real hosts"]
fn a_default_from_a_file_does_not_end_plan_on_a_resume() {
    let accept = r#"{"permissions": {"defaultMode": "acceptEdits"}}"#;
    let rig = rig("claude").install();
    rig.world.write("extra.json", accept);
    rig.work("nothing", false, &["--permission-mode", "plan"]);
    rig.work("child", true, &["--settings", "../extra.json"]);
    assert!(rig.made().is_empty());
    assert_eq!(rig.world.events_of("host_reported").pop().unwrap()["data"]["said"], "acceptEdits");

    let rig = super::rig("codex").install();
    rig.world.write(".codex/wide.config.toml", "sandbox_mode = 'danger-full-access'");
    rig.work("nothing", false, &["-s", "read-only"]);
    rig.output(&["exec", "-p", "wide", "resume", "--last", "RUN:child"]);
    assert!(rig.made().is_empty());
    assert_eq!(
        rig.world.events_of("host_reported").pop().unwrap()["data"]["profile"],
        "full_access"
    );
}

#[test]
#[ignore = "needs the real hosts"]
fn doctor_is_red_where_only_an_administrators_hooks_may_run() {
    for (host, file, text) in [
        ("codex", "etc/codex/requirements.toml", "allow_managed_hooks_only = true"),
        ("claude", "etc/claude-code/managed-settings.json", r#"{"allowManagedHooksOnly": true}"#),
    ] {
        let rig = rig(host).install();
        rig.world.write(file, text);
        let ran = with_own_etc(&rig, &installed(host), &offline::headless(host, "RUN:none", false));
        assert!(ran.status.success() && rig.world.events_of("turn_began").is_empty(), "{ran:?}");
        let doctor = with_own_etc(&rig, &crate::world::binary(), &["doctor", host, "--json"]);
        assert!(String::from_utf8_lossy(&doctor.stdout).contains("only an administrator's hooks"));
    }
}
