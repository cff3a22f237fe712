//! Values as TOML 1.0 text on one line, which every reader accepts.

use itertools::Itertools;
use serde_json::Value;

use crate::base::{Key, is_unprintable, quoted};

pub fn render(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(render).join(", "))
        }
        Value::Object(fields) if !fields.is_empty() => {
            format!("{{ {} }}", fields.iter().map(assignment).join(", "))
        }
        _ => value.to_string(),
    }
}

/// A setting's value as people read it.
pub fn show(value: &Value) -> String {
    if value.is_null() { "(unset)".into() } else { render(value) }
}

pub(super) fn assignment((name, value): (&String, &Value)) -> String {
    format!("{} = {}", Key::new([name]), render(value))
}

/// Renders `value` in the quotes that `sample` uses, where they can hold it.
pub(super) fn render_like(value: &Value, sample: &str) -> String {
    match value.as_str() {
        Some(text)
            if sample.starts_with('\'') && !text.contains(|c| c == '\'' || is_unprintable(c)) =>
        {
            format!("'{text}'")
        }
        _ => render(value),
    }
}
