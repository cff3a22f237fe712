//! Putting each turn's tag with its user message.

use assent_core::{Code, MessageFormat, Turn, place_tags};
use serde_json::{Value, json};

use crate::history::{BeginTurn, History, mode, start};

/// A turn in plan, then two in build.
fn turns() -> Vec<Turn> {
    let mut history = History::new();
    let session = history.given(start().mode("plan")).session();
    let mut turns = Vec::new();
    for _ in 0..3 {
        let state = history.state_after(BeginTurn(session));
        turns.push(Turn::new(state.turn, state.seq, state.tag));
        history.given(mode(session, "build"));
    }
    turns
}

fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

#[test]
fn openais_user_messages_end_in_their_own_turns_tag() {
    let turns = turns();
    let messages = [
        json!({ "role": "system", "content": "s" }),
        json!({ "role": "user", "content": "one" }),
        json!({ "role": "tool", "content": "result" }),
        json!({ "role": "user", "content": [text("two")] }),
    ];
    let placed = place_tags(&messages, &turns[..2], MessageFormat::OpenAi).unwrap();
    assert!(turns[0].tag.contains("plan_only") && turns[0].tag != turns[1].tag);
    assert_eq!(placed[1]["content"], format!("one\n\n{}", turns[0].tag));
    assert_eq!(placed[3]["content"], json!([text("two"), text(&turns[1].tag)]));
    assert_eq!(
        placed[..3],
        place_tags(&messages[..3], &turns[..1], MessageFormat::OpenAi).unwrap()
    );
    assert_eq!(
        place_tags(&messages, &turns, MessageFormat::OpenAi).unwrap_err().code(),
        Code::InvalidValue
    );
    assert!(
        place_tags(&[json!({ "role": "user" }), json!(7)], &turns[..1], MessageFormat::OpenAi)
            .is_err()
    );
}

#[test]
fn anthropics_breakpoint_is_on_the_second_to_last_user_message_and_a_tool_result_is_no_turn() {
    let turns = turns();
    let result = json!({ "type": "tool_result", "tool_use_id": "a", "content": "r" });
    let user = |content: Value| json!({ "role": "user", "content": content });
    let messages = [
        user(json!("one")),
        user(json!([result])),
        user(json!("")),
        json!({ "role": "assistant", "content": "a" }),
        user(json!("three")),
    ];
    let marked =
        json!({ "type": "text", "text": turns[1].tag, "cache_control": { "type": "ephemeral" } });
    assert_eq!(
        place_tags(&messages, &turns, MessageFormat::Anthropic).unwrap(),
        [
            user(json!([text("one"), text(&turns[0].tag)])),
            messages[1].clone(),
            user(json!([marked])),
            messages[3].clone(),
            user(json!([text("three"), text(&turns[2].tag)]))
        ]
    );
    assert!(
        !json!(place_tags(&messages[..1], &turns[..1], MessageFormat::Anthropic).unwrap())
            .to_string()
            .contains("cache_control")
    );
}
