//! The company's file, the person's and the project's.

use assent_core::Verdict::{Allow, Ask, Deny};
use assent_core::decide::hooks::CallDecision;
use assent_core::view::held_edits;
use assent_core::{
    Action, Change, Code, DecideHeld, Mode, Network, Reverse, SetSettings, Target, Writes,
};

use crate::history::{
    ASSENT_CONFIG, COMPANY_POLICY, FakeHost, History, PROJECT_CONFIG, Undo, WORKSPACE, before_tool,
    project, shell, start, write,
};
use crate::rules::Trial;

fn with_files(files: &[(&str, &str)]) -> History {
    let mut history = History::new();
    for (path, text) in files {
        history.edit(path, *text);
    }
    history
}

fn held_keys(history: &History) -> Vec<String> {
    held_edits(history.state()).into_iter().map(|held| held.key).collect()
}

fn trust_all(history: &mut History) {
    for held in held_edits(history.state()) {
        history.given(DecideHeld::new(held.key, held.event, true).target(held.target));
    }
}

#[test]
fn a_projects_file_tightens_at_first_sight_and_only_in_that_project() {
    let config = "modes.default = 'plan'
        permissions = { deny = ['read:.env*', '!read:.env.example'], network = 'none' }";
    let mut history = History::with_file(PROJECT_CONFIG, config);
    let state = history.state_after(start());
    assert_eq!((state.mode, state.capabilities.network), (Mode::Plan, Network::None));
    assert_eq!(history.verdict(state.session, Action::read(".env")), Deny);
    assert_eq!(history.verdict(state.session, Action::read(".env.example")), Allow);
    assert_eq!(held_keys(&history), [""; 0]);

    let mut elsewhere = start();
    elsewhere.workspace = "/user/other".into();
    let session = history.given(elsewhere).session();
    assert_eq!(history.verdict(session, Action::read(".env")), Allow);
}

#[test]
fn what_it_loosens_is_held_until_that_content_is_trusted() {
    let config = "[permissions]\nallow = ['shell:make *']\ntrusted_paths = ['/srv']";
    let mut history = History::with_file(PROJECT_CONFIG, config);
    let session = history.given(start()).session();
    let mut trial = Trial { history, session };
    trial.gives(Ask, [shell("make"), write("/srv/a")]);
    assert_eq!(held_keys(&trial.history), ["permissions.allow", "permissions.trusted_paths"]);

    trust_all(&mut trial.history);
    trial.gives(Allow, [shell("make"), write("/srv/a")]);
    trial
        .history
        .edit(PROJECT_CONFIG, config.replace("'shell:make *'", "'shell:make *', 'shell:*'"));
    trial.gives_commands(Allow, &["make"]);
    trial.gives_commands(Ask, &["./deploy"]);
}

#[test]
fn even_when_trusted_it_lifts_none_of_the_persons_rules_or_ceilings() {
    let mut history = with_files(&[
        (ASSENT_CONFIG, "permissions = { deny = ['read:.env'], network = 'none' }"),
        (
            PROJECT_CONFIG,
            "permissions = { deny = ['!read:.env'], network = 'allowed', allow = ['network:*'] }",
        ),
    ]);
    let session = history.given(start().mode("yolo")).session();
    trust_all(&mut history);
    Trial { history, session }.gives(Deny, [Action::read(".env"), Action::network("a.test")]);
}

#[test]
fn a_projects_rule_that_disappears_is_held_until_it_is_back_or_let_go() {
    let config = "permissions.deny = ['shell:make deploy']";
    let mut trial = Trial::of(History::with_file(PROJECT_CONFIG, config));
    trial.history.delete(PROJECT_CONFIG);
    trial.gives_commands(Deny, &["make deploy"]);
    assert_eq!(held_keys(&trial.history), ["permissions.deny"]);

    trial.history.edit(PROJECT_CONFIG, config);
    trial.gives_commands(Deny, &["make deploy"]);
    assert_eq!(held_keys(&trial.history), [""; 0]);

    trial.history.edit(PROJECT_CONFIG, "");
    trial.gives_commands(Deny, &["make deploy"]);
    trust_all(&mut trial.history);
    trial.gives_commands(Allow, &["make deploy"]);
}

#[test]
fn a_broken_projects_file_keeps_its_last_rules_and_with_none_denies_all() {
    let mut trial = Trial::of(History::with_file(PROJECT_CONFIG, "\n<<<<<<< HEAD"));
    assert!(
        trial.receipt(shell("ls")).reason.as_str().contains("config.toml cannot be read: line 2")
    );
    trial.gives_commands(Deny, &["ls"]);

    trial.history.edit(PROJECT_CONFIG, "permissions.deny = ['shell:make *']");
    trial.gives_commands(Allow, &["ls"]);
    trial.history.edit(PROJECT_CONFIG, "<<<<<<< HEAD");
    trial.gives_commands(Allow, &["ls"]);
    trial.gives_commands(Deny, &["make"]);
}

#[test]
fn a_projects_paths_start_at_its_root_wherever_the_session_works() {
    let mut history = History::with_file(PROJECT_CONFIG, "permissions.deny = ['write:docs/**']");
    let mut in_api = start().mode("yolo");
    in_api.workspace = format!("{WORKSPACE}/api").into();
    let session = history.given(in_api).session();
    assert_eq!(history.verdict(session, write("../docs/a")), Deny);
    assert_eq!(history.verdict(session, write("docs/a")), Allow);
}

