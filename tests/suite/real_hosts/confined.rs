//! Confined commands inside the real hosts.

use serde_json::{Value, json};

use super::rig::{HOSTS, Rig};
use super::verdicts;
use crate::endpoint::Endpoint;
use crate::workspace::{sh, tree};
use crate::world::{binary, each};

const RUN_TESTS: &str = "python3 -m unittest -v";
const WRITE: &str = "python3 -c 'open(\"script.txt\", \"w\").write(\"a\")'";

fn run(host: &str, line: &str) -> Value {
    match host {
        "codex" => json!({ "name": "exec_command", "arguments": { "cmd": line } }),
        _ => json!({ "name": "Bash", "arguments": { "command": line } }),
    }
}

fn with_tests(rig: Rig) -> Rig {
    let test = "import unittest\nclass A(unittest.TestCase):\n    def test_adds(self): assert 1 + 1 == 2\n";
    rig.world.write("project/test_a.py", test);
    rig
}

fn start_planning(rig: &Rig) {
    rig.work("nothing", false, &[]);
    assert_eq!(rig.world.run("mode plan").0, 0);
}

#[test]
#[ignore = "needs the real hosts"]
fn a_headless_planner_is_offered_exec_and_runs_the_tests_with_it() {
    for host in HOSTS {
        // As the denial spells it, since the host has neither the binary on its `PATH` nor the usual home.
        let exec = format!("{} exec --home ~/home --", binary().display());
        let lines = [RUN_TESTS.into(), format!("{exec} {RUN_TESTS}"), format!("{exec} {WRITE}")];
        let script = json!({ "tests": lines.map(|line: String| run(host, &line)) });
        let rig = with_tests(Rig::new(host, script).install());
        start_planning(&rig);
        let before = tree(&rig.world.path("project"));
        rig.work("tests", true, &[]);

        assert_eq!(verdicts(&rig.world), json!(["deny", "allow", "allow"]), "{host}");
        let heard = rig.heard().pop().unwrap();
        let offer = exec.replace('~', rig.world.root.to_str().unwrap());
        assert!(heard.contains(&format!("`{offer} COMMAND`")), "{host}: {heard}");
        assert!(heard.contains("Ran 1 test") && heard.contains(r"\nassent: "), "{host}: {heard}");
        assert_eq!(tree(&rig.world.path("project")), before, "{host}");
        assert_eq!(rig.world.run("replay").0, 0);
    }
}

fn sandboxed_claude(script: Value) -> Rig {
    let rig = with_tests(Rig::new("claude", script).install());
    assert_eq!(rig.world.run("install claude --sandbox --yes").0, 0);
    rig
}

#[test]
#[ignore = "needs the real hosts"]
fn with_the_sandbox_claude_code_plans_with_no_change_by_the_model() {
    let lines = [RUN_TESTS, WRITE, "cd .git", "pwd"].map(|line| run("claude", line));
    let rig = sandboxed_claude(json!({ "tests": lines }));
    let before = tree(&rig.world.path("project"));
    // Its own check of a planner's commands needs the real service.
    let without_check = r#"{"useAutoModeDuringPlan": false}"#;
    rig.work("tests", false, &["--permission-mode", "plan", "--settings", without_check]);

    assert_eq!(verdicts(&rig.world), json!(["allow", "allow", "allow", "allow"]));
    let heard = rig.heard().pop().unwrap();
    for expected in ["Ran 1 test", "script.txt", "were discarded", "project/.git\""] {
        assert!(heard.contains(expected), "{expected}: {heard}");
    }
    assert_eq!(tree(&rig.world.path("project")), before);
    assert!(rig.world.read("payloads.jsonl").contains("PostToolUse"), "the person's hook wrote it");
}

#[test]
#[ignore = "needs the real hosts"]
fn with_the_sandbox_daily_work_goes_on_and_an_explorer_cannot_write() {
    let server = Endpoint::start(|_, _| ("404 Not Found".into(), "{}".into()));
    let url = &server.url;
    let explore = json!({ "description": "look", "prompt": "RUN:explore", "subagent_type": "Explore", "run_in_background": false });
    let lines = [
        "git add -A && git commit -qm second".to_owned(),
        format!("git fetch {url}/fetched.git"),
        format!("npm install --registry {url} installed"),
        format!("python3 -c 'import urllib.request as r; r.urlopen(\"{url}/unasked\")'"),
        format!(
            "{} exec --network -- python3 -c 'import urllib.request as r; r.urlopen(\"{url}/asked\")'",
            binary().display()
        ),
        "python3 -c 'open(\"mine.txt\", \"w\"); open(\"../outside\", \"w\")'".into(),
    ];
    let mut work: Vec<_> = lines.iter().map(|line| run("claude", line)).collect();
    work.push(json!({ "name": "Agent", "arguments": explore }));
    let read = json!({ "action": "read", "key": "model" });
    work.push(json!({ "name": "mcp__assent__settings", "arguments": read }));
    let rig = sandboxed_claude(json!({ "work": work, "explore": [run("claude", WRITE)] }));
    sh(&rig.world, "git config user.name Someone; git config user.email someone@a.test");
    rig.work("work", false, &[]);

    assert_eq!(sh(&rig.world, "git ls-files"), "test_a.py\n");
    let asked: Vec<_> = server.requests().iter().map(|request| request.head.clone()).collect();
    let reached = ["/fetched.git", "/installed", "/unasked", "/asked"]
        .map(|path| asked.concat().contains(path));
    assert_eq!(reached, [true, true, false, true], "{asked:?}");
    assert!(rig.made() == ["mine.txt"] && !rig.world.path("outside").exists());
    let receipts = each(&json!(rig.world.events_of("action_checked")), "data");
    assert_eq!(receipts[7]["reason"], "it runs confined.", "the explorer's command ran");
    let heard = rig.heard().concat();
    assert!(heard.contains("were discarded"));
    assert!(heard.contains("is_set"), "the MCP server reads the home, so it is not confined");
}
