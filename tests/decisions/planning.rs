//! What a planner may do without a question, and what only looks harmless.

use assent_core::Verdict::{Allow, Ask, Deny};
use assent_core::{Action, Role};

use crate::history::{
    ASSENT_CONFIG, FakeHost, History, WORKSPACE, before_tool, shell, spawn, start, write,
};
use crate::rules::Trial;

const SERVICE_READS: [&str; 15] = [
    "gh pr view 1",
    "gh -R a/b run list --limit 5",
    "gh pr diff https://github.com/a/b/pull/1",
    "gh api repos/a/b/pulls --paginate --jq '.[].id'",
    "gh api -X GET search/issues -f q=a",
    "gh api \"repos/$repo/contents/.github/a.yml\"",
    "gh api graphql -f query='{ viewer { login } }' -F a=\"$a\"",
    "gh issue view \"$number\"",
    "glab mr list",
    "docker ps -a",
    "docker compose -f a.yml logs web",
    "kubectl -n a get pods -o wide",
    "helm list -A",
    "npm view @scope/a version",
    "pip index versions a",
];

fn planner(config: &str) -> Trial {
    let mut history = History::with_file(ASSENT_CONFIG, config);
    let session = history.given(start().mode("plan")).session();
    Trial { history, session }
}

#[test]
fn it_may_read_a_service_unless_it_has_no_network() {
    planner("").gives_commands(Allow, &SERVICE_READS);
    let mut offline = planner("permissions.network = 'none'");
    for command in SERVICE_READS {
        assert_ne!(offline.receipt(shell(command)).verdict, Allow, "{command}");
    }
    offline.gives_commands(
        Allow,
        &["pnpm list", "brew list", "uv pip freeze", "kubectl config current-context"],
    );
}

#[test]
fn what_may_reach_another_host_run_code_or_print_a_credential_is_no_such_read() {
    planner("").gives_commands(
        Ask,
        &[
            "curl https://api.github.com/user",
            "gh api https://a.test/b",
            "gh api --hostname a.test user",
            "gh pr list -R a.test/b/c",
            "gh pr list -R other:8443/b/c",
            "gh pr list -R git@a.test:b/c",
            "gh api $path",
            "gh pr view --web",
            "gh auth token",
            "gh auth status -t",
            "gh extension-name list",
            "kubectl --unknown get delete pod a",
            "kubectl get secret a -o yaml",
            "kubectl get Secrets.v1",
            "kubectl --kubeconfig a get pods",
            "docker compose config -o a",
            "npm audit fix",
        ],
    );
}

#[test]
fn no_read_only_rule_vouches_for_a_call_that_evidently_changes_something() {
    let rules = ["shell:gh *", "shell:glab *", "shell:kubectl *", "shell:curl *", "shell:git *"];
    let mut trial = planner(&format!("permissions.read_only = {rules:?}"));
    trial.gives_commands(Allow, &["gh api $path", "curl a.test"]);
    trial.gives_commands(
        Ask,
        &[
            "gh api -X DELETE repos/a/b",
            "gh api repos/a/b --method=patch",
            "gh api repos/a/b/issues -f title=a",
            "gh api graphql -f query='mutation { a }'",
            "gh api graphql -F query=@a.graphql",
            "gh pr merge 1",
            "glab api -X POST a",
            "kubectl delete pod a",
            "curl -X DELETE a.test",
            "curl -d a a.test",
            "git push",
        ],
    );
}

#[test]
fn help_is_read_only_unless_the_program_would_run_the_projects_code() {
    let mut trial = planner("");
    trial.gives_commands(
        Allow,
        &["gzip --help", "rm --help", "gh pr create --help", "cargo fmt --help", "git commit -h"],
    );
    trial.gives_commands(
        Ask,
        &[
            "yarn --version",
            "pytest --help",
            "./a --help",
            "mine --help",
            "git mine a --help",
            "gh mine --help",
            "cargo xtask --help",
            "docker run a --help",
        ],
    );
    trial.history.edit(&format!("{WORKSPACE}/.pnpmfile.cjs"), "");
    trial.gives_commands(Ask, &["pnpm list", "cd api && pnpm --version"]);
}

