//! Changes made by splicing the text. What is added takes the layout of its neighbours, and taking
//! it out again gives back the same bytes.

use serde::Serialize;
use serde_json::Value;

use super::spans::{Member, SPACE, Span, members, root};
use super::{blank_comments, read};
use crate::base::Key;
use crate::formats::splice::{Editor, Splice, would_change_other_keys};

/// A file's text, and the splices that made it from the original.
pub struct Draft {
    with_comments: String,
    /// The same with its comments blanked. Every span is valid in both.
    text: String,
    splices: Vec<Splice>,
}

impl Editor for Draft {
    fn put(&mut self, key: &Key, value: Option<&Value>, raw: Option<&str>) -> Result<(), String> {
        let mut expected = read(&self.text)?;
        let old = expected.remove(key).map(|leaf| leaf.value);
        if old.as_ref() == value {
            return Ok(());
        }
        match (old, value, self.find(key)) {
            (_, None, _) => self.remove(key),
            (Some(old), Some(new), Some(span)) => match raw {
                Some(raw) => self.splice(span, raw),
                None => self.morph(span, &old, new),
            },
            (_, Some(new), _) => self.insert(key, new, raw)?,
        }
        let mut found = read(&self.text).map_err(|_| would_change_other_keys(key))?;
        let written = found.remove(key).map(|leaf| leaf.value);
        if written.as_ref() != value || found != expected {
            return Err(would_change_other_keys(key));
        }
        Ok(())
    }

    fn tables_to_add(&self, key: &Key) -> Vec<Key> {
        let found = self.descend(key).len().max(1);
        (found..key.segments().len())
            .rev()
            .map(|depth| Key::new(&key.segments()[..depth]))
            .collect()
    }

