//! What a receipt carries, and how long a person's answer holds.

use assent_core::Verdict::{Allow, Ask, Deny};
use assent_core::model::Event;
use assent_core::{Action, Answer, Code, RestoreSession, Role, SessionKind};

use crate::history::{
    ASSENT_CONFIG, BeginTurn, Check, End, FakeHost, History, Revoke, before_tool, mode, shell,
    spawn, start,
};

#[test]
fn the_next_verdict_carries_a_changed_tag_once() {
    let mut history = History::new();
    let session = history.given(start()).session();
    history.given(BeginTurn(session));
    let next_tag =
        |history: &mut History| history.when(Check(session, Action::read("a"))).receipt().tag;
    assert_eq!(next_tag(&mut history), None);
    let planning = history.state_after(mode(session, "plan"));
    assert_eq!(next_tag(&mut history), Some(planning.tag));
    assert_eq!(next_tag(&mut history), None);
}

#[test]
fn each_receipt_says_what_decided() {
    let mut history = History::with_file(
        ASSENT_CONFIG,
        "[permissions]\nallow = ['shell:make *']\ndeny = ['shell:rm *']\n",
    );
    let session = history.given(start()).session();
    for (command, rule) in [
        ("make", "permissions.allow: shell:make *"),
        ("ninja", "wanting_consent"),
        ("rm x", "permissions.deny: shell:rm *"),
    ] {
        assert_eq!(history.when(Check(session, shell(command))).receipt().rule.to_string(), rule);
    }
}

#[test]
fn an_ask_is_answered_once_and_a_plain_yes_is_for_that_call_only() {
    let mut history = History::new();
    let session = history.given(start()).session();
    let ask = history.given(Check(session, shell("ninja"))).seq();
    let answered = history.when(Answer::new(ask, true));
    assert_eq!(answered.last().actor.to_string(), "person:rust");
    assert!(matches!(&answered.last().event, Event::ActionAnswered(answer) if answer.ask == ask));
    history.when(Answer::new(ask, false)).then_refused(Code::Closed);
    history.when(Check(session, shell("ninja"))).then_verdict(Ask);
}

#[test]
fn a_remembered_yes_holds_for_children_until_it_is_revoked() {
    let mut history = History::new();
    let parent = history.given(start()).session();
    let child = history.given(spawn(parent, Role::Code)).session();
    let ask = history.given(Check(parent, shell("make"))).seq();
    let answer = history.given(Answer::new(ask, true).remember(true)).seq();
    for session in [child, child, parent] {
        history.when(Check(session, shell("make"))).then_verdict(Allow);
    }
    history.when(Revoke(answer)).then_events(&["answer_revoked"]);
    history.when(Check(child, shell("make"))).then_verdict(Ask);
}

/// A planning session in a host that cannot ask, whose root has had `make` approved once.
fn with_one_approval(host: &FakeHost) -> History {
    let mut history = History::with_file(ASSENT_CONFIG, "modes.default = 'plan'");
    history.hook(host, before_tool(None, shell("make")));
    history.given(Answer::new(history.last_check().seq(), true));
    history
}

#[test]
fn a_one_time_approval_is_used_once_whoever_uses_it() {
    let host = FakeHost::new();
    let callers = [None, Some("a"), Some("b")];
    for first in callers {
        let mut history = with_one_approval(&host);
        history.hook(&host, before_tool(first, shell("make")));
        history.last_check().then_verdict(Allow);
        for later in callers {
            history.hook(&host, before_tool(later, shell("make")));
            history.last_check().then_verdict(Ask);
        }
    }
}

#[test]
fn a_one_time_approval_does_not_outlive_its_session() {
    let host = FakeHost::new();
    let mut history = with_one_approval(&host);
    history.given(End(host.session()));
    history.given(RestoreSession::new(host.session(), SessionKind::Headless));
    history.when(Check(host.session(), shell("make"))).then_verdict(Deny);
    history.given(RestoreSession::new(host.session(), SessionKind::Interactive));
    history.when(Check(host.session(), shell("make"))).then_verdict(Ask);
}
