//! Changes made by splicing the text at the parser's spans. `toml_edit`'s own writer is not byte-exact:
//! it drops CR LF, a byte-order mark, a missing final newline and the comments above a removed key.

use serde_json::Value;
use toml_edit::{Item, TableLike};

use super::items::{self, Items, Patch, Span, after_line, cut_statement};
use super::lists::{self, Pass, blocks};
use super::render::{render, render_like};
use super::{Document, parse, read};
use crate::base::Key;
use crate::formats::Leaves;
use crate::formats::splice::{Editor, Splice, would_change_other_keys};

/// A file's text, and the splices that made it from the original.
#[derive(Clone, Debug)]
pub struct Draft {
    pub text: String,
    pub splices: Vec<Splice>,
    newline: &'static str,
    /// What `text` holds, once it has been read.
    leaves: Option<Leaves>,
}

impl Editor for Draft {
    fn put(&mut self, key: &Key, value: Option<&Value>, raw: Option<&str>) -> Result<(), String> {
        let mut expected = match self.leaves.take() {
            Some(leaves) => leaves,
            None => read(&self.text)?,
        };
        let old = expected.remove(key).map(|leaf| leaf.value);
        if old.as_ref() == value {
            return Ok(());
        }
        let mut next = self.clone();
        match value {
            Some(value) => next.set(key, old.as_ref(), value, raw)?,
            None => next.patch(|text, document| Ok(unset(text, document, key)))?,
        }
        let mut found = read(&next.text).map_err(|_| would_change_other_keys(key))?;
        let written = found.remove_entry(key);
        if written.as_ref().map(|(_, leaf)| &leaf.value) != value || found != expected {
            return Err(would_change_other_keys(key));
        }
        found.extend(written);
        *self = Self { leaves: Some(found), ..next };
        Ok(())
    }

    fn tables_to_add(&self, key: &Key) -> Vec<Key> {
        let table = key.parent();
        if self.has(&table) { vec![] } else { vec![table] }
    }

    fn drop_empty(&mut self, table: &Key) -> Result<(), String> {
        if read(&self.text)?.keys().any(|key| key.is_within(table)) {
            return Ok(());
        }
        self.patch(|text, document| Ok(unset(text, document, table)))
    }

    fn finish(self: Box<Self>) -> (String, Vec<Splice>) {
        (self.text, self.splices)
    }
}

impl Draft {
    pub fn new(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            splices: Vec::new(),
            newline: items::newline(text),
            leaves: None,
        }
    }

    /// Whether the file mentions `key` at all, as a value or as a table.
    pub fn has(&self, key: &Key) -> bool {
        parse(&self.text).is_ok_and(|document| find(&document, key).is_some())
    }

    fn set(
        &mut self,
        key: &Key,
        old: Option<&Value>,
        value: &Value,
        raw: Option<&str>,
    ) -> Result<(), String> {
        // A list is changed item by item, unless a spelling is given for the whole of it.
        let is_list = |item: &Item| item.is_array_of_tables() || item.is_array() && raw.is_none();
        let new_items = if old.is_some_and(Value::is_array) { value.as_array() } else { None };
        if let Some(new_items) = new_items {
            for pass in [Pass::Replace, Pass::Remove, Pass::Insert] {
                self.patch(|text, document| match find(document, key) {
                    Some(list) if is_list(list) => {
                        Ok(lists::patches(text, key, list, new_items, pass))
                    }
                    _ => Ok(vec![]),
                })?;
            }
        }
        // Removing the last of some `[[tables]]` removes the key, which is then written anew.
        self.patch(|text, document| match find(document, key) {
            None => insert(text, document, key, value, raw),
            Some(list) if is_list(list) && new_items.is_some() => Ok(vec![]),
            Some(Item::Value(old)) => {
                let span = old.span().unwrap_or_default();
                let new =
                    raw.map_or_else(|| render_like(value, &text[span.clone()]), str::to_owned);
                Ok(vec![(span, new)])
            }
            Some(_) => Err(format!("`{key}` is a table there, not a value")),
        })
    }

    /// Applies patches that were all placed in the current text.
    fn patch(
        &mut self,
        place: impl FnOnce(&str, &Document<'_>) -> Result<Vec<Patch>, String>,
    ) -> Result<(), String> {
        let mut patches = place(&self.text, &parse(&self.text)?)?;
        patches.sort_by_key(|(span, _)| span.start);
        let mut limit = self.text.len();
        for (span, new) in patches.into_iter().rev() {
            // Two cuts at the end of a file may both claim the line end between them.
            let span = span.start..span.end.min(limit);
            limit = span.start;
            // A cut may have taken the last line end that showed which kind this file uses.
            let new = if self.text.contains('\n') || new.contains('\r') {
                new
            } else {
                new.replace('\n', self.newline)
            };
            if self.text[span.clone()] != new {
                self.splices.push(Splice {
                    at: span.start,
                    old: self.text[span.clone()].to_owned(),
                    new: new.clone(),
                });
                self.text.replace_range(span, &new);
            }
        }
        Ok(())
    }
}

