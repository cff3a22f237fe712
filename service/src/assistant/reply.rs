//! A model's message, mended so that it can be sent back with the next request.

use assent_core::{Code, Error};
use serde_json::{Value, json};

const MOST_CALLS: usize = 8;

pub(super) struct Reply {
    /// With whatever else the provider put in it, as some want that back.
    pub(super) message: Value,
    pub(super) text: String,
    /// Each call's id, and its arguments or why it is not run.
    pub(super) calls: Vec<(Value, Result<Value, Error>)>,
}

impl Reply {
    /// `step` makes ids for the calls that lack one of their own.
    pub(super) fn read(mut message: Value, step: usize) -> Self {
        let text = text_of(&message);
        let mut given = message["tool_calls"].as_array().cloned().unwrap_or_default();
        given.truncate(MOST_CALLS);
        let alone = given.len() == 1;
        let mut calls = Vec::<(Value, _)>::new();
        for (index, call) in given.iter_mut().enumerate() {
            let arguments = arguments(&call["function"], alone);
            let id = match call["id"].as_str() {
                Some(id) if !id.is_empty() && calls.iter().all(|(earlier, _)| earlier != id) => {
                    json!(id)
                }
                _ => json!(format!("call_{step}_{index}")),
            };
            if !call.is_object() {
                *call = json!({});
            }
            // Some servers refuse a history whose arguments are not JSON.
            let written = arguments.as_ref().map_or_else(|_| "{}".into(), Value::to_string);
            call["id"] = id.clone();
            call["type"] = "function".into();
            call["function"] = json!({ "name": "settings", "arguments": written });
            calls.push((id, arguments));
        }
        message["role"] = "assistant".into();
        message["content"] = text.as_str().into();
        if !given.is_empty() {
            message["tool_calls"] = given.into();
        } else if let Some(fields) = message.as_object_mut() {
            fields.shift_remove("tool_calls");
        }
        Self { message, text, calls }
    }
}

fn text_of(message: &Value) -> String {
    if let Some(text) = message["content"].as_str().or(message["refusal"].as_str()) {
        return text.to_owned();
    }
    let parts = message["content"].as_array().into_iter().flatten();
    parts.filter_map(|part| part["text"].as_str()).collect()
}

fn arguments(function: &Value, alone: bool) -> Result<Value, Error> {
    let refuse =
        |why: &str| Err(Error::new(Code::InvalidRequest, why).with_hint("call `settings` again"));
    let arguments = match &function["arguments"] {
        Value::String(text) => serde_json::from_str(text).unwrap_or_default(),
        other => other.clone(),
    };
    match &arguments {
        _ if function["name"] != "settings" => refuse("the only tool is `settings`"),
        Value::Object(fields)
            if !alone && fields.get("action").is_some_and(|action| action == "propose") =>
        {
            refuse("a proposal must be the only call of its reply, with every change in it")
        }
        Value::Object(_) => Ok(arguments),
        _ => refuse("the arguments are not one JSON object"),
    }
}
