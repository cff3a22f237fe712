//! What the log keeps of values and of writes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::{Key, Masked, words};
use crate::formats::Splice;

/// Stands on a card for a value that the log may not hold.
pub const WITHHELD: &str = "(set, not recorded)";

/// A value as the log holds it. With a `digest`, the true value is not there: `value` is masked or missing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordedValue {
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// The value's spelling, where it is not the usual one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raw: Option<String>,
    /// How Assent reads one of its own keys that is spelled another way, or is not valid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reads_as: Option<Value>,
    /// The values that it implies for Assent's own keys.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub implies: BTreeMap<String, Value>,
}

/// A JSON file's `null` is a value.
fn present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl RecordedValue {
    /// The value as Assent reads it.
    pub fn meaning(&self) -> Option<&Value> {
        self.reads_as.as_ref().or(self.value.as_ref())
    }

    /// The value, if it is the true one.
    pub fn true_value(&self) -> Option<&Value> {
        if self.digest.is_some() { None } else { self.value.as_ref() }
    }

    /// What to show of a value that may be unset or withheld.
    pub fn shown(recorded: Option<&Self>) -> Value {
        match recorded {
            Some(Self { value: Some(value), .. }) => value.clone(),
            Some(_) => WITHHELD.into(),
            None => Value::Null,
        }
    }
}

/// One leaf's change. `None` is unset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeafChange {
    pub file: String,
    pub key: Key,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old: Option<RecordedValue>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new: Option<RecordedValue>,
}

/// The stricter value that sessions keep while an outside edit waits for a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    pub in_force: Option<RecordedValue>,
}

/// One file's change. `before` and `after` are keyed digests of its content; `None` is no file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileEdit {
    pub file: String,
    /// Where another program's file was. Assent's own moves with its home.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    pub before: Option<String>,
    pub after: Option<String>,
    pub splices: Vec<Splice>,
}

impl FileEdit {
    pub fn reversed(&self) -> Self {
        let splices = self.splices.iter().rev().map(Splice::reversed).collect();
        Self { before: self.after.clone(), after: self.before.clone(), splices, ..self.clone() }
    }
}

words! {
    /// What became of one file of a write. They compare in this order, the best first.
    FileOutcome, "outcome" {
        Written = "written",
        /// It matched neither before nor after.
        LeftAlone = "left_alone",
        Failed = "failed",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileResult {
    pub file: String,
    pub outcome: FileOutcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Masked>,
}