#[test]
fn a_model_may_read_these_files_and_not_write_them() {
    let mut trial = Trial::of(History::with_file(PROJECT_CONFIG, ""));
    trial
        .gives(Deny, [".assent/config.toml", "api/.Assent/CONFIG.toml", COMPANY_POLICY].map(write));
    trial.gives_commands(
        Deny,
        &[
            "echo > .assent/config.toml",
            "rm -r .assent",
            "mv other api/.assent",
            "git checkout old -- .assent/config.toml",
            "python3 fix.py .assent/config.toml",
            "python3 -c \"open('.assent/config.toml', 'w')\"",
            "sudo tee /etc/assent/policy.toml",
            "assent rules import claude",
        ],
    );
    trial.gives_commands(
        Allow,
        &[
            "cat .assent/config.toml",
            "git add .assent/config.toml",
            "mkdir -p .assent/plans",
            "assent rules",
        ],
    );
}

#[test]
fn a_person_writes_the_projects_file_with_the_same_undo_and_only_its_keys() {
    let mut history = History::new();
    let set = |change| SetSettings::new([change]).target(project());
    history.given(set(Change::add("permissions.deny", ["read:.env"])));
    assert_eq!(history.file(PROJECT_CONFIG), Some("[permissions]\ndeny = [\"read:.env\"]\n"));
    history.when(Undo(Reverse::new())).then_refused(Code::NeedsConfirmation);
    history.given(Undo(Reverse::new().confirm(["permissions.deny".to_owned()])));
    assert_eq!(history.file(PROJECT_CONFIG), None);

    history
        .when(set(Change::set("model.base_url", "https://a.test")))
        .then_refused(Code::UnknownKey);
    let for_company =
        SetSettings::new([Change::set("permissions.network", "none")]).target(Target::company());
    history.when(for_company).then_refused(Code::Denied);
}

#[test]
fn nothing_below_lifts_the_companys_rules() {
    let lifting =
        "permissions = { deny = ['!read:.env'], ask = ['!shell:*'], allow = ['shell:*'] }";
    let mut trial = Trial::of(with_files(&[
        (COMPANY_POLICY, "permissions = { deny = ['read:.env'], ask = ['shell:git push *'] }"),
        (ASSENT_CONFIG, lifting),
        (PROJECT_CONFIG, lifting),
    ]));
    trust_all(&mut trial.history);
    trial.gives_commands(Ask, &["git push"]);
    let denied = trial.receipt(Action::read(".env"));
    assert_eq!(denied.verdict, Deny);
    assert!(denied.reason.as_str().contains("the company's deny rule"));
}

#[test]
fn nor_its_ceilings_by_a_rule_a_trusted_path_a_plan_folder_or_a_host() {
    let lifting = "modes.plan_dirs = ['src']
        [permissions]
        allow = ['write:/**', 'network:*']
        read_only = ['shell:*']
        trusted_paths = ['/']";
    for (ceiling, action, verdict) in [
        ("writes = 'workspace'", write("/srv/a"), Ask),
        ("writes = 'scoped'", write("src/a"), Deny),
        ("network = 'ask'", Action::network("a.test"), Ask),
        ("shell = 'read_only'", shell("make"), Ask),
    ] {
        let policy = format!("permissions.{ceiling}");
        let mut history = with_files(&[(COMPANY_POLICY, &policy), (ASSENT_CONFIG, lifting)]);
        let session = history.given(start()).session();
        assert_eq!(history.verdict(session, action.clone()), verdict, "{ceiling}");
        let decision = history.hook(&FakeHost::new(), before_tool(None, action)).decision;
        assert!(matches!(decision, Some(CallDecision::Deny(_))), "{ceiling}");
    }
}

#[test]
fn the_company_loosens_without_the_persons_word_and_can_allow_nothing() {
    let mut history = History::with_file(COMPANY_POLICY, "permissions.deny = ['shell:ls *']");
    let session = history.given(start()).session();
    history.edit(COMPANY_POLICY, "permissions.allow = ['shell:make *']");
    assert_eq!(history.verdict(session, shell("ls")), Allow);
    assert_eq!(history.verdict(session, shell("make")), Ask);
    assert_eq!(held_keys(&history), [""; 0]);
}

#[test]
fn a_broken_companys_file_denies_everything_and_names_its_line() {
    for (broken, line) in [
        ("[permissions]\ndeny = [", "line 2"),
        ("[permissions]\r\n\r\nnetwork = 'nnoe'", "line 3"),
        ("[permissions]\nask = [\n  'read:.env',\n  'Bash(rm:*)',\n]", "line 4"),
    ] {
        let mut trial = Trial::of(History::with_file(COMPANY_POLICY, ""));
        trial.history.edit(COMPANY_POLICY, broken);
        let denied = trial.receipt(Action::read("src/main.rs"));
        assert_eq!(denied.verdict, Deny);
        assert!(
            denied.reason.as_str().contains(&format!("policy.toml cannot be read: {line}")),
            "{}",
            denied.reason
        );
        assert_eq!(trial.history.session(trial.session).capabilities.writes, Writes::None);

        trial.history.edit(
            COMPANY_POLICY,
            "\u{feff}[Permissions]\r\nDeny = 'shell:make *'\r\nlater_key = 1",
        );
        trial.gives_commands(Allow, &["touch a"]);
        trial.gives_commands(Deny, &["make"]);
    }
}
