//! Turning one list into another, so that the items that stay keep their bytes and their comments.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{Array, ArrayOfTables, Item, Table};

use super::items::{self, Items, Patch};
use super::render::{assignment, render_like};
use crate::base::Key;

/// A stretch of the old list, and the stretch of the new one that takes its place.
struct Gap {
    old: Range<usize>,
    new: Range<usize>,
}

/// How two lists differ: the gaps around a longest run of items that both have in the same order.
struct ListDiff<'a> {
    gaps: Vec<Gap>,
    new: &'a [Value],
}

/// For each pair of positions, how many items the two lists have in common from there on.
fn common_lengths(old: &[Value], new: &[Value]) -> Vec<Vec<u32>> {
    let mut common = vec![vec![0; new.len() + 1]; old.len() + 1];
    for in_old in (0..old.len()).rev() {
        for in_new in (0..new.len()).rev() {
            common[in_old][in_new] = if old[in_old] == new[in_new] {
                common[in_old + 1][in_new + 1] + 1
            } else {
                common[in_old + 1][in_new].max(common[in_old][in_new + 1])
            };
        }
    }
    common
}

impl<'a> ListDiff<'a> {
    fn new(old: &[Value], new: &'a [Value]) -> Self {
        let common = common_lengths(old, new);
        let mut gaps = Vec::new();
        let mut gap = Gap { old: 0..0, new: 0..0 };
        while gap.old.end < old.len() && gap.new.end < new.len() {
            let in_old = gap.old.end;
            let in_new = gap.new.end;
            if old[in_old] == new[in_new] {
                gaps.push(gap);
                gap = Gap { old: in_old + 1..in_old + 1, new: in_new + 1..in_new + 1 };
            } else if common[in_old + 1][in_new] >= common[in_old][in_new + 1] {
                gap.old.end += 1;
            } else {
                gap.new.end += 1;
            }
        }
        gaps.push(Gap { old: gap.old.start..old.len(), new: gap.new.start..new.len() });
        Self { gaps, new }
    }

    /// Each old item's index, with the new item that can take its place.
    fn replaced(&self) -> impl Iterator<Item = (usize, &Value)> {
        self.gaps.iter().flat_map(|gap| gap.old.clone().zip(&self.new[gap.new.clone()]))
    }

    fn removes(&self, index: usize) -> bool {
        self.gaps.iter().any(|gap| gap.old.contains(&index))
    }

    /// Each run of new items, with the index of the old one that it goes before.
    fn inserted(&self) -> impl Iterator<Item = (usize, &[Value])> {
        let filled = self.gaps.iter().filter(|gap| !gap.new.is_empty());
        filled.map(|gap| (gap.old.start, &self.new[gap.new.clone()]))
    }
}

/// The three passes, each of which works on the text that the one before it left.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    Replace,
    Remove,
    Insert,
}

pub(super) fn patches(text: &str, key: &Key, list: &Item, new: &[Value], pass: Pass) -> Vec<Patch> {
    let old = super::item_to_json(list);
    let diff = ListDiff::new(old.as_array().map_or(&[], Vec::as_slice), new);
    match list {
        Item::Value(toml_edit::Value::Array(array)) => patch_array(text, array, &diff, pass),
        Item::ArrayOfTables(tables) => patch_tables(text, key, tables, &diff, pass),
        _ => vec![],
    }
}

/// For a list in brackets.
fn patch_array(text: &str, array: &Array, diff: &ListDiff<'_>, pass: Pass) -> Vec<Patch> {
    let spans = array.iter().filter_map(toml_edit::Value::span).collect();
    let items = Items::new(text, array.span().unwrap_or_default(), spans);
    let spell = |value: &Value| render_like(value, items.last());
    match pass {
        Pass::Replace => diff
            .replaced()
            .filter_map(|(index, value)| Some((array.get(index)?.span()?, spell(value))))
            .collect(),
        Pass::Remove => items.remove(|index, _| diff.removes(index)),
        Pass::Insert => diff
            .inserted()
            .flat_map(|(at, values)| {
                items.insert(at, &values.iter().map(spell).collect::<Vec<_>>())
            })
            .collect(),
    }
}

/// For a list of `[[key]]` blocks.
fn patch_tables(
    text: &str,
    key: &Key,
    tables: &ArrayOfTables,
    diff: &ListDiff<'_>,
    pass: Pass,
) -> Vec<Patch> {
    match pass {
        Pass::Replace => diff
            .replaced()
            .filter_map(|(index, value)| edit_fields(text, tables.get(index)?, value))
            .flatten()
            .collect(),
        Pass::Remove => {
            let mut spans = Vec::new();
            for (index, table) in tables.iter().enumerate() {
                if diff.removes(index) {
                    items::statements(text, table, &mut spans);
                }
            }
            spans.into_iter().map(|span| items::cut_statement(text, span)).collect()
        }
        Pass::Insert => diff
            .inserted()
            .map(|(at, values)| insert_tables(text, tables, at, &blocks(key, values)))
            .collect(),
    }
}

/// `None` for a table that has to be removed and added again, as it loses a field or changes a nested one.
fn edit_fields(text: &str, table: &Table, new: &Value) -> Option<Vec<Patch>> {
    let new = new.as_object()?;
    let mut patches = Vec::new();
    for (name, item) in table {
        let value = new.get(name)?;
        if super::item_to_json(item) != *value {
            let span = item.as_value()?.span()?;
            patches.push((span.clone(), render_like(value, &text[span])));
        }
    }
    let lines: Vec<_> =
        new.iter().filter(|(name, _)| !table.contains_key(name)).map(assignment).collect();
    let end = items::own_values(table).pop().or(table.span())?.end;
    patches.push(items::after_line(text, end, &lines));
    Some(patches)
}

fn insert_tables(text: &str, tables: &ArrayOfTables, at: usize, lines: &[String]) -> Patch {
    let Some(before) = at.checked_sub(1).and_then(|index| tables.get(index)) else {
        let first_header = tables.get(0).and_then(Table::span).unwrap_or_default();
        let start = items::above_comments(text, first_header.start);
        // Here the blank line goes after each block.
        let rotated = lines[1..].iter().chain(&lines[..1]);
        return (start..start, rotated.flat_map(|line| [line, items::newline(text)]).collect());
    };
    let mut spans = Vec::new();
    items::statements(text, before, &mut spans);
    items::after_line(text, spans.iter().map(|span| span.end).max().unwrap_or(text.len()), lines)
}

/// `[[key]]` blocks, each after a blank line.
pub(super) fn blocks(key: &Key, tables: &[Value]) -> Vec<String> {
    let block = |table: &Value| {
        let fields = table.as_object().into_iter().flatten().map(assignment);
        [String::new(), format!("[[{key}]]")].into_iter().chain(fields).collect::<Vec<_>>()
    };
    tables.iter().flat_map(block).collect()
}