    fn drop_empty(&mut self, table: &Key) -> Result<(), String> {
        if !read(&self.text)?.keys().any(|key| key.is_within(table)) {
            self.remove(table);
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> (String, Vec<Splice>) {
        (self.with_comments, self.splices)
    }
}

impl Draft {
    pub fn new(text: &str) -> Self {
        Self { with_comments: text.to_owned(), text: blank_comments(text), splices: Vec::new() }
    }

    /// A comment in the span stays.
    fn splice(&mut self, span: Span, new: &str) {
        let old = self.with_comments[span.clone()].to_owned();
        let mut new = self.gaps_with_comments(&span) + new;
        if old != self.text[span.clone()] && self.text[span.end..].starts_with(['\r', '\n']) {
            new.truncate(new.trim_end().len());
        }
        self.with_comments.replace_range(span.clone(), &new);
        self.text = blank_comments(&self.with_comments);
        self.splices.push(Splice { at: span.start, old, new });
    }

    fn gaps_with_comments(&self, span: &Span) -> String {
        let is_space = |byte: &u8| byte.is_ascii_whitespace();
        let mut kept = String::new();
        let mut at = span.start;
        for run in self.text.as_bytes()[span.clone()].chunk_by(|a, b| is_space(a) == is_space(b)) {
            let written = &self.with_comments[at..at + run.len()];
            if written.as_bytes() != run {
                // A trailing comma goes with the member that it follows.
                kept += written.strip_prefix(',').unwrap_or(written);
            }
            at += run.len();
        }
        kept
    }

    /// The root, then the value at each segment of `key` for as long as there is one.
    fn descend(&self, key: &Key) -> Vec<Span> {
        let mut current = root(&self.text);
        let mut path = vec![current.clone()];
        for name in key.segments() {
            if !self.is_object(&current) {
                break;
            }
            let mut members = members(&self.text, &current).into_iter();
            let Some(member) = members.find(|member| member.name == *name) else { break };
            current = member.value;
            path.push(current.clone());
        }
        path
    }

    fn is_object(&self, span: &Span) -> bool {
        self.text[span.clone()].starts_with('{')
    }

    fn find(&self, key: &Key) -> Option<Span> {
        self.descend(key).get(key.segments().len()).cloned()
    }

    fn remove(&mut self, key: &Key) {
        let Some((table, value)) = self.find(&key.parent()).zip(self.find(key)) else { return };
        let index = members(&self.text, &table).iter().position(|member| member.value == value);
        if let Some(index) = index {
            self.cut(&table, index);
        }
    }

    fn insert(&mut self, key: &Key, value: &Value, raw: Option<&str>) -> Result<(), String> {
        if root(&self.text).is_empty() {
            self.splice(self.text.len()..self.text.len(), &format!("{{}}{}", self.newline()));
        }
        for (depth, name) in key.segments().iter().enumerate() {
            let above = Key::new(&key.segments()[..depth]);
            let table = self.find(&above).filter(|span| self.is_object(span));
            let table =
                table.ok_or_else(|| format!("`{above}` is a value there, not an object"))?;
            let is_last = depth + 1 == key.segments().len();
            let exists = self.find(&above.child(name)).is_some();
            if exists && is_last {
                return Err(format!("`{key}` is an object there, not a value"));
            }
            if !exists {
                let raw = if is_last { raw } else { Some("{}") };
                self.add(&table, usize::MAX, Some(name), value, raw);
            }
        }
        Ok(())
    }

    /// Turns the value at `span` into another, and keeps the bytes of every part that stays.
    fn morph(&mut self, span: Span, old: &Value, new: &Value) {
        let inside = members(&self.text, &span);
        match (old, new) {
            _ if old == new => {}
            (Value::Object(old), Value::Object(new)) if old.keys().eq(new.keys()) => {
                for Member { name, value, .. } in inside.into_iter().rev() {
                    self.morph(value, &old[&name], &new[&name]);
                }
            }
            (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
                for (index, member) in inside.into_iter().enumerate().rev() {
                    self.morph(member.value, &old[index], &new[index]);
                }
            }
            (Value::Array(old), Value::Array(new)) => self.morph_list(span, old, new),
            _ => {
                let gap = self.own_line(span.start);
                self.splice(span, &self.render(new, gap.as_deref().unwrap_or_default()));
            }
        }
    }

    fn morph_list(&mut self, mut span: Span, old: &[Value], new: &[Value]) {
        let bytes_outside = self.text.len() - span.len();
        let kept = places_in_new_list(old, new);
        // For each item that is in the text by now, its place in the new list.
        let mut in_text = kept.clone();
        // Adding comes first, so that a list that loses every item keeps its layout.
        for (place, item) in new.iter().enumerate() {
            if kept.contains(&Some(place)) {
                continue;
            }
            let before = in_text.iter().position(|other| *other > Some(place));
            let index = before.unwrap_or(in_text.len());
            self.add(&span, index, None, item, None);
            in_text.insert(index, Some(place));
            span.end = span.start + self.text.len() - bytes_outside;
        }
        for (index, place) in in_text.iter().enumerate().rev() {
            if place.is_none() {
                self.cut(&span, index);
                span.end = span.start + self.text.len() - bytes_outside;
            }
        }
    }

    fn cut(&mut self, container: &Span, index: usize) {
        let span = match &members(&self.text, container)[..] {
            [] | [_] => container.start + 1..container.end - 1,
            [first, second, ..] if index == 0 => first.whole.start..second.whole.start,
            all => all[index - 1].whole.end..all[index].whole.end,
        };
        self.splice(span, "");
    }

    /// Adds a member before the one at `index`, or else last.
    fn add(&mut self, to: &Span, index: usize, name: Option<&str>, new: &Value, raw: Option<&str>) {
        let all = members(&self.text, to);
        let space_before = |member: &Member| {
            let before = &self.text[..member.whole.start];
            let start = before.trim_end_matches(SPACE).len();
            if before[start..] == self.with_comments[start..before.len()] {
                before[start..].to_owned()
            } else {
                self.own_line(member.whole.start).unwrap_or_default()
            }
        };
        let outer = self.own_line(to.start);
        let gap = match (all.last(), &outer) {
            (Some(last), _) => space_before(last),
            (None, Some(outer)) => format!("{outer}{}", self.indent()),
            (None, None) => String::new(),
        };
        let spelled = raw.map_or_else(|| self.render(new, &gap), str::to_owned);
        let member = match name {
            Some(name) => format!("{}: {spelled}", Value::from(name)),
            None => spelled,
        };
        if let (None, Some(last)) = (all.get(index), all.last())
            && let Some(line_end) = self.end_of_comment_after(last.whole.end)
        {
            let gap = self.own_line(last.whole.start).unwrap_or_else(|| self.newline().into());
            self.splice(line_end..line_end, &(gap + &member));
            return self.splice(last.whole.end..last.whole.end, ",");
        }
        let comma = if all.len() == 1 && gap.is_empty() { ", ".into() } else { format!(",{gap}") };
        let (at, text) = match (all.get(index), all.last()) {
            (Some(next), _) => (next.whole.start, member + &comma),
            (None, Some(last)) => (last.whole.end, comma + &member),
            (None, None) if self.text[to.clone()].contains('\n') => (to.start + 1, gap + &member),
            (None, None) => (to.start + 1, gap + &member + &outer.unwrap_or_default()),
        };
        self.splice(at..at, &text);
    }

    /// Where the line ends, if the rest of it is a comment. That is about what stands before it.
    fn end_of_comment_after(&self, at: usize) -> Option<usize> {
        let rest = self.with_comments[at..].split(['\r', '\n']).next()?;
        if rest.trim_start().starts_with("//") { Some(at + rest.len()) } else { None }
    }

    fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    /// A line end and the indent of the line at `at`. `None` in a file that keeps its keys on one line.
    fn own_line(&self, at: usize) -> Option<String> {
        let has_keys = self.text.contains('"');
        if has_keys && !self.text[root(&self.text)].contains('\n') {
            return None;
        }
        let line = self.text[..at].rsplit('\n').next().unwrap_or_default();
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        Some(format!("{}{indent}", self.newline()))
    }

    /// One level of the file's indent.
    fn indent(&self) -> &str {
        let line = self.text.lines().find(|line| line.trim_start().starts_with('"'));
        let indent = line.map(|line| &line[..line.len() - line.trim_start().len()]);
        indent.filter(|indent| !indent.is_empty()).unwrap_or("  ")
    }

    /// Spread over lines if `gap`, the space before it, starts a line.
    fn render(&self, value: &Value, gap: &str) -> String {
        let Some((_, indent)) = gap.rsplit_once('\n') else { return value.to_string() };
        let layout = serde_json::ser::PrettyFormatter::with_indent(self.indent().as_bytes());
        let mut writer = serde_json::Serializer::with_formatter(Vec::new(), layout);
        // Writing a value to memory cannot fail, and the result is read again before it is used.
        let _ = value.serialize(&mut writer);
        let text = String::from_utf8(writer.into_inner()).unwrap_or_default();
        text.replace('\n', &format!("{}{indent}", self.newline()))
    }
}

/// For each old item, its place in the new list if it stays.
fn places_in_new_list(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let mut places = Vec::new();
    let mut next = 0;
    for item in old {
        let place = (next..new.len()).find(|&place| new[place] == *item);
        if let Some(place) = place {
            next = place + 1;
        }
        places.push(place);
    }
    places
}
