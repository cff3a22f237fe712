//! Values as TOML 1.0 text on one line, which every reader accepts.

use serde_json::Value;

use crate::key::Key;
use crate::secrets::is_unprintable;

/// A basic string. `toml_edit` would pick a multi-line or literal form for some text, which a key cannot take.
pub fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".into(),
        '\t' => "\\t".into(),
        c if is_unprintable(c) && c <= '\u{ffff}' => format!("\\u{:04X}", c as u32),
        c if is_unprintable(c) => format!("\\U{:08X}", c as u32),
        c => c.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

pub fn render(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(render).collect::<Vec<_>>().join(", "))
        }
        Value::Object(fields) if !fields.is_empty() => {
            format!("{{ {} }}", fields.iter().map(assignment).collect::<Vec<_>>().join(", "))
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
