use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

use crate::Error;
use crate::key::{Key, is_bare};

/// A key in which `<name>` or `*` stands for one segment, and a final `**` for one or more.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Pattern(Vec<String>);

pub(super) type Names<'a> = Vec<(&'a str, String)>;

fn name_of(segment: &str) -> Option<&str> {
    segment
        .strip_prefix('<')
        .and_then(|rest| rest.strip_suffix('>'))
        .or(["*", "**"].contains(&segment).then_some("name"))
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
        same: fn(&str, &str) -> bool,
    ) -> Option<(Key, Names<'_>)> {
        let open = self.0.last().is_some_and(|last| last == "**");
        if segments.len() != self.len() && !(open && segments.len() > self.len()) {
            return None;
        }
        let key = self.spell(segments, same)?;
        let names = self
            .0
            .iter()
            .zip(segments)
            .filter_map(|(own, segment)| Some((name_of(own)?, segment.clone())));
        Some((key, names.collect()))
    }

    /// If the segments name a table above this pattern's keys: that table in this pattern's spelling.
    pub(super) fn above(&self, segments: &[String], same: fn(&str, &str) -> bool) -> Option<Key> {
        self.spell(segments, same).filter(|_| segments.len() < self.len())
    }

    fn spell(&self, segments: &[String], same: fn(&str, &str) -> bool) -> Option<Key> {
        // A placeholder that was copied from a search result is not a name.
        let fits = |(own, segment): (&String, &String)| match name_of(own) {
            Some(_) => name_of(segment).is_none(),
            None => same(own, segment),
        };
        let spelled = |(at, segment): (usize, &String)| {
            self.0.get(at).filter(|own| name_of(own).is_none()).unwrap_or(segment).clone()
        };
        self.0
            .iter()
            .zip(segments)
            .all(fits)
            .then(|| Key::new(segments.iter().enumerate().map(spelled)))
    }

    /// This pattern with the given segments for its names, in order.
    pub(super) fn filled(&self, names: &Names<'_>) -> Key {
        let mut names = names.iter().map(|(_, segment)| segment);
        Key::new(self.0.iter().map(|own| name_of(own).and_then(|_| names.next()).unwrap_or(own)))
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
        Ok(Self(
            Key::from_str(&text.split('.').map(quote).collect::<Vec<_>>().join("."))?
                .segments()
                .to_vec(),
        ))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let write = |own: &String| {
            if name_of(own).is_some() { own.clone() } else { Key::new([own]).to_string() }
        };
        f.write_str(&self.0.iter().map(write).collect::<Vec<_>>().join("."))
    }
}
