//! The log: its chain, its cache, request ids and subscriptions.

use assent_service::{Person, Query, Seq, StartSession};
use serde_json::json;
use tokio_stream::StreamExt;

use crate::world::{World, block_on, set};

#[test]
fn the_table_refuses_update_delete_and_replace() {
    let world = World::new();
    world.start(json!({}));
    let db = rusqlite::Connection::open(world.path("home/log.db")).unwrap();
    for sql in [
        "UPDATE events SET kind = 'x'",
        "DELETE FROM events",
        "REPLACE INTO events SELECT * FROM events",
    ] {
        assert!(db.execute(sql, []).unwrap_err().to_string().contains("append-only"));
    }
}

#[test]
fn a_change_to_any_column_breaks_the_chain_at_that_event() {
    for change in [
        "id = 'x'",
        "at = '2020-01-01T00:00:00Z'",
        "session = NULL",
        "actor = 'model:rust'",
        "kind = 'x'",
        "v = 2",
        "data = '{}'",
        "request = ''",
        "hash = 1",
        "seq = 9",
    ] {
        let world = World::new();
        world.turn(&world.start(json!({})));
        world.tamper(&format!("UPDATE events SET {change} WHERE seq = 3"));
        let (status, _, error) = world.run("verify");
        assert!(status == 1 && error.contains("damaged at event 3"), "{change}: {error}");
    }
}

#[test]
fn an_event_from_a_newer_version_stops_decisions_but_not_reading() {
    for (kind, v) in [("all_revoked", 1), ("session_ended", 2)] {
        let world = World::new();
        let session = world.start(json!({}));
        let log = assent_store::Log::open(&world.path("home/log.db")).unwrap();
        let mut record =
            assent_store::Record { kind: kind.into(), v, ..log.get(3).unwrap().unwrap() };
        log.head().unwrap().extend(&mut record);
        log.append(&record).unwrap();
        assert!(
            world
                .refused("damaged_log", "turn.begin", json!({ "session": session }))
                .contains("event 4")
        );
        assert_eq!(world.events()[3]["kind"], kind);
        assert_eq!(world.run("log").1.lines().count(), 4);
    }
}

#[test]
fn a_newer_format_is_refused() {
    let world = World::new();
    world.tamper("PRAGMA user_version = 2");
    assert!(Person::open(world.options.clone()).unwrap_err().to_string().contains("format 2"));
}

#[test]
fn a_repeated_request_gives_the_first_result_even_after_a_restart() {
    let mut world = World::new();
    let session = world.start(json!({}));
    let card = world.propose(&session, json!([set("locale", "fr")]))["proposal"].clone();
    let mut requests = [
        ("session.start", json!({ "workspace": "." })),
        ("turn.begin", json!({ "session": session })),
        (
            "settings.propose",
            json!({ "session": session, "changes": [set("theme", "a")], "reason": "" }),
        ),
        ("proposal.decide", json!({ "proposal": card, "apply_all": true })),
        ("settings.set", json!({ "session": session, "changes": [set("theme", "b")] })),
        ("settings.undo", json!({ "session": session })),
        ("mode.set", json!({ "session": session, "mode": "plan" })),
        ("session.end", json!({ "session": session })),
    ];
    requests.iter_mut().for_each(|(method, params)| params["request_id"] = (*method).into());
    let all = |world: &World| requests.clone().map(|(method, params)| world.call(method, params));
    let (first, events) = (all(&world), world.events());
    world.restart();
    assert_eq!((all(&world), world.events()), (first, events));
    world.refused(
        "request_reused",
        "mode.set",
        json!({ "session": session, "mode": "yolo", "request_id": "mode.set" }),
    );
}

#[test]
fn a_subscription_resumes_with_no_gap_or_repeat_while_others_write() {
    let world = World::new();
    let write = || {
        let person = Person::open(world.options.clone()).unwrap();
        block_on(async {
            let start = StartSession::new(world.path("project"));
            let agent = person.agent(person.start_session(start).await.unwrap().session);
            for _ in 0..150 {
                agent.begin_turn().await.unwrap();
            }
        });
    };
    let seen = std::thread::scope(|scope| {
        (0..3).for_each(|_| drop(scope.spawn(write)));
        let mut seen = vec![];
        for count in [100, 300, 55] {
            let events =
                world.person.subscribe(&Query::new().after(Seq(seen.len() as u64))).unwrap();
            seen.extend(block_on(
                events.take(count).map(|event| event.unwrap().seq.0).collect::<Vec<_>>(),
            ));
        }
        seen
    });
    assert_eq!(seen, (1..=world.audit().verify().unwrap().length).collect::<Vec<_>>());
}

#[test]
fn cached_state_that_is_gone_damaged_or_from_another_version_changes_no_answer() {
    let mut world = World::new();
    let sessions = ["plan", "build", "yolo"].map(|mode| world.start(json!({ "mode": mode })));
    for sql in [
        "SELECT body FROM cache",
        r#"UPDATE cache SET body = CAST(replace(body, '"plan"', '"build"') AS BLOB)"#,
        "DELETE FROM cache WHERE name != 'state'",
        "DELETE FROM cache WHERE name = 'state'",
        "UPDATE cache SET seq = seq - 1",
        "UPDATE cache SET seal = randomblob(32)",
        "UPDATE cache SET body = (SELECT body FROM cache WHERE name != 'state' ORDER BY name DESC)",
        "DROP TABLE cache; CREATE TABLE cache (other_shape)",
        "DROP TABLE cache",
    ] {
        sessions.iter().cycle().take(12).for_each(|session| drop(world.turn(session)));
        let answers =
            |world: &World| (world.state(&sessions[0]), world.call("session.list", json!({})));
        let before = answers(&world);
        world.tamper(sql);
        world.restart();
        assert_eq!(answers(&world), before, "{sql}");
    }
}

#[test]
fn a_session_that_another_process_cached_later_is_not_folded_twice() {
    let mut world = World::new();
    let (idle, busy) = (world.start(json!({})), world.start(json!({})));
    (0..8).for_each(|_| drop(world.turn(&idle)));
    world.restart();
    world.state(&idle);
    world.refused(
        "unknown_session",
        "turn.begin",
        json!({ "session": uuid::Uuid::max().to_string() }),
    );
    let early = world.person.clone();
    world.restart();
    let asked = world.check(&busy, crate::world::shell("make"));
    world.call("action.answer", json!({ "seq": asked["seq"], "approve": true, "remember": true }));
    (0..8).for_each(|_| drop(world.turn(&busy)));
    let state = block_on(early.live_state()).unwrap();
    assert_eq!(state, world.audit().state_at(state.state.seq).unwrap());
}

#[test]
fn an_edit_of_the_same_length_to_a_long_settled_file_is_seen_at_once() {
    let world = World::with(crate::world::OWN, "permissions.network = 'ask' \n");
    let session = world.start(json!({}));
    std::thread::sleep(std::time::Duration::from_millis(3_100));
    assert_eq!(
        [(); 2].map(|()| world.turn(&session)["capabilities"]["network"].clone()),
        ["ask"; 2]
    );
    world.write(crate::world::OWN, "permissions.network = 'none'\n");
    assert_eq!(world.turn(&session)["capabilities"]["network"], "none");
}
