//! A target's catalog and files, as the service found them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::Recorded;
use super::format::Format;
use crate::catalog::{Catalog, Match};
use crate::config::{TargetConfig, Values};
use crate::decide::Facts;
use crate::key::Key;
use crate::secrets::{is_secret_key, secret_strings};
use crate::state::State;
use crate::toml::{self, Leaf, Leaves};
use crate::{Class, Code, Error, Target, limits};

pub struct Governed {
    pub target: Target,
    pub catalog: Arc<Catalog>,
    pub folder: PathBuf,
    pub files: BTreeMap<String, Content>,
}

/// What reading a settings file gave.
pub struct Content {
    /// The bytes that were read. `None` if there is no file, or it could not be read.
    pub bytes: Option<Vec<u8>>,
    pub parsed: Result<Text, Error>,
}

/// A file that parses, or that is absent.
#[derive(Default)]
pub struct Text {
    pub text: Option<String>,
    pub leaves: Leaves,
    /// The file's own spelling of each key that it does not spell as the catalog does.
    pub spellings: BTreeMap<Key, Key>,
}

impl Text {
    fn respell(&mut self, catalog: &Catalog) -> Result<(), String> {
        for (written, leaf) in std::mem::take(&mut self.leaves) {
            let key = catalog.resolve(&written).map_or_else(|| written.clone(), |found| found.key);
            if self.leaves.insert(key.clone(), leaf).is_some() {
                return Err(format!("it sets `{key}` twice, in two spellings"));
            }
            self.spellings.extend((key != written).then_some((key, written)));
        }
        Ok(())
    }
}

impl Content {
    /// With `lenient`, keys are read as a person may type them. That is for Assent's own file:
    /// another program would ignore such a key, so Assent must not take it to be in force.
    pub fn new(path: &Path, bytes: Option<Vec<u8>>, lenient: Option<&Catalog>) -> Self {
        let bad = |why: String| {
            Error::new(Code::BadFile, format!("{} cannot be read: {why}", path.display()))
                .with_hint("mend the file in an editor; Assent leaves it alone and keeps its last good values")
        };
        let parse = |bytes: &Vec<u8>| {
            limits::within(&path.display().to_string(), bytes.len(), limits::FILE_BYTES, "bytes")?;
            let text = str::from_utf8(bytes).map_err(|error| {
                let good = String::from_utf8_lossy(&bytes[..error.valid_up_to()]);
                bad(toml::describe(&good, Some(good.len()..good.len()), "it is not UTF-8 text"))
            })?;
            let mut text = Text {
                leaves: Format::of(path).read(text).map_err(bad)?,
                text: Some(text.to_owned()),
                ..Text::default()
            };
            lenient.map_or(Ok(()), |catalog| text.respell(catalog)).map_err(bad)?;
            Ok(text)
        };
        Self { parsed: bytes.as_ref().map_or_else(|| Ok(Text::default()), parse), bytes }
    }
}

impl Governed {
    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    /// Refuses to act on other files than those that `what` was about.
    pub fn still_in(&self, folder: &Path, what: impl std::fmt::Display) -> Result<(), Error> {
        if folder == self.folder {
            return Ok(());
        }
        let Self { target, folder: now, catalog, .. } = self;
        let variable = catalog.folder_env.as_deref().unwrap_or("the catalog's `folders`");
        Err(Error::new(
            Code::Conflict,
            format!(
                "{what} is about {}, but here {target}'s files are in {}",
                folder.display(),
                now.display()
            ),
        )
        .with_hint(format!("set {variable} to the first folder, and try again")))
    }

    pub fn text(&self, file: &str) -> Result<&Text, Error> {
        let content = self.files.get(file).ok_or_else(|| {
            Error::new(Code::Denied, format!("Assent does not write {}'s {file}", self.target))
                .with_hint("change it with the program's own command")
        })?;
        content.parsed.as_ref().map_err(Error::clone)
    }

    /// The catalog's entry for a key that was found in `file`.
    pub fn entry(&self, file: &str, key: &Key) -> Option<Match<'_>> {
        self.catalog.find(key).filter(|found| found.entry.file == file)
    }

    /// The values in force for the keys that the catalog knows.
    pub fn in_force(&self, state: &State) -> Values {
        state.config.targets.get(&self.target).map(TargetConfig::in_force).unwrap_or_default()
    }

    /// The values of the secret keys. A broken file is searched line by line.
    pub fn secrets(&self) -> Vec<String> {
        let mut found = Vec::new();
        let mut collect = |key: &Key, value: &Value| {
            let secret = is_secret_key(key)
                || self.catalog.is_secret(key)
                    && !value.as_str().is_some_and(|text| is_plain(key, text));
            secret_strings(value, secret, &mut found);
        };
        for (file, content) in &self.files {
            match (&content.parsed, &content.bytes) {
                (Ok(text), _) => {
                    text.leaves.iter().for_each(|(key, leaf)| collect(key, &leaf.value))
                }
                (Err(_), bytes) => Format::of(file).salvage(
                    &String::from_utf8_lossy(bytes.as_deref().unwrap_or_default()),
                    &mut collect,
                ),
            }
        }
        found
    }

    /// What the log may keep of a value. `by_hand` says that no person gave it to Assent.
    pub fn record(
        &self,
        facts: &Facts<'_>,
        file: &str,
        key: &Key,
        leaf: &Leaf,
        by_hand: bool,
    ) -> Recorded {
        let digest = || Some(facts.digester.digest(leaf.value.to_string()));
        let shown = |found: &Match<'_>| match found.entry.class {
            Class::Secret => false,
            // Replay cannot judge a write without Assent's own trusted paths.
            Class::Handoff => !by_hand || self.target.is_own() && found.entry.loosens.is_some(),
            _ => true,
        };
        let Some(found) = self.entry(file, key).filter(|found| shown(found) && !is_secret_key(key))
        else {
            return Recorded { digest: digest(), ..Recorded::default() };
        };
        let masked = facts.masker.mask_value(&leaf.value);
        let value: &Value = masked.as_ref().unwrap_or(&leaf.value);
        Recorded {
            value: Some(value.clone()),
            digest: masked.as_ref().and_then(|_| digest()),
            raw: leaf.raw.clone().filter(|raw| {
                masked.is_none()
                    && *raw != toml::render(value)
                    && !facts.masker.finds(raw)
                    && !(by_hand && raw.contains('#'))
            }),
            reads_as: found
                .entry
                .reading(value)
                .filter(|reading| self.target.is_own() && reading != value),
            implies: found.implies(value),
        }
    }
}

/// Headers and variables are secret as a class, but many hold a word, a count, a path or a model's
/// name. Those must stay usable elsewhere.
fn is_plain(key: &Key, text: &str) -> bool {
    let all = |class: fn(&u8) -> bool| text.as_bytes().iter().all(class);
    text.len() < 12 && all(u8::is_ascii_alphabetic)
        || text.len() < 8 && all(u8::is_ascii_digit)
        || text.starts_with('/')
            && !text.contains(['+', '='])
            && text.split('/').all(|name| name.len() < 16)
        || key.segments().last().is_some_and(|name| name.to_ascii_lowercase().ends_with("model"))
}
