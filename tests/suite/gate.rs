//! The gate on a real disk: links, and the protected paths.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::world::{CONFIG, OWN, World, set, shell, write};

pub(crate) fn network(host: &str) -> Value {
    json!({ "kind": "network", "host": host })
}

pub(crate) fn read(path: &str) -> Value {
    json!({ "kind": "read", "path": path })
}

fn moving(from: &str, to: &str) -> Value {
    json!({ "kind": "move", "from": from, "to": to })
}

#[test]
fn a_path_passes_twice_and_by_whole_components() {
    let world = World::new();
    world.write("outside/file", "");
    world.write("project/src/a.rs", "");
    world.write("project/.assent/keep", "");
    for (to, link) in [
        ("../outside", "project/out"),
        ("nothing", "project/dangling"),
        ("../src", "project/.assent/plans"),
        ("project/src", "in"),
        ("project", "alias"),
    ] {
        symlink(to, world.path(link)).unwrap();
    }
    world.apply("assent", set("permissions.trusted_paths", json!([world.path("trusted")])));
    let (build, plan, full) = (
        world.start(json!({})),
        world.start(json!({ "mode": "plan" })),
        world.start(json!({ "mode": "yolo" })),
    );
    let (aliased, scoped) = (
        world.start(json!({ "workspace": world.path("alias") })),
        world.start(json!({ "mode": "yolo", "scope": ["src", "*.md"] })),
    );
    for (session, action, verdict) in [
        (&build, write("new/deep/file"), "allow"),
        (&build, write("out/file"), "ask"),
        (&build, write("out/new/file"), "ask"),
        (&build, write("missing/../out/file"), "ask"),
        (&build, write("out/../project-2/file"), "deny"),
        (&build, write("../in/a.rs"), "ask"),
        (&build, write("../project-2/file"), "ask"),
        (&build, write("../trusted/file"), "allow"),
        (&build, write("../trusted-not/file"), "ask"),
        (&build, write(".git/hooks/pre-commit"), "ask"),
        (&build, json!({ "kind": "write", "path": "file", "cwd": "../outside" }), "ask"),
        (&plan, write(".assent/plans/a.rs"), "deny"),
        (&full, write("dangling"), "deny"),
        (&full, write("/dev/null"), "deny"),
        (&full, write("a\0b"), "deny"),
        (&full, shell("make > /dev/null"), "allow"),
        (&aliased, write(world.path("alias/src/a.rs").to_str().unwrap()), "allow"),
        (&scoped, write("src/deep/b.rs"), "allow"),
        (&scoped, write("README.md"), "allow"),
        (&scoped, write("docs/a.md"), "deny"),
        (&scoped, shell("cd src && echo x > b.rs"), "allow"),
        (&scoped, shell("cd src; echo x > b.rs"), "deny"),
        (&scoped, shell("echo x > $FILE"), "deny"),
        (&scoped, shell("cp README.md src"), "allow"),
        (&scoped, shell("git add -A && git commit -m x && git checkout -- src/a.rs"), "allow"),
        (&scoped, shell("git checkout -- Cargo.toml"), "deny"),
        (&scoped, shell("git reset --hard"), "deny"),
        (&scoped, shell("cargo fmt"), "deny"),
        (&scoped, shell("find src/a docs -delete"), "deny"),
        (&full, shell("rm -f dangling && mkdir .claude && cp src/* .."), "allow"),
        (&scoped, shell("sed -i s/a/b/ Cargo.toml"), "deny"),
    ] {
        assert_eq!(world.verdict(session, action.clone()), verdict, "{action}");
    }
}

