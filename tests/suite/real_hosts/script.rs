//! A model that follows a script, in the wire formats of every host.
//!
//! The last user message that holds `RUN:name` picks the steps, and the tool calls since then count them off.

use serde_json::{Value, json};

use crate::endpoint::{Request, Response};

const STREAM: &str = "200 OK\r\ncontent-type: text/event-stream";
const WHOLE: &str = "200 OK\r\ncontent-type: application/json";

/// One step of a script.
pub(super) fn call(name: &str, arguments: Value) -> Value {
    json!({ "name": name, "arguments": arguments })
}

/// Every user text, and `None` for each tool call, in order.
fn conversation(body: &Value) -> Vec<Option<String>> {
    let mut seen = Vec::new();
    let lists = ["input", "messages", "contents"].map(|name| body[name].as_array());
    for item in lists.into_iter().flatten().flatten() {
        if item["tool_calls"].is_array() {
            seen.push(None);
        }
        let parts = item["content"].as_array().or(item["parts"].as_array());
        for part in parts.map_or(std::slice::from_ref(item), Vec::as_slice) {
            match part["type"].as_str() {
                Some("function_call" | "custom_tool_call" | "tool_use") => seen.push(None),
                _ if part["functionCall"].is_object() => seen.push(None),
                Some("tool_result") => {}
                _ if item["role"] == "user" && part["functionResponse"].is_null() => {
                    seen.push(Some(part.to_string()));
                }
                _ => {}
            }
        }
    }
    seen
}

fn word_after<'a>(text: &'a str, mark: &str) -> Option<&'a str> {
    text.rsplit_once(mark)?.1.split(|c: char| !c.is_alphanumeric() && c != '-').next()
}

pub(super) fn answer(script: &Value, request: &Request, number: usize) -> Response {
    let seen = conversation(&request.body);
    let named = seen
        .iter()
        .enumerate()
        .rev()
        .find_map(|(at, text)| Some((at, word_after(text.as_ref()?, "RUN:")?)));
    let step = named
        .filter(|_| request.body["tools"].as_array().is_some_and(|tools| !tools.is_empty()))
        .and_then(|(at, name)| {
            script[name].get(seen[at..].iter().filter(|one| one.is_none()).count())
        });
    let child = word_after(&request.text, r#"agent_id\":\""#).unwrap_or_default();
    let step =
        step.map(|step| serde_json::from_str(&step.to_string().replace("$CHILD", child)).unwrap());
    let events = match request.head.split(' ').nth(1).unwrap_or_default() {
        path if path.contains("/responses") => responses(step, number),
        path if path.contains("/messages") && request.body["stream"] == true => {
            messages(step, number)
        }
        path if path.contains("/chat/completions") => {
            return completion(step, number, request.body["stream"] == true);
        }
        path if path.contains("generatecontent") => {
            return candidate(step, path.contains(":stream"));
        }
        _ => return ("404 Not Found".into(), "{}".into()),
    };
    let event =
        |event: &Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap());
    (STREAM.into(), events.iter().map(event).collect())
}

fn responses(step: Option<Value>, number: usize) -> Vec<Value> {
    let done = json!({ "type": "message", "role": "assistant", "id": format!("msg_{number}"), "content": [{ "type": "output_text", "text": "done" }] });
    let item = step.map_or(done, |mut call| {
        call["call_id"] = format!("call_{number}").into();
        match call.get("arguments").map(Value::to_string) {
            Some(text) => (call["type"], call["arguments"]) = ("function_call".into(), text.into()),
            None => call["type"] = "custom_tool_call".into(),
        }
        call
    });
    let usage = json!({ "input_tokens": 1, "output_tokens": 1, "total_tokens": 2 });
    let response = json!({ "id": format!("resp_{number}"), "usage": usage });
    vec![
        json!({ "type": "response.created", "response": response }),
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": response }),
    ]
}

fn messages(step: Option<Value>, number: usize) -> Vec<Value> {
    let (block, delta, stop) = match step {
        None => (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": "done" }),
            "end_turn",
        ),
        Some(call) => (
            json!({ "type": "tool_use", "id": format!("toolu_{number}"), "name": call["name"], "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": call["arguments"].to_string() }),
            "tool_use",
        ),
    };
    let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
    let message = json!({ "id": format!("msg_{number}"), "type": "message", "role": "assistant", "model": "scripted", "content": [], "usage": usage });
    vec![
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ]
}

fn completion(step: Option<Value>, number: usize, is_streamed: bool) -> Response {
    let (message, stop) = match step {
        None => (json!({ "role": "assistant", "content": "done" }), "stop"),
        Some(call) => {
            let function =
                json!({ "name": call["name"], "arguments": call["arguments"].to_string() });
            let call = json!({ "index": 0, "id": format!("call_{number}"), "type": "function", "function": function });
            (json!({ "role": "assistant", "content": null, "tool_calls": [call] }), "tool_calls")
        }
    };
    let reply = |kind: &str, choice: Value| {
        let usage = json!({ "prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2 });
        json!({ "id": format!("chat_{number}"), "object": kind, "created": 1, "model": "m", "usage": usage, "choices": [choice] })
    };
    if !is_streamed {
        let choice = json!({ "index": 0, "message": message, "finish_reason": stop });
        return (WHOLE.into(), reply("chat.completion", choice).to_string());
    }
    let [first, last] = [(message, Value::Null), (json!({}), stop.into())].map(|(delta, stop)| {
        reply("chat.completion.chunk", json!({ "index": 0, "delta": delta, "finish_reason": stop }))
    });
    (STREAM.into(), format!("data: {first}\n\ndata: {last}\n\ndata: [DONE]\n\n"))
}

fn candidate(step: Option<Value>, is_streamed: bool) -> Response {
    let part = match step {
        None => json!({ "text": "done" }),
        Some(call) => {
            json!({ "functionCall": { "name": call["name"], "args": call["arguments"] } })
        }
    };
    let content = json!({ "role": "model", "parts": [part] });
    let usage = json!({ "promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2 });
    let reply = json!({ "candidates": [{ "content": content, "finishReason": "STOP" }], "usageMetadata": usage });
    if is_streamed {
        (STREAM.into(), format!("data: {reply}\n\n"))
    } else {
        (WHOLE.into(), reply.to_string())
    }
}
