//! The index and the cache's lookups give what reading the whole log would, whatever becomes of them.

use std::os::unix::fs::PermissionsExt;

use assent_core::view::open_asks;
use assent_service::{Query, Seq, Snapshot};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::replay_property::{step, take};
use crate::world::{World, block_on, each, seeded, shell};

const INDEX: &str = "home/index.db";

/// Random work that is several snapshots long. Its steps read the index, so that is filled piece by piece.
fn long_history(mut after_each_step: impl FnMut(&World)) -> World {
    let mut world = World::new();
    world.start(json!({}));
    let mut runner = TestRunner::new(seeded(1));
    while world.audit().length().unwrap() < Seq(600) {
        take(&mut world, step().new_tree(&mut runner).unwrap().current());
        after_each_step(&world);
    }
    world
}

fn events(world: &World, query: &Query) -> Vec<u64> {
    let events = block_on(world.person.read_log(query.clone(), usize::MAX)).unwrap();
    events.iter().map(|event| event.seq.0).collect()
}

#[test]
fn each_position_and_each_filter_is_as_a_fold_from_the_first_event_has_it() {
    let world = long_history(|_| {});
    let (audit, all) = (world.audit(), world.events());
    let all = all.as_array().unwrap();
    let sessions = audit.sessions().unwrap();
    for position in (0..=600).step_by(37).chain([255, 256, 257, 512]).map(Seq) {
        let whole = audit.state_at(position).unwrap();
        for listed in sessions.iter().step_by(5) {
            let session = Some(listed.session);
            assert_eq!(audit.snapshot(session, position).unwrap(), Snapshot::of(&whole, session));
        }
    }

    let whole = audit.state_at(audit.length().unwrap()).unwrap();
    let such = |is_wanted: &dyn Fn(&Value) -> bool| -> Vec<u64> {
        all.iter()
            .filter(|event| is_wanted(event))
            .map(|event| event["seq"].as_u64().unwrap())
            .collect()
    };
    for listed in &sessions {
        let is_within = |event: &Value| {
            let id = event["session"].as_str().map(|id| id.parse().unwrap());
            id.is_some_and(|id| whole.sessions.is_within(id, listed.session))
        };
        let family = Query::new().session_and_children(listed.session);
        assert_eq!(events(&world, &family), such(&is_within));
        assert_eq!(
            events(&world, &family.kind("action_checked")),
            such(&|event| is_within(event) && event["kind"] == "action_checked")
        );
    }
    for time in [&all[100]["at"], &all[400]["at"]].map(|at| at.as_str().unwrap()) {
        let since = Query::new().since(time.parse().unwrap());
        assert_eq!(events(&world, &since), such(&|event| event["at"].as_str().unwrap() >= time));
        let last = such(&|event| event["at"].as_str().unwrap() <= time).pop().unwrap();
        assert_eq!(audit.position_at(time.parse().unwrap()).unwrap(), Seq(last));
    }
}

#[test]
fn a_process_that_has_loaded_no_session_finds_what_waits_and_what_runs() {
    let mut steps = 0;
    long_history(|world| {
        steps += 1;
        if steps % 20 != 0 {
            return;
        }
        let fresh = || assent_service::Person::open(world.options.clone()).unwrap();
        let status = block_on(fresh().status(None)).unwrap();
        let whole = world.audit().state_at(world.audit().length().unwrap()).unwrap();
        assert_eq!(status.asks, open_asks(&whole.sessions));
        let waiting = whole.sessions.iter().filter(|session| session.waiting_plan.is_some());
        assert_eq!(status.plans.len(), waiting.count());
        for session in whole.sessions.iter().take(3) {
            let children = block_on(fresh().status(Some(session.id))).unwrap().children;
            assert_eq!(children.len(), whole.sessions.running_descendants(session.id).len());
        }
    });
}

#[test]
fn an_index_that_is_gone_damaged_foreign_or_out_of_reach_changes_no_answer() {
    let world = long_history(|_| {});
    let answers = || {
        let lines =
            ["session list --json", "log --session 00000003", "why 590", "show --at 300", "stats"];
        lines.map(|line| world.run(line)).map(|(status, output, error)| {
            assert_eq!(status, 0, "{error}");
            output
        })
    };
    let before = answers();
    assert_eq!(world.path(INDEX).metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let other = World::new();
    other.start(json!({ "mode": "yolo" }));
    other.run("session list");
    let whole = std::fs::read(world.path(INDEX)).unwrap();
    for bytes in [
        b"not an index".repeat(500),
        whole[..whole.len() / 2].to_vec(),
        std::fs::read(other.path(INDEX)).unwrap(),
    ] {
        world.write(INDEX, bytes);
        assert_eq!(answers(), before);
    }
    std::fs::remove_file(world.path(INDEX)).unwrap();
    assert_eq!(answers(), before);
    // Nothing can be written in its place, as in a folder that is read-only.
    std::fs::remove_file(world.path(INDEX)).unwrap();
    std::fs::create_dir(world.path(INDEX)).unwrap();
    assert_eq!(answers(), before);
}

#[test]
fn readers_that_start_together_on_an_unindexed_log_agree() {
    let world = long_history(|_| {});
    let expected = world.run("stats --json");
    std::fs::remove_file(world.path(INDEX)).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| assert_eq!(world.run("stats --json"), expected));
        }
    });
}

#[test]
fn an_event_that_is_altered_after_it_was_indexed_is_found_by_what_shows_it() {
    let world = World::new();
    let (session, other) = (world.start(json!({})), world.start(json!({})));
    let seq = world.check(&session, shell("make"))["seq"].clone();
    for _ in 0..600 {
        world.check(&other, shell("ls"));
    }
    assert_eq!(world.run("session list").0, 0);
    world.tamper(&format!(
        "UPDATE events SET data = replace(data, 'make', 'true') WHERE seq = {seq}"
    ));
    let id = session.as_str().unwrap();
    for line in [
        "log".into(),
        format!("why {seq}"),
        format!("show --at {seq}"),
        "stats".into(),
        "log".into(),
        "summary".into(),
        "report".into(),
    ] {
        let (status, _, error) = world.run(&format!("{line} --session {id}"));
        assert!(
            status == 1 && error.contains(&format!("damaged at event {seq}")),
            "{line}: {error}"
        );
    }
}

#[test]
fn a_log_whose_tail_was_cut_is_indexed_again() {
    let world = World::new();
    let first = world.start(json!({}));
    world.start(json!({}));
    assert_eq!(world.run("session list").1.matches("no title").count(), 2);
    world.tamper("DELETE FROM events WHERE seq = 4");
    let listed: Value =
        serde_json::from_str(&world.run("session list --limit 5 --json").1).unwrap();
    assert_eq!(each(&listed["sessions"], "session"), json!([first]));
}
