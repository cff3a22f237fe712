//! Reading TOML into leaves, and changing one key without touching any other byte.

mod edit;
mod items;
mod lists;
mod render;

use std::collections::BTreeMap;

use serde_json::Value;
use toml_edit::{Item, TableLike};

pub use edit::Draft;
pub use render::{quoted, render, show};

use crate::key::Key;
use crate::limits;

/// A key's value, and its spelling where that is one stretch of the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Leaf {
    pub value: Value,
    pub raw: Option<String>,
}

/// Every key that holds something other than a table. A list is one leaf.
pub type Leaves = BTreeMap<Key, Leaf>;

type Document<'a> = toml_edit::Document<&'a str>;

/// The error gives line and column but never quotes the line, which may hold a secret.
fn parse(text: &str) -> Result<Document<'_>, String> {
    Document::parse(text).map_err(|error| describe(text, error.span(), error.message()))
}

pub(crate) fn describe(text: &str, span: Option<std::ops::Range<usize>>, message: &str) -> String {
    let before = text
        .get(..span.map_or(0, |span| span.start))
        .unwrap_or(text)
        .trim_start_matches('\u{feff}');
    let line = before.matches('\n').count() + 1;
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
    format!("line {line}, column {column}: {}", message.replace('\n', "; "))
}

pub fn read(text: &str) -> Result<Leaves, String> {
    let mut leaves = Leaves::new();
    flatten(text, parse(text)?.as_table(), &Key::default(), &mut leaves);
    if leaves.iter().any(|(key, leaf)| key.segments().len() + depth(&leaf.value) > limits::NESTING)
    {
        return Err(format!("its nesting is past the limit of {} levels", limits::NESTING));
    }
    Ok(leaves)
}

/// Visits whatever looks like `key = value` in a text that does not parse.
pub fn salvage(text: &str, visit: &mut impl FnMut(&Key, &Value)) {
    let mut table = Key::default();
    for line in text.lines().map(|line| line.trim_start_matches('\u{feff}').trim()) {
        if let Some(header) = line.strip_prefix('[') {
            table = header
                .split(']')
                .next()
                .unwrap_or_default()
                .trim_start_matches('[')
                .trim()
                .parse()
                .unwrap_or_default();
        } else if let Some((key, value)) = line.split_once(['=', ':']) {
            let key = key.trim().parse::<Key>().unwrap_or_else(|_| Key::new([key.trim()]));
            let value = value.split(" #").next().unwrap_or_default();
            let bare =
                || value.trim_matches(|c: char| c.is_whitespace() || "\"'“”‘’,".contains(c)).into();
            visit(
                &Key::new(table.segments().iter().chain(key.segments())),
                &read_value(value).unwrap_or_else(bare),
            );
        }
    }
}

/// Reads one value as a person would write it after `=`.
pub fn read_value(text: &str) -> Option<Value> {
    text.trim().parse().ok().map(|value| to_json(&value))
}

pub fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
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
