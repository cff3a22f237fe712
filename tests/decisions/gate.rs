//! The verdict table, and the listed rules.

use assent_core::Verdict::{Allow, Ask, Deny};
use assent_core::model::{DecidingRule, RiskTier, RuleList};
use assent_core::{Action, Code, Verdict};

use crate::history::{ASSENT_CONFIG, Check, End, History, shell, start, write};

fn mcp(tool: &str) -> Action {
    Action::mcp("github", tool)
}

/// Holds one row of the table: each action, under a profile with the given fields, is in the tier,
/// and gets the verdicts for approvals that are available, not needed and blocked.
#[track_caller]
fn check_row(tier: RiskTier, verdicts: [Verdict; 3], cases: &[(&str, Action)]) {
    let allow_all = "permissions.allow = ['shell:*', 'write:/**', 'mcp:*', 'network:*']";
    let allow_rules_lift_it = matches!(tier, RiskTier::WantingConsent | RiskTier::AtTheEdge);
    for (fields, action) in cases {
        for (approvals, verdict) in ["available", "not_needed", "blocked"].into_iter().zip(verdicts)
        {
            for rules in ["", allow_all] {
                let config = format!("{rules}\n[profiles.p]\napprovals = '{approvals}'\n{fields}");
                let mut history = History::with_file(ASSENT_CONFIG, &config);
                let session = history.given(start().profile("p")).session();
                let receipt = history.given(Check(session, action.clone())).receipt();
                if allow_rules_lift_it && rules == allow_all {
                    assert_eq!(receipt.verdict, Allow, "{action:?} under {config}");
                    assert!(matches!(
                        receipt.rule,
                        DecidingRule::Listed { list: RuleList::Allow, .. }
                    ));
                } else {
                    assert_eq!(receipt.verdict, verdict, "{action:?} under {config}");
                    assert_eq!(receipt.rule, DecidingRule::Tier(tier), "{action:?} under {config}");
                }
            }
        }
    }
}

#[test]
fn what_is_within_bounds_is_allowed_whoever_is_there() {
    let cases = [
        ("writes = 'none'", Action::read("/etc/hosts")),
        ("", write("src/a.rs")),
        ("shell = 'read_only'", shell("git status")),
        ("shell = 'all'", shell("make")),
        ("network = 'allowed'", Action::network("a.test")),
    ];
    check_row(RiskTier::WithinBounds, [Allow, Allow, Allow], &cases);
}

#[test]
fn what_wants_consent_goes_by_the_approvals_or_an_allow_rule() {
    check_row(
        RiskTier::WantingConsent,
        [Ask, Allow, Deny],
        &[("", shell("make")), ("", mcp("merge"))],
    );
}

#[test]
fn what_is_at_the_edge_needs_a_person_or_an_allow_rule() {
    let cases = [
        ("", write("../elsewhere")),
        ("", Action::network("a.test")),
        ("writes = 'all'", write(".mcp.json")),
    ];
    check_row(RiskTier::AtTheEdge, [Ask, Deny, Deny], &cases);
}

#[test]
fn what_is_unproven_needs_a_person_whatever_the_allow_rules() {
    let cases = [
        ("shell = 'read_only'", shell("make")),
        ("writes = 'none'", mcp("merge")),
        ("writes = 'scoped'", mcp("merge")),
    ];
    check_row(RiskTier::Unproven, [Ask, Deny, Deny], &cases);
}

#[test]
fn what_is_out_of_bounds_is_always_denied() {
    let cases = [
        ("writes = 'none'", write("a")),
        ("shell = 'none'", shell("ls")),
        ("network = 'none'", Action::network("a.test")),
        ("writes = 'scoped'", write("src/a.rs")),
        ("shell = 'read_only'", shell("echo x > a")),
        ("shell = 'read_only'", shell("bash")),
        ("shell = 'read_only'", shell("python3")),
        ("shell = 'all'\nnetwork = 'none'", shell("curl https://a.test")),
    ];
    check_row(RiskTier::OutOfBounds, [Deny, Deny, Deny], &cases);
}

