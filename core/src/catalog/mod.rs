//! Catalogs: what each of a target's keys holds and does, read from TOML.

mod entry;
mod handoff;
mod loosen;
mod nearest;
mod pattern;
mod search;
mod value;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use serde::Deserialize;
use serde_json::Value;

pub use entry::{Entry, Loosens, Type};
pub(crate) use handoff::assent_command;
pub use loosen::{Context, implications_loosen};
use pattern::Pattern;
pub(crate) use value::structured;

use crate::key::Key;
use crate::secrets::is_secret_key;
use crate::words::fold;
use crate::{Change, Class, Code, Error, Target, toml};

const BUILT_IN: [(&str, &str); 4] = [
    ("assent", include_str!(concat!(env!("OUT_DIR"), "/assent.json"))),
    ("claude", include_str!(concat!(env!("OUT_DIR"), "/claude.json"))),
    ("codex", include_str!(concat!(env!("OUT_DIR"), "/codex.json"))),
    ("codewhale", include_str!(concat!(env!("OUT_DIR"), "/codewhale.json"))),
];

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalog {
    /// A variable that names the folder, and wins over `folders`.
    #[serde(default)]
    pub folder_env: Option<String>,
    /// Where the files may be. The first that exists is used, else the first.
    #[serde(default)]
    pub folders: Vec<String>,
    pub files: Vec<String>,
    /// Whether the program's own writers take `<file>.lock`.
    #[serde(default)]
    pub lock_files: bool,
    /// A table beneath which the first file's keys stand again, overriding those at the top.
    #[serde(default)]
    overrides: Option<Pattern>,
    keys: BTreeMap<Pattern, Entry>,
    #[serde(default)]
    pub presets: BTreeMap<String, Preset>,
    #[serde(skip)]
    all_files: BTreeSet<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    pub about: String,
    pub changes: Vec<Change>,
}

/// A key with its entry.
#[derive(Clone, Debug)]
pub struct Match<'a> {
    pub key: Key,
    pub entry: &'a Entry,
    /// The segments that stand for the pattern's `<names>`.
    names: Vec<(&'a str, String)>,
    /// For a key beneath `overrides`, the one at the top.
    overridden: Option<Key>,
}

impl Catalog {
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    pub fn built_in(target: &Target) -> Option<Result<Arc<Self>, Error>> {
        static PARSED: [OnceLock<Result<Arc<Catalog>, Error>>; BUILT_IN.len()] =
            [const { OnceLock::new() }; BUILT_IN.len()];
        let ((name, text), parsed) =
            BUILT_IN.iter().zip(&PARSED).find(|((name, _), _)| *name == target.as_str())?;
        let read =
            || serde_json::from_str(text).map_err(|error| bad_catalog(name, &error.to_string()));
        Some(parsed.get_or_init(|| Self::completed(name, read()?).map(Arc::new)).clone())
    }

