//! The demo, with no terminal and nothing set up.

use std::process::Command;

#[test]
fn the_demo_runs_in_a_scratch_home_and_leaves_it_to_explore() {
    let (home, scratch) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let assent = |args: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_assent"));
        let output = command
            .args(args)
            .env_clear()
            .env("HOME", home.path())
            .env("TMPDIR", scratch.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let shown = assent(&["demo"]);
    for piece in [
        "bring back  .env",
        "(later edits are kept)",
        "[ordinary]",
        "[elevating]",
        "[handoff]",
        "is a secret",
        "+ reasoning_effort   = 'high'",
        "byte for byte",
        "settings_undone",
    ] {
        assert!(shown.contains(piece), "no {piece} in {shown}");
    }
    assert!(!shown.contains("sk-made-up"));

    let demo_home = shown.split("ASSENT_HOME=").nth(1).unwrap().lines().next().unwrap();
    assert!(assent(&["--home", demo_home, "verify"]).contains("The chain holds"));
    assert!(
        assent(&["--home", demo_home, "settings", "get", "effort", "--target", "codewhale"])
            .contains("\"medium\"")
    );
    assert!(assent(&["completions", "bash"]).contains("settings"));
    assert_eq!(home.path().read_dir().unwrap().count(), 0);
}