#[test]
fn in_plan_nothing_that_writes_is_allowed_and_looking_around_is() {
    let rules = "[permissions]
        allow = ['shell:*', 'mcp:github/merge']
        read_only = ['mcp:github/get_*', 'shell:cargo check *', 'shell:git *']";
    let mut history = History::with_file(ASSENT_CONFIG, rules);
    let session = history.given(start().mode("plan").profile("full_access")).session();
    for (action, verdict) in [
        (shell("cat > notes.md <<EOF\nx\nEOF"), Deny),
        (shell("echo x >> notes.md"), Deny),
        (shell("python3 -c 'print(1)'"), Ask),
        (shell("git commit -m x"), Deny),
        (shell("ls"), Allow),
        (shell("git status"), Allow),
        (shell("cargo check 2>&1 | tail"), Allow),
        (shell("cargo check > log"), Deny),
        (mcp("merge"), Ask),
        (mcp("get_issue"), Allow),
        (write(".assent/plans/a.md"), Allow),
        (write(".assent/plans/../../src/a.rs"), Deny),
        (write(".assent/plans-old/a.md"), Deny),
        (Action::moving(".assent/plans/a.md", "src/a.rs"), Deny),
        (Action::moving("src/a.rs", ".assent/plans/a.md"), Deny),
    ] {
        history.when(Check(session, action)).then_verdict(verdict);
    }
}

#[test]
fn a_rule_must_match_every_part_to_allow_and_any_part_to_deny() {
    let rules = "[permissions]
        allow = ['shell:cargo test *', 'shell:echo *', 'write:/srv/docs/**', 'network:*.example.com']
        deny = [
            'shell:git push *', 'read:**/.env', 'read:key[!/].pem', 'write:vendor/**',
            'mcp:github/delete_*', 'network:bad.example.com',
        ]";
    let mut history = History::with_file(ASSENT_CONFIG, rules);
    history.edit("/user/project/sub/.env", "");
    history.edit("/user/project/vendor/a", "");
    let session = history.given(start()).session();
    for (action, verdict) in [
        (shell("cargo test"), Allow),
        (shell("RUST_LOG=debug timeout 60 cargo  test --all | tail"), Allow),
        (shell("cargo testify"), Ask),
        (shell("cargo test && make"), Ask),
        (shell("cargo test $(make)"), Ask),
        (shell("LD_PRELOAD=x cargo test"), Ask),
        (shell("./cargo test"), Ask),
        (shell("sudo cargo test"), Ask),
        (shell("echo x > file"), Allow),
        (shell("echo x > ../file"), Ask),
        (shell("ls && git push"), Deny),
        (shell("sudo /usr/bin/git -C sub \"push\" origin"), Deny),
        (shell("echo $(sh -c 'git push')"), Deny),
        (shell("git push 'unterminated"), Deny),
        (shell("cat sub/.e*"), Deny),
        (shell("rm -r vendor"), Deny),
        (shell("curl https://bad.example.com/x"), Deny),
        (shell("git clone git@bad.example.com:x"), Deny),
        (shell("git show HEAD:sub/.env"), Deny),
        (shell("echo sub/.env >> .gitignore"), Allow),
        (Action::read("sub/.env"), Deny),
        (Action::read("key1.pem"), Deny),
        (write("/srv/docs/a.md"), Allow),
        (write("Vendor/b"), Deny),
        (mcp("delete_repo"), Deny),
        (Action::network("https://API.example.com:8443/x"), Allow),
        (Action::network("https://a.example.com@evil.test/"), Ask),
        (Action::network("example.com.evil.test"), Ask),
        (Action::network("BAD.example.com."), Deny),
    ] {
        history.when(Check(session, action)).then_verdict(verdict);
    }
}

#[test]
fn a_deny_list_that_cannot_be_read_denies_everything() {
    for list in ["['git push']", "[1]", "true"] {
        let mut history = History::with_file(ASSENT_CONFIG, format!("permissions.deny = {list}"));
        let session = history.given(start()).session();
        history.when(Check(session, shell("ls"))).then_verdict(Deny);
    }
}

#[test]
fn an_action_that_makes_no_sense_is_refused() {
    let mut history = History::new();
    let session = history.given(start()).session();
    let spawn = serde_json::from_str(r#"{ "kind": "spawn", "role": "code" }"#).unwrap();
    for action in [shell(""), Action::network("not a host"), spawn] {
        history.when(Check(session, action)).then_refused(Code::InvalidValue);
    }
}

#[test]
fn a_session_that_has_ended_may_not_even_read() {
    let mut history = History::new();
    let session = history.given(start()).session();
    history.given(End(session));
    let receipt = history.when(Check(session, Action::read("a"))).receipt();
    assert_eq!(receipt.rule, DecidingRule::Tier(RiskTier::SessionEnded));
}

#[test]
fn a_loosening_behind_the_services_back_gains_nothing() {
    let mut history = History::with_file(ASSENT_CONFIG, "permissions.deny = ['shell:rm *']\n");
    let session = history.given(start()).session();
    history.edit(ASSENT_CONFIG, "permissions.allow = ['shell:*']\n");
    history.when(Check(session, shell("rm x"))).then_verdict(Deny);
    history.when(Check(session, shell("make"))).then_verdict(Ask);
    assert_eq!(history.events_of("outside_edit_seen").len(), 1);
}
