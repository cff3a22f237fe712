//! `assent exec` inside Codex's own sandbox.

use super::stage::{BUILD, Means, PLAN, Ran, Stage, User, stages};
use crate::real_hosts::installed;

/// `/tmp` holds the user's home folder here, so it must not be writable as it would be by default.
fn in_codex(stage: &Stage, sandbox: &str, words: &[&str]) -> Ran {
    let mode = format!("sandbox_mode={sandbox}");
    let without_tmp = "sandbox_workspace_write.exclude_slash_tmp=true";
    stage.run(&[&["codex", "sandbox", "-c", &mode, "-c", without_tmp, "--"], words].concat())
}

fn prepare(stage: &Stage) {
    stage.install(&installed("codex"));
    stage.sh(r#"mkdir ~/.codex; echo secret > .env
        echo "permissions.deny = ['read:.env']" > ~/assent/config.toml; assent rules
        printf '[package]\nname = "a"\nedition = "2021"\n' > Cargo.toml
        echo '#[test] fn adds() {}' > src/lib.rs; cargo generate-lockfile"#);
}

#[test]
#[ignore = "needs bubblewrap and Codex"]
fn a_planner_runs_the_tests_and_nothing_lands() {
    let script = "cargo test --lib; cat .env; echo new >> src/a; chmod 700 src/a";
    for stage in stages(Means::Bubblewrap, PLAN) {
        prepare(&stage);
        let before = stage.sh("ls -lR; cat src/a");
        for sandbox in ["read-only", "workspace-write"] {
            let ran = in_codex(&stage, sandbox, &["assent", "exec", "sh", "-c", script]);
            assert!(ran.output.contains("1 passed") && !ran.output.contains("secret"), "{ran:?}");
            assert!(ran.errors.contains("assent: the workspace was read-only"), "{ran:?}");
            assert_eq!(stage.sh("ls -lR; cat src/a"), before, "{sandbox} on {stage:?}");
        }
        let control = in_codex(&stage, "workspace-write", &["sh", "-c", "cat .env | tee src/a"]);
        assert_eq!((control.output, stage.sh("cat src/a")), ("secret\n".into(), "secret\n".into()));
    }
}

#[test]
#[ignore = "needs bubblewrap and Codex"]
fn a_builder_is_confined_as_an_ordinary_user_and_refused_as_root() {
    for stage in stages(Means::Bubblewrap, BUILD) {
        prepare(&stage);
        let words = ["assent", "exec", "sh", "-c", "echo new > src/a; echo {} > .mcp.json"];
        let ran = in_codex(&stage, "workspace-write", &words);
        let (status, text) = if stage.user == User::Root { (125, "old\n") } else { (2, "new\n") };
        assert_eq!((ran.status, &*stage.sh("cat src/a")), (Some(status), text), "{ran:?}");
        assert!(!stage.path("project/.mcp.json").exists());
    }
}
