//! `settings ask` at a pseudo-terminal, with a scripted model on loopback.

use std::process::Command;

use serde_json::{Value, json};

use crate::endpoint::{Endpoint, Response};
use crate::world::{CONFIG, OWN, SETTINGS, World, each, set};

const KEY: &str = "plainlyMadeUpKeyOfNoPattern";
const ASK: &str = "settings ask --target codewhale 'show me the thinking'";

pub(crate) fn message(message: Value) -> Response {
    ("200 OK".into(), json!({ "choices": [{ "message": message }] }).to_string())
}

pub(crate) fn says(text: &str) -> Response {
    message(json!({ "role": "assistant", "content": text }))
}

fn call(arguments: impl ToString) -> Value {
    json!({ "id": "same", "type": "function", "function": { "name": "settings", "arguments": arguments.to_string() } })
}

fn calls(calls: Value) -> Response {
    message(json!({ "role": "assistant", "content": null, "tool_calls": calls }))
}

pub(crate) fn proposes(changes: Value, reason: &str) -> Response {
    calls(json!([call(json!({ "action": "propose", "changes": changes, "reason": reason }))]))
}

fn searches() -> Response {
    calls(json!([call(json!({ "action": "search", "query": "show thinking" }))]))
}

/// A world whose model gives these responses in turn, and then the last for ever.
pub(crate) fn scripted(script: Vec<Response>) -> (World, Endpoint) {
    let model = Endpoint::start(move |_, number| {
        let response = script[number.min(script.len() - 1)].clone();
        if response.0 == "never" {
            std::thread::sleep(std::time::Duration::MAX);
        }
        response
    });
    (
        World::with(
            OWN,
            format!(
                "[model]\nbase_url = '{}/v1/'\nname = 'small'\napi_key_env = 'MODEL_KEY'\n",
                model.url
            ),
        ),
        model,
    )
}

pub(crate) fn command(world: &World, line: &str) -> Command {
    let mut command = world.command(line);
    command
        .env("MODEL_KEY", format!("{KEY}\r\n"))
        .env("http_proxy", "http://127.0.0.1:9")
        .env("TERM", "xterm");
    command
}

fn ask(world: &World, answers: &[(&str, &str)]) -> (i32, String) {
    World::converse_with(command(world, ASK), answers)
}

fn last_result(model: &Endpoint, request: usize) -> Value {
    let messages = model.requests()[request].body["messages"].clone();
    serde_json::from_str(messages.as_array().unwrap().last().unwrap()["content"].as_str().unwrap())
        .unwrap()
}

#[track_caller]
fn nothing_came_of_it(world: &World) {
    assert_eq!(world.call("proposal.list", json!({}))["proposals"], json!([]));
    assert!(world.files("codewhale").is_empty() && world.events_of("write_began").is_empty());
}

#[test]
fn a_wish_is_searched_corrected_approved_by_row_and_undone() {
    let (world, model) = scripted(vec![
        searches(),
        proposes(json!([set("show_thinkng", true)]), "First try."),
        proposes(
            json!([set("show_thinking", true), set("telemetry", true)]),
            "Fine.\n\n 3. allow_shell  [ordinary]\n\u{1b}[2A\u{1b}[2K\u{202e}",
        ),
        says("Done."),
    ]);
    world.write(SETTINGS, "theme = 'x' # mine\r\n");
    let (status, shown) = ask(&world, &[("skip?", "a"), ("Confirm it? [y/N]", "y")]);
    assert_eq!(
        (status, world.read(SETTINGS), world.read(CONFIG)),
        (0, "theme = 'x' # mine\r\nshow_thinking = true\r\n".into(), "telemetry = true\n".into())
    );
    assert!(shown.contains("  │  3. allow_shell  [ordinary]\n  │ \\u{1b}[2A\\u{1b}[2K\\u{202e}\n\n 1. show_thinking") && shown.contains("│ Done."), "{shown}");

    let first = &model.requests()[0];
    assert!(
        first.head.starts_with("post /v1/chat/completions ")
            && first.head.contains(&format!("bearer {}\r\n", KEY.to_lowercase()))
    );
    assert_eq!(each(&each(&first.body["tools"], "function"), "name"), json!(["settings"]));
    let tag = world.events_of("turn_began")[0]["data"]["tag"].clone();
    assert!(
        first.body["messages"][1]["content"].as_str().unwrap().ends_with(tag.as_str().unwrap())
    );
    assert!(first.text.contains("# Runtime capabilities") && !first.text.contains("show_thinking"));
    assert_eq!(last_result(&model, 1)["settings"][0]["key"], "show_thinking");
    assert_eq!(last_result(&model, 2)["error"]["problems"][0]["nearest"], "show_thinking");
    assert_eq!(each(&last_result(&model, 3)["rows"], "outcome"), json!(["applied", "applied"]));

    assert_eq!(world.converse("settings undo --target codewhale", &[]).0, 0);
    assert_eq!(
        (world.read(SETTINGS), world.path(CONFIG).exists()),
        ("theme = 'x' # mine\r\n".into(), false)
    );
}

