//! Finding a key's entry: as a file spells it, or as a person types it.

use std::collections::BTreeMap;

use serde_json::Value;

use super::pattern::{Pattern, Spelling};
use super::{Catalog, Entry};
use crate::base::{Class, Key, comparable, is_secret_key};

/// A key with its entry.
#[derive(Clone, Debug)]
pub struct KeyMatch<'a> {
    pub key: Key,
    pub entry: &'a Entry,
    /// The segments that stand for the pattern's `<names>`.
    names: Vec<(&'a str, String)>,
    /// For a key beneath `overrides`, the one at the top.
    pub(super) overridden: Option<Key>,
}

impl Catalog {
    /// The entry for a key, spelled as in a file.
    pub fn find(&self, key: &Key) -> Option<KeyMatch<'_>> {
        self.matching(key, Spelling::Exact)
    }

    /// The entry for a key or an alias, as a person may type it.
    pub fn resolve(&self, key: &Key) -> Option<KeyMatch<'_>> {
        self.find(key)
            .or_else(|| self.matching(key, Spelling::Loose))
            .or_else(|| self.by_alias(key))
    }

    fn by_alias(&self, key: &Key) -> Option<KeyMatch<'_>> {
        let typed = comparable(&key.to_string());
        let names_by = |alias: &'_ Pattern| {
            if !alias.is_literal() {
                let (_, names) = alias.capture(key.segments(), Spelling::Loose)?;
                return Some(names.into_iter().map(|(_, segment)| segment).collect());
            }
            if comparable(&alias.to_string()) == typed { Some(Vec::new()) } else { None }
        };
        self.keys.iter().find_map(|(pattern, entry)| {
            let mut aliases =
                entry.aliases.iter().filter(|alias| alias.is_literal() == pattern.is_literal());
            self.find(&pattern.filled(&aliases.find_map(names_by)?))
        })
    }

    fn matching(&self, key: &Key, spelling: Spelling) -> Option<KeyMatch<'_>> {
        self.best_match(key.segments(), spelling).or_else(|| self.override_match(key, spelling))
    }

    fn best_match(&self, segments: &[String], spelling: Spelling) -> Option<KeyMatch<'_>> {
        let hits = self.keys.iter().filter_map(|(pattern, entry)| {
            Some((pattern, entry, pattern.capture(segments, spelling)?))
        });
        let allowed = hits.filter(|(_, entry, (_, names))| entry.allows_names(names));
        // A secret stays one, however exactly another pattern fits.
        let (_, entry, (key, names)) = allowed
            .max_by_key(|(pattern, entry, _)| (entry.class == Class::Secret, pattern.literals()))?;
        Some(KeyMatch { key, entry, names, overridden: None })
    }

    /// A key of the first file, standing again beneath the `overrides` table.
    fn override_match(&self, key: &Key, spelling: Spelling) -> Option<KeyMatch<'_>> {
        let table = self.overrides.as_ref()?;
        let (head, tail) = key.segments().split_at_checked(table.len())?;
        let (head, _) = table.capture(head, spelling)?;
        let top = self.best_match(tail, spelling).filter(|top| top.entry.file == self.files[0])?;
        Some(KeyMatch { key: head.join(&top.key), overridden: Some(top.key.clone()), ..top })
    }

    /// A table that has keys of the catalog beneath it, with the least strict of their entries.
    pub fn table(&self, key: &Key) -> Option<(Key, &Entry)> {
        self.plain_table(key.segments()).or_else(|| self.override_table(key))
    }

    fn plain_table(&self, segments: &[String]) -> Option<(Key, &Entry)> {
        let tables = self
            .keys
            .iter()
            .filter_map(|(pattern, entry)| Some((pattern.table_above(segments)?, entry)));
        tables.min_by_key(|(_, entry)| entry.class)
    }

    fn override_table(&self, key: &Key) -> Option<(Key, &Entry)> {
        let table = self.overrides.as_ref()?;
        let (head, tail) = key.segments().split_at(table.len().min(key.segments().len()));
        let head =
            table.table_above(head).or_else(|| Some(table.capture(head, Spelling::Loose)?.0))?;
        if tail.is_empty() {
            return Some((head, self.keys.values().find(|entry| entry.file == self.files[0])?));
        }
        let (tail, entry) = self.plain_table(tail)?;
        Some((head.join(&tail), entry))
    }

    pub fn is_secret(&self, key: &Key) -> bool {
        is_secret_key(key)
            || self
                .matching(key, Spelling::Loose)
                .is_some_and(|found| found.entry.class == Class::Secret)
    }
}

impl KeyMatch<'_> {
    /// The values that this one implies for Assent's own keys. An override implies none.
    pub fn implies(&self, value: &Value) -> BTreeMap<String, Value> {
        let mut own_values = BTreeMap::new();
        if self.overridden.is_none()
            && let Some(value) = self.entry.understood(value)
        {
            for implied in &self.entry.implies {
                if implied.when.as_ref().is_none_or(|when| *when == value) {
                    let own_value = implied.value.as_ref().unwrap_or(&value);
                    own_values.insert(self.fill(&implied.key), own_value.clone());
                }
            }
        }
        own_values
    }

    /// Puts the key's own segments in place of `{name}`.
    pub(super) fn fill(&self, template: &str) -> String {
        self.names.iter().fold(template.to_owned(), |text, (name, segment)| {
            text.replace(&format!("{{{name}}}"), segment)
        })
    }
}
