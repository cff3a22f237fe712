use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::world::{CONFIG, OWN, World, set, shell, write};

fn mcp(tool: &str) -> Value {
    json!({ "kind": "mcp", "server": "github", "tool": tool })
}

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
fn every_cell_of_the_table_and_what_an_allow_rule_lifts() {
    let rows = [
        (
            "within_bounds",
            ["allow", "allow", "allow"],
            vec![
                ("writes = 'none'", read("/etc/hosts")),
                ("", write("src/a.rs")),
                ("shell = 'read_only'", shell("git status")),
                ("shell = 'all'", shell("make")),
                ("network = 'allowed'", network("a.test")),
            ],
        ),
        (
            "wanting_consent",
            ["ask", "allow", "deny"],
            vec![("", shell("make")), ("", mcp("merge"))],
        ),
        (
            "at_the_edge",
            ["ask", "deny", "deny"],
            vec![
                ("", write("../elsewhere")),
                ("", network("a.test")),
                ("writes = 'all'", write(".claude/settings.json")),
            ],
        ),
        (
            "unproven",
            ["ask", "deny", "deny"],
            vec![
                ("shell = 'read_only'", shell("make")),
                ("writes = 'none'", mcp("merge")),
                ("writes = 'scoped'", mcp("merge")),
            ],
        ),
        (
            "out_of_bounds",
            ["deny", "deny", "deny"],
            vec![
                ("writes = 'none'", write("a")),
                ("shell = 'none'", shell("ls")),
                ("network = 'none'", network("a.test")),
                ("writes = 'scoped'", write("src/a.rs")),
                ("shell = 'read_only'", shell("echo x > a")),
                ("shell = 'read_only'", shell("bash")),
                ("shell = 'read_only'", shell("python3")),
                ("shell = 'all'\nnetwork = 'none'", shell("curl https://a.test")),
            ],
        ),
    ];
    let allow_all = "permissions.allow = ['shell:*', 'write:/**', 'mcp:*', 'network:*']\n";
    for (band, verdicts, cases) in rows {
        for ((fields, action), rules) in
            cases.iter().flat_map(|case| [(case, ""), (case, allow_all)])
        {
            let approvals = ["available", "not_needed", "blocked"];
            let profiles = approvals
                .map(|level| format!("[profiles.{level}]\napprovals = '{level}'\n{fields}\n"))
                .concat();
            let world = World::with(OWN, format!("{rules}{profiles}"));
            for (profile, verdict) in approvals.into_iter().zip(verdicts) {
                let checked =
                    world.check(&world.start(json!({ "profile": profile })), action.clone());
                let lifted =
                    !rules.is_empty() && ["wanting_consent", "at_the_edge"].contains(&band);
                assert_eq!(
                    checked["verdict"],
                    if lifted { "allow" } else { verdict },
                    "{profile} {fields} {action} {rules}"
                );
                assert!(
                    checked["rule"].as_str().unwrap().starts_with(if lifted {
                        "permissions.allow: "
                    } else {
                        band
                    }),
                    "{checked}"
                );
            }
        }
    }
}

