//! Where things are in the text: lines, and the comma-separated items of a list or inline table.

use std::ops::Range;

use toml_edit::{Item, TableLike};

use crate::base::bom_length;

pub(super) type Span = Range<usize>;

/// Text to put in place of a span.
pub(super) type Patch = (Span, String);

pub(super) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(bom_length(text.as_bytes()), |newline| newline + 1)
}

/// Where the line's content ends, before its CR LF or LF.
pub(super) fn line_end(text: &str, at: usize) -> usize {
    text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length)
}

pub(super) fn next_line(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |length| at + length + 1)
}

pub(super) fn indent(text: &str, at: usize) -> &str {
    let line = &text[line_start(text, at)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

pub(super) fn newline(text: &str) -> &'static str {
    if text[..next_line(text, 0)].ends_with("\r\n") { "\r\n" } else { "\n" }
}

/// The first byte from `at` that is neither white space nor a comment.
fn skip_trivia(text: &str, mut at: usize) -> usize {
    loop {
        at = text.len() - text[at..].trim_start_matches([' ', '\t', '\r', '\n']).len();
        if !text[at..].starts_with('#') {
            return at;
        }
        at = line_end(text, at);
    }
}

/// Removes `span` and the blanks after it, or its whole lines if nothing else is on them. Comments stay.
pub(super) fn cut(text: &str, span: Span) -> Patch {
    let start = line_start(text, span.start);
    let end = text.len() - text[span.end..].trim_start_matches([' ', '\t']).len();
    if !text[start..span.start].trim().is_empty() || end != line_end(text, end) {
        return (span.start..end, String::new());
    }
    // A last line that has no line end takes the one before it, so the file still ends without one.
    if end == text.len()
        && let Some(before) = text[..start].strip_suffix('\n')
    {
        return (before.strip_suffix('\r').unwrap_or(before).len()..end, String::new());
    }
    (start..next_line(text, end), String::new())
}

/// A header takes the blank line above it along, so that adding and removing a table leaves no gap behind.
pub(super) fn cut_statement(text: &str, span: Span) -> Patch {
    let header = text[span.clone()].starts_with('[');
    let (mut cut, nothing) = self::cut(text, span);
    let newline = newline(text);
    let above = &text[..cut.start];
    let gap =
        if text[cut.clone()].starts_with(newline) { newline.to_owned() } else { newline.repeat(2) };
    if header && text[cut.clone()].contains('\n') && above.ends_with(&gap) {
        cut.start -= newline.len();
    }
    (cut, nothing)
}

pub(super) fn after_line(text: &str, at: usize, lines: &[String]) -> Patch {
    let end = line_end(text, at);
    let newline = newline(text);
    (end..end, lines.iter().flat_map(|line| [newline, line]).collect())
}

/// The start of the comments that stand directly above a line, and belong to it.
pub(super) fn above_comments(text: &str, at: usize) -> usize {
    let mut at = line_start(text, at);
    while at > line_start(text, 0) {
        let above = line_start(text, at - 1);
        // A `#:schema` line must stay first.
        if !text[above..at].trim_start().starts_with('#') || text[above..].starts_with("#:") {
            break;
        }
        at = above;
    }
    at
}

/// The spans of the values written in this table's own lines or braces, dotted keys included, in order.
pub(super) fn own_values(table: &dyn TableLike) -> Vec<Span> {
    let mut spans: Vec<Span> =
        table.get_values().iter().filter_map(|(_, value)| value.span()).collect();
    spans.sort_by_key(|span| span.start);
    spans
}

/// The header and the `key = value` text of a table and of every table beneath it.
pub(super) fn statements(text: &str, table: &toml_edit::Table, spans: &mut Vec<Span>) {
    if !table.is_implicit() && !table.is_dotted() {
        spans.extend(table.span());
    }
    for (_, item) in table {
        statements_of(text, item, spans);
    }
}

pub(super) fn statements_of(text: &str, item: &Item, spans: &mut Vec<Span>) {
    match item {
        Item::None => {}
        Item::Value(value) => {
            if let Some(span) = value.span() {
                // A key and the start of its value share a line.
                let key_start = line_start(text, span.start) + indent(text, span.start).len();
                spans.push(key_start..span.end);
            }
        }
        Item::Table(table) => statements(text, table, spans),
        Item::ArrayOfTables(tables) => {
            for table in tables {
                statements(text, table, spans);
            }
        }
    }
}

/// The items between a pair of brackets or braces.
pub(super) struct Items<'a> {
    text: &'a str,
    whole: Span,
    /// Each item, with its key if it has one, and the comma after it.
    items: Vec<(Span, Option<usize>)>,
}

