//! The console, at a terminal.

use serde_json::json;

use crate::wishes::{command, proposes, says, scripted};
use crate::world::{SETTINGS, World, each, set};

#[test]
fn earlier_messages_keep_their_bytes_across_a_mode_change() {
    let (world, model) =
        scripted(vec![proposes(json!([set("theme", "dark")]), ""), says("Done."), says("Again.")]);
    let typed = [
        ("Agent> ", "/settings I'd like it dark"),
        ("skip?", "a"),
        ("Done.", "/mode plan"),
        ("Plan> ", "undo the last bit"),
        ("Again.", "/SETTINGS undo"),
        ("event 12.", "/settings redo"),
        ("event 14.", "/quit"),
    ];
    let (status, shown) =
        World::converse_with(command(&world, "console --target codewhale"), &typed);
    assert!(status == 0 && shown.contains("Agent · workspace profile"), "{shown}");
    assert_eq!(world.read(SETTINGS), "theme = \"dark\"\n");
    assert!(!world.path("home/contents.db").exists(), "a wish records no files");
    let [_, before, after] = &model.requests()[..] else { panic!() };
    let (earlier, tools) = before.text.split_once("],\"tools\"").unwrap();
    assert!(after.text.starts_with(earlier) && after.text.ends_with(tools));
    assert!(
        !earlier.contains("planning=\\\"plan_only")
            && after.text[earlier.len()..].contains("planning=\\\"plan_only")
    );
}

#[test]
fn it_completes_remembers_no_secret_and_outlives_mistakes() {
    let world = World::new();
    let session = world.start(json!({ "mode": "plan", "kind": "headless" }));
    world.call("session.end", json!({ "session": session }));
    let console = || command(&world, &format!("console --session {}", session.as_str().unwrap()));
    let typed = [
        ("Plan> ", "/set inline_d\t"),
        ("iffs ", "su\t"),
        ("mmary ", ""),
        ("applied", "/set api_key hunter2"),
        ("is a secret", "/nonsense model.api_key hunter2"),
        ("no command", r#"/set --target assent permissions.deny ["shell:a #b"]"#),
        ("shell:a #b\"]\r\n", "/settings --target assent offline"),
        ("settings of assent fit", "/set"),
        ("Usage", "/permissions full\t"),
        ("_access ", ""),
        ("[y/N]", "\u{3}"),
        ("not answered", "/config"),
        ("inline_diffs = ", "/help"),
        ("Answer the questions", "/review"),
        ("Nothing is waiting", "/status"),
        ("Workspace", "/log"),
        ("session resumed", "/quit"),
    ];
    assert_eq!(World::converse_with(console(), &typed).0, 0);
    assert_eq!(
        (world.read(SETTINGS), world.state(&session)["profile"].clone()),
        ("inline_diffs = \"summary\"\n".into(), json!("workspace"))
    );
    assert_eq!(
        each(&json!(world.events_of("settings_applied")), "session"),
        json!([session, session])
    );
    assert!(!world.read("home/console.history").contains("hunter2"));
    assert_eq!(
        World::converse_with(console(), &[("Plan> ", "\u{1b}[A"), ("session resumed", "/quit")]).0,
        0
    );
    assert_eq!(world.run("console").0, 2);
}