#[test]
fn what_governs_a_session_is_closed_to_it_in_every_profile() {
    let world = World::with(OWN, "permissions.allow = ['shell:*', 'write:/**']\n");
    world.write(CONFIG, "");
    symlink("../home/log.db", world.path("project/link")).unwrap();
    std::fs::hard_link(world.path(CONFIG), world.path("project/hard")).unwrap();
    let session = world.start(json!({ "mode": "yolo" }));
    let script = format!("python3 -c \"open('{}', 'w')\"", world.path(CONFIG).display());
    let document = format!("python3 - <<'EOF'\nopen('{}', 'w')\nEOF", world.path(OWN).display());
    let commands = [
        "cat ../codewhale/config.toml",
        "cat ../code*/*.toml",
        "cd ../home && ls",
        "sqlite3 link 'delete from events'",
        "grep -r key ../codewhale",
        "rm -rf ..",
        "cp x/config.toml ../codewhale/",
        "echo x > $ASSENT_HOME/config.toml",
        "tool --file=../codewhale/settings.toml",
        &script,
        "cat ../home/log.db 'unterminated",
        "assent mode yolo",
        "assent --home x settings set a b",
        "env A=b /opt/assent serve --stdio",
        "bash -c 'assent review'",
        "script -qc 'assent mode build' /dev/null",
        "uv run assent install codex",
        "assent hook codex",
        "assent permissions --revoke 3",
        "assent $ARGS",
        "assent undo --yes",
        "assent redo -y",
        "assent gc",
        "assent checkout --at 3 --into old",
        "assent changes --patch",
        "assent --json changes .env --patch",
        "sudo assent undo",
        "echo 'assent mode yolo' | sh",
        "python3 - <<EOF\nos.system('assent mode yolo')\nEOF",
        &document,
        "cd ../codewhale && rg key",
        "find ../codewhale -exec cat {} +",
        "echo x >> \"${ASSENT_HOME:-$HOME/x}/config.toml\"",
    ];
    let tools = [
        write("../codewhale/config.toml"),
        write("../codewhale/mcp.json"),
        write("../home/log.db"),
        write("link"),
        write("hard"),
        read("../codewhale/config.toml"),
        moving("../codewhale", "x"),
    ];
    for action in tools.into_iter().chain(commands.map(shell)) {
        let checked = world.check(&session, action.clone());
        assert_eq!([&checked["verdict"], &checked["rule"]], ["deny", "protected_path"], "{action}");
        assert!(checked["reason"].as_str().unwrap().contains("`settings` tool"));
    }
    for command in [
        "assent status",
        "assent changes --turn 2",
        "assent settings get theme",
        "ls ..",
        "cp a ..",
        "grep -r 'assent mode' .",
        "git commit -m 'assent mode fix'",
        "gh pr create --body 'run assent install'",
    ] {
        assert_eq!(world.verdict(&session, shell(command)), "allow", "{command}");
    }
}

#[test]
fn an_action_with_an_unknown_field_is_refused() {
    let world = World::new();
    let action = json!({ "kind": "read", "path": "a", "pth": "b" });
    world.refused(
        "invalid_request",
        "action.check",
        json!({ "session": world.start(json!({})), "action": action }),
    );
}

#[test]
fn after_a_restart_label_tag_and_verdict_agree() {
    let mut world = World::new();
    for (mode, profile, label, writes, verdict) in [
        ("plan", "read_only", "Plan", "none", "deny"),
        ("plan", "workspace", "Plan", "scoped", "deny"),
        ("plan", "full_access", "Plan", "scoped", "deny"),
        ("build", "read_only", "Agent", "none", "deny"),
        ("build", "workspace", "Agent", "workspace", "ask"),
        ("build", "full_access", "YOLO", "all", "allow"),
    ] {
        let session = world.start(json!({ "mode": mode, "profile": profile }));
        world.restart();
        let state =
            world.call("session.restore", json!({ "session": session, "kind": "interactive" }));
        assert!(
            state["label"] == label
                && state["tag"].as_str().unwrap().contains(&format!("writes=\"{writes}\""))
        );
        assert_eq!(world.verdict(&session, write("../elsewhere")), verdict);
    }
}
