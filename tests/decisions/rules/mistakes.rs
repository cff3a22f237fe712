//! Setting rules: those that cannot match, and which changes of a list loosen it.

use assent_core::Verdict::{Allow, Deny};
use assent_core::{Action, Change, Code, SetSettings};

use super::Trial;
use crate::history::{ASSENT_CONFIG, History};

fn add(list: &str, rule: &str) -> SetSettings {
    let key = format!("permissions.{list}");
    SetSettings::new([Change::add(&key, [rule])]).confirm([key])
}

#[test]
fn a_rule_that_cannot_match_is_refused_with_the_likely_spelling() {
    for (rule, likely) in [
        ("Bash(git push:*)", "shell:git push:*"),
        ("Read(./.env)", "read:.env"),
        ("mcp__github__merge", "mcp:github/merge"),
        ("bash:rm *", "shell:rm *"),
        ("shel:rm *", "shell:rm *"),
        ("rm -rf", "shell:rm -rf *"),
        ("read:.env, .env.local", "read:.env"),
        (".env", "read:.env"),
        ("https://a.test/b", "network:a.test"),
        ("shell:\"rm -rf *\"", "shell:rm -rf *"),
        ("shell:git\u{a0}push *", "shell:git push *"),
        (r"shell:^rm\s+.*", "shell:rm *"),
        (r"read:secrets\key", "read:secrets/key"),
        ("!read:*.{pem,key}", "!read:*.pem"),
        ("write:$PWD/secrets", "write:secrets"),
        ("mcp:mcp__github__merge", "mcp:github/merge"),
        ("network:https://a.test/b", "network:a.test"),
        ("network:a.test:443", "network:a.test"),
        ("network:.a.test", "network:*.a.test"),
        ("tool:Bash(ls)", "tool:Bash"),
    ] {
        let refusal = History::new().when(add("deny", rule)).then_refused(Code::InvalidValue);
        assert!(refusal.to_string().contains(&format!("did you mean `{likely}`?")), "{refusal}");
        History::new().given(add("deny", likely));
    }
}

#[test]
fn so_is_one_that_cannot_be_read_or_that_its_list_never_looks_at() {
    for (list, rule) in [
        ("deny", "shell:git (push|pull) *"),
        ("deny", "read:[a"),
        ("deny", "shell:*2>/dev/null*"),
        ("deny", "shell:* &"),
        ("allow", "shell:psql < a.sql"),
        ("allow", "shell:* | head *"),
        ("deny", "read:!.env.example"),
        ("ask", "shell:"),
        ("allow", "!shell:git push *"),
        ("allow", "delete:build"),
        ("read_only", "write:docs/**"),
    ] {
        History::new().when(add(list, rule)).then_refused(Code::InvalidValue);
    }
}

#[test]
fn one_that_is_in_the_file_already_does_not_stop_another_from_being_added() {
    let mut history =
        History::with_file(ASSENT_CONFIG, "permissions.deny = ['network:https://a.test']");
    history.given(add("deny", "read:.env"));
}

#[test]
fn adding_an_exemption_loosens_and_removing_one_does_not() {
    let Trial { mut history, .. } = Trial::with("deny", &["read:.env*"]);
    let exempt = Change::add("permissions.deny", ["!read:.env.example"]);
    history.when(SetSettings::new([exempt])).then_refused(Code::NeedsConfirmation);
    history.given(add("deny", "!read:.env.example"));
    history.given(SetSettings::new([Change::remove("permissions.deny", ["!read:.env.example"])]));
}

#[test]
fn an_exemption_from_an_editor_is_held_and_the_rule_that_came_with_it_binds() {
    let mut trial = Trial::with("deny", &["!read:.env", "read:.env"]);
    trial
        .history
        .edit(ASSENT_CONFIG, "permissions.deny = ['read:.env', '!read:.env', 'read:secrets']");
    trial.gives(Deny, [".env", "secrets/key"].map(Action::read));
    trial.gives(Allow, [Action::read("src/main.rs")]);
}
