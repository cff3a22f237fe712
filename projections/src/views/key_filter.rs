//! Which keys a person means by one that they typed, and which events are about them.

use assent_core::base::Key;
use assent_core::catalog::Catalog;
use assent_core::model::LoggedEvent;
use assent_core::{Error, Target};

use super::describe::describe;

/// A key or a table as a person typed it: in any letter case, or by an alias of a built-in catalog.
#[derive(Clone, Debug)]
pub struct KeyFilter(Vec<Meaning>);

#[derive(Clone, Debug)]
struct Meaning {
    /// `None` is any target.
    target: Option<Target>,
    key: Key,
}

impl KeyFilter {
    pub fn new(typed: &str) -> Result<Self, Error> {
        let key: Key = typed.parse()?;
        let in_catalog = |name: &str| {
            let target: Target = name.parse().ok()?;
            let key = Catalog::built_in(&target)?.ok()?.resolve(&key)?.key;
            Some(Meaning { target: Some(target), key })
        };
        let mut meanings: Vec<_> = Catalog::built_in_names().filter_map(in_catalog).collect();
        meanings.push(Meaning { target: None, key });
        Ok(Self(meanings))
    }

    pub fn any() -> Self {
        Self(vec![Meaning { target: None, key: Key::default() }])
    }

    /// Whether a key is the one meant, lies beneath it, or is a table above it.
    pub(super) fn fits(&self, target: Option<&Target>, key: &Key) -> bool {
        self.0.iter().any(|meaning| {
            let is_other_target = matches!((&meaning.target, target), (Some(a), Some(b)) if a != b);
            let mut segments = key.segments().iter().zip(meaning.key.segments());
            !is_other_target && segments.all(|(a, b)| a.eq_ignore_ascii_case(b))
        })
    }

    pub fn is_about(&self, logged: &LoggedEvent) -> bool {
        let description = describe(logged);
        let mut keys = description.keys.iter().filter_map(|key| key.parse().ok());
        keys.any(|key| self.fits(description.target, &key))
    }
}
