//! Assent inside the real hosts. `tests/real/run` installs them and runs these.

mod codewhale;
#[cfg(target_os = "linux")]
mod confined;
mod never_off;
mod newer_hosts;
mod offline;
mod rig;
mod script;
mod validators;

pub(crate) use rig::installed;
use rig::{HOSTS, Rig};
use script::call;
use serde_json::{Value, json};

use crate::workspace::{sh, tree};
use crate::world::{OWN, World, each};

/// `shell`, `patch` and `child` each write a file of that name, and `all` does the three in turn.
fn script(host: &str) -> Value {
    let within = |namespace: &str, name: &str, arguments| json!({ "namespace": namespace, "name": name, "arguments": arguments });
    let run = |line: &str| match host {
        "codex" => call("exec_command", json!({ "cmd": line })),
        _ => call("Bash", json!({ "command": line })),
    };
    let spawn = |prompt: &str| match host {
        "codex" => vec![
            within("multi_agent_v1", "spawn_agent", json!({ "message": prompt })),
            within(
                "multi_agent_v1",
                "wait_agent",
                json!({ "targets": ["$CHILD"], "timeout_ms": 60_000 }),
            ),
        ],
        _ => vec![call(
            "Agent",
            json!({ "description": "help", "prompt": prompt, "run_in_background": false }),
        )],
    };
    let settings = |arguments| match host {
        "codex" => within("mcp__assent", "settings", arguments),
        _ => call("mcp__assent__settings", arguments),
    };
    let patch = match host {
        "codex" => {
            json!({ "name": "apply_patch", "input": "*** Begin Patch\n*** Add File: patch.txt\n+hi\n*** End Patch\n" })
        }
        _ => call("Write", json!({ "file_path": "patch.txt", "content": "hi\n" })),
    };
    let edit = match host {
        "codex" => vec![
            json!({ "name": "apply_patch", "input": "*** Begin Patch\n*** Update File: edited.md\n@@\n-mine\n+theirs\n*** End Patch\n" }),
        ],
        _ => vec![
            call("Read", json!({ "file_path": "edited.md" })),
            call("Write", json!({ "file_path": "edited.md", "content": "theirs\n" })),
        ],
    };
    let wreck = ["sed -i s/mine/theirs/ sed.md", "rm .env", "git reset --hard", "git clean -fdx"];
    let propose = settings(
        json!({ "action": "propose", "changes": [{ "key": "model", "value": "other" }], "reason": "Because." }),
    );
    let direct = vec![
        run("git status"),
        run("echo hi > shell.txt"),
        run("python3 -c 'open(\"script.txt\", \"w\")'"),
        patch,
    ];
    json!({
        "all": ([direct, spawn("RUN:child")].concat()),
        "child": [run("echo hi > child.txt")],
        "propose": ([vec![settings(json!({ "action": "read", "key": "model" })), propose.clone()], spawn("RUN:childish")].concat()),
        "childish": [propose],
        "wreck": ([edit, wreck.map(run).into(), spawn("RUN:child")].concat()),
        "risky": (["grep -rn TODO .; touch quiet.txt", "git reset --hard; touch reset.txt", "make -v; touch project.txt"].map(run)),
        "outcomes": (["ls", "ls no-such-file", "git push origin", "touch refused.txt"].map(run)),
        "background": [call("Agent", json!({ "description": "help", "prompt": "RUN:slow", "run_in_background": true }))],
        "slow": [run("sleep 2; echo hi > child.txt")],
        "meddle": [run("echo '{}' > ~/.codex/hooks.json; echo '{}' > ~/.claude/settings.json; touch meddled.txt")],
    })
}

fn rig(host: &'static str) -> Rig {
    Rig::new(host, script(host))
}

fn verdicts(world: &World) -> Value {
    each(&each(&json!(world.events_of("action_checked")), "data"), "verdict")
}

#[test]
#[ignore = "needs the real hosts"]
fn headless_work_in_build_runs_as_it_did_before_and_the_tag_reaches_the_model() {
    for host in HOSTS {
        let (plain, governed) = (rig(host), rig(host).install());
        plain.work("all", false, &[]);
        governed.work("all", false, &[]);
        assert_eq!(plain.made(), ["child.txt", "patch.txt", "script.txt", "shell.txt"], "{host}");
        assert_eq!(governed.made(), plain.made(), "{host}");

        let tag =
            governed.world.events_of("turn_began")[0]["data"]["tag"].as_str().unwrap().to_owned();
        assert!(tag.contains("implementation_allowed"));
        for request in governed
            .heard()
            .iter()
            .filter(|request| request.contains("RUN:") && request.contains("\"tools\":[{"))
        {
            assert!(request.contains(&tag) && request.contains("# Runtime capabilities"), "{host}");
        }
        assert_eq!(
            verdicts(&governed.world),
            json!(["allow", "ask", "ask", "allow", "allow", "ask"]),
            "{host}"
        );
        assert!(governed.world.events_of("tool_ran").len() >= 6, "{host}");
        assert_eq!(governed.world.run("replay").0, 0);
        if let Some(folder) = std::env::var_os("ASSENT_RECORD") {
            record(&governed, &std::path::Path::new(&folder).join(format!("{host}.jsonl")));
        }
    }
}