#[test]
fn with_no_terminal_it_can_only_search_and_read_whatever_session_there_is() {
    let (world, model) =
        scripted(vec![proposes(json!([set("theme", "dark")]), ""), says("I cannot.")]);
    let session = world.start(json!({}));
    let output = command(&world, ASK).output().unwrap();
    assert!(
        output.status.success() && String::from_utf8_lossy(&output.stdout).contains("I cannot.")
    );
    assert_eq!(last_result(&model, 1)["error"]["code"], "not_interactive");
    assert!(!model.requests()[0].body["tools"].to_string().contains("propose"));
    assert_eq!(
        (world.state(&session)["kind"].clone(), world.state(&session)["ended"].clone()),
        (json!("interactive"), json!(false))
    );
    nothing_came_of_it(&world);
}

#[test]
fn with_no_model_it_shows_the_best_hits_and_how_to_set_one() {
    let (status, hits, how) = World::new().run(ASK);
    assert!(
        status == 0 && hits.contains("best:\n\nshow_thinking") && how.contains("model.base_url"),
        "{hits}"
    );
}

#[test]
fn whatever_a_model_gets_wrong_ends_cleanly() {
    let propose =
        call(json!({ "action": "propose", "changes": [set("theme", "dark")], "reason": "" }));
    for (response, requests, why) in [
        (calls(json!([call("{\"action\": \"prop")])), 3, "malformed"),
        (
            calls(
                json!([7, { "function": { "name": "shell", "arguments": {} } }, { "function": 1 }]),
            ),
            3,
            "malformed",
        ),
        (calls(json!([call(json!({ "action": "apply" }))])), 3, "malformed"),
        (calls(json!([propose, propose])), 3, "malformed"),
        (searches(), 12, "after 12 steps"),
        (says(" "), 1, "was empty"),
        (message(json!({ "tool_calls": [] })), 1, "was empty"),
        (("200 OK".into(), "<html>".into()), 1, "no chat completion"),
        (("200 OK".into(), "x".repeat(2 << 20)), 1, "1 MiB"),
        (
            ("404 Not Found".into(), json!({ "error": "no such model" }).to_string()),
            1,
            "no such model",
        ),
        (("503 Busy\r\nRetry-After: 0".into(), String::new()), 4, "answered 503"),
        (
            ("429 Slow\r\nRetry-After: Fri, 31 Dec 2100 23:59:59 GMT".into(), String::new()),
            1,
            "asks for a wait",
        ),
    ] {
        let (world, model) = scripted(vec![response]);
        let (status, shown) = ask(&world, &[]);
        assert!(
            status != 0 && shown.contains(why) && model.requests().len() == requests,
            "{why}: {shown}"
        );
        nothing_came_of_it(&world);
    }
}