impl<'a> Items<'a> {
    pub(super) fn new(text: &'a str, whole: Span, values: Vec<Span>) -> Self {
        let mut at = whole.start + 1;
        let locate = |value: Span| {
            let start = skip_trivia(text, at);
            let after = skip_trivia(text, value.end);
            at = after + 1;
            let comma = if text[after..].starts_with(',') { Some(after) } else { None };
            (start..value.end, comma)
        };
        Self { text, items: values.into_iter().map(locate).collect(), whole }
    }

    pub(super) fn last(&self) -> &str {
        self.items.last().map_or("", |(span, _)| &self.text[span.clone()])
    }

    /// Removes the items that `goes` picks, by index and span.
    pub(super) fn remove(&self, goes: impl Fn(usize, &Span) -> bool) -> Vec<Patch> {
        let last_kept =
            self.items.iter().enumerate().rposition(|(index, (span, _))| !goes(index, span));
        let has_trailing_comma = self.items.last().is_some_and(|(_, comma)| comma.is_some());
        let mut patches = Vec::new();
        for (index, (span, comma)) in self.items.iter().enumerate() {
            if goes(index, span) {
                patches.extend(self.cut_item(span.clone(), *comma));
            } else if let Some(comma) = *comma
                && Some(index) == last_kept
                && !has_trailing_comma
            {
                // The new last item ends as the old one did.
                let next = self.items[index + 1].0.start;
                let end = if self.text[comma..next].contains('\n') { comma + 1 } else { next };
                patches.push((comma..end, String::new()));
            }
        }
        patches
    }

    fn cut_item(&self, span: Span, comma: Option<usize>) -> Vec<Patch> {
        match comma {
            Some(comma) if self.text[span.end..comma].trim().is_empty() => {
                vec![cut(self.text, span.start..comma + 1)]
            }
            // A comment stands between them, and stays.
            Some(comma) => vec![cut(self.text, span), cut(self.text, comma..comma + 1)],
            None if self.starts_line(&span) => vec![cut(self.text, span)],
            None => vec![(span, String::new())],
        }
    }

    /// Adds items before the one at `index`, on lines of their own if that one has its own.
    pub(super) fn insert(&self, index: usize, new: &[String]) -> Vec<Patch> {
        let Some((next, _)) = self.items.get(index) else { return self.push(new) };
        if !self.starts_line(next) {
            return vec![(next.start..next.start, format!("{}, ", new.join(", ")))];
        }
        let floor =
            index.checked_sub(1).map_or(self.whole.start, |before| self.items[before].0.end);
        let at = above_comments(self.text, next.start).max(next_line(self.text, floor));
        let indent = indent(self.text, next.start);
        let newline = newline(self.text);
        vec![(at..at, new.iter().flat_map(|item| [indent, item, ",", newline]).collect())]
    }

    /// Adds items after the last, on lines of their own if that one has its own.
    pub(super) fn push(&self, new: &[String]) -> Vec<Patch> {
        let Some((last, comma)) = self.items.last() else {
            let inside = self.whole.start + 1;
            let pad = if &self.text[self.whole.clone()] == "{}" { " " } else { "" };
            return vec![(inside..inside, format!("{pad}{}{pad}", new.join(", ")))];
        };
        let end = line_end(self.text, comma.unwrap_or(last.end));
        if !self.starts_line(last) || end >= self.whole.end {
            return vec![(last.end..last.end, format!(", {}", new.join(", ")))];
        }
        let lead = format!("{}{}", newline(self.text), indent(self.text, last.start));
        let lines = format!("{lead}{}", new.join(&format!(",{lead}")));
        match comma {
            Some(_) => vec![(end..end, lines + ",")],
            None => vec![(last.end..last.end, ",".into()), (end..end, lines)],
        }
    }

    fn starts_line(&self, span: &Span) -> bool {
        self.text[line_start(self.text, span.start)..span.start].trim().is_empty()
    }
}