#[test]
fn a_variable_or_a_loop_is_followed_while_its_value_is_sure() {
    let mut trial = planner("");
    trial.gives_commands(
        Allow,
        &[
            "f=src/a.rs; sed -n 1p \"$f\"",
            "d=src && f=$d/a.rs && sort ${f}",
            "for f in a b; do git log -1 $f; done",
            "for f in src/*.rs; do sed -n 1p \"$f\"; done",
            "git diff $(git merge-base main HEAD)..HEAD",
            "base=$(git merge-base main HEAD); git log $base",
        ],
    );
    trial.gives_commands(Deny, &["f=-oa; sort $f", "for f in a -oa; do sort $f; done"]);
    trial.gives_commands(
        Ask,
        &[
            "f=-oa; false && f=a; sort $f",
            "f=-oa; if false; then f=a; fi; sort $f",
            "f=a; while true; do sort $f; f=-oa; done",
            "f=a; while true; do f=-oa; break; f=a; done; sort $f",
            "f=a; read f; sort $f",
            "f=-; f+=oa; sort $f",
            "f=a | true; sort $f",
            "f=a & sort $f",
            "f=a true; sort $f",
            "f=a; bash -c 'sort $f'",
            "f='a -ob'; sort $f",
            "sort $(git rev-parse --output=a)",
        ],
    );
}

#[test]
fn it_may_make_and_write_its_plan_folder_and_its_own_temporary_folder() {
    let mut trial = planner("");
    let scratch = format!("/tmp/assent-{}", trial.session.short());
    trial.gives_commands(
        Allow,
        &[
            "mkdir -p .assent/plans",
            "mkdir .assent && touch .assent/plans/a.md",
            "echo x > .assent/plans/a.md",
            "cat <<'P' | tee .assent/plans/a.md\nplan\nP",
            &format!("mkdir {scratch} && git diff > {scratch}/a.diff"),
            "d=$(mktemp -d) && git diff > $d/a.diff",
        ],
    );
    trial.gives_commands(
        Deny,
        &[
            "mkdir src/new",
            "echo x > .assent/a",
            "echo x > .assent/plans/../../a",
            "echo x > /tmp/a",
            "echo x > $f",
            "tee .assent/plans/a.md b",
            "make > .assent/plans/a.md",
            "ln -s ../../src .assent/plans/a",
        ],
    );
    assert!(trial.receipt(shell("echo x > /tmp/a")).reason.as_str().contains(&scratch));
}

#[test]
fn a_shell_that_is_read_only_for_another_reason_writes_nothing() {
    planner("permissions.shell = 'read_only'")
        .gives_commands(Deny, &["echo x > .assent/plans/a.md"]);
    let Trial { mut history, session } = planner("");
    let explorer = history.given(spawn(session, Role::Explore)).session();
    assert_eq!(history.verdict(explorer, shell("mkdir -p .assent/plans")), Deny);
}

#[test]
fn it_may_write_its_hosts_memory_files() {
    let mut history = History::with_file(ASSENT_CONFIG, "modes.default = 'plan'");
    history.hook(&FakeHost::new(), before_tool(None, write("/user/host/memory/MEMORY.md")));
    history.last_check().then_verdict(Allow);
}

#[test]
fn a_denial_names_the_part_that_caused_it() {
    let mut trial = planner("");
    for (command, part) in [
        ("git diff > out.patch", "`> out.patch`"),
        ("make 2> errors", "`> errors`"),
        ("ls && rm a", "`rm a`"),
    ] {
        let reason = trial.receipt(shell(command)).reason;
        assert!(reason.as_str().starts_with(part), "{reason}");
    }
}

#[test]
fn powershell_is_read_only_only_in_plain_words() {
    let mut trial = planner("permissions.deny = ['read:secrets/**']");
    trial.history.edit(&format!("{WORKSPACE}/secrets/key"), "");
    trial.gives(Allow, ["git status", "ls src | sort"].map(Action::powershell));
    trial.gives(
        Ask,
        ["ls @(ni a)", "echo (ni a)", "ls `; ni a", "echo \"a\\\"; ni a #\""]
            .map(Action::powershell),
    );
    trial.gives(Deny, [Action::powershell(r"Get-Content secrets\key")]);
}
