//! What is kept of the files' contents, and what happens when they are gone.

use serde_json::json;

use super::Project;
use crate::world::set;

const DAY: u64 = 24 * 60 * 60;

#[test]
fn old_contents_are_pruned_and_named_and_newer_ones_can_still_be_undone() {
    let project = Project::after("head -c 300000 /dev/urandom >old; echo 1 >new");
    project.turn("rm old; echo x >made");
    project.world.pass_seconds(10 * DAY);
    project.turn("rm new");
    assert_eq!(project.world.call("files.gc", json!({}))["freed_bytes"], 0);
    project.world.pass_seconds(5 * DAY);
    assert!(project.world.call("files.gc", json!({}))["freed_bytes"].as_u64() > Some(290_000));

    assert_eq!(project.changes(), ["made: added", "old: deleted", "new: deleted"]);
    assert_eq!(project.uncovered(), ["made: pruned", "old: pruned"]);
    project.undo();
    assert!(project.refused("not_reversible", "files.undo", json!({})).contains("old: "));
    assert_eq!(project.sh("ls"), "made\nnew\n");
}

#[test]
fn a_turn_prunes_what_is_too_old_and_keeps_the_present() {
    let project = Project::after("echo 1 >a; echo 1 >b; sleep 0.1");
    project.turn("rm a");
    project.world.pass_seconds(16 * DAY);
    project.turn("rm b");
    assert_eq!(project.world.events_of("files_pruned").len(), 1);
    project.undo();
    assert_eq!(project.sh("ls; cat b"), "b\n1\n");
}

#[test]
fn a_full_store_gives_up_the_oldest_turns_and_names_a_file_that_finds_no_room() {
    let project = Project::after("");
    project.world.apply("assent", set("files.max_store_mb", 1));
    for _ in 0..8 {
        project.turn("head -c 200000 /dev/urandom >a");
    }
    let before = project.tree();
    project.turn("rm a");
    project.undo();
    assert_eq!(project.tree(), before);

    project.turn("head -c 2000000 /dev/urandom >large");
    assert!(project.uncovered().contains(&"large: store_full".to_owned()));
    assert!(project.world.path("home/contents.db").metadata().unwrap().len() < 1_200_000);
}

#[test]
fn deleting_the_store_harms_only_the_undo_of_what_came_before() {
    let project = Project::after("echo 1 >a; echo 1 >b");
    project.turn("rm a; echo x >made");
    std::fs::remove_file(project.world.path("home/contents.db")).unwrap();

    project.refused("not_reversible", "files.undo", json!({}));
    assert_eq!(project.changes(), ["a: deleted", "made: added"]);
    for command in ["verify", "replay", "log", "show"] {
        assert_eq!(project.world.run(command).0, 0, "{command}");
    }
    project.turn("rm b");
    project.undo();
    assert_eq!(project.sh("ls"), "b\nmade\n");
}

#[test]
fn a_damaged_store_stops_no_agent_and_says_what_to_do() {
    let project = Project::after("echo 1 >a");
    project.world.write("home/contents.db", "not a database, though long enough to have a header");
    project.turn("rm a");
    let error = project.world.try_call("files.undo", project.with_session(json!({}))).unwrap_err();
    assert!(error["data"]["hint"].as_str().unwrap().contains("delete it"), "{error}");
}
