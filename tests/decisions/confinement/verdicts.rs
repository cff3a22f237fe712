//! What the gate makes of `assent exec`, and of a command that a host confines.

use assent_core::Verdict::{Allow, Ask, Deny};
use assent_core::decide::hooks::CallDecision;
use assent_core::gate::Enforcement;
use assent_core::model::{Session, SessionStart};
use assent_core::policy::Audience;
use assent_core::{Prompt, Role, Seq};

use super::{before_confined, builder, headless_planner, planner, trial};
use crate::history::{
    ASSENT_CONFIG, BeginTurn, Check, Done, End, EndTurn, FakeHost, History, shell, spawn, start,
};

const UNPROVEN: [&str; 5] =
    ["cargo test", "python3 -c 'print(1)'", "./run.sh", "env A=1 make", "bash -c '$PROGRAM'"];

#[test]
fn what_is_merely_unproven_passes_confined_and_its_receipt_says_so() {
    for mut trial in [planner(""), headless_planner(), builder("")] {
        for command in UNPROVEN {
            assert_ne!(trial.receipt(shell(command)).verdict, Allow, "{command}");
            let receipt =
                trial.receipt(shell(&format!("cd src && assent exec -- {command} | tail")));
            assert_eq!(receipt.verdict, Allow, "{command}: {}", receipt.reason);
            assert_eq!(receipt.reason.as_str(), "it runs confined.");
            assert!(receipt.is_wholly_confined());
        }
    }
}

#[test]
fn rules_protected_paths_and_evident_writes_count_against_the_command_inside() {
    let rules =
        "permissions.deny = ['shell:make *', 'read:.env']\npermissions.ask = ['shell:tox *']";
    let mut planner = planner(rules);
    planner.gives_commands(Ask, &["assent exec -- tox -e a", "assent exec -- git push"]);
    planner.gives_commands(
        Deny,
        &[
            "assent exec -- make all",
            "assent exec sh -c 'true; make all'",
            "assent exec -- assent exec -- make all",
            "assent exec -- cat .env",
            "assent exec -- cat /user/assent/log.db",
            "assent exec -- assent mode build",
            "assent exec -- rm a",
            "assent exec -- sh -c 'pytest > out.txt'",
            "assent exec -- bash",
        ],
    );
}

#[test]
fn what_the_outer_shell_does_is_not_confined() {
    let mut planner = planner("");
    planner.gives_commands(
        Ask,
        &[
            "assent exec -- ls; make",
            "assent exec -- ls $(make)",
            "assent exec -- ls | python3 a.py",
        ],
    );
    planner.gives_commands(Deny, &["assent exec -- pytest > out.txt"]);
    planner.gives_commands(Allow, &["assent exec -- pytest > .assent/plans/tests.txt"]);
    assert!(!planner.receipt(shell("assent exec -- pytest; make")).is_wholly_confined());
}

#[test]
fn a_model_runs_it_only_for_its_own_session() {
    let mut planner = planner("");
    let (own, other) = (planner.session, planner.history.given(start().mode("yolo")).session());
    let child = planner.history.given(spawn(own, Role::Explore)).session();
    for flag in [format!("--session {own}"), format!("--session={}", own.short())] {
        let lines = [format!("assent exec {flag} -- make"), format!("assent {flag} exec make")];
        planner.gives_commands(Allow, &[&lines[0], &lines[1]]);
        assert_eq!(planner.history.verdict(child, shell(&lines[0])), Deny);
    }
    planner.gives_commands(
        Deny,
        &[
            &format!("assent exec --session {other} -- make"),
            &format!("assent exec --session {own} --session {other} -- make"),
            "assent exec --session $ID -- make",
            "assent --home /tmp/other exec -- make",
            "assent --home /tmp/other shell-prefix claude make",
        ],
    );
}

#[test]
fn it_counts_as_confined_only_if_it_will_find_that_session() {
    let mut planner = planner("");
    planner.gives_commands(
        Ask,
        &[
            "./assent exec -- make",
            "ASSENT_HOME=/tmp/other assent exec -- make",
            "CODEX_THREAD_ID=other; assent exec -- make",
            "env -u CODEX_THREAD_ID assent exec -- make",
            "exec -c assent exec -- make",
            "env -i bash -c 'assent exec -- make'",
            "cd /user/other && assent exec -- make",
        ],
    );
    planner.gives_commands(
        Allow,
        &["/user/bin/assent exec -- make", "timeout 9 assent exec -- make", "assent exec --help"],
    );
}

#[test]
fn where_a_promise_cannot_be_enforced_the_gate_is_as_without_it() {
    let only_planning = Enforcement::OnlyPlanning("no mounts".into());
    for (mut trial, enforcement, verdict) in [
        (planner(""), Enforcement::Nothing("no kernel".into()), Ask),
        (planner(""), only_planning.clone(), Allow),
        (builder(""), only_planning, Ask),
        (trial("", start().scope(["*.md".to_owned()])), Enforcement::Everything, Ask),
        (trial("", start().scope(["docs/**".to_owned()])), Enforcement::Everything, Allow),
    ] {
        trial.history.machine.0 = enforcement;
        let receipt = trial.receipt(shell("assent exec -- make"));
        assert_eq!((receipt.verdict, receipt.confined.is_some()), (verdict, verdict == Allow));
        assert_eq!(trial.history.confinement(trial.session, "make").is_ok(), verdict == Allow);
    }
}

