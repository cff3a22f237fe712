//! `permissions.ask`.

use assent_core::Verdict::{Allow, Ask, Deny};
use assent_core::decide::hooks::CallDecision;
use assent_core::{Action, Answer, Code, Role, SessionKind};

use super::Trial;
use crate::history::{
    ASSENT_CONFIG, Check, FakeHost, History, before_tool, mode, shell, spawn, start,
};

const CONFIG: &str = "[permissions]
    deny = ['shell:git push --force *']
    ask = ['shell:git push *', 'shell:rm *', 'read:.env', 'agent:worker']
    allow = ['shell:git *']
    read_only = ['shell:git *']";

#[test]
fn deny_wins_over_ask_and_ask_over_allow_under_full_access_too() {
    for word in ["agent", "yolo"] {
        let mut history = History::with_file(ASSENT_CONFIG, CONFIG);
        let session = history.given(start().mode(word)).session();
        let mut trial = Trial { history, session };
        trial.gives_commands(Deny, &["git push -f", "git push; git push -f"]);
        trial.gives(Ask, [shell("git push"), Action::read(".env")]);
        trial.gives_commands(Allow, &["git commit"]);
        assert_eq!(
            trial.receipt(shell("git push")).rule.to_string(),
            "permissions.ask: shell:git push *"
        );
    }
}

#[test]
fn with_nobody_there_it_denies() {
    let mut history = History::with_file(ASSENT_CONFIG, CONFIG);
    for word in ["agent", "yolo"] {
        let session = history.given(start().mode(word).kind(SessionKind::Headless)).session();
        assert_eq!(history.verdict(session, shell("git push")), Deny);
    }
}

#[test]
fn it_never_turns_a_denial_into_a_question() {
    let mut history = History::with_file(ASSENT_CONFIG, CONFIG);
    let session = history.given(start().mode("plan")).session();
    assert_eq!(history.verdict(session, shell("rm a")), Deny);
}

#[test]
fn a_yes_that_was_remembered_in_build_does_not_reach_into_plan() {
    let Trial { mut history, session } = Trial::with("ask", &["shell:make *"]);
    let asked = history.given(Check(session, shell("make"))).seq();
    history.given(Answer::new(asked, true).remember(true));
    assert_eq!(history.verdict(session, shell("make")), Allow);
    history.given(mode(session, "plan"));
    assert_eq!(history.verdict(session, shell("make")), Ask);
}

#[test]
fn a_host_that_can_ask_is_told_to_and_another_waits_for_review() {
    let push = || before_tool(None, shell("git push"));
    let mut asking = FakeHost::new();
    asking.can_ask = true;
    let decision = History::with_file(ASSENT_CONFIG, CONFIG).hook(&asking, push()).decision;
    assert!(
        matches!(decision, Some(CallDecision::Ask(reason)) if reason.contains("shell:git push *"))
    );

    let (mut history, host) = (History::with_file(ASSENT_CONFIG, CONFIG), FakeHost::new());
    let decision = history.hook(&host, push()).decision;
    assert!(
        matches!(decision, Some(CallDecision::Deny(reason)) if reason.contains("assent review"))
    );
    history.given(Answer::new(history.last_check().seq(), true));
    assert_eq!(history.hook(&host, push()).decision, None);
    assert!(history.hook(&host, push()).decision.is_some());
}

#[test]
fn an_approved_spawn_goes_ahead_once() {
    let Trial { mut history, session } = Trial::with("ask", &["agent:worker"]);
    history.when(spawn(session, Role::Worker)).then_refused(Code::Denied);
    history.given(Answer::new(history.last_check().seq(), true));
    history.when(spawn(session, Role::Worker)).then_events(&["action_checked", "session_started"]);
    history.when(spawn(session, Role::Worker)).then_refused(Code::Denied);
}

#[test]
fn an_ask_rule_that_cannot_be_read_asks_about_everything() {
    Trial::with("ask", &["Bash(git push:*)"]).gives_commands(Ask, &["ls"]);
}

#[test]
fn a_yes_from_before_the_rule_does_not_answer_it() {
    let mut history = History::new();
    let session = history.given(start().mode("plan")).session();
    let asked = history.given(Check(session, shell("make"))).seq();
    history.given(Answer::new(asked, true).remember(true));
    history.edit(ASSENT_CONFIG, "permissions.ask = ['shell:make *']");
    assert_eq!(history.verdict(session, shell("make")), Ask);
}
