//! What a verdict records and carries, and the person's answers to it.

use serde_json::{Value, json};

use crate::gate::network;
use crate::world::{CONFIG, World, shell, write};

#[test]
fn a_remembered_answer_survives_a_restart_and_can_be_revoked() {
    let mut world = World::new();
    let session = world.start(json!({}));
    let remember = |world: &World, command, approve| {
        world.call("action.answer", json!({ "seq": world.check(&session, shell(command))["seq"], "approve": approve, "remember": true }))["seq"].clone()
    };
    let (yes, _) = (remember(&world, "make", true), remember(&world, "ninja", false));
    world.restart();
    assert_eq!(world.check(&session, shell("make"))["rule"], format!("remembered: {yes}"));
    assert_eq!(
        ["make", "make install", "ninja"].map(|command| world.verdict(&session, shell(command))),
        ["allow", "ask", "deny"]
    );
    assert_eq!(world.verdict(&world.start(json!({ "workspace": "/" })), shell("make")), "ask");
    world.mode(&session, "plan");
    assert_eq!(
        world.verdict(&session, shell("make")),
        "ask",
        "a yes given while building does not reach into plan"
    );
    world.mode(&session, "build");

    assert!(world.run("permissions").1.contains(&format!("{yes} yes shell make\n")));
    assert_eq!(world.run(&format!("permissions --revoke {yes}")).0, 0);
    assert!(!world.run("permissions").1.contains("shell make"));
    assert_eq!(world.verdict(&session, shell("make")), "ask");
    assert_eq!(
        [world.events_of("action_answered").len(), world.events_of("answer_revoked").len()],
        [2, 1]
    );
}

#[test]
fn an_ask_cannot_be_approved_after_a_tightening_and_lapses_with_the_turn() {
    let world = World::new();
    let session = world.start(json!({}));
    let answer = json!({ "seq": world.check(&session, shell("make"))["seq"], "approve": true });
    world.mode(&session, "plan");
    world.refused("denied", "action.answer", answer.clone());
    world.turn(&session);
    world.refused("closed", "action.answer", answer.clone());
    let agent = world.person.agent(session.as_str().unwrap().parse().unwrap());
    assert!(
        !crate::world::block_on(
            agent.wait_for_answer(serde_json::from_value(answer["seq"].clone()).unwrap())
        )
        .unwrap()
    );
}

#[test]
fn a_receipt_holds_no_secret_and_no_files_contents() {
    let world = World::with(CONFIG, "api_key = 'plum-orchard-lantern'\n");
    let session = world.start(json!({}));
    let straddling = format!("tool {} plum-orchard-lantern", "x".repeat(60));
    let commands = [
        "curl -H 'Authorization: Bearer plum0123456789abc' a.test",
        "X=plum-orchard-lantern tool",
        "cat > a <<EOF\nplum pudding\nEOF",
        "cat > a <<EOF\nplum pudding",
        "bash -c 'cat > a <<EOF\nplum pudding\nEOF'",
        &straddling,
    ];
    let replies = commands
        .map(shell)
        .into_iter()
        .chain([write("../plum-orchard-lantern"), network("https://a.test/plum")])
        .map(|action| world.check(&session, action));
    assert!(!replies.collect::<Value>().to_string().contains("plum"));
    assert!(
        world
            .files("home")
            .iter()
            .all(|(_, bytes)| !String::from_utf8_lossy(bytes).contains("plum"))
    );
}

#[test]
fn the_command_line_checks_and_review_answers() {
    let world = World::new();
    let session = world.start(json!({}));
    assert_eq!(world.run("check shell git status -s").0, 0);
    let (status, shown, _) = world.run("check shell 'make install'");
    assert!(status == 1 && shown.starts_with("ask · it may change things"), "{shown}");
    assert!(world.converse("review", &[("[s]kip?", "a")]).1.contains("│ shell make install"));
    assert_eq!(
        world.verdict(
            &session,
            json!({ "kind": "shell", "command": "make install", "cwd": world.path("project") })
        ),
        "allow"
    );
    world.check(&session, shell("python3 - <<EOF\nshutil.rmtree('src')\nEOF"));
    assert!(world.run("review").1.contains("│ shutil.rmtree('src')"));
}
