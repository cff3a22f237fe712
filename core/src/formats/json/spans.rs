//! Where things are in a JSON text. A raw value borrows from the text, which gives its place.

use std::ops::Range;

use serde::de::{MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::base::without_bom;

pub(super) type Span = Range<usize>;

/// A field of an object, or an item of a list, which has no name.
pub(super) struct Member {
    pub(super) name: String,
    /// From the name's first quote to the value's end.
    pub(super) whole: Span,
    pub(super) value: Span,
}

pub(super) const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

/// The text without its byte-order mark and the space around it.
pub(super) fn root(text: &str) -> Span {
    let rest = without_bom(text).trim_start_matches(SPACE);
    let start = text.len() - rest.len();
    start..start + rest.trim_end_matches(SPACE).len()
}

/// The members of the object or list at `span`, in order and with any duplicates.
pub(super) fn members(text: &str, span: &Span) -> Vec<Member> {
    let mut reader = serde_json::Deserializer::from_str(&text[span.clone()]);
    serde::Deserializer::deserialize_any(&mut reader, Members(text)).unwrap_or_default()
}

struct Members<'a>(&'a str);

impl Members<'_> {
    fn span_of(&self, raw: &RawValue) -> Span {
        let start = raw.get().as_ptr().addr() - self.0.as_ptr().addr();
        start..start + raw.get().len()
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Vec<Member>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object or a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some(item) = items.next_element()? {
            let value = self.span_of(item);
            members.push(Member { name: String::new(), whole: value.clone(), value });
        }
        Ok(members)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some((name, value)) = fields.next_entry::<&RawValue, _>()? {
            let value = self.span_of(value);
            members.push(Member {
                name: serde_json::from_str(name.get()).map_err(serde::de::Error::custom)?,
                whole: self.span_of(name).start..value.end,
                value,
            });
        }
        Ok(members)
    }
}
