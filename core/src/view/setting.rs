//! Settings as a person or a model reads them.

use serde::Serialize;
use serde_json::Value;

use crate::base::{Class, Effect, Error, Key, Masker};
use crate::catalog::{Entry, ValueType};
use crate::model::{Config, KeyState, RecordedValue};
use crate::settings::{TargetFiles, describe_table, put_beneath};

const MOST_HITS: usize = 12;
/// A file may hold dozens of keys for one pattern, such as a trust level for each project.
const MOST_INSTANCES: usize = 3;

/// A key, its value and what the catalog says of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Setting {
    /// The key. In a search result, `<name>` stands for a segment of your choice.
    pub key: String,
    /// The file's value: null if unset, and `None` for a secret.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// Whether the file holds the key.
    pub is_set: bool,
    /// What holds while it is unset, or null.
    pub default: Value,
    /// The values that it takes, where they can be listed.
    pub allowed: Option<Vec<Value>>,
    /// The strictest class that a change to it can have.
    pub class: Class,
    /// The file's name.
    pub file: String,
    /// When a change takes effect.
    pub effect: Effect,
    /// What it does.
    pub description: String,
    /// What it takes, in words.
    pub takes: String,
    /// While an outside edit is held, the stricter value that sessions keep.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_force: Option<Value>,
}

/// Reads one target's settings, as the log has them in `config`.
pub struct SettingsReader<'a> {
    pub config: &'a Config,
    pub files: &'a TargetFiles,
    /// Given when the files are as current as `config`. A handoff value that the log withholds is then read from its file.
    pub live: Option<&'a Masker>,
}

impl SettingsReader<'_> {
    pub fn read(&self, typed: &str) -> Result<Setting, Error> {
        let catalog = &self.files.catalog;
        let key = self.files.typed_key(typed)?;
        if let Some(found) = catalog.resolve(&key) {
            self.check_ever_read(&found.entry.file)?;
            Ok(self.setting(&found.key, found.entry))
        } else if let Some((table, entry)) = catalog.table(&key) {
            self.check_ever_read(&entry.file)?;
            Ok(self.table(&table, entry))
        } else if catalog.is_secret(&key) {
            Ok(self.secret_outside_catalog(&key))
        } else {
            Err(self.files.unknown_key(typed))
        }
    }

    pub fn search(&self, query: &str) -> Vec<Setting> {
        let lists_all = query.trim().is_empty();
        let mut settings = Vec::new();
        for (pattern, entry) in self.files.catalog.search(query) {
            if let Ok(key) = pattern.parse() {
                settings.push(self.setting(&key, entry));
                continue;
            }
            settings.push(unset(pattern, entry));
            let most = if lists_all { usize::MAX } else { MOST_INSTANCES };
            settings.extend(self.instances(entry).take(most).map(|key| self.setting(key, entry)));
        }
        if !lists_all {
            settings.truncate(MOST_HITS);
        }
        settings
    }

    /// A file that has never been readable has no last good values to give, so its fault is the answer.
    fn check_ever_read(&self, file: &str) -> Result<(), Error> {
        let known = self.config.file(&self.files.target, file);
        if self.live.is_some() && known.is_some_and(|known| !known.has_baseline) {
            self.files.parsed(file)?;
        }
        Ok(())
    }

    fn keys_in(&self, file: &str) -> impl Iterator<Item = (&Key, &KeyState)> {
        let keys =
            self.config.file(&self.files.target, file).into_iter().flat_map(|file| &file.keys);
        keys.filter(|(_, known)| known.in_file.is_some())
    }

    /// The keys that a file holds for an entry with placeholders.
    fn instances(&self, entry: &Entry) -> impl Iterator<Item = &Key> {
        let is_instance = move |key: &&Key| {
            self.files.catalog.find(key).is_some_and(|found| std::ptr::eq(found.entry, entry))
        };
        self.keys_in(&entry.file).map(|(key, _)| key).filter(is_instance)
    }

    fn setting(&self, key: &Key, entry: &Entry) -> Setting {
        let mut setting = unset(key.to_string(), entry);
        let mut value = Value::Null;
        for (leaf, known) in self.keys_in(&entry.file).filter(|(leaf, _)| leaf.is_within(key)) {
            put_beneath(&mut value, key, leaf, self.shown_value(&entry.file, leaf, known));
            setting.is_set = true;
        }
        if entry.class == Class::Secret || self.files.catalog.is_secret(key) {
            setting.class = Class::Secret;
            setting.value = None;
        } else {
            setting.value = Some(value);
        }
        if let Some(known) = self.config.key(&self.files.target, &entry.file, key)
            && known.held.is_some()
        {
            setting.in_force = Some(RecordedValue::shown(known.in_force()));
        }
        setting
    }

    fn table(&self, table: &Key, entry: &Entry) -> Setting {
        let beneath = self.keys_in(&entry.file).filter(|(leaf, _)| leaf.is_within(table));
        let classes =
            beneath.filter_map(|(leaf, _)| Some(self.files.catalog.find(leaf)?.entry.class));
        Setting {
            class: classes.fold(entry.class, Class::max),
            description: describe_table(table),
            takes: "a table".into(),
            default: Value::Null,
            allowed: None,
            ..self.setting(table, entry)
        }
    }

    fn shown_value(&self, file: &str, key: &Key, known: &KeyState) -> Value {
        let is_withheld = known.in_file.as_ref().is_some_and(|recorded| recorded.value.is_none());
        if is_withheld && let Some(value) = self.live_value(file, key) {
            return value;
        }
        RecordedValue::shown(known.in_file.as_ref())
    }

    fn live_value(&self, file: &str, key: &Key) -> Option<Value> {
        let masker = self.live?;
        let catalog = &self.files.catalog;
        if catalog.is_secret(key) || catalog.find(key).is_none() {
            return None;
        }
        let value = &self.files.parsed(file).ok()?.leaves.get(key)?.value;
        Some(masker.mask_value(value).unwrap_or_else(|| value.clone()))
    }

    /// A key that is secret by its name can be read as set or unset, in the catalog or not.
    fn secret_outside_catalog(&self, key: &Key) -> Setting {
        let files = &self.files.catalog.files;
        let holder =
            files.iter().find(|file| self.keys_in(file).any(|(leaf, _)| leaf.is_within(key)));
        Setting {
            key: key.to_string(),
            value: None,
            is_set: holder.is_some(),
            default: Value::Null,
            allowed: None,
            class: Class::Secret,
            file: holder.or(files.first()).cloned().unwrap_or_default(),
            effect: Effect::NextSession,
            description: "A secret, by its name.".into(),
            takes: "text".into(),
            in_force: None,
        }
    }
}

/// What the catalog alone says of a key.
fn unset(key: String, entry: &Entry) -> Setting {
    let allowed = match entry.kind {
        ValueType::Bool => Some(vec![true.into(), false.into()]),
        ValueType::Choice => Some(entry.values.iter().map(|value| value.as_str().into()).collect()),
        _ => None,
    };
    Setting {
        key,
        value: if entry.class == Class::Secret { None } else { Some(Value::Null) },
        is_set: false,
        default: entry.default.clone().unwrap_or_default(),
        allowed,
        class: entry.class,
        file: entry.file.clone(),
        effect: entry.effect,
        description: entry.about.clone(),
        takes: entry.expects(),
        in_force: None,
    }
}
