//! Reading TOML into leaves, and changing one key without touching any other byte.

mod edit;
mod items;
mod lists;
mod render;

use serde_json::Value;
use toml_edit::{Item, TableLike};

pub use edit::Draft;
pub(crate) use render::render_by_line;
pub use render::{render, show, show_briefly, show_change};

use super::{Leaf, Leaves, describe_fault, nesting_of, too_deep};
use crate::base::{Key, limits, without_bom};

type Document<'a> = toml_edit::Document<&'a str>;

fn parse(text: &str) -> Result<Document<'_>, String> {
    Document::parse(text).map_err(|error| describe_fault(text, error.span(), error.message()))
}

/// The error gives line and column but never quotes the line, which may hold a secret.
pub fn read(text: &str) -> Result<Leaves, String> {
    let mut leaves = Leaves::new();
    flatten(text, parse(text)?.as_table(), &Key::default(), &mut leaves);
    for (key, leaf) in &leaves {
        if key.segments().len() + nesting_of(&leaf.value) > limits::NESTING {
            return Err(too_deep());
        }
    }
    Ok(leaves)
}

/// Visits whatever looks like `key = value` in a text that does not parse.
pub fn salvage(text: &str, visit: &mut impl FnMut(&Key, &Value)) {
    let mut table = Key::default();
    for line in text.lines().map(|line| without_bom(line).trim()) {
        if let Some(header) = line.strip_prefix('[') {
            let name = header.split(']').next().unwrap_or_default();
            table = name.trim_start_matches('[').trim().parse().unwrap_or_default();
        } else if let Some((key, value)) = line.split_once(['=', ':']) {
            let key = key.trim().parse().unwrap_or_else(|_| Key::new([key.trim()]));
            let whole_key = Key::new(table.segments().iter().chain(key.segments()));
            visit(&whole_key, &salvage_value(value));
        }
    }
}

fn salvage_value(text: &str) -> Value {
    let text = text.split(" #").next().unwrap_or_default();
    let is_wrapping = |c: char| c.is_whitespace() || "\"'“”‘’,".contains(c);
    read_value(text).unwrap_or_else(|| text.trim_matches(is_wrapping).into())
}

/// Reads one value as a person would write it after `=`.
pub fn read_value(text: &str) -> Option<Value> {
    text.trim().parse().ok().map(|value| to_json(&value))
}

fn flatten(text: &str, table: &dyn TableLike, above: &Key, leaves: &mut Leaves) {
    for (name, item) in table.iter() {
        let key = above.child(name);
        if let Some(inner) = item.as_table_like() {
            flatten(text, inner, &key, leaves);
        } else {
            let raw = item.as_value().and_then(|value| text.get(value.span()?)).map(str::to_owned);
            leaves.insert(key, Leaf { value: item_to_json(item), raw });
        }
    }
}

fn table_to_json(table: &dyn TableLike) -> Value {
    table.iter().map(|(name, item)| (name.to_owned(), item_to_json(item))).collect()
}

fn item_to_json(item: &Item) -> Value {
    match item {
        Item::None => Value::Null,
        Item::Value(value) => to_json(value),
        Item::Table(table) => table_to_json(table),
        Item::ArrayOfTables(tables) => tables.iter().map(|table| table_to_json(table)).collect(),
    }
}

/// Dates, `inf` and `nan` have no JSON form and read as text. Their spelling survives in [`Leaf::raw`].
fn to_json(value: &toml_edit::Value) -> Value {
    use toml_edit::Value as Toml;
    match value {
        Toml::String(text) => text.value().as_str().into(),
        Toml::Integer(number) => (*number.value()).into(),
        Toml::Float(number) if number.value().is_finite() => (*number.value()).into(),
        Toml::Float(number) => number.value().to_string().into(),
        Toml::Boolean(flag) => (*flag.value()).into(),
        Toml::Datetime(time) => time.value().to_string().into(),
        Toml::Array(items) => items.iter().map(to_json).collect(),
        Toml::InlineTable(table) => table_to_json(table),
    }
}
