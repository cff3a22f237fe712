//! Values as TOML 1.0 text, which every reader accepts.

use itertools::Itertools;
use serde_json::Value;

use crate::base::{Key, is_unprintable, quoted};

/// A longer list is counted, not shown.
const MOST_ITEMS: usize = 8;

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

/// A list with each item on a line of its own, in the line endings of the file that it is for.
pub(crate) fn render_by_line(items: &[Value], file: &str) -> String {
    let end = if file.contains("\r\n") { "\r\n" } else { "\n" };
    let lines = items.iter().map(|item| format!("    {},{end}", render(item))).join("");
    format!("[{end}{lines}]")
}

pub fn show_briefly(value: &Value) -> String {
    match value.as_array() {
        Some(items) if items.len() > MOST_ITEMS => format!("{} items", items.len()),
        _ => show(value),
    }
}

/// A change of value as people read it. Of long lists, it counts the items that come and go.
pub fn show_change(old: &Value, new: &Value) -> String {
    let items = |value: &'_ Value| value.as_array().cloned().unwrap_or_default();
    let (was, now) = (items(old), items(new));
    let only_in = |these: &[Value], those: &[Value], sign: char| match &these
        .iter()
        .filter(|item| !those.contains(item))
        .collect_vec()[..]
    {
        [] => None,
        many if many.len() > MOST_ITEMS => Some(format!("{sign} {} items", many.len())),
        few => Some(few.iter().map(|item| format!("{sign} {}", render(item))).join(", ")),
    };
    let changes = only_in(&was, &now, '-').into_iter().chain(only_in(&now, &was, '+')).join(", ");
    if was.len().max(now.len()) <= MOST_ITEMS || changes.is_empty() {
        return format!("{} → {}", show(old), show(new));
    }
    changes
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
