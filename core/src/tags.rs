//! Putting each turn's recorded tag back with its user message.

use serde_json::{Value, json};

use crate::{Code, Error, Turn};

/// The form of a provider's messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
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
/// For [`Shape::Anthropic`], the second-to-last user message, of either sort, also gets the cache breakpoint.
pub fn place_tags(messages: &[Value], turns: &[Turn], shape: Shape) -> Result<Vec<Value>, Error> {
    let invalid = |message: String| {
        Error::new(Code::InvalidValue, message)
            .with_hint("begin a turn for each user message, and give each message its text or its list of blocks")
    };
    let (mut placed, begun) =
        (messages.to_vec(), messages.iter().filter(|message| begins_a_turn(message)).count());
    if begun != turns.len() {
        return Err(invalid(format!("there are {begun} user messages for {} turns", turns.len())));
    }
    let block = |text: &str| json!({ "type": "text", "text": text });
    for (message, Turn { tag, turn, .. }) in
        placed.iter_mut().filter(|message| begins_a_turn(message)).zip(turns)
    {
        match (&mut message["content"], shape) {
            (Value::Array(blocks), _) => blocks.push(block(tag)),
            (Value::String(text), Shape::OpenAi) => *text = format!("{text}\n\n{tag}"),
            // Anthropic refuses an empty block.
            (Value::String(text), Shape::Anthropic) => {
                message["content"] = [text, tag]
                    .into_iter()
                    .filter(|text| !text.trim().is_empty())
                    .map(|text| block(text))
                    .collect();
            }
            _ => return Err(invalid(format!("the user message of turn {turn} has no content"))),
        }
    }
    let marked = placed
        .iter_mut()
        .filter(|message| shape == Shape::Anthropic && message["role"] == "user")
        .nth_back(1);
    if let Some(Value::Object(last)) =
        marked.and_then(|message| message["content"].as_array_mut()?.last_mut())
    {
        last.entry("cache_control").or_insert(json!({ "type": "ephemeral" }));
    }
    Ok(placed)
}
