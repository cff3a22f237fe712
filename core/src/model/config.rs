//! The governed files, as the log knows them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Hold, RecordedValue};
use crate::base::{Key, Masked, Seq, Target};

pub type Values = BTreeMap<Key, Value>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Config {
    #[serde(deserialize_with = "refreshed")]
    pub targets: BTreeMap<Target, TargetConfig>,
}

/// `own_keys` is not cached: working it out costs less than reading every rule a second time.
fn refreshed<'de, D: serde::Deserializer<'de>>(
    cached: D,
) -> Result<BTreeMap<Target, TargetConfig>, D::Error> {
    let mut targets = BTreeMap::<Target, TargetConfig>::deserialize(cached)?;
    for (target, config) in &mut targets {
        config.refresh(target);
    }
    Ok(targets)
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TargetConfig {
    pub files: BTreeMap<String, FileConfig>,
    /// The last event that changed any of this.
    pub since: Seq,
    /// What the values in force say about Assent's own keys. [`TargetConfig::refresh`] keeps it current.
    #[serde(skip)]
    pub own_keys: BTreeMap<String, Vec<SourcedValue>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileConfig {
    /// Whether the file has ever been seen whole, or absent.
    pub has_baseline: bool,
    pub broken: Option<Masked>,
    /// While the file has never been readable: the strictest that it might imply for Assent's own keys.
    pub assumed: Vec<(String, Value)>,
    pub keys: BTreeMap<Key, KeyState>,
}

/// One key of one file. A key that was removed keeps this, to say who removed it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KeyState {
    pub in_file: Option<RecordedValue>,
    pub since: Seq,
    pub held: Option<Hold>,
    /// The event that gave the value in force.
    pub in_force_since: Seq,
}

/// A value for one of Assent's own keys, and the setting that gave it.
#[derive(Clone, Debug, PartialEq)]
pub struct SourcedValue {
    pub value: Value,
    pub target: Target,
    pub key: String,
    pub since: Seq,
}

impl KeyState {
    /// The file's value, or the stricter one while an edit is held.
    pub fn in_force(&self) -> Option<&RecordedValue> {
        match &self.held {
            Some(hold) => hold.in_force.as_ref(),
            None => self.in_file.as_ref(),
        }
    }
}

impl TargetConfig {
    /// Each key that a file holds or has held, after the file's name.
    pub fn keys(&self) -> impl Iterator<Item = (&String, &Key, &KeyState)> {
        self.files
            .iter()
            .flat_map(|(name, file)| file.keys.iter().map(move |(key, known)| (name, key, known)))
    }

    /// A key's state, which is made if the key is new.
    pub fn key_mut(&mut self, file: &str, key: &Key) -> &mut KeyState {
        self.files.entry(file.to_owned()).or_default().keys.entry(key.clone()).or_default()
    }

    pub fn in_force(&self) -> Values {
        self.keys()
            .filter_map(|(_, key, known)| Some((key.clone(), known.in_force()?.meaning()?.clone())))
            .collect()
    }

    /// Works out `own_keys` again, after a change.
    pub fn refresh(&mut self, target: &Target) {
        let mut own_keys = BTreeMap::<String, Vec<SourcedValue>>::new();
        let mut add = |own_key: &str, value: &Value, key: String, since| {
            let sourced = SourcedValue { value: value.clone(), target: target.clone(), key, since };
            own_keys.entry(own_key.to_owned()).or_default().push(sourced);
        };
        for (_, key, known) in self.keys() {
            let Some(recorded) = known.in_force() else { continue };
            for (own_key, value) in &recorded.implies {
                add(own_key, value, key.to_string(), known.in_force_since);
            }
            if target.layer().is_some()
                && let Some(value) = recorded.meaning()
            {
                add(&key.to_string(), value, key.to_string(), known.in_force_since);
            }
        }
        for (name, file) in &self.files {
            for (own_key, value) in &file.assumed {
                add(own_key, value, name.clone(), self.since);
            }
        }
        self.own_keys = own_keys;
    }
}

impl Config {
    pub fn file(&self, target: &Target, file: &str) -> Option<&FileConfig> {
        self.targets.get(target)?.files.get(file)
    }

    pub fn key(&self, target: &Target, file: &str, key: &Key) -> Option<&KeyState> {
        self.file(target, file)?.keys.get(key)
    }

    /// A target's values in force, for the keys that its catalog knows.
    pub fn in_force(&self, target: &Target) -> Values {
        self.targets.get(target).map(TargetConfig::in_force).unwrap_or_default()
    }

    /// The last event about a target's files.
    pub fn last_change(&self, target: &Target) -> Option<Seq> {
        self.targets.get(target).map(|config| config.since)
    }
}
