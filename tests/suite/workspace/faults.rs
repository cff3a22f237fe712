//! Crashes and full disks at each step of a look and of an undo.

use std::time::Duration;

use assent_service::Person;
use serde_json::json;

use super::{Project, Tree};
use crate::crashes::{Fault, fail_at};
use crate::world::shell;

/// With the files as they were before the agent's turn.
fn after_a_turn() -> (Project, Tree) {
    let project =
        Project::after("mkdir src; echo 1 >src/a; echo 1 >b; ln -s b link; chmod 555 src");
    let before = project.tree();
    project
        .turn("chmod 755 src; rm -r src link; echo 2 >b; mkdir new; echo 2 >new/c; chmod 555 new");
    (project, before)
}

#[test]
fn after_a_crash_at_any_step_an_undo_has_either_not_begun_or_is_finished() {
    for nth in 0.. {
        let (mut project, before) = after_a_turn();
        let (after, params) = (project.tree(), project.with_session(json!({})));
        if fail_at(&mut project.world, Fault::Crash, ("", nth), "files.undo", params).is_none() {
            return assert!(nth > 15);
        }
        let has_begun = !project.world.events_of("files_write_began").is_empty();
        project.world.call("session.list", json!({}));
        assert_eq!(&project.tree(), if has_begun { &before } else { &after }, "step {nth}");
        if has_begun {
            project.call("files.redo", json!({}));
            assert_eq!(project.tree(), after, "step {nth}");
        }
    }
}

#[test]
fn after_a_full_disk_at_any_step_the_undo_can_be_made_again() {
    for fault in [Fault::FullDisk, Fault::Hiccup] {
        for nth in 0.. {
            let (mut project, before) = after_a_turn();
            let params = project.with_session(json!({}));
            let Some(was_acknowledged) =
                fail_at(&mut project.world, fault, ("", nth), "files.undo", params.clone())
            else {
                break;
            };
            if !was_acknowledged {
                let _ = project.world.try_call("files.undo", params);
                // A folder that is there keeps its mode, also if the undo failed to set it.
                project.sh("chmod 555 src");
            }
            assert_eq!(project.tree(), before, "{fault:?} at step {nth}");
            assert_eq!(project.world.audit().replay().unwrap().difference, None);
        }
    }
}

#[test]
fn what_the_person_writes_between_a_crash_and_its_recovery_stays() {
    let (mut project, _) = after_a_turn();
    let params = project.with_session(json!({}));
    fail_at(&mut project.world, Fault::Crash, ("rename", 0), "files.undo", params).unwrap();
    project.sh("echo mine >b");
    project.world.call("session.list", json!({}));

    assert_eq!(project.sh("cat b src/a; ls -A"), "mine\n1\nb\nlink\nsrc\n");
    let error = &project.world.events_of("files_undone")[0]["data"]["error"];
    assert!(error.as_str().unwrap().starts_with("b was not written"), "{error}");
}

#[test]
fn a_look_that_meets_a_full_disk_does_not_stop_the_agent_and_its_gap_is_recorded() {
    let mut project = Project::after("echo 1 >a");
    project.world.turn(&project.session);
    project.sh("echo 2 >a");
    let params = project.with_session(json!({ "action": shell("make") }));
    let reply = fail_at(&mut project.world, Fault::FullDisk, ("store", 0), "action.check", params);

    assert_eq!(reply, Some(true));
    assert_eq!(project.world.events_of("files_missed")[0]["data"]["reason"], "look_failed");
    let warnings = project.call("status.get", json!({}))["warnings"].to_string();
    assert!(warnings.contains("may not be undoable"), "{warnings}");
    assert_eq!(project.uncovered(), [".: look_failed"]);
}

#[test]
fn a_look_that_runs_out_of_time_takes_nothing_for_deleted_and_later_ones_catch_up() {
    let mut project = Project::after("mkdir src; echo 1 >src/a; echo 1 >b");
    let before = project.tree();
    let hurried = project.world.options.clone().patience(Duration::ZERO);
    project.world.person = Person::open(hurried).unwrap();
    project.turn("echo 1 >b");
    assert_eq!(project.world.events_of("files_missed").len(), 1);

    project.world.restart();
    project.refused("nothing_to_undo", "files.undo", json!({ "all": true }));
    project.turn("rm -r src");
    assert_eq!(project.changes(), ["src/a: deleted"]);
    project.undo();
    assert_eq!(project.tree(), before);
}

#[test]
fn a_repeated_request_undoes_only_once() {
    let project = Project::after("echo 0 >a");
    project.turn("echo 1 >a");
    project.turn("echo 2 >a");
    let undo = || project.call("files.undo", json!({ "request_id": "once" }));
    assert_eq!(undo(), undo());
    assert_eq!(project.sh("cat a"), "1\n");
}
