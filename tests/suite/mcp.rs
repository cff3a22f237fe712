//! The MCP door, in both styles of the protocol.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::hosted::Hosted;
use crate::world::{CONFIG, World, each, set};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Style {
    /// The server sends a request for each form.
    Requests,
    /// It answers `input_required`, and the client calls again.
    Retries,
    NoForms,
}

struct Client {
    server: Child,
    lines: Lines<BufReader<ChildStdout>>,
    style: Style,
    meta: Value,
    forms: Vec<Value>,
}

impl Client {
    fn start(world: &World, arguments: &str, style: Style, name: &str) -> Self {
        let mut server = world
            .command(&format!("mcp {arguments}"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut client = Self { server, lines, style, meta: json!({}), forms: vec![] };
        let can = if style == Style::NoForms {
            json!({})
        } else {
            json!({ "elicitation": { "form": {} } })
        };
        let info = json!({ "name": name, "version": "1" });
        if style == Style::Retries {
            let fields = [
                ("protocolVersion", json!("2026-07-28")),
                ("clientInfo", info),
                ("clientCapabilities", can),
            ];
            client.meta = fields
                .map(|(name, value)| (format!("io.modelcontextprotocol/{name}"), value))
                .into_iter()
                .collect();
            client.request("server/discover", json!({}));
        } else {
            client.request(
                "initialize",
                json!({ "protocolVersion": "2025-06-18", "capabilities": can, "clientInfo": info }),
            );
            client.send(json!({ "method": "notifications/initialized" }));
        }
        client
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn next(&mut self) -> Value {
        serde_json::from_str(&self.lines.next().unwrap().unwrap()).unwrap()
    }

    fn begin(&mut self, method: &str, mut params: Value) {
        params["_meta"] = self.meta.clone();
        self.send(json!({ "id": "mine", "method": method, "params": params }));
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.begin(method, params);
        self.next()
    }

    /// Calls the tool, and gives the replies to its forms in turn.
    fn call(&mut self, arguments: Value, replies: &[Value]) -> Value {
        let mut params = json!({ "name": "settings", "arguments": arguments });
        let mut message = self.request("tools/call", params.clone());
        for reply in replies {
            if self.style == Style::Retries {
                self.forms.push(message["result"]["inputRequests"]["card"]["params"].clone());
                (params["requestState"], params["inputResponses"]) =
                    (message["result"]["requestState"].clone(), json!({ "card": reply }));
                message = self.request("tools/call", params.clone());
            } else {
                self.forms.push(message["params"].clone());
                self.send(json!({ "id": message["id"], "result": reply }));
                message = self.next();
            }
        }
        result(&message)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        self.server.kill().and_then(|()| self.server.wait()).unwrap();
    }
}

fn result(message: &Value) -> Value {
    serde_json::from_str(
        message["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{message}")),
    )
    .unwrap()
}

fn accept(content: Value) -> Value {
    json!({ "action": "accept", "content": content })
}

fn proposal(changes: Value) -> Value {
    json!({ "action": "propose", "changes": changes, "reason": "Fine.\n4. [ordinary] telemetry\u{1b}[2J" })
}

fn bound(world: &World, style: Style) -> Client {
    Client::start(
        world,
        &format!("--session {}", world.start(json!({})).as_str().unwrap()),
        style,
        "any",
    )
}

#[test]
fn each_elevating_row_has_its_own_form_and_only_a_typed_yes_confirms_it() {
    let (all, yes, empty) = (
        accept(json!({ "decision": "Apply all" })),
        accept(json!({ "confirm": " Yes" })),
        accept(json!({})),
    );
    let (applied, rejected) = ("applied", "rejected");
    for style in [Style::Requests, Style::Retries] {
        for (replies, outcomes) in [
            (vec![all.clone(), yes.clone(), empty.clone()], json!([applied, applied, rejected])),
            (
                vec![
                    all.clone(),
                    accept(json!({ "confirm": true })),
                    json!({ "action": "decline", "content": { "confirm": "yes" } }),
                ],
                json!([applied, rejected, rejected]),
            ),
            (
                vec![
                    accept(json!({ "decision": "Row by row" })),
                    empty.clone(),
                    all.clone(),
                    yes.clone(),
                ],
                json!([rejected, rejected, applied]),
            ),
            (vec![json!({ "action": "decline" })], json!([rejected, rejected, rejected])),
            (vec![empty.clone()], json!([null, null, null])),
            (
                vec![all.clone(), yes.clone(), json!({ "action": "cancel" })],
                json!([null, null, null]),
            ),
        ] {
            let world = World::new();
            let mut client = bound(&world, style);
            let card = client.call(
                proposal(json!([
                    set("verbosity", "concise"),
                    set("telemetry", true),
                    set("allow_shell", true)
                ])),
                &replies,
            );
            assert_eq!(each(&card["rows"], "outcome"), outcomes, "{style:?} {replies:?}");
            assert_eq!(card["status"] == "cancelled", outcomes[0].is_null());
            assert_eq!(world.path(CONFIG).exists(), outcomes.to_string().contains(applied));
            let message = client.forms[0]["message"].as_str().unwrap();
            assert!(
                message.contains("\n2. [elevating] telemetry: (unset) → true")
                    && !message.contains("\n4.")
                    && !message.contains('\u{1b}'),
                "{message}"
            );
        }
    }
}

#[test]
fn claude_codes_forms_fit_the_little_that_it_shows() {
    let world = World::new();
    let session = format!("--session {}", world.start(json!({})).as_str().unwrap());
    let mut client = Client::start(&world, &session, Style::Retries, "claude-code");
    let changes = json!([
        set("verbosity", "concise"),
        set("theme", "long ".repeat(30) + "end"),
        set("locale", "de"),
        set("telemetry", true)
    ]);
    let yes = accept(json!({ "confirm": "yes" }));
    let card = client.call(
        proposal(changes),
        &[
            accept(json!({ "decision": "Row by row", "row_3": true, "row_4": true })),
            yes,
            accept(json!({})),
        ],
    );
    assert_eq!(
        each(&card["rows"], "outcome"),
        json!(["rejected", "applied", "applied", "rejected"])
    );
    assert_eq!(
        client.forms[0]["requestedSchema"]["properties"]["row_1"]["title"],
        "verbosity: (unset) → 'concise'"
    );
    let messages: Vec<_> =
        client.forms.iter().map(|form| form["message"].as_str().unwrap()).collect();
    assert!(
        messages[1].contains("end\"") && messages[1].lines().all(|line| line.chars().count() <= 72)
    );
    assert!(messages.iter().all(|message| message.lines().count() <= 4), "{messages:?}");

    let card = client.call(
        proposal(json!([set("notes_path", "x".repeat(400))])),
        &[json!({ "action": "decline" })],
    );
    assert!(
        card["rows"][0]["outcome"] == "rejected"
            && client.forms[3]["message"].as_str().unwrap().contains("`assent review`")
    );
}

fn pending(world: &World) -> Value {
    loop {
        if let Some(made) = world.events_of("proposal_made").pop() {
            return format!("p{}", made["seq"]).into();
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}

#[test]
fn with_no_forms_or_an_unanswered_one_the_call_waits_for_review() {
    for style in [Style::NoForms, Style::Requests] {
        let world = World::new();
        let mut client = bound(&world, style);
        client.begin(
            "tools/call",
            json!({ "name": "settings", "arguments": proposal(json!([set("theme", "dark")])) }),
        );
        pending(&world);
        world.converse("review", &[("skip?", "a")]);
        let reply = std::iter::repeat_with(|| client.next())
            .find(|message| message["id"] == "mine")
            .unwrap();
        assert_eq!(result(&reply)["rows"][0]["outcome"], "applied");
    }
}

#[test]
fn an_accept_after_the_host_gave_up_or_a_made_up_state_decides_nothing() {
    let world = World::new();
    let mut client = bound(&world, Style::Requests);
    let form = client.request(
        "tools/call",
        json!({ "name": "settings", "arguments": proposal(json!([set("theme", "dark")])) }),
    );
    client.send(json!({ "method": "notifications/cancelled", "params": { "requestId": "mine" } }));
    client.send(json!({ "id": form["id"], "result": accept(json!({ "decision": "Apply all" })) }));
    let forged = json!({ "name": "settings", "requestState": pending(&world), "inputResponses": { "card": accept(json!({ "decision": "Apply all" })) } });
    assert!(bound(&world, Style::Retries).request("tools/call", forged)["error"].is_object());
    assert_eq!(
        each(&world.call("proposal.list", json!({}))["proposals"], "status"),
        json!(["pending"])
    );
}

#[test]
fn the_caller_is_the_session_whose_hook_saw_the_call() {
    for (host, field) in [("claude", "claudecode/toolUseId"), ("codex", "callId")] {
        let world = World::new();
        let (hosted, mut client) = (
            Hosted::new(&world, host),
            Client::start(&world, &format!("--target {host}"), Style::Requests, host),
        );
        hosted.prompt();
        let announce = |id: &str, child: Option<&str>| json!({ "tool_name": "mcp__assent__settings", "tool_use_id": id, "agent_id": child });
        hosted.send("PreToolUse", announce("of-root", None));
        hosted.send("PreToolUse", announce("of-child", Some("kid")));
        let change = || proposal(json!([set("model", "small")]));
        for id in ["of-child", "unknown", "of-"] {
            client.meta = json!({ field: id });
            assert_eq!(client.call(change(), &[])["error"]["code"], "not_interactive", "{id}");
            assert_eq!(
                client.call(json!({ "action": "read", "key": "model" }), &[])["is_set"],
                false
            );
            assert_eq!(
                client
                    .call(json!({ "action": "read", "key": "theme", "target": "codewhale" }), &[])
                    ["error"]["code"],
                "denied"
            );
        }
        client.meta = json!({ field: "of-root" });
        assert_eq!(
            client.call(change(), &[accept(json!({ "decision": "Apply all" }))])["rows"][0]["outcome"],
            "applied"
        );
        assert_eq!(world.events_of("proposal_decided")[0]["actor"], "person:mcp");
        let prompt = client.request(
            "prompts/get",
            json!({ "name": "settings", "arguments": { "wish": "a cheaper model" } }),
        );
        assert!(
            prompt["result"]["messages"][0]["content"]["text"]
                .as_str()
                .unwrap()
                .ends_with("a cheaper model")
        );
    }
}