#[test]
fn a_session_that_may_run_no_command_runs_none_confined() {
    let mut planner = planner("");
    let child = planner.history.given(spawn(planner.session, Role::Research)).session();
    assert_eq!(planner.history.verdict(child, shell("assent exec -- make")), Deny);
    let refusal = planner.history.confinement(child, "make").unwrap_err();
    assert_eq!(refusal.to_string(), "this session may run no commands");
}

#[test]
fn a_stopped_command_is_offered_this_way_only_if_it_would_then_pass() {
    let mut planner = headless_planner();
    let mut is_offered =
        |command| planner.receipt(shell(command)).reason.as_str().contains("`assent exec -- ");
    assert!(is_offered("cargo test"));
    assert!(!is_offered("rm a") && !is_offered("git push") && !is_offered("make; rm a"));
    planner.history.machine.0 = Enforcement::Nothing("no kernel".into());
    assert!(!planner.receipt(shell("cargo test")).reason.as_str().contains("assent exec"));
}

#[test]
fn a_host_that_confines_every_command_is_not_asked_about_the_unproven() {
    let rules = "modes.default = 'plan'\npermissions.deny = ['shell:make *']";
    let (mut history, host) = (History::with_file(ASSENT_CONFIG, rules), FakeHost::new());
    for command in ["cargo test", "pytest > .assent/plans/tests.txt", "assent exec -- pytest"] {
        assert_eq!(before_confined(&mut history, &host, command).decision, None, "{command}");
        assert!(history.last_check().receipt().is_wholly_confined());
    }
    for command in ["make all", "echo x > a", "pytest > a"] {
        let decision = before_confined(&mut history, &host, command).decision;
        assert!(matches!(decision, Some(CallDecision::Deny(_))), "{command}");
    }
    history.machine.0 = Enforcement::Nothing("no kernel".into());
    assert!(before_confined(&mut history, &host, "cargo test").decision.is_some());
}

#[test]
fn a_starting_command_is_its_callers_and_in_doubt_the_strictest_callers() {
    let mut history = History::new();
    let parent = history.given(start()).session();
    let child = history.given(spawn(parent, Role::Explore)).session();
    history.given(BeginTurn(parent));
    history.given(Check(parent, shell("assent exec -- make")));
    let by_child = history.given(Check(child, shell("assent exec -- pytest"))).seq();
    assert_eq!(history.caller_beneath(parent, "make"), Some(parent));
    assert_eq!(history.caller_beneath(parent, "pytest"), Some(child));
    assert_eq!(history.caller_beneath(parent, "pytest a.py b.py"), Some(child));

    history.given(Done(child, by_child));
    assert_eq!(
        history.caller_beneath(parent, "pytest"),
        Some(child),
        "it may be starting in the background"
    );
    assert_eq!(history.caller_beneath(parent, "pytest a.py b.py"), Some(parent));
    history.given(EndTurn(parent));
    assert_eq!(history.caller_beneath(parent, "make"), Some(parent));
}

#[test]
fn a_childs_command_with_a_glob_is_not_taken_for_its_parents_however_late_it_starts() {
    let mut history = History::new();
    let parent = history.given(start()).session();
    let child = history.given(spawn(parent, Role::Explore)).session();
    let by_parent = history.given(Check(parent, shell("assent exec -- pytest a.py"))).seq();
    history.given(Done(parent, by_parent));
    let by_child = history.given(Check(child, shell("assent exec -- pytest *.py"))).seq();
    assert_eq!(history.caller_beneath(parent, "pytest a.py"), Some(child));
    history.given(Done(child, by_child));
    assert_eq!(history.caller_beneath(parent, "pytest a.py"), Some(child));
    history.given(End(child));
    assert_eq!(history.caller_beneath(parent, "pytest b.py"), Some(child));
    assert!(history.confinement(child, "pytest b.py").is_err());

    history.given(Check(parent, shell("assent exec -- pytest a.py")));
    assert_eq!(history.caller_beneath(parent, "pytest a.py"), Some(parent));
    history.given(BeginTurn(parent));
    assert!(history.state().confined_calls.is_empty());
}

#[test]
fn with_only_its_folder_to_go_by_it_is_the_latest_sessions_unless_it_may_be_an_open_call() {
    for (first, second) in [("plan", "build"), ("build", "plan")] {
        let mut history = History::new();
        let earlier = history.given(start().mode(first)).session();
        history.given(Check(earlier, shell("assent exec -- pytest")));
        let later = history.given(start().mode(second)).session();
        let planner = if first == "plan" { earlier } else { later };
        assert_eq!(history.caller_here("touch a"), later);
        assert_eq!(history.caller_here("pytest"), planner);

        history.given(Check(earlier, shell("assent exec -- python3 *.py")));
        assert_eq!(history.caller_here("python3 a.py"), earlier);
    }
}

#[test]
fn the_prompt_explains_it_but_not_to_a_session_that_began_without() {
    let started = History::new().given(start()).last().clone();
    let assent_core::model::Event::SessionStarted(start) = started.event else { panic!() };
    let text = |start: SessionStart, audience| {
        Prompt::for_session(
            &Session::new(started.session.unwrap(), Seq(1), started.at, start),
            audience,
        )
        .text
    };
    for audience in [Audience::Root, Audience::Child] {
        assert!(text(start.clone(), audience).contains("`assent exec -- COMMAND`"));
        let older = SessionStart { told_of_exec: false, ..start.clone() };
        assert_eq!(text(older, audience), Prompt::new(audience).text);
    }
}
