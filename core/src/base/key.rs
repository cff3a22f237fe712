//! The name of a setting.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::{Code, Error, limits, quoted, text_schema};

/// A setting's name: a list of segments, written in TOML key syntax.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    SerializeDisplay,
    DeserializeFromStr,
)]
pub struct Key(Vec<String>);

impl Key {
    pub fn new(segments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(segments.into_iter().map(Into::into).collect())
    }

    pub fn segments(&self) -> &[String] {
        &self.0
    }

    pub fn child(&self, segment: &str) -> Self {
        Self::new(self.0.iter().map(String::as_str).chain([segment]))
    }

    pub(crate) fn join(&self, beneath: &Self) -> Self {
        Self::new(self.0.iter().chain(&beneath.0))
    }

    pub fn parent(&self) -> Self {
        Self::new(&self.0[..self.0.len().saturating_sub(1)])
    }

    /// Whether this is `other`, or lies beneath it.
    pub fn is_within(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }
}

/// Whether a segment needs no quotes.
pub(crate) fn is_bare(segment: &str) -> bool {
    !segment.is_empty()
        && segment.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_' || b == b'-')
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell =
            |segment: &String| if is_bare(segment) { segment.clone() } else { quoted(segment) };
        f.pad(&self.0.iter().map(spell).join("."))
    }
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let key = if text.split('.').all(is_bare) {
            Self::new(text.split('.'))
        } else {
            let segments = toml_edit::Key::parse(text).map_err(|_| {
                Error::new(Code::UnknownKey, format!("{text:?} is not a key")).with_hint(
                    r#"keys use TOML syntax, as in `model.name` or `projects."/a b".trust_level`"#,
                )
            })?;
            Self::new(segments.iter().map(toml_edit::Key::get))
        };
        limits::within("the key's nesting", key.0.len(), limits::NESTING, "levels")?;
        Ok(key)
    }
}

text_schema!(Key);
