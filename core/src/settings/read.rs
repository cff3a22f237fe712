//! Settings as a person or a model reads them.

use serde::Serialize;
use serde_json::Value;

use super::plan::place;
use super::{Effect, Governed, Held, Recorded};
use crate::catalog::{Entry, Type};
use crate::config::{Slot, TargetConfig};
use crate::key::Key;
use crate::secrets::Masker;
use crate::state::State;
use crate::{Class, Error};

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

/// Reads one target's settings from `state`. With `live`, a handoff value that the log
/// withholds is read from the file.
pub struct Reader<'a> {
    pub state: &'a State,
    pub governed: &'a Governed,
    pub live: Option<&'a Masker>,
}

impl Reader<'_> {
    pub fn read(&self, typed: &str) -> Result<Setting, Error> {
        let Governed { catalog, target, .. } = self.governed;
        let key = self.governed.typed_key(typed)?;
        let found = catalog.resolve(&key).map(|found| (found.key, found.entry));
        let table = || catalog.table(&key).map(|(key, entry)| (key, entry, true));
        let Some((key, entry, is_table)) =
            found.map(|(key, entry)| (key, entry, false)).or_else(table)
        else {
            return self.outside_catalog(&key).ok_or_else(|| self.governed.unknown_key(typed));
        };
        if self.live.is_some()
            && self.state.config.file(target, &entry.file).is_some_and(|file| !file.has_baseline)
        {
            self.governed.text(&entry.file)?;
        }
        let mut setting = self.setting(key.to_string(), entry, Some(&key));
        if is_table {
            let classes = self
                .slots(&entry.file, &key)
                .filter_map(|(key, _)| Some(catalog.find(key)?.entry.class));
            setting.class = classes.fold(entry.class, Class::max);
            (setting.description, setting.takes) =
                (format!("Everything in the table {key}."), "a table".into());
            (setting.default, setting.allowed) = (Value::Null, None);
        }
        Ok(setting)
    }

    pub fn search(&self, query: &str) -> Vec<Setting> {
        let mut settings = Vec::new();
        for (pattern, entry) in self.governed.catalog.search(query) {
            if let Ok(key) = pattern.parse() {
                settings.push(self.setting(pattern, entry, Some(&key)));
                continue;
            }
            let own = |key: &Key| {
                self.governed
                    .catalog
                    .find(key)
                    .is_some_and(|found| std::ptr::eq(found.entry, entry))
            };
            let root = Key::default();
            let most = if query.trim().is_empty() { usize::MAX } else { MOST_INSTANCES };
            let instances = self.slots(&entry.file, &root).filter(|(key, _)| own(key)).take(most);
            settings.push(self.setting(pattern, entry, None));
            settings
                .extend(instances.map(|(key, _)| self.setting(key.to_string(), entry, Some(key))));
        }
        if !query.trim().is_empty() {
            settings.truncate(MOST_HITS);
        }
        settings
    }

    /// The keys that a file holds at or beneath `key`.
    fn slots<'s>(
        &'s self,
        file: &str,
        key: &'s Key,
    ) -> impl Iterator<Item = (&'s Key, &'s Slot)> + use<'s> {
        let keys = self
            .state
            .config
            .file(&self.governed.target, file)
            .into_iter()
            .flat_map(|file| &file.keys);
        keys.filter(move |(leaf, slot)| leaf.is_within(key) && slot.now.is_some())
    }

    fn setting(&self, name: String, entry: &Entry, key: Option<&Key>) -> Setting {
        let Governed { catalog, target, .. } = self.governed;
        let (mut value, mut is_set) = (Value::Null, false);
        for (leaf, slot) in key.into_iter().flat_map(|key| self.slots(&entry.file, key)) {
            let live = || {
                let masker = self
                    .live
                    .filter(|_| !catalog.is_secret(leaf) && catalog.find(leaf).is_some())?;
                let value = &self.governed.text(&entry.file).ok()?.leaves.get(leaf)?.value;
                Some(masker.mask_value(value).unwrap_or_else(|| value.clone()))
            };
            let shown = slot.now.as_ref().and_then(|now| now.value.clone()).or_else(live);
            let beneath = &leaf.segments()[key.map_or(0, |key| key.segments().len())..];
            place(&mut value, beneath, shown.unwrap_or_else(|| Recorded::shown(slot.now.as_ref())));
            is_set = true;
        }
        let secret = entry.class == Class::Secret || key.is_some_and(|key| catalog.is_secret(key));
        let slot = key.and_then(|key| self.state.config.slot(target, &entry.file, key));
        let allowed = match entry.kind {
            Type::Bool => Some(vec![true.into(), false.into()]),
            Type::Choice => Some(entry.values.iter().map(|value| value.as_str().into()).collect()),
            _ => None,
        };
        Setting {
            key: name,
            value: (!secret).then_some(value),
            is_set,
            default: entry.default.clone().unwrap_or_default(),
            allowed,
            class: if secret { Class::Secret } else { entry.class },
            file: entry.file.clone(),
            effect: entry.effect,
            description: entry.about.clone(),
            takes: entry.expects(),
            in_force: slot
                .filter(|slot| slot.held.is_some())
                .map(|slot| Recorded::shown(slot.in_force())),
        }
    }

    /// A key that is secret by its name can be read as set or unset, in the catalog or not.
    fn outside_catalog(&self, key: &Key) -> Option<Setting> {
        let files = &self.governed.catalog.files;
        let holder = files.iter().find(|file| self.slots(file, key).next().is_some());
        self.governed.catalog.is_secret(key).then(|| Setting {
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
        })
    }
}

/// Every outside edit that is being held.
pub fn held(state: &State) -> Vec<Held> {
    let slots = state
        .config
        .targets
        .iter()
        .flat_map(|(target, config)| config.slots().map(move |slot| (target, slot)));
    let waiting = slots.filter(|(_, (.., slot))| slot.held.is_some());
    waiting
        .map(|(target, (file, key, slot))| Held {
            target: target.clone(),
            file: file.clone(),
            key: key.to_string(),
            in_force: Recorded::shown(slot.in_force()),
            in_file: Recorded::shown(slot.now.as_ref()),
            event: slot.since,
        })
        .collect()
}

/// What a person should mend in a target's files: one that is broken, and in Assent's own, what has no effect.
pub fn warnings(state: &State, governed: &Governed) -> Vec<String> {
    let config = state.config.targets.get(&governed.target);
    let broken = config
        .into_iter()
        .flat_map(|config| config.files.values())
        .filter_map(|file| file.broken.as_ref());
    let own = config.filter(|_| governed.target.is_own()).into_iter().flat_map(TargetConfig::slots);
    let mistakes = own.filter_map(|(file, key, slot)| {
        let (now, path) = (slot.now.as_ref()?, governed.path(file));
        let why = match governed.entry(file, key) {
            Some(found) => {
                format!("the value of `{key}` {}", found.entry.accept(now.plain()?, None).err()?)
            }
            None => governed.unknown_key(&key.to_string()).to_string(),
        };
        Some(format!("{}: {why}", path.display()))
    });
    broken.map(ToString::to_string).chain(mistakes).collect()
}
