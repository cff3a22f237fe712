//! What the log keeps of values and of writes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::key::Key;
use crate::secrets::Masked;
use crate::words::words;

/// Stands on a card for a value that the log may not hold.
pub const WITHHELD: &str = "(set, not recorded)";

/// A value as the log holds it. With a `digest`, the true value is not there: `value` is masked or missing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recorded {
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

impl Recorded {
    pub fn meaning(&self) -> Option<&Value> {
        self.reads_as.as_ref().or(self.value.as_ref())
    }

    /// The value, if it is the true one.
    pub fn plain(&self) -> Option<&Value> {
        self.value.as_ref().filter(|_| self.digest.is_none())
    }

    /// What to show of a value that may be unset or withheld.
    pub fn shown(recorded: Option<&Self>) -> Value {
        recorded.map_or(Value::Null, |recorded| {
            recorded.value.clone().unwrap_or_else(|| WITHHELD.into())
        })
    }
}

/// One leaf's change. `None` is unset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub file: String,
    pub key: Key,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old: Option<Recorded>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new: Option<Recorded>,
}

/// The stricter value that sessions keep while an outside edit waits for a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    pub in_force: Option<Recorded>,
}

/// At byte `at`, `old` became `new`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Splice {
    pub at: usize,
    pub old: String,
    pub new: String,
}

/// Makes the splices in order. `None` if the text is not the one that they were made for.
pub fn replay(text: &str, splices: &[Splice]) -> Option<String> {
    splices.iter().try_fold(text.to_owned(), |mut text, Splice { at, old, new }| {
        text.get(*at..)?.starts_with(old).then(|| text.replace_range(*at..at + old.len(), new))?;
        Some(text)
    })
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
        let back = |splice: &Splice| Splice {
            at: splice.at,
            old: splice.new.clone(),
            new: splice.old.clone(),
        };
        let splices = self.splices.iter().rev().map(back).collect();
        Self { before: self.after.clone(), after: self.before.clone(), splices, ..self.clone() }
    }
}

words! {
    /// What became of one file of a write.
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
