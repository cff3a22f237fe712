//! A confined command that does nothing, against bare bubblewrap and Codex's sandbox.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::ours::Ours;
use crate::{built, race, report};

/// It does nothing, and the gate does not know that, so the network is closed.
const PROGRAM: &str = "nothing";
/// The same namespaces, and no mounts but those that every sandbox has.
const BARE: &str = "--unshare-user --unshare-pid --unshare-ipc --unshare-net --die-with-parent \
    --ro-bind / / --dev /dev --proc /proc";

fn run(command: &mut Command) {
    assert!(command.stderr(Stdio::null()).stdout(Stdio::null()).status().unwrap().success());
}

pub(crate) fn measure(scratch: &Path) {
    let assent = built("assent");
    let codex = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("real").join("codex");
    assert!(codex.exists(), "`tests/real/install` installs Codex");
    let program = scratch.join(PROGRAM);
    std::fs::copy("/bin/true", &program).unwrap();

    for (mode, codex_sandbox) in [("plan", "read-only"), ("build", "workspace-write")] {
        let ours = Ours::create(scratch.join(mode));
        std::fs::create_dir(ours.root.join(".codex")).unwrap();
        let command = |program: &Path| {
            let mut command = ours.command(program);
            command.current_dir(ours.root.join("project")).env("PATH", "/usr/bin:/bin");
            command
        };
        run(command(&assent).args(["session", "start", "--mode", mode]));
        run(command(&assent).args(["check", "shell", "assent", "exec"]).arg(&program));
        let sandbox = format!("sandbox_mode={codex_sandbox}");
        let [confined, bare, in_codex] = race(
            257,
            [
                &mut || run(command(&assent).args(["exec", "--"]).arg(&program)),
                &mut || run(command("bwrap".as_ref()).args(BARE.split_whitespace()).arg(&program)),
                &mut || run(command(&codex).args(["sandbox", "-c", &sandbox, "--"]).arg(&program)),
            ],
        );
        let work = format!("`assent exec` in {mode}");
        let against = |name: &str, other: f64| {
            let (ms, other_ms) = (confined * 1e3, other * 1e3);
            format!("{ms:.1} ms; {name} {other_ms:.1} ms; ratio {:.2}", confined / other)
        };
        report(&work, against("bare bubblewrap", bare), "1.5 or less", confined <= 1.5 * bare);
        report(&work, against("Codex's sandbox", in_codex), "ahead", confined < in_codex);
    }
}
