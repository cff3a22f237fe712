//! Keys with placeholders, as a catalog lists them.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde::Deserialize;

use crate::base::{Error, Key, is_bare};

/// A key in which `<name>` or `*` stands for one segment, and a final `**` for one or more.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Pattern(Vec<String>);

/// Each placeholder's name, and the segment that stands for it.
pub(super) type Names<'a> = Vec<(&'a str, String)>;

/// How a segment is compared with a pattern's.
#[derive(Clone, Copy)]
pub(super) enum Spelling {
    Exact,
    /// In any letter case, and with `-` for `_`.
    Loose,
}

impl Spelling {
    fn same(self, literal: &str, segment: &str) -> bool {
        let loosely = |byte: u8| if byte == b'-' { b'_' } else { byte.to_ascii_lowercase() };
        match self {
            Self::Exact => literal == segment,
            Self::Loose => literal.bytes().map(loosely).eq(segment.bytes().map(loosely)),
        }
    }
}

/// A placeholder's name. `None` for a literal segment.
fn name_of(segment: &str) -> Option<&str> {
    match segment {
        "*" | "**" => Some("name"),
        _ => segment.strip_prefix('<')?.strip_suffix('>'),
    }
}

impl Pattern {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn literals(&self) -> usize {
        self.0.iter().filter(|segment| name_of(segment).is_none()).count()
    }

    pub(super) fn is_literal(&self) -> bool {
        self.literals() == self.len()
    }

    /// If the segments fit: the key in this pattern's spelling, and what stands for each name.
    pub(super) fn capture(
        &self,
        segments: &[String],
        spelling: Spelling,
    ) -> Option<(Key, Names<'_>)> {
        let open = self.0.last().is_some_and(|last| last == "**");
        if segments.len() != self.len() && !(open && segments.len() > self.len()) {
            return None;
        }
        let key = self.spell(segments, spelling)?;
        let names = self
            .0
            .iter()
            .zip(segments)
            .filter_map(|(own, segment)| Some((name_of(own)?, segment.clone())));
        Some((key, names.collect()))
    }

    /// If the segments name a table above this pattern's keys: that table in this pattern's spelling.
    pub(super) fn table_above(&self, segments: &[String]) -> Option<Key> {
        if segments.len() >= self.len() {
            return None;
        }
        self.spell(segments, Spelling::Loose)
    }

    fn spell(&self, segments: &[String], spelling: Spelling) -> Option<Key> {
        let fits = |(own, segment): (&String, &String)| match name_of(own) {
            // A placeholder that was copied from a search result is not a name.
            Some(_) => name_of(segment).is_none(),
            None => spelling.same(own, segment),
        };
        if !self.0.iter().zip(segments).all(fits) {
            return None;
        }
        let spelled = segments.iter().enumerate().map(|(at, segment)| match self.0.get(at) {
            Some(own) if name_of(own).is_none() => own,
            _ => segment,
        });
        Some(Key::new(spelled))
    }

    /// This pattern with the given segments for its placeholders, in order.
    pub(super) fn filled(&self, names: &[String]) -> Key {
        let mut names = names.iter();
        Key::new(self.0.iter().map(|own| match name_of(own) {
            Some(_) => names.next().unwrap_or(own),
            None => own,
        }))
    }

    /// This pattern with its names taken from a key that nearly fits it.
    pub(super) fn resembling(&self, key: &Key) -> String {
        let aligned = key.segments().len() == self.len();
        let pick = |(at, own): (usize, &String)| match name_of(own) {
            Some(_) if aligned => key.segments()[at].clone(),
            _ => own.clone(),
        };
        Self(self.0.iter().enumerate().map(pick).collect()).to_string()
    }
}

impl TryFrom<String> for Pattern {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        if text.split('.').all(|piece| is_bare(piece) || name_of(piece).is_some()) {
            return Ok(Self(text.split('.').map(Into::into).collect()));
        }
        let quote = |piece: &str| {
            if name_of(piece).is_some() { format!("'{piece}'") } else { piece.to_owned() }
        };
        let key = Key::from_str(&text.split('.').map(quote).join("."))?;
        Ok(Self(key.segments().to_vec()))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let write = |own: &String| {
            if name_of(own).is_some() { own.clone() } else { Key::new([own]).to_string() }
        };
        f.write_str(&self.0.iter().map(write).join("."))
    }
}
