//! Which confined commands get the network.

use assent_core::Answer;
use assent_core::Verdict::{Allow, Ask, Deny};
use assent_core::decide::hooks::CallDecision;

use super::{before_confined, builder, planner};
use crate::history::{
    ASSENT_CONFIG, BeginTurn, Check, EndTurn, FakeHost, History, before_tool, mode, shell,
};
use crate::rules::Trial;

impl Trial {
    fn has_network(&mut self, command: &str) -> bool {
        self.history.confinement(self.session, command).unwrap().has_network
    }

    /// With a receipt and without one alike.
    fn gets_network(&mut self, command: &str) -> bool {
        let unchecked = self.has_network(command);
        self.receipt(shell(&format!("assent exec -- {command}")));
        assert_eq!(self.has_network(command), unchecked, "{command}");
        unchecked
    }
}

#[test]
fn under_ask_only_what_is_known_to_read_or_has_a_rule_gets_it_unasked() {
    let rules =
        "permissions.allow = ['shell:npm install *']\npermissions.read_only = ['shell:tool list']";
    let mut builder = builder(rules);
    for command in ["gh pr view 1", "git status", "npm install", "tool list"] {
        assert!(builder.gets_network(command), "{command}");
    }
    for command in ["cargo test", "git fetch", "sh -c 'gh pr view; make'"] {
        assert!(!builder.gets_network(command), "{command}");
    }
}

#[test]
fn a_rule_that_does_not_hold_in_plan_opens_nothing_there() {
    let mut planner = planner("permissions.allow = ['shell:*']");
    assert!(planner.gets_network("gh pr view 1") && !planner.gets_network("ls"));
    assert!(!planner.gets_network("mkdir .assent/plans"));
    assert!(!planner.gets_network("cargo test") && !planner.gets_network("curl https://a.test"));
}

#[test]
fn none_and_allowed_hold_for_every_command() {
    let mut offline = builder("permissions.network = 'none'\npermissions.allow = ['shell:*']");
    assert!(!offline.gets_network("git status") && !offline.gets_network("make"));
    offline.gives_commands(Deny, &["assent exec --network -- make"]);

    let mut online = planner("permissions.profile = 'full_access'");
    assert!(online.gets_network("make"));
    online.gives_commands(Allow, &["assent exec --network -- make"]);
}

#[test]
fn a_yes_opens_it_for_that_call_and_a_change_of_mode_closes_it() {
    for (mut trial, line, command, other_mode) in [
        (planner(""), "assent exec --network -- make", "make", "build"),
        (builder(""), "assent exec -- git fetch", "git fetch", "plan"),
    ] {
        let asked = trial.history.given(Check(trial.session, shell(line)));
        asked.then_verdict(Ask);
        assert!(!trial.has_network(command));
        trial.history.given(Answer::new(asked.seq(), true));
        assert!(trial.has_network(command) && !trial.has_network("make other"));
        trial.history.given(mode(trial.session, other_mode));
        assert!(!trial.has_network(command));
    }
}

#[test]
fn a_later_call_of_the_same_command_does_not_inherit_it() {
    let mut planner = planner("");
    let asked = planner.history.given(Check(planner.session, shell("assent exec --network make")));
    planner.history.given(Answer::new(asked.seq(), true));
    planner.gives_commands(Allow, &["assent exec make"]);
    assert!(!planner.has_network("make"));
}

#[test]
fn a_glob_neither_borrows_another_calls_grant_nor_loses_its_own() {
    let (mut history, host) = (History::new(), FakeHost::new());
    for (line, has_network) in [
        ("assent exec --network -- python3 a.py", true),
        ("assent exec -- python3 a.p?", false),
        ("assent exec --network -- python3 *.py", true),
    ] {
        history.hook(&host, before_tool(None, shell(line)));
        let confinement = history.confinement(host.session(), "python3 a.py").unwrap();
        assert_eq!(confinement.has_network, has_network, "{line}");
    }
}

#[test]
fn a_glob_counts_only_for_commands_that_it_could_come_to() {
    let mut planner = planner("");
    planner.gives_commands(
        Allow,
        &["assent exec -- python3 a.py", "assent exec -- gh pr view \"$n\""],
    );
    assert!(planner.has_network("gh pr view 1") && !planner.has_network("python3 a.py"));
    let asked =
        planner.history.given(Check(planner.session, shell("assent exec --network python3 *.py")));
    planner.history.given(Answer::new(asked.seq(), true));
    assert!(planner.has_network("python3 b.py"));
    assert!(!planner.has_network("python3 a.py"), "it may be the earlier call, in the background");
}

#[test]
fn a_grant_ends_with_its_turn() {
    let mut builder = builder("");
    builder.history.given(BeginTurn(builder.session));
    let asked = builder.history.given(Check(builder.session, shell("assent exec -- git fetch")));
    builder.history.given(Answer::new(asked.seq(), true));
    assert!(builder.has_network("git fetch"));
    builder.history.given(EndTurn(builder.session));
    assert!(!builder.has_network("git fetch"));
}

#[test]
fn what_a_host_lets_run_gets_it_only_if_the_text_shows_the_need() {
    let (mut history, host) = (History::new(), FakeHost::new());
    for (command, has_network) in [
        ("git fetch", true),
        ("npm install", true),
        ("python3 -m pip install a", true),
        ("yarn", true),
        ("go mod download", true),
        ("git -C sub submodule update", true),
        ("yarn test", false),
        ("yarn -v", false),
        ("uv sync --offline", false),
        ("git push", true),
        ("gh pr view 1", true),
        ("assent exec --network -- cargo build", true),
        ("git commit -m a", false),
        ("cargo build", false),
        ("python3 a.py > /tmp/out", false),
    ] {
        assert_eq!(before_confined(&mut history, &host, command).decision, None, "{command}");
        let confinement = history.confinement(host.session(), command).unwrap();
        assert_eq!(confinement.has_network, has_network, "{command}");
    }
}

#[test]
fn a_planner_in_such_a_host_asks_for_it_by_name() {
    let mut history = History::with_file(ASSENT_CONFIG, "modes.default = 'plan'");
    let mut host = FakeHost::new();
    host.can_ask = true;
    let mut call = |command| {
        let decision = before_confined(&mut history, &host, command).decision;
        (decision, history.confinement(host.session(), command).unwrap().has_network)
    };
    assert_eq!(call("curl https://a.test"), (None, false));
    let asking = call("assent exec --network -- curl https://a.test");
    assert!(matches!(asking, (Some(CallDecision::Ask(_)), true)), "{asking:?}");
}
