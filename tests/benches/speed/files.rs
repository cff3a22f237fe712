//! A look at a workspace's files, against a second git repository and a bare `stat` of every file.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use assent_service::{Action, ActionDone, Agent, ListChanges};
use serde_json::json;

use crate::ours::Ours;
use crate::{block_on, built, peak_megabytes, race, report};

const FILES_A_FOLDER: usize = 10;
/// The shortest that a host gives a hook before a prompt or a tool call.
const HOOK_TIMEOUT_SECONDS: f64 = 30.0;

pub(crate) fn measure(scratch: &Path) {
    let assent = built("assent");
    for count in [5_000, 50_000] {
        let ours = Ours::create(scratch.join(format!("files-{count}")));
        let project = ours.root.join("project");
        write_files(&project, count);
        let git = SecondGit { folder: ours.root.join("git"), project };
        first_look(&ours, &git, count);
        later_looks(&ours, &git, count);
        hooks(&ours, &assent, count);
    }
}

/// Each is some lines of this repository's Rust, from 1 to 20 KB, and no two are the same.
fn write_files(project: &Path, count: usize) {
    let pattern = concat!(env!("CARGO_MANIFEST_DIR"), "/../*/src/**/*.rs");
    let sources = glob::glob(pattern).unwrap().map(|path| fs::read(path.unwrap()).unwrap());
    let text = sources.collect::<Vec<_>>().concat();
    for number in 0..count {
        let folder = number / FILES_A_FOLDER;
        let folder = project.join(format!("{}/{}/{folder}", folder / 400, folder / 20));
        let (start, length) =
            (number * 7_919 % (text.len() - 20_000), 1_000 + number * 613 % 19_000);
        let bytes = [format!("// {number}\n").as_bytes(), &text[start..start + length]].concat();
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("file_{number}.rs")), bytes).unwrap();
    }
    flush_and_settle();
}

/// Nobody is to pay for writing out another's files, or for reading again what changed just now.
fn flush_and_settle() {
    assert!(Command::new("sync").status().unwrap().success());
    std::thread::sleep(Duration::from_secs(3));
}

struct SecondGit {
    folder: PathBuf,
    project: PathBuf,
}

impl SecondGit {
    fn run(&self, arguments: &[&str]) {
        let mut git = Command::new("git");
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        git.env("GIT_DIR", &self.folder).env("GIT_WORK_TREE", &self.project);
        assert!(git.current_dir(&self.project).args(arguments).output().unwrap().status.success());
    }

    fn snapshot(&self) {
        self.run(&["add", "-A"]);
        self.run(&["write-tree"]);
    }
}

fn stat_all(folder: &Path) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        if entry.metadata().unwrap().is_dir() {
            stat_all(&entry.path());
        }
    }
}

/// For a process of its own: a session's first turn.
pub(crate) fn first_turn(ours: &Ours) {
    let agent = block_on(ours.start(&ours.open()));
    let start = Instant::now();
    block_on(agent.begin_turn()).unwrap();
    let seconds = start.elapsed().as_secs_f64();
    let megabytes = peak_megabytes(std::process::id()).unwrap();
    let status = block_on(ours.open().status(Some(agent.session()))).unwrap();
    assert!(status.warnings.is_empty(), "the look was not whole: {:?}", status.warnings);
    let listed = block_on(ours.open().file_changes(ListChanges::new(agent.session()))).unwrap();
    assert_eq!(listed.root, ours.root.join("project").canonicalize().unwrap());
    println!("[{seconds}, {megabytes}]");
}

fn first_look(ours: &Ours, git: &SecondGit, count: usize) {
    let (time, megabytes) = crate::alone("first-turn", ours);
    git.run(&["init"]);
    let [gits] = race(1, [&mut || git.snapshot()]);
    let stored = fs::metadata(ours.root.join("home/contents.db")).unwrap().len() / 1_000_000;
    report(
        &format!("The first look at {count} files"),
        format!(
            "{time:.2} s in {megabytes:.0} MB, storing {stored} MB; git {gits:.2} s, {:.1} times ours",
            gits / time
        ),
        "3 or more; under 200 MB; within a hook's time",
        gits >= 3.0 * time && megabytes < 200.0 && time < HOOK_TIMEOUT_SECONDS,
    );
    flush_and_settle();
}

async fn edit_one_file(agent: &Agent, project: &Path) {
    let receipt = agent.check(Action::write("edited")).await.unwrap().seq;
    fs::write(project.join("edited"), receipt.to_string()).unwrap();
    agent.action_done(ActionDone::new(receipt)).await.unwrap();
}

fn later_looks(ours: &Ours, git: &SecondGit, count: usize) {
    let agent = block_on(ours.start(&ours.open()));
    let mut look = || drop(block_on(agent.begin_turn()).unwrap());
    let [time, gits, walk] =
        race(41, [&mut look, &mut || git.snapshot(), &mut || stat_all(&git.project)]);
    let [time_ms, gits_ms, walk_ms] = [time, gits, walk].map(|seconds| seconds * 1e3);
    report(
        &format!("A look at {count} unchanged files"),
        format!(
            "{time_ms:.1} ms; git {gits_ms:.1} ms; the walk {walk_ms:.1} ms; ratio {:.2}",
            time / walk
        ),
        "ahead of git; 1.3 or less",
        time < gits && time <= 1.3 * walk,
    );
    let [edit] = race(41, [&mut || block_on(edit_one_file(&agent, &git.project))]);
    println!("| Both looks around an edit among {count} files | {:.1} ms | | |", edit * 1e3);
}

/// A read-only call makes no look, so the size of its workspace must not show.
fn hooks(ours: &Ours, assent: &Path, count: usize) {
    let empty = ours.root.join("empty");
    fs::create_dir(&empty).unwrap();
    fs::write(empty.join(".git"), "").unwrap();
    let hook = |workspace: &Path, line: &str| {
        let payload = json!({
            "hook_event_name": "PreToolUse", "session_id": workspace, "cwd": workspace,
            "tool_name": "Bash", "tool_input": { "command": line },
        });
        let mut command = ours.command(assent);
        command.args(["hook", "claude"]).stdin(Stdio::piped()).stdout(Stdio::null());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
        assert!(child.wait().unwrap().success());
    };
    let project = ours.root.join("project");
    let [writing] = race(41, [&mut || hook(&project, "make")]);
    let [full, none] =
        race(257, [&mut || hook(&project, "git status"), &mut || hook(&empty, "git status")]);
    let [writing_ms, full_ms, none_ms] = [writing, full, none].map(|seconds| seconds * 1e3);
    report(
        &format!("A read-only call's hook among {count} files"),
        format!("{full_ms:.1} ms; among none {none_ms:.1} ms; one that looks {writing_ms:.1} ms"),
        "the same",
        full <= 1.1 * none,
    );
}
