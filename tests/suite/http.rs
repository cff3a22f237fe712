//! The HTTP door: tokens, origins, streams and limits.

use std::io::{BufRead, Read};

use serde_json::{Value, json};

use crate::server::{Server, bearer, reply, request};
use crate::world::{World, each, set, shell};

fn agent_token(server: &Server, session: &Value) -> String {
    server.call("token.create", json!({ "session": session }))["token"].as_str().unwrap().into()
}

#[test]
fn every_method_refuses_no_token_a_wrong_one_and_an_agent_outside_its_role_or_session() {
    let world = World::new();
    world.pass_seconds(1 << 32);
    let (parent, other) = (world.start(json!({})), world.start(json!({})));
    let spawn = |session: &Value| {
        world.call("session.spawn", json!({ "session": session, "role": "code" }))["session"]
            .clone()
    };
    let (own, sibling) = (spawn(&parent), spawn(&parent));
    let cards = [&parent, &other]
        .map(|session| world.propose(session, json!([set("theme", "dark")]))["proposal"].clone());
    let (grandchild, server) = (spawn(&own), Server::start(&world, ""));
    let (token, events) = (agent_token(&server, &own), world.events());
    let wrong = format!(
        "{}{}",
        &server.token[..server.token.len() - 1],
        if server.token.ends_with('0') { 1 } else { 0 }
    );

    let methods = server.call("rpc.discover", json!({}))["methods"].clone();
    assert!(methods.as_array().unwrap().len() > 35);
    for method in methods.as_array().unwrap() {
        let name = method["name"].as_str().unwrap();
        assert_eq!(server.send("POST /rpc", "", &request(name, json!({}))).0, 401, "{name}");
        for wrong in ["", "../../lock", &wrong, &server.token[..23]] {
            assert_eq!(server.rpc(wrong, name, json!({})).0, 401, "{name}");
        }
        let is_agents = method["tags"][0]["name"] == "agent";
        let unknown = json!(uuid::Uuid::max());
        for (at, session) in [&parent, &other, &sibling, &unknown, &own]
            .into_iter()
            .enumerate()
            .filter(|(at, _)| *at < 4 || !is_agents)
        {
            let samples = json!({
                "session": session, "child": grandchild, "role": "explore", "text": "x", "action": shell("ls"), "seq": 1, "query": "x", "words": ["ls"], "key": "theme",
                "changes": [set("theme", "x")], "reason": "", "proposal": cards.get(at).unwrap_or(&json!("p999")),
            });
            let wanted = method["params"]
                .as_array()
                .unwrap()
                .iter()
                .filter_map(|parameter| parameter["name"].as_str());
            let params =
                wanted.filter_map(|name| Some((name, samples.get(name)?.clone()))).collect();
            assert_eq!(
                server.rpc(&token, name, params).1["error"]["data"]["code"],
                "denied",
                "{name} for {session}"
            );
        }
    }
    for route in
        ["GET /events".into(), format!("GET /page/timeline?session={}", own.as_str().unwrap())]
    {
        assert_eq!(
            [String::new(), bearer(&wrong), bearer(&token)]
                .map(|headers| server.send(&route, &headers, "").0),
            [401, 401, 403]
        );
    }
    assert_eq!(world.events(), events);

    for session in [&own, &grandchild] {
        assert_eq!(
            server
                .rpc(&token, "action.check", json!({ "session": session, "action": shell("ls") }))
                .1["result"]["verdict"],
            "allow"
        );
    }
    let read = |params| server.rpc(&token, "settings.read", params).1;
    assert_eq!(read(json!({ "key": "theme" }))["result"]["key"], "theme");
    assert_eq!(
        read(json!({ "key": "model", "target": "codex" }))["error"]["data"]["code"],
        "denied"
    );
}

