//! JSON-RPC's framing, and its description.

use std::io::Write;

use serde_json::{Value, json};

use crate::server::over_stdio;
use crate::world::{World, set};

#[test]
fn a_malformed_request_gets_a_clear_error_and_the_next_is_served() {
    let world = World::new();
    let call = |method: &str, params: &str| {
        format!(r#"{{"jsonrpc":"2.0","id":1,"method":"{method}","params":{params}}}"#).into_bytes()
    };
    let nested = |depth| {
        call("session.list", &format!("{}1{}", r#"{"a":"#.repeat(depth), "}".repeat(depth)))
    };
    for (line, number, code) in [
        (b"{oops".to_vec(), -32700, "invalid_request"),
        (b"\"\xff\"".to_vec(), -32700, "invalid_request"),
        (b"[]".to_vec(), -32600, "invalid_request"),
        (br#"{"id":1,"method":"session.list"}"#.to_vec(), -32600, "invalid_request"),
        (call("session.lisp", "{}"), -32601, "invalid_request"),
        (call("session.list", "[]"), -32602, "invalid_request"),
        (call("session.list", r#"{"extra":1}"#), -32602, "invalid_request"),
        (call("session.start", r#"{"workspace":".","mdoe":"plan"}"#), -32602, "invalid_request"),
        (call("turn.begin", "{}"), -32602, "invalid_request"),
        (call("turn.begin", r#"{"session":"nope"}"#), -32000, "unknown_session"),
        (vec![b'x'; 3 << 20], -32600, "too_large"),
        (nested(65), -32600, "too_large"),
        (nested(5_000), -32600, "too_large"),
    ] {
        let replies = world.serve(
            &[&line[..], b"\r\n\n", "\u{feff}".as_bytes(), &call("session.list", "null")].concat(),
        );
        assert_eq!(
            [&replies[0]["error"]["code"], &replies[0]["error"]["data"]["code"]],
            [&json!(number), &json!(code)],
            "{replies:?}"
        );
        assert_eq!((&replies[1]["result"], replies.len()), (&json!({ "sessions": [] }), 2));
    }
}

#[test]
fn a_notification_runs_and_gets_no_reply() {
    let world = World::new();
    assert!(
        world
            .serve(br#"{"jsonrpc":"2.0","method":"session.start","params":{"workspace":"."}}"#)
            .is_empty()
    );
    assert_eq!(world.events_of("session_started").len(), 1);
}

#[test]
fn over_stdio_a_wait_blocks_nothing_and_other_processes_events_arrive() {
    let world = World::new();
    let session = world.start(json!({}));
    let (mut server, mut input, mut lines) = over_stdio(&world);
    let mut send = |id: u32, method, params: Value| {
        writeln!(
            input,
            "{}",
            json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
        )
        .unwrap()
    };
    let mut next = || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap();

    send(
        1,
        "settings.propose",
        json!({ "session": session, "changes": [set("theme", "dark")], "reason": "" }),
    );
    let card = next()["result"].clone();
    send(2, "proposal.wait", json!({ "proposal": card["proposal"] }));
    send(3, "log.subscribe", json!({ "after": card["seq"] }));
    assert_eq!(next(), json!({ "jsonrpc": "2.0", "id": 3, "result": {} }));
    world.turn(&session);
    for kind in ["files_seen", "turn_began"] {
        let event = next();
        assert_eq!([&event["method"], &event["params"]["kind"]], ["log.event", kind]);
    }

    world.call("proposal.decide", json!({ "proposal": card["proposal"], "apply_all": true }));
    let answer = std::iter::repeat_with(next).find(|reply| reply["id"] == 2).unwrap();
    assert_eq!(answer["result"]["rows"][0]["outcome"], "applied");
    assert_eq!(world.events_of("proposal_made")[0]["actor"], "model:stdio");
    drop(input);
    assert!(server.wait().unwrap().success());
}
