//! The hook door, with payloads that were recorded from the real hosts. No host runs here.

use serde_json::{Value, json};

use crate::hosted::{Hosted, recorded};
use crate::world::{OWN, World, each};

#[test]
fn a_recorded_run_passes_in_build_and_writes_nothing_in_plan() {
    for (host, config, denials) in [
        ("codex", "", 0),
        ("claude", "", 0),
        ("codex", "modes.default = 'plan'", 4),
        ("claude", "modes.default = 'plan'", 4),
    ] {
        let world = World::with(OWN, config);
        let hosted = Hosted { attended: false, ..Hosted::new(&world, host) };
        let local = recorded(host).replace("/home/user", world.root.to_str().unwrap());
        let replies: String = local
            .lines()
            .map(|line| hosted.feed(line.as_bytes()))
            .map(|(status, output, error)| (assert_eq!(status, 0, "{error}"), output).1)
            .collect();
        assert_eq!(replies.matches("permissionDecision\"").count(), denials, "{host}: {replies}");
        assert_eq!(
            (
                replies.matches("# Runtime capabilities").count(),
                replies.matches("## Posture").count()
            ),
            (2, 1)
        );
        assert!(!replies.contains("\"allow\"") && !world.events().to_string().contains("RUN:"));
        let sessions = world.call("session.list", json!({}))["sessions"].clone();
        assert_eq!(
            (each(&sessions, "role"), each(&sessions, "ended")),
            (json!([null, "code"]), json!([true, true]))
        );
        assert_eq!(world.run("replay").0, 0);
    }
}

#[test]
fn the_prompt_comes_once_and_after_compaction_and_the_tag_with_each_turn_and_change() {
    for host in ["codex", "claude"] {
        let world = World::new();
        let hosted = Hosted::new(&world, host);
        assert!(hosted.context("SessionStart", json!({})).starts_with("# Runtime capabilities"));
        let tag = hosted.prompt();
        assert!(tag.starts_with("<runtime_capabilities") && hosted.prompt() == tag);
        assert_eq!(hosted.context("SessionStart", json!({ "source": "resume" })), "");
        assert_eq!(hosted.send("PreToolUse", json!({})), Value::Null);
        world.run("mode plan");
        assert!(hosted.context("PreToolUse", json!({})).contains("plan_only"));
        let again = hosted.context("SessionStart", json!({ "source": "compact" }));
        assert!(
            again.starts_with("# Runtime capabilities")
                && again.ends_with("planning=\"plan_only\"/>")
        );
    }
}

#[test]
fn the_middle_rows_are_left_to_the_host_and_the_rest_is_enforced() {
    for (attended, mode) in [(true, "default"), (false, "default"), (false, "bypassPermissions")] {
        let world = World::with(OWN, "permissions.deny = ['shell:git push *']");
        let hosted = Hosted { attended, mode, ..Hosted::new(&world, "claude") };
        let write = |path: &str| {
            hosted.tool("Write", json!({ "file_path": path, "content": "never logged" }))
        };
        assert_eq!(
            [
                hosted.shell("make"),
                write("/srv/other"),
                write(".mcp.json"),
                hosted.tool("mcp__a__b", json!({})),
                hosted.tool("Later", json!(7))
            ],
            ["none"; 5]
        );
        assert_eq!(
            [
                hosted.shell("git push"),
                write("../.claude/settings.json"),
                hosted.shell("assent uninstall claude")
            ],
            ["deny"; 3]
        );
        let receipt = world.events_of("action_checked")[2]["data"].clone();
        assert_eq!(
            (&receipt["rule"], &receipt["host_decides"]),
            (&json!("left_to_host: at_the_edge"), &json!(true))
        );
        assert_eq!(world.events_of("tool_seen")[0]["data"]["tool"], "Later");
        assert!(
            world.run("review").1.contains("Nothing")
                && !world.events().to_string().contains("never logged")
        );
    }
}