#[test]
fn a_token_is_stored_nowhere_lasts_until_revoked_and_a_servers_own_dies_with_it() {
    let world = World::new();
    let (session, first) = (world.start(json!({})), Server::start(&world, ""));
    assert!(first.rpc(&first.token, "token.create", json!({})).1["error"].is_object());
    let (token, printed) = (agent_token(&first, &session), first.token.clone());
    first.call(
        "action.check",
        json!({ "session": session, "action": shell(&format!("echo {token} u%3D{printed}")) }),
    );
    drop(first);
    for (path, bytes) in world.files("") {
        assert!(
            [&token, &printed]
                .iter()
                .all(|token| !String::from_utf8_lossy(&bytes).contains(&token[24..])),
            "{path:?}"
        );
    }
    assert!(world.read("trace").contains("method=action.check"));

    let server = Server::start(&world, "");
    let get = |token: &str| server.rpc(token, "session.get", json!({ "session": session })).0;
    assert_eq!((get(&token), get(&printed)), (200, 401));
    let asked = world.check(&session, shell("make"));
    let waiting = server.open(
        "POST /rpc",
        &bearer(&token),
        &request("action.wait", json!({ "session": session, "seq": asked["seq"] })),
    );
    assert!(world.run("token list").1.contains(&format!("{}  ", &token[7..23])));
    assert_eq!(world.run(&format!("token revoke {}", &token[7..23])).0, 0);
    assert_eq!((get(&token), reply(waiting).0), (401, 401));
    assert_eq!(world.run("token create --person").0, 1);
}

#[test]
fn an_agent_cannot_use_up_another_callers_request_ids() {
    let world = World::new();
    let server = Server::start(&world, "");
    let sessions = [(); 3].map(|()| world.start(json!({})));
    let tokens = [
        agent_token(&server, &sessions[0]),
        agent_token(&server, &sessions[1]),
        server.token.clone(),
    ];
    for (session, token) in sessions.iter().zip(&tokens).cycle().take(6) {
        let reply =
            server.rpc(token, "turn.begin", json!({ "session": session, "request_id": "1" })).1;
        assert_eq!(reply["result"]["turn"], 1, "{reply}");
    }
}