#[test]
fn in_plan_nothing_that_writes_is_allowed_and_looking_around_is() {
    let world = World::with(
        OWN,
        "[permissions]\nallow = ['shell:*', 'mcp:github/merge']\nread_only = ['mcp:github/get_*', 'shell:cargo check *', 'shell:git *']\n",
    );
    let session = world.start(json!({ "mode": "plan", "profile": "full_access" }));
    for (action, verdict) in [
        (shell("cat > notes.md <<EOF\nx\nEOF"), "deny"),
        (shell("echo x >> notes.md"), "deny"),
        (shell("python3 -c 'print(1)'"), "ask"),
        (shell("git commit -m x"), "deny"),
        (shell("ls"), "allow"),
        (shell("git status"), "allow"),
        (shell("cargo check 2>&1 | tail"), "allow"),
        (shell("cargo check > log"), "deny"),
        (mcp("merge"), "ask"),
        (mcp("get_issue"), "allow"),
        (write(".assent/plans/a.md"), "allow"),
        (write(".assent/plans/../../src/a.rs"), "deny"),
        (write(".assent/plans-old/a.md"), "deny"),
        (moving(".assent/plans/a.md", "src/a.rs"), "deny"),
        (moving("src/a.rs", ".assent/plans/a.md"), "deny"),
    ] {
        assert_eq!(world.verdict(&session, action.clone()), verdict, "{action}");
    }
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
fn a_rule_must_match_every_part_to_allow_and_any_part_to_deny() {
    let rules = "[permissions]\nallow = ['shell:cargo test *', 'shell:echo *', 'write:/srv/docs/**', 'network:*.example.com']\n\
                 deny = ['shell:git push *', 'read:**/.env', 'read:key[!/].pem', 'write:vendor/**', 'mcp:github/delete_*', 'network:bad.example.com']\n";
    let world = World::with(OWN, rules);
    world.write("project/sub/.env", "");
    world.write("project/vendor/a", "");
    let session = world.start(json!({}));
    for (action, verdict) in [
        (shell("cargo test"), "allow"),
        (shell("RUST_LOG=debug timeout 60 cargo  test --all | tail"), "allow"),
        (shell("cargo testify"), "ask"),
        (shell("cargo test && make"), "ask"),
        (shell("cargo test $(make)"), "ask"),
        (shell("LD_PRELOAD=x cargo test"), "ask"),
        (shell("./cargo test"), "ask"),
        (shell("sudo cargo test"), "ask"),
        (shell("echo x > file"), "allow"),
        (shell("echo x > ../file"), "ask"),
        (shell("ls && git push"), "deny"),
        (shell("sudo /usr/bin/git -C sub \"push\" origin"), "deny"),
        (shell("echo $(sh -c 'git push')"), "deny"),
        (shell("git push 'unterminated"), "deny"),
        (shell("cat sub/.e*"), "deny"),
        (shell("rm -r vendor"), "deny"),
        (shell("curl https://bad.example.com/x"), "deny"),
        (shell("git clone git@bad.example.com:x"), "deny"),
        (shell("git show HEAD:sub/.env"), "deny"),
        (shell("echo sub/.env >> .gitignore"), "allow"),
        (read("sub/.env"), "deny"),
        (read("key1.pem"), "deny"),
        (write("/srv/docs/a.md"), "allow"),
        (write("Vendor/b"), "deny"),
        (mcp("delete_repo"), "deny"),
        (network("https://API.example.com:8443/x"), "allow"),
        (network("https://a.example.com@evil.test/"), "ask"),
        (network("example.com.evil.test"), "ask"),
        (network("BAD.example.com."), "deny"),
    ] {
        assert_eq!(world.verdict(&session, action.clone()), verdict, "{action}");
    }
}

#[test]
fn any_error_denies() {
    for rules in
        ["permissions.deny = ['git push']", "permissions.deny = [1]", "permissions.deny = true"]
    {
        let world = World::with(OWN, rules);
        assert_eq!(world.verdict(&world.start(json!({})), shell("ls")), "deny", "{rules}");
    }
    let world = World::new();
    let session = world.start(json!({}));
    for action in [shell(""), network("not a host"), json!({ "kind": "spawn", "role": "code" })] {
        world.refused(
            "invalid_value",
            "action.check",
            json!({ "session": session, "action": action }),
        );
    }
    world.refused(
        "invalid_request",
        "action.check",
        json!({ "session": session, "action": { "kind": "read", "path": "a", "pth": "b" } }),
    );
    world.call("session.end", json!({ "session": session }));
    assert_eq!(world.check(&session, read("a"))["rule"], "session_ended");
}

#[test]
fn a_loosening_behind_the_services_back_gains_nothing() {
    let world = World::with(OWN, "permissions.deny = ['shell:rm *']\n");
    let session = world.start(json!({}));
    world.write(OWN, "permissions.allow = ['shell:*']\n");
    assert_eq!(
        ["rm x", "make"].map(|command| world.verdict(&session, shell(command))),
        ["deny", "ask"]
    );
    assert_eq!(world.events_of("outside_edit_seen").len(), 1);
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
