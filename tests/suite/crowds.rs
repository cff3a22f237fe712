//! Real processes: many at once, and killed at random.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Lines, Write};
use std::ops::ControlFlow;
use std::process::{Child, ChildStdout, Stdio};
use std::sync::Barrier;
use std::time::Duration;

use assent_service::{Event, Query};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::world::{CONFIG, SETTINGS, World, block_on, count_from, set, shell};

struct Server {
    child: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Server {
    fn start(world: &World, options: &str) -> Self {
        let mut child = world
            .command(&format!("serve --stdio {options}"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self { replies: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    fn send(&mut self, method: &str, params: Value) {
        writeln!(
            self.child.stdin.as_ref().unwrap(),
            "{}",
            json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
        )
        .unwrap();
    }

    /// `None` at the end of the output, or for a line that a kill cut short.
    fn next(&mut self) -> Option<Value> {
        serde_json::from_str(&self.replies.next()?.unwrap()).ok()
    }

    #[track_caller]
    fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        let reply = self.next().unwrap();
        reply.get("result").unwrap_or_else(|| panic!("{reply}")).clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

#[test]
fn sixteen_processes_start_together_lose_nothing_and_decide_each_card_once() {
    const HOME: &str = "--home ../empty";
    let (world, barrier) = (World::new(), Barrier::new(17));
    let work = |number: usize| {
        barrier.wait();
        let mut server = Server::start(&world, HOME);
        let session = server
            .call("session.start", json!({ "workspace": ".", "kind": "interactive" }))["session"]
            .clone();
        server.call("settings.propose", json!({ "session": session, "changes": [set(&format!("profiles.card{number}.shell"), "none")], "reason": "" }));
        let cards = (barrier.wait(), server.call("proposal.list", json!({})), barrier.wait()).1;
        let mut won = 0;
        for (round, card) in cards["proposals"].as_array().unwrap().iter().enumerate() {
            server.send(
                "proposal.decide",
                json!({ "proposal": card["proposal"], "apply_all": true }),
            );
            let reply = server.next().unwrap();
            assert!(
                reply["result"]["rows"][0]["outcome"] == "applied"
                    || reply["error"]["data"]["code"] == "closed",
                "{reply}"
            );
            won += usize::from(reply.get("result").is_some());
            assert_eq!(
                server.call("action.check", json!({ "session": session, "action": shell("ls") }))["verdict"],
                "allow"
            );
            if round % 8 == 0 {
                server.call("settings.set", json!({ "changes": [set(&format!("profiles.own{number}_{round}.shell"), "none")] }));
            }
        }
        won
    };
    let (won, mut subscriber) = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..16).map(|number| scope.spawn(move || work(number))).collect();
        barrier.wait();
        let mut subscriber = Server::start(&world, HOME);
        subscriber.call("log.subscribe", json!({}));
        (0..2).for_each(|_| _ = barrier.wait());
        (workers.into_iter().map(|worker| worker.join().unwrap()).sum::<usize>(), subscriber)
    });
    assert_eq!(
        (won, world.read("empty/config.toml").matches("shell = \"none\"").count()),
        (16, 48)
    );
    let log = world.run(&format!("log --verbose {HOME}")).1;
    assert_eq!(
        (log.matches("proposal_decided").count(), log.matches("outside_edit_seen").count()),
        (16, 0)
    );
    // Nothing has read the subscriber's output so far, and it is more than a pipe holds.
    for seq in 1..=log.lines().count() {
        assert_eq!(subscriber.next().unwrap()["params"]["seq"], seq);
    }
    assert_eq!(world.run(&format!("replay {HOME}")).0, 0);
}

#[test]
fn a_subscriber_that_never_reads_holds_up_neither_writers_nor_checkpoints() {
    let world = World::new();
    let agent = world.person.agent(world.start(json!({})).as_str().unwrap().parse().unwrap());
    let _stalled = world.person.subscribe(&Query::new()).unwrap();
    (0..900).for_each(|_| drop(block_on(agent.begin_turn()).unwrap()));
    let db = rusqlite::Connection::open(world.path("home/log.db")).unwrap();
    assert_eq!(
        db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, i64>(0)).unwrap(),
        0,
        "a reader pins the log"
    );
}

/// `ASSENT_KILLS` sets the number of rounds. A kill is no power loss: the kernel still writes what it was given.
#[test]
fn a_process_killed_at_random_loses_nothing_that_it_acknowledged() {
    let mut rng = TestRng::from_seed(
        RngAlgorithm::ChaCha,
        &count_from("ASSENT_SEED", 1).to_le_bytes().repeat(4),
    );
    let (world, mut mid_write, mut acknowledged) = (World::with(CONFIG, "# mine\n"), 0, 0);
    for round in 0..count_from("ASSENT_KILLS", 12) {
        let mut server = Server::start(&world, "");
        let session =
            server.call("session.start", json!({ "workspace": ".", "target": "codewhale" }));
        let mut replies = Vec::new();
        for step in 0..60 {
            let value = format!("v{round}-{step}");
            match rng.next_u32() % 4 {
                0 => server.send("action.check", json!({ "session": session["session"], "action": shell("ls") })),
                1 => server.send("settings.undo", json!({ "target": "codewhale" })),
                _ => server.send("settings.set", json!({ "target": "codewhale", "changes": [set("model", &*value), set("theme", &*value)] })),
            }
            // Waiting for some replies keeps the calls from all sharing one transaction.
            if step < 6 {
                replies.push(server.next().unwrap());
            }
        }
        std::thread::sleep(Duration::from_micros(u64::from(rng.next_u32() % 40_000)));
        server.child.kill().unwrap();
        replies.extend(std::iter::from_fn(|| server.next()));
        drop(server);

        // This reads the log as the kill left it, with no recovery.
        let logged = || {
            let (mut events, after) =
                (BTreeMap::new(), serde_json::from_value(session["seq"].clone()).unwrap());
            let keep = |event: Event| ControlFlow::Continue(_ = events.insert(event.seq.0, event));
            world.audit().events(&Query::new().after(after), keep).unwrap();
            events
        };
        let left = logged();
        mid_write +=
            u32::from(left.values().last().is_some_and(|event| event.kind == "write_began"));
        for result in replies.iter().filter_map(|reply| reply.get("result")) {
            let data = &left[&result["seq"].as_u64().unwrap()].data;
            assert_eq!(
                [&data["rows"], &data["verdict"]],
                [&result["rows"], &result["verdict"]],
                "round {round}"
            );
            acknowledged += 1;
        }
        let read = |key| {
            serde_json::from_str::<Value>(
                &world.run(&format!("settings get {key} --target codewhale --json")).1,
            )
            .unwrap()["value"]
                .clone()
        };
        assert_eq!(read("model"), read("theme"), "round {round}: both files or neither");
        let kinds: Vec<_> = logged().into_values().map(|event| event.kind).collect();
        assert!(
            !kinds.contains(&"outside_edit_seen".into()) && kinds.last().unwrap() != "write_began",
            "round {round}"
        );
        let expected = ["config.toml", "config.toml.lock", "settings.toml", "settings.toml.lock"];
        assert!(
            world
                .files("codewhale")
                .iter()
                .all(|(path, _)| expected.iter().any(|name| path.ends_with(name))),
            "round {round}"
        );
        assert!(
            world.read(CONFIG).starts_with("# mine\n")
                && (read("theme").is_null() || world.path(SETTINGS).exists())
        );
    }
    assert_eq!(world.audit().replay().unwrap().difference, None);
    assert!(acknowledged > 0);
    println!(
        "{acknowledged} replies were checked; {mid_write} kills fell between a write's intent and its outcome"
    );
}
