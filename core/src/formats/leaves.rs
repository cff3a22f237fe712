//! What a file of any format is read into, and how a fault in one is told.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;

use crate::base::{Key, limits, without_bom};

/// A key's value, and its spelling where that is one stretch of the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Leaf {
    pub value: Value,
    pub raw: Option<String>,
}

/// Every key that holds something other than a table. A list is one leaf.
pub type Leaves = BTreeMap<Key, Leaf>;

/// How many lists and tables deep a value goes.
pub fn nesting_of(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(nesting_of).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(nesting_of).max().unwrap_or(0),
        _ => 0,
    }
}

pub(crate) fn too_deep() -> String {
    format!("its nesting is past the limit of {} levels", limits::NESTING)
}

/// Gives line and column but never quotes the line, which may hold a secret.
pub(crate) fn describe_fault(text: &str, span: Option<Range<usize>>, message: &str) -> String {
    let start = span.map_or(0, |span| span.start);
    let before = without_bom(text.get(..start).unwrap_or(text));
    let line = before.matches('\n').count() + 1;
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
    format!("line {line}, column {column}: {}", message.replace('\n', "; "))
}
