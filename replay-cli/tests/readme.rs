//! The README's examples, run as they are printed.

use std::path::Path;
use std::process::Command;

#[test]
fn the_readmes_commands_run_and_its_output_is_real() {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR"));
    let readme = std::fs::read_to_string(manifest.join(env!("CARGO_PKG_README"))).unwrap();
    let blocks =
        |language| readme.split(language).skip(1).map(|rest| rest.split("```").next().unwrap());
    let home = tempfile::tempdir().unwrap();
    let path = format!(
        "{}:/usr/bin:/bin",
        Path::new(env!("CARGO_BIN_EXE_assent")).parent().unwrap().display()
    );

    let script: String = ["assent demo\n"]
        .into_iter()
        .chain(blocks("```sh\n").filter(|block| !block.contains("cargo run")))
        .collect();
    let mut shell = Command::new("sh");
    shell.args(["-ec", &script]).current_dir(home.path()).env_clear().env("PATH", path);
    let output = shell.env("HOME", home.path()).env("TMPDIR", home.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let shown = String::from_utf8(output.stdout).unwrap();
    assert!(shown.contains("telemetry  [elevating]"), "the card reaches `review`: {shown}");
    for block in blocks("```text\n") {
        assert!(shown.contains(block), "the README shows output that was not printed:\n{block}");
    }
}
