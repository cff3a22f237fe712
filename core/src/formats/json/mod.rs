//! Reading JSON into leaves, and changing one key without touching any other byte.

mod edit;
mod salvage;
mod spans;

use std::collections::BTreeSet;

use serde_json::Value;

pub use edit::Draft;
pub use salvage::salvage;
use spans::Span;

use super::{Leaf, Leaves, describe_fault, nesting_of, too_deep};
use crate::base::{Key, limits, without_bom};

/// The error gives line and column but never quotes the line, which may hold a secret.
pub fn read(text: &str) -> Result<Leaves, String> {
    let root = spans::root(text);
    let mut leaves = Leaves::new();
    if root.is_empty() {
        return Ok(leaves);
    }
    let value: Value = serde_json::from_str(without_bom(text)).map_err(|error| {
        let message = error.to_string();
        let why = message.split(" at line ").next().unwrap_or_default();
        format!("line {}, column {}: {why}", error.line(), error.column())
    })?;
    if nesting_of(&value) > limits::NESTING {
        return Err(too_deep());
    }
    if !value.is_object() {
        return Err(describe_fault(text, Some(root), "expected an object"));
    }
    flatten(text, root, &value, &Key::default(), &mut leaves)?;
    Ok(leaves)
}

/// The text with spaces for its comments and trailing commas, so that all else keeps its place.
pub fn blank_comments(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    // An unclosed comment stays as it is, for the parser to point at.
    match json_strip_comments::strip_slice(&mut bytes) {
        Ok(()) => String::from_utf8_lossy(&bytes).into_owned(),
        Err(_) => text.to_owned(),
    }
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
    let members = spans::members(text, &span);
    let mut names = BTreeSet::new();
    // Readers disagree about which of the two counts.
    if let Some(again) = members.iter().find(|member| !names.insert(&member.name)) {
        return Err(describe_fault(text, Some(again.whole.clone()), "this key is set twice"));
    }
    for member in members {
        flatten(text, member.value, &value[&member.name], &key.child(&member.name), leaves)?;
    }
    Ok(())
}
