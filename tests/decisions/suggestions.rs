//! Which rules are suggested from what a person has approved, and on what evidence.

use assent_core::model::Workspace;
use assent_core::{Action, Answer, SessionId, Verdict};
use assent_projections::views::{Approvals, Suggestion};

use crate::history::{BeginTurn, Check, Done, History, MemoryFiles, shell, start};

fn session_in(mode: &str) -> (History, SessionId) {
    let mut history = History::new();
    history.files = MemoryFiles::empty();
    let session = history.given(start().mode(mode)).session();
    history.given(BeginTurn(session));
    (history, session)
}

/// Answers the question if there is one. The call then runs, and does `work`.
fn run(
    history: &mut History,
    session: SessionId,
    action: Action,
    work: impl FnOnce(&mut MemoryFiles),
) {
    let checked = history.given(Check(session, action));
    if checked.receipt().verdict == Verdict::Ask {
        history.given(Answer::new(checked.seq(), true));
    }
    work(&mut history.files);
    history.given(Done(session, checked.seq()));
}

fn approve(history: &mut History, session: SessionId, commands: &[&str]) {
    for command in commands {
        run(history, session, shell(command), |_| {});
    }
}

fn suggestions(history: &History, in_force: &[&str]) -> Vec<Suggestion> {
    let mut rules = |_, _: &Workspace| in_force.iter().map(ToString::to_string).collect();
    let mut approvals = Approvals::new(&mut rules).unwrap();
    history.walk(|before, logged| approvals.fold(before, logged));
    let mut trials = approvals.finish().unwrap();
    for trial in &mut trials {
        history.walk(|before, logged| trial.fold(before, logged).unwrap());
    }
    trials.into_iter().map(|trial| trial.suggestion).collect()
}

/// Each as `list rule asks`.
fn listed(history: &History) -> Vec<String> {
    suggestions(history, &[])
        .iter()
        .map(|one| format!("{} {} {}", one.list, one.rule, one.asks))
        .collect()
}

fn after_approving(commands: &[&str]) -> Vec<String> {
    let (mut history, session) = session_in("build");
    approve(&mut history, session, commands);
    listed(&history)
}

#[test]
fn the_rule_is_as_narrow_as_what_was_approved() {
    for (commands, rule) in [
        (["cargo test"; 3], "cargo test"),
        (["cargo test", "cargo test login", "cargo test -q 2>&1 | tail"], "cargo test *"),
        (["cargo test -p a", "cargo test -p b", "cd src && cargo test -p b"], "cargo test -p *"),
        (["npm run lint", "npm run lint -- a", "npm run lint"], "npm run lint *"),
        (["pytest -q"; 3], "pytest -q"),
    ] {
        assert_eq!(after_approving(&commands), [format!("allow shell:{rule} 3")]);
    }
}

#[test]
fn too_few_or_too_unlike_give_none() {
    for commands in [
        &["cargo test"; 2][..],
        &["cargo test", "cargo build", "cargo clippy"],
        &["npm run a", "npm run b", "npm run c"],
        &["pytest a.py", "pytest b.py", "pytest c.py"],
        &["vault kv list", "vault kv get a", "vault kv get b"],
        &["yarn workspace a lint", "yarn workspace b lint", "yarn workspace c lint"],
    ] {
        assert_eq!(after_approving(commands), [""; 0], "{commands:?}");
    }
}

#[test]
fn there_is_never_one_for_a_shell_an_interpreter_or_what_the_guard_asks_about() {
    for command in [
        "bash run.sh",
        "sh ./check",
        "python3 -m pytest",
        "python3.12 tool.py",
        "/usr/bin/python3 tool.py",
        "node check.js",
        "pwsh check.ps1",
        "mksh a.sh",
        "py a.py",
        "mongosh a.js",
        "nix develop -c make",
        "lerna exec make",
        "npx jest",
        "uv run pytest",
        "conda run python x",
        "docker exec box make",
        "sudo make check",
        "ssh box uptime",
        "git push origin main",
        "git reset --hard",
        "git stash drop",
        "terraform destroy",
        "kubectl delete pod a",
        "dropdb app",
        "redis-cli flushall",
        "frob 'a b'",
        "frob --token abcdef0123456789",
    ] {
        assert_eq!(after_approving(&[command; 4]), [""; 0], "{command}");
    }
}

#[test]
fn a_wildcard_never_reaches_what_the_guard_asks_about() {
    let commands =
        ["terraform apply a", "terraform apply a", "terraform apply a", "terraform apply b"];
    assert_eq!(after_approving(&commands), ["allow shell:terraform apply a 3"]);
}

#[test]
fn one_refusal_or_one_changed_file_rules_it_out() {
    let (mut history, session) = session_in("build");
    approve(&mut history, session, &["cargo test", "make check"].repeat(3));
    assert_eq!(listed(&history).len(), 2);

    let refused = history.given(Check(session, shell("cargo test --release"))).seq();
    history.given(Answer::new(refused, false));
    assert_eq!(listed(&history), ["allow shell:make check 3"]);
    run(&mut history, session, shell("make check"), |files| files.write("a", "new"));
    assert_eq!(listed(&history), [""; 0]);
}

#[test]
fn a_call_is_no_evidence_if_files_changed_after_it_with_no_call_running() {
    let (mut history, session) = session_in("build");
    approve(&mut history, session, &["make gen"; 3]);
    history.files.write("generated", "in the background");
    approve(&mut history, session, &["make check"; 3]);
    assert_eq!(listed(&history), ["allow shell:make check 3"]);
}

#[test]
fn an_unanswered_ask_or_one_whose_files_were_not_watched_is_no_evidence() {
    let (mut history, session) = session_in("build");
    for _ in 0..3 {
        history.given(Check(session, shell("cargo test")));
    }
    history.files.looks_fail = true;
    approve(&mut history, session, &["make check"; 3]);
    assert_eq!(listed(&history), [""; 0]);
}

#[test]
fn what_a_planner_was_asked_about_goes_to_the_read_only_list_unless_it_acts_elsewhere() {
    let (mut history, session) = session_in("plan");
    for _ in 0..3 {
        approve(&mut history, session, &["make check"]);
        run(&mut history, session, Action::mcp("tracker", "close"), |_| {});
    }
    assert_eq!(listed(&history), ["read_only shell:make check 3"]);
}

#[test]
fn a_tool_and_a_network_host_get_rules_of_their_own() {
    let (mut history, session) = session_in("build");
    for _ in 0..3 {
        run(&mut history, session, Action::mcp("tracker", "get"), |_| {});
        run(&mut history, session, Action::network("https://docs.example.com/a"), |_| {});
    }
    assert_eq!(listed(&history), ["allow mcp:tracker/get 3", "allow network:docs.example.com 3"]);
}

#[test]
fn the_evidence_names_what_else_would_have_passed_and_a_rule_in_force_is_not_offered() {
    let (mut history, session) = session_in("build");
    approve(&mut history, session, &["cargo test", "cargo test a", "cargo test b"]);
    history.given(Check(session, shell("cargo test -- --ignored")));
    history.given(Check(session, shell("cargo test && make")));
    let [only] = &suggestions(&history, &[])[..] else { panic!("one suggestion") };
    assert_eq!((only.asks, only.would_pass), (3, 4));
    assert_eq!(only.would_also_pass, ["shell cargo test -- --ignored"]);
    assert_eq!(suggestions(&history, &["shell:cargo *"]), []);
}