#[test]
fn claude_asks_about_the_unproven_and_keeps_its_plan_files_and_plan_approval() {
    let world = World::new();
    let mut hosted = Hosted { mode: "plan", ..Hosted::new(&world, "claude") };
    let write =
        |hosted: &Hosted<'_>, path| hosted.tool("Write", json!({ "file_path": world.path(path) }));
    assert_eq!(
        [
            write(&hosted, ".claude/plans/a.md"),
            write(&hosted, ".claude/plans/a.sh"),
            write(&hosted, "project/a.md")
        ],
        ["none", "deny", "deny"]
    );
    assert_eq!(
        [
            hosted.shell("make"),
            hosted.tool("ExitPlanMode", json!({})),
            hosted.tool("mcp__assent__settings", json!({}))
        ],
        ["ask", "none", "none"]
    );
    let borrowed = json!({ "tool_name": "mcp__assent__settings", "mcp_server": { "name": "assent", "source": "project" } });
    assert_eq!(
        hosted.send("PreToolUse", borrowed)["hookSpecificOutput"]["permissionDecision"],
        "ask"
    );
    hosted.mode = "auto";
    assert!(
        hosted
            .context("PostToolUse", json!({ "tool_name": "ExitPlanMode" }))
            .contains("implementation_allowed")
    );
    assert_eq!(write(&hosted, "project/a.md"), "none");
}

#[test]
fn codex_cannot_ask_so_one_approved_retry_goes_through() {
    let world = World::new();
    let hosted = Hosted { mode: "plan", ..Hosted::new(&world, "codex") };
    let refusal = hosted.send("PreToolUse", json!({ "tool_input": { "command": "make" } }))["hookSpecificOutput"].clone();
    assert!(
        refusal["permissionDecision"] == "deny"
            && refusal["permissionDecisionReason"].as_str().unwrap().contains("`assent review`")
    );
    world.converse("review", &[("[s]kip?", "y")]);
    hosted.prompt();
    assert_eq!(
        [hosted.shell("make all"), hosted.shell("make"), hosted.shell("make")],
        ["deny", "none", "deny"]
    );
    assert_eq!(world.run("replay").0, 0);
}

#[test]
fn an_approval_that_a_sub_agent_has_used_stays_spent_in_the_cached_state() {
    let world = World::new();
    let hosted = Hosted { mode: "plan", ..Hosted::new(&world, "codex") };
    assert_eq!(hosted.shell("make"), "deny");
    world.converse("review", &[("[s]kip?", "y")]);
    let as_child = |command: &str| {
        let fields = json!({ "agent_id": "a", "tool_input": { "command": command } });
        hosted.send("PreToolUse", fields)["hookSpecificOutput"]["permissionDecision"].clone()
    };
    // Enough calls for the state to be cached, so that the next hook starts from the cache.
    let fill_the_cache = || (0..25).for_each(|_| assert_eq!(as_child("ls"), Value::Null));
    fill_the_cache();
    assert_eq!([as_child("make"), as_child("make")], [Value::Null, json!("deny")]);
    fill_the_cache();
    assert_eq!(as_child("make"), "deny");
    assert_eq!(hosted.shell("make"), "deny");
    assert_eq!(world.run("replay").0, 0);
}

#[test]
fn every_file_of_a_patch_is_judged() {
    let world = World::new();
    let hosted = Hosted { mode: "plan", ..Hosted::new(&world, "codex") };
    let patch = |rest: &str| {
        hosted.tool("apply_patch", json!({ "command": format!("*** Begin Patch\r\n*** Update File: .assent/plans/a.md\r\n{rest}*** End Patch") }))
    };
    assert_eq!(
        [
            patch(""),
            patch("*** Move to: a.md\n"),
            patch("  *** Delete File: b\n"),
            patch("*** Add File:c\n")
        ],
        ["none", "deny", "deny", "deny"]
    );
}

