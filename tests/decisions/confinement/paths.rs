//! Which paths a confined command may write, and which it cannot see.

use std::path::PathBuf;

use assent_core::gate::Confinement;
use assent_core::policy::WriteArea;
use assent_core::{Role, Spawn};

use super::{builder, planner, trial};
use crate::history::{SpawnChild, WORKSPACE, spawn, start};
use crate::rules::Trial;

impl Trial {
    fn confinement(&mut self) -> Confinement {
        self.history.confinement(self.session, "make").unwrap()
    }

    fn with_files(mut self, paths: &[&str]) -> Self {
        for path in paths {
            self.history.edit(PathBuf::from(WORKSPACE).join(path).to_str().unwrap(), "");
        }
        self
    }
}

/// From the workspace, for those that are in it.
fn names(paths: &[PathBuf]) -> Vec<&str> {
    paths
        .iter()
        .map(|path| path.strip_prefix(WORKSPACE).unwrap_or(path).to_str().unwrap())
        .collect()
}

#[test]
fn a_planner_writes_in_its_plan_folders_and_its_own_temporary_one() {
    let mut planner = planner("permissions.trusted_paths = ['/user/notes']");
    let (confinement, own) =
        (planner.confinement(), format!("/tmp/assent-{}", planner.session.short()));
    assert_eq!(confinement.area, WriteArea::PlanFolders);
    assert_eq!(names(&confinement.writable), [&own, ".assent/plans", ".assent/security"]);
}

#[test]
fn a_role_whose_shell_is_read_only_writes_nowhere() {
    for role in [Role::Explore, Role::Review, Role::Documentor] {
        let mut builder = builder("");
        builder.session = builder.history.given(spawn(builder.session, role)).session();
        let confinement = builder.confinement();
        assert_eq!((confinement.area, confinement.writable), (WriteArea::Nowhere, vec![]));
    }
}

#[test]
fn a_builder_writes_in_the_workspace_and_trusted_paths_but_not_what_steers_git_or_a_host() {
    let builder = builder("permissions.trusted_paths = ['~/notes', '/missing']");
    let confinement = builder
        .with_files(&[
            ".git/HEAD",
            ".git/modules/a/b/HEAD",
            ".git/modules/a/b/config",
            "/user/notes/a",
        ])
        .confinement();
    assert_eq!(names(&confinement.writable), ["/user/notes", "", ".git"]);
    for guarded in [
        ".git/config",
        ".git/hooks",
        ".git/modules/a/b/hooks",
        ".assent/config.toml",
        ".claude/settings.local.json",
        ".codex/hooks.json",
        ".mcp.json",
    ] {
        assert!(names(&confinement.unwritable).contains(&guarded), "{guarded}");
    }
}

#[test]
fn a_childs_scope_counts_only_within_its_parents() {
    let scope = |globs: &[&str]| globs.iter().map(|glob| glob.to_string()).collect::<Vec<_>>();
    let mut parent = trial("", start().scope(scope(&["src/**", "docs/api", "docs/new.md"])))
        .with_files(&["docs/api/a"]);
    let child = Spawn::new(Role::Code).scope(scope(&["src/a/**", "docs/**", "tests/**"]));
    parent.session = parent.history.given(SpawnChild(parent.session, child)).session();
    assert_eq!(names(&parent.confinement().writable), ["docs/api", "src/a"]);
}

#[test]
fn each_existing_file_under_a_read_deny_rule_is_hidden_and_under_a_write_rule_guarded() {
    let rules = "permissions.deny = ['read:.env*', '!read:.env.example', 'read:keys/**', 'read:certs/*.pem', 'read:~/.aws', 'write:migrations/**']
        permissions.ask = ['read:notes.md']";
    let files = [
        ".env",
        ".env.example",
        "api/deep/.ENV",
        "Keys/a",
        "keys/a",
        "certs/a.pem",
        "certs/a.txt",
        "notes.md",
        "migrations/1.sql",
        "/user/.aws/credentials",
        "/user/other/.env",
    ];
    let confinement = builder(rules).with_files(&files).confinement();
    let mut hidden = names(&confinement.hidden);
    hidden.retain(|path| !path.starts_with("/user/assent") && !path.starts_with("/user/codewhale"));
    let elsewhere = ["/user/.aws/credentials", "/user/other/.env"];
    assert_eq!(
        hidden,
        [&elsewhere[..], &[".env", "Keys/a", "api/deep/.ENV", "certs/a.pem", "keys/a"]].concat()
    );
    assert!(names(&confinement.unwritable).contains(&"migrations"));
}

#[test]
fn a_large_folder_is_hidden_as_one() {
    let files: Vec<_> = (0..60).map(|number| format!("data/{number}")).collect();
    let files: Vec<_> = files.iter().map(String::as_str).collect();
    let confinement =
        planner("permissions.deny = ['read:data/**']").with_files(&files).confinement();
    assert_eq!(names(&confinement.hidden).last(), Some(&"data"));
}

#[test]
fn full_access_closes_only_the_protected_paths() {
    let full = trial("permissions.deny = ['read:.env']", start().mode("yolo"));
    let confinement = full.with_files(&[".env", ".git/config", "/etc/passwd"]).confinement();
    assert_eq!(names(&confinement.writable), ["/"]);
    assert_eq!(
        names(&confinement.unwritable),
        [
            "/etc",
            ".assent/config.toml",
            ".claude/settings.json",
            ".claude/settings.local.json",
            ".codewhale/hooks.toml",
            ".codex/config.toml",
            ".codex/hooks.json",
            ".codex/rules",
            ".gemini/.env",
            ".gemini/settings.json",
            ".github/copilot/settings.json",
            ".github/copilot/settings.local.json",
            ".opencode/package.json",
            ".opencode/plugin",
            ".opencode/plugins",
            ".opencode/tool",
            ".opencode/tools",
            ".pi/extensions",
            ".pi/settings.json"
        ]
    );
    let hidden = names(&confinement.hidden);
    assert!(hidden.contains(&"/user/assent") && hidden.contains(&"/user/codewhale/config.toml"));
    assert!(!hidden.contains(&".env"));
}
