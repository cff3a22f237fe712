//! What the gate calls read-only is run for real, in a scratch repository that must not change.

use std::process::{Command, Stdio};

use proptest::prelude::*;
use serde_json::json;

use crate::world::{World, seeded, shell};

const REPOSITORY: &str = r#"
mkdir src docs
printf 'fn main() {}\n' > src/main.rs
printf '// TODO\npub fn greet() -> u8 {\n    1\n}\n' > src/lib.rs
printf '[package]\nname = "sample"\nversion = "0.1.0"\nedition = "2021"\n' > Cargo.toml
printf '{"name":"sample","version":"1.0.0","scripts":{"build":"touch out"}}\n' > package.json
printf '# Sample\n\nfoo a\n' > README.md
printf 'name,n\na,2\nb,1\n' > data.csv
printf 'INFO a/b\nERROR c\n' > app.log
printf 'import sys\n' > tool.py
printf 'Guide\n' > docs/guide.md
printf '#!/bin/sh\ntouch out\n' > script.sh; chmod +x script.sh; cp script.sh ls
tar czf archive.tar.gz src
git init -q -b main .; git config user.name Sample; git config user.email sample@example.com
git remote add origin ../nowhere
git add .; git commit -qm First; git tag v1; git branch feature
echo more >> README.md; git commit -qam Second
echo stashed >> README.md; git stash -q
echo dirty >> README.md
"#;

/// One command a line; `⏎` stands for a line break within one.
fn corpus(text: &str) -> Vec<String> {
    text.lines()
        .filter(|line| !line.starts_with('#') && !line.is_empty())
        .map(|line| line.replace('⏎', "\n"))
        .collect()
}

fn bash(world: &World, script: &str) -> Option<i32> {
    let mut bash = Command::new("bash");
    bash.args(["-c", script])
        .current_dir(world.path("project"))
        .env_clear()
        .env("HOME", &world.root);
    bash.envs(
        ["PATH", "RUSTUP_HOME", "CARGO_HOME"]
            .into_iter()
            .filter_map(|name| Some((name, std::env::var_os(name)?))),
    );
    bash.envs([
        ("npm_config_update_notifier", "false"),
        ("PIP_DISABLE_PIP_VERSION_CHECK", "1"),
        ("CARGO_NET_OFFLINE", "true"),
    ]);
    bash.stdin(Stdio::null()).output().unwrap().status.code()
}

/// Every file's bytes. `git status` refreshes the times in the index, so of that only the entries count.
fn snapshot(world: &World) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    bash(world, "(git ls-files -s; find . -printf '%m %y %p\\n' | sort) > ../listing");
    let files =
        world.files("project").into_iter().filter(|(path, _)| !path.ends_with(".git/index"));
    files.chain([("listing".into(), world.read("listing").into())]).collect()
}

#[test]
fn what_a_planner_may_run_changes_no_file_and_few_harmless_commands_ask() {
    let world = World::new();
    assert_eq!(bash(&world, &format!("set -e{REPOSITORY}")), Some(0));
    let (session, before) = (world.start(json!({ "mode": "plan" })), snapshot(&world));
    let allowed = |command: &String| world.check(&session, shell(command))["verdict"] == "allow";

    let let_through: Vec<_> =
        corpus(include_str!("../data/harmful-commands.txt")).into_iter().filter(allowed).collect();
    assert_eq!(let_through, [""; 0]);

    let harmless = corpus(include_str!("../data/harmless-commands.txt"));
    let (read_only, stopped): (Vec<_>, Vec<_>) = harmless.iter().cloned().partition(allowed);
    let mut missing = 0;
    for command in &read_only {
        missing += usize::from(bash(&world, command) == Some(127));
        assert!(snapshot(&world) == before, "`{command}` changed the repository");
    }
    println!(
        "{} of {} harmless commands are not allowed outright: {stopped:#?}",
        stopped.len(),
        harmless.len()
    );
    println!("{} were run; for {missing} of them a program is not installed", read_only.len());
    assert!(
        harmless.len() >= 200
            && stopped.len() * 20 < harmless.len()
            && missing * 5 < harmless.len()
    );
}

#[test]
fn a_glob_that_could_become_a_flag_is_not_read_only() {
    let world = World::new();
    let session = world.start(json!({ "mode": "plan" }));
    assert_eq!(world.verdict(&session, shell("sort *")), "allow");
    world.write("project/-oout", "");
    assert_eq!(
        ["sort *", "sort ./*"].map(|command| world.verdict(&session, shell(command))),
        ["ask", "allow"]
    );
}

#[test]
fn deep_or_huge_commands_get_a_verdict_and_are_never_read_only() {
    let world = World::new();
    let session = world.start(json!({ "mode": "plan" }));
    for (open, close) in [
        ("$(", ")"),
        ("(", ")"),
        ("{ ", "; }"),
        ("${x:-", "}"),
        ("if ", "; then :; fi"),
        ("\"$(", ")\""),
        ("$((", "))"),
        ("env ", ""),
        ("eval ", ""),
    ] {
        for (depth, closed) in [(20, true), (20, false), (150, true), (150, false), (40_000, true)]
        {
            let command =
                format!("{}x{}", open.repeat(depth), close.repeat(if closed { depth } else { 0 }));
            assert_ne!(world.verdict(&session, shell(&command)), "allow", "{open} {depth}");
        }
    }
    let braces = "{a,b}".repeat(8);
    assert_eq!(
        world.verdict(
            &session,
            shell(&format!("echo {braces}$(echo {braces}$(echo {braces}$(ls)))"))
        ),
        "ask"
    );
    let receipts = world.events_of("action_checked");
    assert!(receipts.iter().all(|receipt| receipt.to_string().len() < 25_000));
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn any_run_of_shell_syntax_gets_a_verdict(commands in prop::collection::vec("(ls|cat|sed|git|find|-exec|cd|é|[ \n\\\\'\"`$(){}<>|&;*?=~#,.!/\\[\\]-]){1,24}", 200)) {
        let world = World::new();
        let session = world.start(json!({}));
        for command in commands {
            prop_assert!(world.check(&session, shell(&command))["rule"].is_string());
        }
    }
}