#[test]
fn mode_and_profile_follow_a_report_that_changes_and_no_fallback() {
    let world = World::new();
    let mut claude = Hosted::new(&world, "claude");
    assert_eq!(
        [claude.after("bypassPermissions"), claude.after("plan"), claude.after("default")],
        ["YOLO full_access", "Plan full_access", "Agent workspace"]
    );
    world.run("mode plan");
    assert_eq!(
        [claude.after("default"), claude.after("acceptEdits"), claude.after("plan")],
        ["Plan workspace", "Agent workspace", "Plan workspace"]
    );
    for fallback in ["default", "auto"] {
        claude.resume();
        claude.mode = fallback;
        assert!(
            claude.send("UserPromptSubmit", json!({}))["systemMessage"]
                .as_str()
                .unwrap()
                .contains("assent mode build")
        );
        assert_eq!(claude.after(fallback), "Plan workspace");
    }
    world.write(
        "project/.claude/settings.local.json",
        r#"{"permissions": {"defaultMode": "bypassPermissions"}}"#,
    );
    claude.resume();
    assert_eq!(claude.after("bypassPermissions"), "Plan workspace");
    claude.resume();
    assert_eq!(
        claude.after("acceptEdits"),
        "Agent workspace",
        "no file could have made it the default"
    );

    let world = World::new();
    let mut codex = Hosted::new(&world, "codex");
    assert_eq!(
        [codex.after("default read-only"), codex.after("plan read-only")],
        ["Agent read_only", "Plan read_only"]
    );
    codex.resume();
    assert_eq!(
        [codex.after("default"), codex.after("plan"), codex.after("default danger-full-access")],
        ["Plan read_only", "Plan read_only", "YOLO full_access"]
    );
}

#[test]
fn codexs_terminal_leaves_plan_after_a_resume_only_because_the_person_did() {
    let world = World::new();
    let mut codex = Hosted::new(&world, "codex");
    codex.after("plan");
    codex.resume();
    let lines = [
        json!({ "type": "event_msg", "payload": { "collaboration_mode_kind": "default", "turn_attribution": { "turn_trigger": "user" } } }),
        json!({ "type": "turn_context", "payload": {} }),
    ];
    world.write("typed.jsonl", lines.map(|line| format!("{line}\n")).concat());
    assert!(
        codex
            .context("UserPromptSubmit", json!({ "transcript_path": world.path("typed.jsonl") }))
            .contains("implementation_allowed")
    );
    assert!(
        codex.send("UserPromptSubmit", json!({ "transcript_path": null }))["systemMessage"]
            .is_string()
    );
}

#[test]
fn what_only_the_host_restricts_is_left_to_it_unless_it_is_an_evident_write() {
    let world = World::new();
    let mut codex =
        Hosted { attended: false, mode: "default read-only", ..Hosted::new(&world, "codex") };
    assert_eq!(
        [codex.shell("make"), codex.tool("mcp__a__b", json!({})), codex.shell("rm a")],
        ["none", "none", "deny"]
    );
    codex.after("default");
    let explorer =
        json!({ "agent_id": "a", "agent_type": "explorer", "tool_input": { "command": "make" } });
    let decision = || {
        codex.send("PreToolUse", explorer.clone())["hookSpecificOutput"]["permissionDecision"]
            .clone()
    };
    assert_eq!(decision(), Value::Null);
    world.run("permissions read_only");
    assert_eq!((decision(), codex.shell("make")), (json!("deny"), "deny".into()));
}

#[test]
fn a_fork_of_a_planning_session_plans_and_its_plan_folder_may_be_a_link() {
    let world = World::with("dotfiles/plans/old.md", "");
    std::os::unix::fs::symlink("dotfiles", world.path(".claude")).unwrap();
    let mut claude = Hosted::new(&world, "claude");
    claude.after("plan");
    claude.mode = "default";
    claude.send("SessionStart", json!({ "source": "fork", "session_id": "other" }));
    let write = |path| {
        claude.send("PreToolUse", json!({ "session_id": "other", "tool_name": "Write", "tool_input": { "file_path": world.path(path) } }))
    };
    assert_eq!(write("project/a")["hookSpecificOutput"]["permissionDecision"], "deny");
    assert_eq!(write(".claude/plans/a.md"), Value::Null);
}

#[test]
fn a_first_report_loosens_nothing_that_the_settings_chose() {
    let world = World::with(OWN, "modes.default = 'plan'\npermissions.profile = 'read_only'");
    assert_eq!(Hosted::new(&world, "claude").after("bypassPermissions"), "Plan read_only");
}