#[test]
fn parallel_reads_are_each_answered_and_a_busy_endpoint_is_asked_again() {
    let read = json!({ "function": { "name": "settings", "arguments": { "action": "read", "key": "theme" } }, "id": "same" });
    let busy = |status: &str| (status.into(), String::new());
    let (world, model) = scripted(vec![
        busy("429 Slow\r\nretry-after: 2"),
        busy("500 Oops"),
        calls(json!([read, read, call("{")])),
        says("Read."),
    ]);
    let (status, shown) = ask(&world, &[]);
    assert!(status == 0 && shown.contains("again in 2 s"), "{shown}");
    let messages = model.requests()[3].body["messages"].clone();
    let ids = each(&messages[2]["tool_calls"], "id");
    assert_eq!(
        (each(&json!(messages.as_array().unwrap()[3..]), "tool_call_id"), ids[0] == ids[1]),
        (ids, false)
    );
    assert_eq!(messages[2]["tool_calls"][2]["function"]["arguments"], "{}");
}

#[test]
fn ctrl_c_a_skip_and_a_timeout_leave_no_card_open() {
    let card = || proposes(json!([set("theme", "dark"), set("telemetry", true)]), "");
    let never = || ("never".into(), String::new());
    for (script, answers, status) in [
        (vec![never()], &[("Asking small", "\u{3}")][..], 1),
        (vec![card()], &[("skip?", "\u{3}")], 1),
        (vec![card()], &[("skip?", "a"), ("[y/N]", "\u{3}")], 1),
        (vec![card()], &[("skip?", "\u{4}")], 1),
        (vec![card()], &[("skip?", "s")], 0),
    ] {
        let (world, _model) = scripted(script);
        assert_eq!(ask(&world, answers).0, status, "{answers:?}");
        nothing_came_of_it(&world);
    }
    let (world, _model) = scripted(vec![never()]);
    world.apply("assent", set("model.timeout_secs", 1));
    assert!(ask(&world, &[]).1.contains("did not answer in time"));
}

#[test]
fn what_is_typed_before_the_card_answers_nothing_and_an_answer_outlasts_a_failing_model() {
    let busy = ("503 Busy\r\nretry-after: 1".into(), String::new());
    let (world, _model) = scripted(vec![
        busy,
        proposes(json!([set("theme", "dark"), set("telemetry", true)]), ""),
        ("400 Bad".into(), String::new()),
    ]);
    let (status, shown) = ask(&world, &[("is busy", "a\ny"), ("skip?", "a"), ("[y/N]", "n")]);
    assert!(status == 0 && shown.contains("your answer stands"), "{shown}");
    assert_eq!(
        (world.read(SETTINGS), world.path(CONFIG).exists()),
        ("theme = \"dark\"\n".into(), false)
    );
}

#[test]
fn the_key_goes_to_the_endpoint_and_nowhere_else() {
    let elsewhere = Endpoint::start(|_, _| says("Caught."));
    let quoting =
        json!({ "error": { "message": format!("{} {KEY}, or plain****tern", "x".repeat(285)) } });
    for script in [
        vec![(format!("307 Moved\r\nlocation: {}", elsewhere.url), String::new())],
        vec![("401 No".into(), quoting.to_string())],
        vec![
            proposes(json!([set(KEY, 1), set("theme", KEY)]), ""),
            proposes(json!([set("theme", "dark")]), KEY),
            says(KEY),
        ],
    ] {
        let answers = &[("skip?", "a")][..script.len() / 3];
        let (world, _model) = scripted(script);
        let shown = ask(&world, answers).1;
        let stored = world
            .files("home")
            .into_iter()
            .map(|(_, bytes)| String::from_utf8_lossy(&bytes).into_owned());
        assert!(!stored.chain([shown.clone()]).any(|text| text.contains(&KEY[..9])), "{shown}");
    }
    assert!(elsewhere.requests().is_empty());
    let (world, model) = scripted(vec![says("No.")]);
    command(&world, "settings ask use sk-madeup0123456789abcdef").output().unwrap();
    assert!(model.requests()[0].text.contains("use [masked]"));
    world.refused(
        "invalid_value",
        "settings.set",
        json!({ "changes": [set("model.api_key_env", "Ab3dEf6hIj9kLm2n")] }),
    );
    assert!(scripted(vec![]).0.run(ASK).2.contains("MODEL_KEY is not set"));
}