#[test]
fn another_host_or_origin_and_a_large_body_are_refused() {
    let world = World::new();
    let server = Server::start(&world, "--name Assent.example");
    let (own, list) =
        (format!("Origin: http://{}\r\n", server.address), request("session.list", json!({})));
    for (headers, status) in [
        ("", 200),
        (&own, 200),
        ("Host: LOCALHOST:1\r\n", 200),
        ("Host: assent.example\r\nOrigin: https://assent.example\r\n", 200),
        ("Host: elsewhere.example\r\nOrigin: http://elsewhere.example\r\n", 403),
        ("Host: localhost.elsewhere.example\r\n", 403),
        ("Host: a@localhost\r\n", 403),
        ("Origin: http://127.0.0.1:1\r\n", 403),
        ("Origin: null\r\n", 403),
    ] {
        assert_eq!(
            server.send("POST /rpc", &(bearer(&server.token) + headers), &list).0,
            status,
            "{headers}"
        );
        assert_eq!(
            ["GET /", "GET /health"].map(|route| server.send(route, headers, "").0),
            [status; 2]
        );
    }
    let post = |body: &str| server.send("POST /rpc", &bearer(&server.token), body);
    assert_eq!(post(&" ".repeat((1 << 20) + 1)).0, 413);
    assert_eq!(post(r#"{"jsonrpc":"2.0","method":"session.list"}"#), (204, String::new()));
    assert!(
        post("{").1.contains("-32700")
            && post(&request("log.subscribe", json!({}))).1.contains("/events")
    );
}

#[test]
fn connections_past_the_bound_wait_for_room() {
    let world = World::new();
    let server = Server::start(&world, "");
    let idle = (0..256).map(|_| {
        let mut stream = std::net::TcpStream::connect(&server.address).unwrap();
        std::io::Write::write_all(&mut stream, b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n")
            .unwrap();
        stream.read_exact(&mut [0]).map(|()| stream).unwrap()
    });
    let (idle, mut late) = (idle.collect::<Vec<_>>(), server.open("GET /health", "", ""));
    late.get_ref().set_read_timeout(Some(std::time::Duration::from_millis(300))).unwrap();
    assert!(late.fill_buf().is_err());
    drop(idle);
    late.get_ref().set_read_timeout(None).unwrap();
    assert_eq!(reply(late).0, 200);
}

#[test]
fn a_stream_resumes_after_a_stop_or_a_kill_with_no_gap_or_repeat() {
    let world = World::new();
    let (session, mut seen) = (world.start(json!({})), Vec::<Value>::new());
    for round in 0..3 {
        let server = Server::start(&world, "");
        let last = seen
            .last()
            .map(|event| format!("Last-Event-ID: {}\r\n", event["seq"]))
            .unwrap_or_default();
        let mut lines = server
            .open("GET /events?after=0", &(bearer(&server.token) + &last), "")
            .lines()
            .map_while(Result::ok);
        (0..300).for_each(|_| drop(world.turn(&session)));
        let wanted = world.events().as_array().unwrap().len() - [150, 1, 0][round];
        while seen.len() < wanted {
            let event: Value = lines
                .find_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok())
                .unwrap();
            seen.push(event);
        }
        assert_eq!(
            server.send("GET /events", &(bearer(&server.token) + "Last-Event-ID: 99999\r\n"), "").0,
            400
        );
        if round == 0 {
            assert_eq!(server.stop(), Some(0));
            assert!(lines.count() > 0 && world.run("token list").1.contains("no tokens"));
        }
    }
    assert_eq!(json!(seen), world.events());
}

#[test]
fn stopping_ends_a_wait_and_cancels_nothing() {
    let world = World::new();
    let server = Server::start(&world, "");
    let session = server
        .call("session.start", json!({ "workspace": "/srv", "kind": "interactive" }))["session"]
        .clone();
    let card = server.call(
        "settings.propose",
        json!({ "session": session, "changes": [set("model.name", "a")], "reason": "" }),
    );
    let waiting = server.open(
        "POST /rpc",
        &bearer(&agent_token(&server, &session)),
        &request("proposal.wait", json!({ "proposal": card["proposal"] })),
    );
    server.call("proposal.list", json!({}));
    assert_eq!(server.stop(), Some(0));
    assert!(reply(waiting).1.contains("wait again"));
    assert_eq!(
        each(&world.call("proposal.list", json!({}))["proposals"], "status"),
        json!(["pending"])
    );
}

#[test]
fn the_description_in_the_manual_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/openrpc.json");
    let description = World::new().call("rpc.discover", json!({}));
    if std::env::var_os("INSTA_UPDATE").is_some_and(|how| how == "always") {
        std::fs::write(path, format!("{description:#}\n")).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == format!("{description:#}\n"),
        "INSTA_UPDATE=always writes it anew"
    );
    for method in description["methods"].as_array().unwrap() {
        assert!(
            include_str!("../../docs/api.md")
                .contains(&format!("`{}`", method["name"].as_str().unwrap())),
            "{}",
            method["name"]
        );
    }
}

#[test]
#[ignore = "needs Python"]
fn the_manuals_python_client_runs() {
    let world = World::new();
    let (session, server) = (world.start(json!({ "mode": "plan" })), Server::start(&world, ""));
    let program = include_str!("../../docs/http.md")
        .split("```python\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let mut python = std::process::Command::new("python3");
    python.args([
        "-I",
        "-S",
        "-c",
        program,
        &format!("http://{}", server.address),
        session.as_str().unwrap(),
    ]);
    let output = python.env("ASSENT_TOKEN", agent_token(&server, &session)).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success()
            && printed.contains("plan_only")
            && printed.contains("git status: allow\nrm -r build: deny"),
        "{output:?}"
    );
}