/// The root, then the item at each segment of `key` for as long as there is one.
fn descend<'a>(document: &'a Document<'_>, key: &Key) -> Vec<&'a Item> {
    let mut segments = key.segments().iter();
    let next = |item: &&'a Item| item.as_table_like()?.get(segments.next()?);
    std::iter::successors(Some(document.as_item()), next).collect()
}

fn find<'a>(document: &'a Document<'_>, key: &Key) -> Option<&'a Item> {
    descend(document, key).get(key.segments().len()).copied()
}

/// The deepest table on a path that has a header or braces of its own, and how deep it is.
fn owner<'a>(path: &[&'a Item]) -> Option<(usize, &'a Item, &'a dyn TableLike)> {
    let own = |(depth, item): (usize, &&'a Item)| {
        Some((depth, *item, item.as_table_like().filter(|t| !t.is_dotted())?))
    };
    path.iter().enumerate().rev().find_map(own)
}

fn spans_of(text: &str, item: &Item) -> Vec<Span> {
    let mut spans = Vec::new();
    items::statements_of(text, item, &mut spans);
    spans
}

fn unset(text: &str, document: &Document<'_>, key: &Key) -> Vec<Patch> {
    let path = descend(document, key);
    let Some(item) = path.get(key.segments().len()) else { return vec![] };
    match owner(&path[..path.len() - 1]) {
        Some((_, braces, table)) if braces.is_inline_table() => {
            let gone = match item.as_table_like().filter(|table| table.is_dotted()) {
                Some(dotted) => items::own_values(dotted),
                None => item.span().into_iter().collect(),
            };
            Items::new(text, braces.span().unwrap_or_default(), items::own_values(table))
                .remove(|_, span| gone.iter().any(|value| value.end == span.end))
        }
        _ => spans_of(text, item).into_iter().map(|span| cut_statement(text, span)).collect(),
    }
}

/// Adds a key that the file does not have.
fn insert(
    text: &str,
    document: &Document<'_>,
    key: &Key,
    value: &Value,
    raw: Option<&str>,
) -> Result<Vec<Patch>, String> {
    let segments = key.segments();
    let path = descend(document, key);
    let found = path.len() - 1;
    let (Some(nearest), Some((depth, owner, table))) = (path[found].as_table_like(), owner(&path))
    else {
        return Err(format!("`{}` is a value there, not a table", Key::new(&segments[..found])));
    };
    let spelled = raw.map_or_else(|| render(value), str::to_owned);
    let line_from = |depth: usize| format!("{} = {spelled}", Key::new(&segments[depth..]));
    let owner_span = owner.span().unwrap_or_default();
    if owner.is_inline_table() {
        return Ok(Items::new(text, owner_span, items::own_values(table)).push(&[line_from(depth)]));
    }
    if !nearest.is_dotted() {
        if raw.is_none()
            && let Some(tables) = as_list_of_tables(value)
        {
            return Ok(vec![at_end(text, &blocks(key, tables))]);
        }
        let lacks_header = depth > 0 && owner.as_table().is_some_and(toml_edit::Table::is_implicit);
        let lacks_table = found + 1 < segments.len();
        if lacks_header || lacks_table {
            let header = format!("[{}]", key.parent());
            return Ok(vec![at_end(text, &[String::new(), header, line_from(segments.len() - 1)])]);
        }
    }
    let line = line_from(depth);
    let patch = match items::own_values(nearest).last() {
        Some(last) => {
            after_line(text, last.end, &[format!("{}{line}", items::indent(text, last.start))])
        }
        None if depth > 0 => after_line(text, owner_span.end, &[line]),
        None => at_top(text, document, line),
    };
    Ok(vec![patch])
}

fn as_list_of_tables(value: &Value) -> Option<&Vec<Value>> {
    value.as_array().filter(|items| !items.is_empty() && items.iter().all(Value::is_object))
}

fn at_end(text: &str, lines: &[String]) -> Patch {
    let end = text.len();
    let newline = items::newline(text);
    if items::line_start(text, end) < end {
        return after_line(text, end, lines);
    }
    let needs_gap = items::line_start(text, 0) < end && !text.ends_with(&newline.repeat(2));
    let lines = lines.iter().skip_while(|line| line.is_empty() && !needs_gap);
    (end..end, lines.flat_map(|line| [line, newline]).collect())
}

/// The file's first top-level key goes above the first header, and above the comments that belong to it.
fn at_top(text: &str, document: &Document<'_>, line: String) -> Patch {
    let headers = document.iter().flat_map(|(_, item)| spans_of(text, item));
    let Some(first) = headers.map(|span| span.start).min() else { return at_end(text, &[line]) };
    let at = items::above_comments(text, first);
    (at..at, line + &items::newline(text).repeat(2))
}