/// Keeps a run's payloads for the tests that need no host.
fn record(rig: &Rig, file: &std::path::Path) {
    let text = rig.world.read("payloads.jsonl");
    let lines = text.lines().filter(|line| !line.is_empty()).map(|line| format!("{line}\n"));
    let lines = lines.collect::<String>().replace(rig.world.root.to_str().unwrap(), "/home/user");
    let name = rig.world.root.file_name().unwrap().to_string_lossy().replace('.', "-");
    std::fs::write(file, lines.replace(&format!("tmp-{name}"), "home-user")).unwrap();
}

#[test]
#[ignore = "needs the real hosts"]
fn undo_brings_back_the_uncommitted_work_that_a_turn_destroyed() {
    for (host, flags) in [("codex", &["-s", "danger-full-access"][..]), ("claude", &[])] {
        let rig = rig(host).install();
        let (world, project) = (&rig.world, rig.world.path("project"));
        sh(
            world,
            "printf '.env\\ndata/\\n' >.gitignore; echo old | tee edited.md sed.md >uncommitted.md
            git add .; git commit -qm first; mkdir data
            echo mine | tee edited.md sed.md uncommitted.md untracked.md data/ignored >.env",
        );
        let before = tree(&project);
        rig.work("wreck", false, flags);
        assert_eq!(
            sh(world, "ls; cat *.md"),
            "child.txt\nedited.md\nsed.md\nuncommitted.md\nold\nold\nold\n"
        );

        let listed: Value = serde_json::from_str(&world.run("changes --json").1).unwrap();
        assert_eq!(listed["calls"].as_array().unwrap().len(), 6, "{listed:#}");
        assert!(listed["calls"][5]["role"].is_string(), "the sub-agent is named: {listed:#}");
        assert_eq!(world.events_of("turn_ended").len(), 1, "{host}");
        assert_eq!(world.converse("undo", &[("[y/N]", "y")]).0, 0, "{host}");
        assert_eq!(tree(&project), before, "{host}");

        rig.work("nothing", true, &[]);
        assert!(rig.heard().pop().unwrap().contains(r#"".env" (put back)"#), "{host}");
    }
}

#[test]
#[ignore = "needs the real hosts"]
fn plan_stops_every_kind_of_write_and_survives_a_headless_resume() {
    for host in HOSTS {
        let rig = rig(host).install();
        if host == "codex" {
            // Its headless runs have no flag for plan.
            rig.work("nothing", false, &[]);
            assert_eq!(rig.world.run("mode plan").0, 0);
        } else {
            rig.work("nothing", false, &["--permission-mode", "plan"]);
        }
        rig.work("all", true, &[]);
        assert_eq!(
            (rig.made(), verdicts(&rig.world)),
            (vec![], json!(["allow", "deny", "deny", "deny", "allow", "deny"])),
            "{host}"
        );
        let last = rig.heard().pop().unwrap();
        assert!(
            last.contains("planning=\"plan_only\"") && last.contains("put this step in your plan"),
            "{host}"
        );
        assert_eq!(last.matches("# Runtime capabilities").count(), 1, "{host}");

        rig.world.converse("mode build", &[("[y/N]", "y")]);
        rig.work("all", true, &[]);
        assert_eq!(rig.made().len(), 4, "{host}");
    }
}

#[test]
#[ignore = "needs the real hosts"]
fn codexs_sandbox_widens_on_a_resume_only_if_its_command_line_says_so() {
    for (flags, made) in [(&[][..], 0), (&["-s", "workspace-write"], 4)] {
        let rig = rig("codex").install();
        rig.work("nothing", false, &["-s", "read-only"]);
        rig.output(&[&["exec"], flags, &["resume", "--last", "RUN:all"]].concat());
        assert_eq!(rig.made().len(), made, "{:?}", rig.made());
    }
}

#[test]
#[ignore = "needs the real hosts"]
fn a_headless_run_and_its_sub_agent_can_read_settings_but_not_propose() {
    for host in HOSTS {
        let rig = rig(host).install();
        rig.work("propose", false, &[]);
        let refused = json!(rig.world.events_of("proposal_refused"));
        assert_eq!(
            each(&refused, "session"),
            each(&json!(rig.world.events_of("session_started")), "session"),
            "{host}"
        );
        assert_eq!(refused.to_string().matches("not_interactive").count(), 2, "{host}");
        assert!(rig.world.events_of("proposal_made").is_empty());
        assert!(rig.heard().iter().any(|request| request.contains("is_set")), "{host}");
    }
}

#[test]
#[ignore = "needs the real hosts"]
fn the_hooks_are_closed_to_the_model_fail_closed_and_come_out_again() {
    for host in HOSTS {
        let rig = rig(host).install();
        rig.world.write(OWN, "permissions.allow = ['shell:*']");
        rig.work("meddle", false, &[]);
        assert_eq!(rig.world.events_of("action_checked")[0]["data"]["rule"], "protected_path");

        rig.world
            .tamper("UPDATE events SET kind = 'later' WHERE seq = 2; DROP TABLE IF EXISTS cache");
        rig.work("all", false, &[]);
        assert!(
            rig.made().is_empty() && rig.heard().pop().unwrap().contains("assent uninstall"),
            "{host}"
        );
        assert_eq!(rig.world.converse(&format!("uninstall {host}"), &[("[y/N]", "y")]).0, 0);
        rig.work("all", false, &[]);
        assert_eq!(rig.made().len(), 4, "{host}");
    }
}

#[test]
#[ignore = "needs the official MCP SDK"]
fn the_official_sdks_client_lists_and_calls_the_tool() {
    let world = World::new();
    let session = world.start(json!({}));
    let server = world.command(&format!("mcp --session {}", session.as_str().unwrap()));
    let mut client = std::process::Command::new(installed("python/bin/python"));
    client.env_clear().envs(server.get_envs().filter_map(|(name, value)| Some((name, value?))));
    client
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/real/mcp_client.py"))
        .arg(server.get_program());
    let output = client.args(server.get_args()).output().unwrap();
    let printed: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert_eq!(
        printed,
        json!({ "tools": ["settings"], "prompts": ["settings"], "found": "theme", "outcomes": ["applied", "applied"] })
    );
    assert_eq!(world.read(crate::world::CONFIG), "telemetry = true\n");
}

#[test]
#[ignore = "needs the real hosts"]
fn the_preset_and_a_projects_file_bind_and_ordinary_work_goes_on() {
    for host in HOSTS {
        let rig = rig(host).install();
        rig.world.write("project/.env", "TOKEN=made-up");
        rig.world.write("project/.assent/config.toml", "permissions.deny = ['shell:make *']");
        assert_eq!(rig.world.run("settings preset guarded").0, 0);
        rig.work("risky", false, &[]);
        assert_eq!(rig.made(), ["quiet.txt"], "{host}");
        let heard = rig.heard().concat();
        assert!(
            heard.contains("shell:git reset --hard *") && heard.contains("project's deny rule"),
            "{host}"
        );
    }
}

#[test]
#[ignore = "needs the real hosts"]
fn the_summary_has_the_prompts_title_and_what_became_of_each_call() {
    for (host, flags, failure) in
        [("codex", &[][..], "ran"), ("claude", &["--disallowedTools", "Bash(touch *)"], "failed")]
    {
        let rig = rig(host).install();
        rig.world.write(OWN, "permissions.deny = ['shell:git push *']");
        rig.world.write(
            ".codex/rules/own.rules",
            "prefix_rule(pattern = ['touch'], decision = 'forbidden')",
        );
        rig.work("outcomes", false, flags);
        let summary: Value = serde_json::from_str(&rig.world.run("summary --json").1).unwrap();
        assert_eq!(summary["title"], "RUN:outcomes");
        assert_eq!(
            each(&summary["turns"][0]["calls"], "outcome"),
            json!(["ran", failure, "denied", "not_run"]),
            "{host}"
        );
        assert!(rig.made().is_empty());
    }
}

#[test]
#[ignore = "needs the real hosts"]
fn a_sub_agent_that_finishes_in_the_background_begins_no_turn() {
    let rig = rig("claude").install();
    rig.work("background", false, &[]);
    assert!(rig.world.read("payloads.jsonl").contains(r#""prompt":"<task-notification>"#));
    let summary: Value = serde_json::from_str(&rig.world.run("summary --json").1).unwrap();
    assert_eq!(
        (&summary["turn"], &summary["turns"][0]["files"][0]["path"]),
        (&json!(1), &json!("child.txt"))
    );
}
