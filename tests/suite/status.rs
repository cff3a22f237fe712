//! `status` says only what is so: whose questions wait, what enforces the session, and whether it still runs.

use serde_json::json;

use crate::hosted::Hosted;
use crate::world::{World, shell};

#[test]
fn another_sessions_asks_are_not_counted_as_this_ones() {
    let world = World::new();
    let other = world.start(json!({ "workspace": world.path("codewhale") }));
    world.check(&other, shell("make"));
    world.check(&other, shell("ninja"));
    let session = world.start(json!({}));
    assert!(!world.run("status --line").1.contains("2 asks"));

    let child = world.call("session.spawn", json!({ "session": session, "role": "code" }));
    world.check(&child["session"], shell("make"));
    assert!(world.run("status --line").1.contains("1 sub-agent · 1 ask ·"));
    let shown = world.run("status").1;
    assert!(
        shown.contains("in this session: 1 ask.") && shown.contains("in other sessions: 2 asks."),
        "{shown}"
    );
}

#[test]
fn it_says_whether_any_hook_enforces_the_session() {
    let world = World::new();
    world.run("session start --mode plan");
    assert!(world.run("status").1.contains("by no hook"));

    world.run("install claude --yes");
    Hosted::new(&world, "claude").prompt();
    let shown = world.run("status").1;
    assert!(
        shown.contains("by Assent's hooks in Claude Code")
            && shown.contains("for others, Claude Code decides"),
        "{shown}"
    );
    assert!(!world.run("status --line").1.contains("hooks"));

    world.write(".claude/settings.json", "{}");
    assert!(world.run("status").1.contains("do not count on it"));
    assert!(world.run("status --line").1.contains("check the hooks"));
}

#[test]
fn a_session_that_has_long_done_nothing_is_not_called_interactive() {
    // This world's clock is months behind the binary's.
    let world = World::new();
    world.turn(&world.start(json!({})));
    let shown = world.run("status").1;
    assert!(shown.contains("idle since 21 Sep") && !shown.contains("interactive"), "{shown}");
    world.run("check shell ls");
    assert!(world.run("status").1.contains("interactive"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_killed_host_is_told_at_once() {
    use std::io::{BufRead, BufReader};
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};

    let world = World::new();
    world.write(
        "payload",
        Hosted::new(&world, "claude").payload("UserPromptSubmit", json!({})).to_string(),
    );
    let mut host = Command::new("/bin/sh");
    host.arg0("claude")
        .args(["-c", "\"$0\" hook claude <payload; read line"])
        .arg(crate::world::binary());
    host.current_dir(&world.root)
        .env_clear()
        .env("HOME", &world.root)
        .env("ASSENT_HOME", world.path("home"));
    host.env("CLAUDE_CODE_SESSION_ATTENDED", "1").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut host = host.spawn().unwrap();
    BufReader::new(host.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(world.run("status").1.contains("interactive"));

    host.kill().and_then(|()| host.wait()).unwrap();
    let shown = world.run("status").1;
    assert!(shown.contains("its host has stopped") && !shown.contains("interactive"), "{shown}");
}

#[test]
fn no_hint_leads_from_an_undo_to_an_uninstall() {
    let world = World::new();
    world.run("install claude --yes");
    let (status, _, error) = world.run("settings undo");
    assert!(
        status == 1 && error.contains("hooks in claude") && !error.contains("--target"),
        "{error}"
    );
}

#[test]
fn a_session_that_was_loosened_says_why() {
    let world = World::new();
    let mut claude = crate::hosted::Hosted::new(&world, "claude");
    claude.after("plan");
    assert!(!world.run("status").1.contains("Loosened"));
    claude.after("default");
    let status: serde_json::Value = serde_json::from_str(&world.run("status --json").1).unwrap();
    assert_eq!(status["loosened"]["was"], "Plan (workspace)");
    assert!(world.run("status").1.contains("from Plan (workspace), because the mode was switched"));
    assert!(world.run("log").1.contains("Agent (workspace), because"));
}