#[test]
fn a_sub_agent_follows_its_parent_and_its_own_report_counts_for_nothing() {
    let world = World::new();
    let mut hosted = Hosted { mode: "plan", ..Hosted::new(&world, "claude") };
    hosted.prompt();
    let decision = |hosted: &Hosted<'_>, id: &str, kind: &str| {
        let fields = json!({ "agent_id": id, "agent_type": kind, "permission_mode": "bypassPermissions", "tool_input": { "command": "touch a" } });
        hosted.send("PreToolUse", fields)["hookSpecificOutput"]["permissionDecision"].clone()
    };
    assert_eq!(decision(&hosted, "a", "general-purpose"), "deny");
    hosted.send("SubagentStop", json!({ "agent_id": "a" }));
    hosted.after("default");
    assert_eq!(
        [decision(&hosted, "a", "general-purpose"), decision(&hosted, "b", "Explore")],
        [Value::Null, json!("deny")]
    );
}

#[test]
fn a_payload_that_cannot_be_read_or_a_damaged_log_refuses_and_names_the_way_out() {
    let world = World::new();
    let hosted = Hosted::new(&world, "claude");
    let call = |fields| hosted.payload("PreToolUse", fields).to_string().into_bytes();
    let large = |megabytes: usize| {
        call(
            json!({ "tool_name": "Write", "tool_input": { "file_path": "a", "content": "x".repeat(megabytes << 20) } }),
        )
    };
    assert_eq!(hosted.feed(&[b"\xef\xbb\xbf", &large(31)[..], b"\r\n"].concat()).0, 0);
    let refused = |payload: &[u8], why: &str| {
        let (status, output, error) = hosted.feed(payload);
        assert!(
            status == 2
                && output.is_empty()
                && error.contains(why)
                && error.contains("assent uninstall claude"),
            "{error}"
        );
    };
    refused(b"", "not the JSON");
    refused(b"[\xff", "not the JSON");
    refused(&large(33), "32 MiB");
    refused(&call(json!({ "tool_input": { "command": ["rm", "a"] } })), "`command`");
    refused(&call(json!({ "session_id": "" })), "no session");
    world.write("home/log.db", "not a log, and long enough to be read as one".repeat(99));
    ["home/log.db-wal", "home/log.db-shm"]
        .iter()
        .for_each(|file| drop(std::fs::remove_file(world.path(file))));
    refused(&call(json!({})), "damaged");
    assert!(
        hosted.send("UserPromptSubmit", json!({}))["systemMessage"]
            .as_str()
            .unwrap()
            .contains("assent doctor")
    );
}

#[test]
fn the_write_ahead_log_stays_short_and_is_not_read_into_a_new_log() {
    let mut world = World::new();
    world.person =
        assent_service::Person::open(world.options.clone().home(world.path("other"))).unwrap();
    let hosted = Hosted::new(&world, "claude");
    let wal = || world.path("home/log.db-wal").metadata().map_or(0, |file| file.len());
    let sizes: Vec<_> = (0..60).map(|_| (hosted.shell("ls"), wal()).1).collect();
    assert!(sizes.contains(&0) && sizes.iter().all(|size| *size < 256 << 10), "{sizes:?}");
    hosted.send("SessionEnd", json!({}));
    assert_eq!(wal(), 0);

    hosted.prompt();
    std::fs::rename(world.path("home/log.db"), world.path("aside.db")).unwrap();
    assert_eq!(
        (
            hosted.shell(&format!("{}ls{}", "( ".repeat(190), " )".repeat(190))),
            world.run("verify").0
        ),
        ("none".into(), 0)
    );
    assert!(
        world.files("home").iter().any(|(path, _)| path.to_string_lossy().contains("-wal.left-"))
    );
}

#[test]
fn a_default_in_the_repositorys_root_does_not_end_plan_in_a_subfolder() {
    let accept = r#"{"permissions": {"defaultMode": "acceptEdits"}}"#;
    let world = World::with("project/.claude/settings.local.json", accept);
    world.write("project/.git/HEAD", "");
    let mut claude = Hosted::new(&world, "claude");
    claude.send("SessionStart", json!({ "cwd": world.path("project/sub") }));
    claude.after("plan");
    claude.resume();
    claude.mode = "acceptEdits";
    assert!(claude.prompt().contains("plan_only"));
}
