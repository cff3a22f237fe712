//! Putting each turn's recorded tag back with its user message.

use serde_json::{Value, json};

use super::Turn;
use crate::base::{Code, Error};

/// The form of a provider's messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MessageFormat {
    /// OpenAI's chat completions.
    OpenAi,
    /// Anthropic's messages.
    Anthropic,
}

fn begins_a_turn(message: &Value) -> bool {
    let mut blocks = message["content"].as_array().into_iter().flatten();
    message["role"] == "user" && !blocks.any(|block| block["type"] == "tool_result")
}

/// A copy of a conversation in which each turn's tag ends that turn's user message.
///
/// Keep `messages` without tags, and call this for each request. `turns` has one turn for each user
/// message that holds no tool result, in order. An earlier message then keeps its bytes whatever the
/// mode has become, and so does a provider's cached prefix.
///
/// For [`MessageFormat::Anthropic`], the second-to-last user message, of either sort, also gets the cache breakpoint.
pub fn place_tags(
    messages: &[Value],
    turns: &[Turn],
    format: MessageFormat,
) -> Result<Vec<Value>, Error> {
    let begun = messages.iter().filter(|message| begins_a_turn(message)).count();
    if begun != turns.len() {
        return Err(invalid(format!("there are {begun} user messages for {} turns", turns.len())));
    }
    let mut placed = messages.to_vec();
    for (message, turn) in placed.iter_mut().filter(|message| begins_a_turn(message)).zip(turns) {
        append_tag(&mut message["content"], turn, format)?;
    }
    if format == MessageFormat::Anthropic {
        mark_cache_breakpoint(&mut placed);
    }
    Ok(placed)
}

fn append_tag(content: &mut Value, turn: &Turn, format: MessageFormat) -> Result<(), Error> {
    let tag = &match &turn.notice {
        Some(notice) => format!("{notice}\n{}", turn.tag),
        None => turn.tag.clone(),
    };
    let block = |text: &str| json!({ "type": "text", "text": text });
    match (&mut *content, format) {
        (Value::Array(blocks), _) => blocks.push(block(tag)),
        (Value::String(text), MessageFormat::OpenAi) => *text = format!("{text}\n\n{tag}"),
        (Value::String(text), MessageFormat::Anthropic) => {
            // Anthropic refuses an empty block.
            let texts = [text, tag].into_iter().filter(|text| !text.trim().is_empty());
            *content = texts.map(|text| block(text)).collect();
        }
        _ => return Err(invalid(format!("the user message of turn {} has no content", turn.turn))),
    }
    Ok(())
}

fn mark_cache_breakpoint(messages: &mut [Value]) {
    let mut from_user = messages.iter_mut().filter(|message| message["role"] == "user");
    if let Some(message) = from_user.nth_back(1)
        && let Value::Array(blocks) = &mut message["content"]
        && let Some(Value::Object(last)) = blocks.last_mut()
    {
        last.entry("cache_control").or_insert(json!({ "type": "ephemeral" }));
    }
}

fn invalid(message: String) -> Error {
    Error::new(Code::InvalidValue, message).with_hint(
        "begin a turn for each user message, and give each message its text or its list of blocks",
    )
}
