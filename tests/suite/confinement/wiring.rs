//! Refusals, `doctor`, choosing the session, the prepared command, and installing the shell prefix.

use assent_service::{Person, PrepareCommand, StartSession, Verdict};
use serde_json::json;

use super::stage::{BUILD, Means, PLAN, Stage, User, stages};
use crate::world::{World, binary, block_on};

const SETTINGS: &str = ".claude/settings.json";

#[test]
#[ignore = "needs bubblewrap"]
fn without_bubblewrap_a_builder_is_refused_and_doctor_says_why() {
    for stage in stages(Means::Landlock, BUILD) {
        let ran = stage.run(&["assent", "exec", "touch", "b"]);
        assert_eq!(ran.status, Some(125));
        assert!(
            ran.errors.contains("bubblewrap does not work here")
                && !stage.path("project/b").exists()
        );
        assert!(
            stage.run(&["assent", "check", "shell", "assent exec make"]).output.starts_with("ask")
        );
        assert!(stage.sh("assent doctor").contains("confines only a planner's commands"));
        let install = stage.run(&["assent", "install", "claude", "--sandbox", "--yes"]);
        assert!(install.status == Some(1) && !stage.path(".claude").exists(), "{install:?}");
    }
    let stage = Stage::new(User::Ordinary, Means::Bubblewrap);
    assert!(stage.sh("assent doctor").contains("✓ exec"));
    let ran = stage.run(&["assent", "exec", "true"]);
    assert!(ran.status == Some(125) && ran.errors.contains("no session is running"), "{ran:?}");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_command_that_the_gate_passed_for_a_planner_does_not_run_as_a_later_session() {
    let stage = stages(Means::Bubblewrap, PLAN).next().unwrap();
    stage.sh("assent check shell 'assent exec -- sh -ec $SCRIPT'");
    stage.sh(&format!("assent session start {BUILD}"));
    stage.stops("echo new >> src/a");
}

#[test]
#[ignore = "needs bubblewrap"]
fn an_embedder_gets_the_verdict_and_a_command_to_run() {
    let world = World::new();
    let person = Person::open(world.options.clone().program(binary())).unwrap();
    let session =
        block_on(person.start_session(StartSession::new(world.path("project")).mode("plan")));
    let agent = person.agent(session.unwrap().session);
    let prepare =
        |words: &[&str]| block_on(agent.prepare_command(PrepareCommand::new(words.to_vec())));

    let prepared = prepare(&["python3", "-c", "open('a', 'w'); print('ran')"]).unwrap();
    assert!(prepared.checked.verdict == Verdict::Allow && prepared.checked.confined);
    let output = prepared.command().unwrap().env("HOME", &world.root).output().unwrap();
    assert!(output.stdout == b"ran\n" && !world.path("project/a").exists(), "{output:?}");
    assert!(prepare(&["rm", "a"]).unwrap().command().is_none());
    assert!(prepare(&[]).is_err());

    let reply =
        world.call("command.prepare", json!({ "session": agent.session(), "words": ["make"] }));
    assert_eq!((&reply["confined"], &reply["words"][1]), (&json!(true), &json!("exec")));
    assert_eq!(world.run("replay").0, 0);
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_sandbox_goes_in_and_comes_out_by_itself_or_with_the_hooks() {
    let confirm = [("[y/N]", "y")];
    for original in ["{}\n", "{\r\n  \"env\": { \"A\": \"b\" }\r\n}", "{ \"env\": {} }"] {
        let world = World::with(SETTINGS, original);
        assert_eq!(world.run("install claude --sandbox --yes").0, 0);
        let with_sandbox = world.read(SETTINGS);
        assert!(world.run("install claude --yes").1.contains("Already installed"));
        assert!(world.run("doctor claude").1.contains("its shell commands run confined"));
        assert_eq!(world.run("uninstall claude --sandbox").0, 1, "it needs a terminal");
        assert_eq!(world.read(SETTINGS), with_sandbox);

        assert_eq!(world.converse("uninstall claude --sandbox", &confirm).0, 0);
        assert!(
            !world.read(SETTINGS).contains("SHELL_PREFIX") && world.run("doctor claude").0 == 0
        );
        assert_eq!(world.run("install claude --sandbox --yes").0, 0);
        assert_eq!(world.converse("uninstall claude", &confirm).0, 0);
        assert_eq!(world.read(SETTINGS), original);
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_prefix_of_the_persons_own_is_never_replaced_or_removed() {
    let original = r#"{ "env": { "CLAUDE_CODE_SHELL_PREFIX": "/mine" } }"#;
    let world = World::with(SETTINGS, original);
    let (status, _, error) = world.run("install claude --sandbox --yes");
    assert!(status == 1 && error.contains("is set already"), "{error}");
    assert_eq!(world.run("install claude --yes").0, 0);
    world.converse("uninstall claude", &[("[y/N]", "y")]);
    assert_eq!(world.read(SETTINGS), original);
    assert!(world.run("install codex --sandbox --yes").2.contains("assent exec"));
}
