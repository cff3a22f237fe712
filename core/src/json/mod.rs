//! Reading strict JSON into leaves, and changing one key without touching any other byte.

mod edit;
mod spans;

use serde_json::Value;

pub use edit::Draft;
use spans::Span;

use crate::key::Key;
use crate::limits;
use crate::toml::{Leaf, Leaves, depth, describe};

/// The error gives line and column but never quotes the line, which may hold a secret.
pub fn read(text: &str) -> Result<Leaves, String> {
    let (root, mut leaves) = (spans::root(text), Leaves::new());
    if root.is_empty() {
        return Ok(leaves);
    }
    let value: Value = serde_json::from_str(text.strip_prefix('\u{feff}').unwrap_or(text))
        .map_err(|error| {
            let message = error.to_string();
            let why = message.split(" at line ").next().unwrap_or_default();
            format!("line {}, column {}: {why}", error.line(), error.column())
        })?;
    if depth(&value) > limits::NESTING {
        return Err(format!("its nesting is past the limit of {} levels", limits::NESTING));
    }
    if !value.is_object() {
        return Err(describe(text, Some(root), "expected an object"));
    }
    flatten(text, root, &value, &Key::default(), &mut leaves).map(|()| leaves)
}

fn flatten(
    text: &str,
    span: Span,
    value: &Value,
    key: &Key,
    leaves: &mut Leaves,
) -> Result<(), String> {
    if !value.is_object() {
        let raw = Some(text[span].to_owned());
        leaves.insert(key.clone(), Leaf { value: value.clone(), raw });
        return Ok(());
    }
    let (members, mut names) = (spans::members(text, &span), std::collections::BTreeSet::new());
    // Readers disagree about which of the two counts.
    if let Some(again) = members.iter().find(|member| !names.insert(&member.name)) {
        return Err(describe(text, Some(again.whole.clone()), "this key is set twice"));
    }
    members.iter().try_for_each(|member| {
        flatten(text, member.value.clone(), &value[&member.name], &key.child(&member.name), leaves)
    })
}

/// Visits whatever looks like `"key": "value"` in a text that does not parse.
pub fn salvage(text: &str, visit: &mut impl FnMut(&Key, &Value)) {
    let (mut tables, mut name, mut after_colon) = (Vec::<String>::new(), String::new(), false);
    // Lines are taken one by one, so that an open quote spoils only its own.
    for mut rest in text.lines() {
        while let Some(at) = rest.find(['"', ':', '{', '}']) {
            let mut length = 1;
            match &rest[at..=at] {
                "{" => tables.push(std::mem::take(&mut name)),
                "}" => _ = tables.pop(),
                ":" => {}
                _ => {
                    let mut strings = serde_json::Deserializer::from_str(&rest[at..]).into_iter();
                    let read: Option<String> = strings.next().and_then(Result::ok);
                    length = read.as_ref().map_or(rest.len() - at, |_| strings.byte_offset());
                    let open = || rest[at..].trim_matches(['"', ',', ' ']).to_owned();
                    let string = read.unwrap_or_else(open);
                    match after_colon {
                        true => {
                            visit(&Key::new(tables.iter().skip(1)).child(&name), &string.into())
                        }
                        false => name = string,
                    }
                }
            }
            after_colon = &rest[at..=at] == ":";
            rest = &rest[at + length..];
            // A number or a boolean has been passed, and a key comes next.
            after_colon &= rest.trim().is_empty() || rest.trim_start().starts_with('"');
        }
    }
}
