//! Turning one list into another, so that the items that stay keep their bytes and their comments.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{ArrayOfTables, Item, Table};

use super::items::{self, Items, Patch};
use super::render::{assignment, render_like};
use crate::key::Key;

/// A stretch of the old list, and the stretch of the new one that takes its place.
type Gap = (Range<usize>, Range<usize>);

/// The gaps around a longest run of items that both lists have in the same order.
fn gaps(old: &[Value], new: &[Value]) -> Vec<Gap> {
    let mut longest = vec![vec![0_u32; new.len() + 1]; old.len() + 1];
    for (o, n) in (0..old.len()).rev().flat_map(|o| (0..new.len()).rev().map(move |n| (o, n))) {
        longest[o][n] = if old[o] == new[n] {
            longest[o + 1][n + 1] + 1
        } else {
            longest[o + 1][n].max(longest[o][n + 1])
        };
    }
    let (mut gaps, mut from, (mut o, mut n)) = (Vec::new(), (0, 0), (0, 0));
    while o < old.len() && n < new.len() {
        if old[o] == new[n] {
            gaps.push((from.0..o, from.1..n));
            from = (o + 1, n + 1);
            (o, n) = from;
        } else if longest[o + 1][n] >= longest[o][n + 1] {
            o += 1;
        } else {
            n += 1;
        }
    }
    gaps.push((from.0..old.len(), from.1..new.len()));
    gaps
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
    let gaps = gaps(old.as_array().map_or(&[], Vec::as_slice), new);
    let pairs = gaps.iter().flat_map(|(was, now)| was.clone().zip(&new[now.clone()]));
    let goes = |index: usize| gaps.iter().any(|(was, _)| was.contains(&index));
    let added = gaps
        .iter()
        .filter(|(_, now)| !now.is_empty())
        .map(|(was, now)| (was.start, &new[now.clone()]));
    match list {
        Item::Value(toml_edit::Value::Array(array)) => {
            let items = Items::new(
                text,
                array.span().unwrap_or_default(),
                array.iter().filter_map(toml_edit::Value::span).collect(),
            );
            let spell = |value: &Value| render_like(value, items.last());
            match pass {
                Pass::Replace => pairs
                    .filter_map(|(index, value)| Some((array.get(index)?.span()?, spell(value))))
                    .collect(),
                Pass::Remove => items.remove(|index, _| goes(index)),
                Pass::Insert => added
                    .flat_map(|(at, values)| {
                        items.insert(at, &values.iter().map(spell).collect::<Vec<_>>())
                    })
                    .collect(),
            }
        }
        Item::ArrayOfTables(tables) => match pass {
            Pass::Replace => pairs
                .filter_map(|(index, value)| edit_fields(text, tables.get(index)?, value))
                .flatten()
                .collect(),
            Pass::Remove => {
                let mut spans = Vec::new();
                tables
                    .iter()
                    .enumerate()
                    .filter(|(index, _)| goes(*index))
                    .for_each(|(_, table)| items::statements(text, table, &mut spans));
                spans.into_iter().map(|span| items::cut_statement(text, span)).collect()
            }
            Pass::Insert => added
                .map(|(at, values)| insert_tables(text, tables, at, &blocks(key, values)))
                .collect(),
        },
        _ => vec![],
    }
}

/// `None` for a table that has to be removed and added again, as it loses a field or changes a nested one.
fn edit_fields(text: &str, table: &Table, new: &Value) -> Option<Vec<Patch>> {
    let (new, mut patches) = (new.as_object()?, Vec::new());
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
        let start = items::above_comments(
            text,
            tables.get(0).and_then(Table::span).unwrap_or_default().start,
        );
        // Here the blank line goes after each block.
        return (
            start..start,
            lines[1..]
                .iter()
                .chain(&lines[..1])
                .flat_map(|line| [line, items::newline(text)])
                .collect(),
        );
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
