//! That a confined command is to its caller what it would be unconfined, and leaves nothing running.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use super::stage::{BUILD, Means, PLAN, Stage, planners, planners_and_builders, stages};
use crate::world::World;

/// Starts a script, and waits for its first line.
fn start(stage: &Stage, script: &str) -> Child {
    let mut command = stage.command(&["assent", "exec", "--", "sh", "-c", script]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    child
}

/// Returns only once every process that has the output has ended.
fn rest_of_output(child: &mut Child) -> String {
    let mut rest = String::new();
    child.stdout.take().unwrap().read_to_string(&mut rest).unwrap();
    rest
}

#[test]
#[ignore = "needs bubblewrap"]
fn streams_status_folder_and_arguments_pass_through() {
    for stage in planners_and_builders() {
        let script = "cd src; echo piped | assent exec -- sh -c 'cat; pwd; echo \"$1\"; echo bad >&2; exit 7' sh '-a b'";
        let ran = stage.run(&["sh", "-c", script]);
        let folder = stage.path("project/src");
        assert_eq!(
            (ran.status, ran.output),
            (Some(7), format!("piped\n{}\n-a b\n", folder.display()))
        );
        assert_eq!(ran.errors.lines().count(), if stage.means == Means::Landlock { 2 } else { 1 });
        let lines = "seq 2 > ~/lines; (assent exec sh -c 'read a; echo got $a'; cat) < ~/lines";
        assert_eq!(stage.sh(lines), "got 1\n2\n");
        assert_eq!(stage.sh("assent exec sh -c 'echo a > /dev/stdout' > ~/out; cat ~/out"), "a\n");
        assert_eq!(stage.sh("assent exec assent exec echo nested"), "nested\n");
        assert_eq!(stage.run(&["assent", "exec", "no-such-program"]).status, Some(127));
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn signals_reach_it_and_its_death_by_one_is_passed_on() {
    for stage in planners() {
        let terminate =
            |child: &Child| Command::new("kill").arg(child.id().to_string()).status().unwrap();
        let mut child =
            start(&stage, "trap 'echo caught; exit 3' TERM; sleep 600 & echo ready; wait");
        terminate(&child);
        assert_eq!(
            (rest_of_output(&mut child), child.wait().unwrap().code()),
            ("caught\n".into(), Some(3))
        );

        let mut child = start(&stage, "echo ready; exec sleep 600");
        terminate(&child);
        assert_eq!(child.wait().unwrap().signal(), Some(15), "{stage:?}");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn it_has_the_terminal_and_gets_ctrl_c_but_cannot_type_there() {
    let code = "
import fcntl, os, termios, time
print('Name?', os.isatty(0), flush=True)
print('Hello', open('/dev/tty').readline())
try: fcntl.ioctl(0, termios.TIOCSTI, b'x')
except PermissionError: print('Cannot type')
try: print('Waiting', flush=True); time.sleep(600)
except KeyboardInterrupt: time.sleep(0.2); exit(4)";
    for stage in planners() {
        let mut command = stage.command(&["assent", "exec", "python3", "-c", code]);
        command.stdin(Stdio::inherit());
        let (status, shown) =
            World::converse_with(command, &[("Name? True", "Ada"), ("Waiting", "\u{3}")]);
        assert!(
            status == 4 && shown.contains("Hello Ada") && shown.contains("Cannot type"),
            "{shown}"
        );
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_child_does_not_outlive_the_command_nor_the_command_its_caller() {
    let orphan =
        "(setsid sh -c 'sleep 1; echo late; echo late > .assent/plans/late' &); echo ready";
    for stage in planners_and_builders() {
        stage.sh("mkdir -p .assent/plans");
        stage.stops(orphan);
        stage.sh("rm .assent/plans/late");

        let before = stage.files();
        let mut child =
            start(&stage, &format!("echo new 2>/dev/null > ~/elsewhere/a; {orphan}; sleep 600"));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!(rest_of_output(&mut child), "", "{stage:?}");
        // The next command clears away what the killed one left.
        assert_eq!(stage.confined("cat ~/elsewhere/a").output, "old\n");
        assert_eq!(stage.files(), before, "{stage:?}");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn commands_that_overlap_keep_their_own_guards_and_writes() {
    for stage in stages(Means::Bubblewrap, BUILD) {
        let mut first = start(&stage, "echo ready; cat");
        let mut second =
            start(&stage, "echo ready; cat; mkdir -p .claude; echo {} > .claude/settings.json");
        for child in [&mut first, &mut second] {
            child.wait().unwrap();
        }
        assert_eq!(stage.sh("ls -A"), ".git\nsrc\n");
    }
    for stage in stages(Means::Bubblewrap, PLAN) {
        let mut first = start(&stage, "echo first > src/a; echo ready; cat; cat src/a");
        assert_eq!(stage.confined("cat src/a; echo second > src/a").output, "old\n");
        drop(first.stdin.take());
        assert_eq!(rest_of_output(&mut first), "first\n");
        first.wait().unwrap();
    }
}