    pub fn own() -> Result<Arc<Self>, Error> {
        Self::built_in(&Target::default()).unwrap_or_else(|| {
            Err(Error::new(Code::UnknownTarget, "Assent's own catalog is missing"))
        })
    }

    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Self::completed(name, from_toml(name, text)?)
    }

    fn completed(name: &str, mut catalog: Self) -> Result<Self, Error> {
        let bad = |why: String| bad_catalog(name, &why);
        let first = catalog.files.first().ok_or_else(|| bad("`files` is empty".into()))?;
        if let Some(file) = catalog
            .files
            .iter()
            .find(|file| file.contains('/') || file.starts_with("..") || file.is_empty())
        {
            return Err(bad(format!(
                "{file:?} is not a file's name; its folder goes in `folders`"
            )));
        }
        for (pattern, entry) in &mut catalog.keys {
            entry
                .complete(first, &catalog.files)
                .map_err(|why| bad(format!("`{pattern}`: {why}")))?;
        }
        catalog.all_files = catalog
            .files
            .iter()
            .chain(catalog.keys.values().map(|entry| &entry.file))
            .cloned()
            .collect();
        Ok(catalog)
    }

    /// The folders from a file that says where a built-in target is, and nothing else.
    pub fn parse_folders(name: &str, text: &str) -> Result<Vec<String>, Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Place {
            folders: Vec<String>,
        }
        from_toml::<Place>(name, text).map(|place| place.folders).map_err(|error| {
            error.with_hint(
                "a built-in target's catalog cannot be replaced; its file may hold only `folders`",
            )
        })
    }

    /// Checks that what a user's catalog implies is a value of one of Assent's keys.
    pub fn check_implications(&self, name: &str) -> Result<(), Error> {
        let own = Self::own()?;
        for (pattern, implied) in
            self.keys.iter().flat_map(|(p, entry)| entry.implies.iter().map(move |i| (p, i)))
        {
            let found =
                implied.key.replace("{role}", "code").parse().ok().and_then(|key| own.find(&key));
            let fits = found.is_some_and(|found| {
                found.entry.can_be_implied
                    && implied
                        .value
                        .as_ref()
                        .is_none_or(|value| found.entry.accept(value, None).is_ok())
            });
            if !fits {
                return Err(bad_catalog(
                    name,
                    &format!("`{pattern}` cannot imply that of `{}`", implied.key),
                ));
            }
        }
        Ok(())
    }

    /// Every fixed value that a file's keys could imply. They hold while the file has never been readable.
    pub fn worst_implications(&self, file: &str) -> Vec<(String, Value)> {
        let implied =
            self.keys.values().filter(|entry| entry.file == file).flat_map(|entry| &entry.implies);
        implied.filter_map(|implied| Some((implied.key.clone(), implied.value.clone()?))).collect()
    }

    /// The files that Assent writes, and those that only the program itself does.
    pub fn all_files(&self) -> &BTreeSet<String> {
        &self.all_files
    }

    pub fn entries(&self) -> impl Iterator<Item = (String, &Entry)> {
        self.keys.iter().map(|(pattern, entry)| (pattern.to_string(), entry))
    }

    /// The entry for a key, spelled as in a file.
    pub fn find(&self, key: &Key) -> Option<Match<'_>> {
        self.matching(key, |literal, segment| literal == segment)
    }

    /// The entry for a key or an alias, as a person may type it.
    pub fn resolve(&self, key: &Key) -> Option<Match<'_>> {
        let by_alias = || {
            let typed = fold(&key.to_string());
            self.keys.iter().find_map(|(pattern, entry)| {
                let same_length = |alias: &&Pattern| alias.is_literal() == pattern.is_literal();
                let alias =
                    entry.aliases.iter().filter(same_length).find_map(|alias| {
                        match alias.is_literal() {
                            true => (fold(&alias.to_string()) == typed).then(Vec::new),
                            false => Some(alias.capture(key.segments(), loosely)?.1),
                        }
                    })?;
                self.find(&pattern.filled(&alias))
            })
        };
        self.find(key).or_else(|| self.matching(key, loosely)).or_else(by_alias)
    }

    fn matching(&self, key: &Key, same: fn(&str, &str) -> bool) -> Option<Match<'_>> {
        let best = |segments: &[String]| {
            let hits = self.keys.iter().filter_map(|(pattern, entry)| {
                Some((pattern, entry, pattern.capture(segments, same)?))
            });
            let allowed = hits.filter(|(_, entry, (_, names))| entry.allows_names(names));
            // A secret stays one, however exactly another pattern fits.
            let (_, entry, (key, names)) = allowed.max_by_key(|(pattern, entry, _)| {
                (entry.class == Class::Secret, pattern.literals())
            })?;
            Some(Match { key, entry, names, overridden: None })
        };
        best(key.segments()).or_else(|| {
            let table = self.overrides.as_ref()?;
            let (head, tail) = key.segments().split_at_checked(table.len())?;
            let (head, _) = table.capture(head, same)?;
            let top = best(tail).filter(|top| top.entry.file == self.files[0])?;
            Some(Match {
                key: Key::new(head.segments().iter().chain(top.key.segments())),
                overridden: Some(top.key.clone()),
                ..top
            })
        })
    }

    /// A table that has keys of the catalog beneath it, with its first such entry.
    pub fn table(&self, key: &Key) -> Option<(Key, &Entry)> {
        let within = |segments: &[String]| {
            let tables = self
                .keys
                .iter()
                .filter_map(|(pattern, entry)| Some((pattern.above(segments, loosely)?, entry)));
            tables.min_by_key(|(_, entry)| entry.class)
        };
        within(key.segments()).or_else(|| {
            let table = self.overrides.as_ref()?;
            let (head, tail) = key.segments().split_at(table.len().min(key.segments().len()));
            let head =
                table.above(head, loosely).or_else(|| Some(table.capture(head, loosely)?.0))?;
            let first = self.keys.values().find(|entry| entry.file == self.files[0]);
            let (tail, entry) =
                if tail.is_empty() { (Key::default(), first?) } else { within(tail)? };
            Some((Key::new(head.segments().iter().chain(tail.segments())), entry))
        })
    }

    pub fn is_secret(&self, key: &Key) -> bool {
        is_secret_key(key)
            || self.matching(key, loosely).is_some_and(|found| found.entry.class == Class::Secret)
    }
}

fn from_toml<T: serde::de::DeserializeOwned>(name: &str, text: &str) -> Result<T, Error> {
    toml_edit::de::from_str(text)
        .map_err(|error| bad_catalog(name, &toml::describe(text, error.span(), error.message())))
}

pub fn bad_catalog(name: &str, why: &str) -> Error {
    Error::new(Code::BadFile, format!("the catalog {name} cannot be read: {why}"))
        .with_hint("mend it; the manual's page on catalogs lists the fields")
}

fn loosely(literal: &str, segment: &str) -> bool {
    let plain = |c: u8| if c == b'-' { b'_' } else { c.to_ascii_lowercase() };
    literal.bytes().map(plain).eq(segment.bytes().map(plain))
}

impl Match<'_> {
    /// The values that this one implies for Assent's own keys.
    pub fn implies(&self, value: &Value) -> BTreeMap<String, Value> {
        let Some(value) = self.entry.understood(value).filter(|_| self.overridden.is_none()) else {
            return BTreeMap::new();
        };
        let active = self
            .entry
            .implies
            .iter()
            .filter(|implied| implied.when.as_ref().is_none_or(|when| *when == value));
        active
            .map(|implied| {
                (self.fill(&implied.key), implied.value.clone().unwrap_or_else(|| value.clone()))
            })
            .collect()
    }

    /// Puts the key's own segments in place of `{name}`.
    fn fill(&self, template: &str) -> String {
        self.names.iter().fold(template.to_owned(), |text, (name, segment)| {
            text.replace(&format!("{{{name}}}"), segment)
        })
    }
}
