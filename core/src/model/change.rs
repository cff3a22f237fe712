//! A change to a setting, as a person or a model asks for it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One change to one key. The key may be an alias, in any letter case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Change {
    pub(crate) key: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) value: Option<Value>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unset: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) add: Vec<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) remove: Vec<Value>,
}

impl Change {
    /// Gives a key a value. Text is read as the key's type, so `"on"` sets a boolean.
    pub fn set(key: impl Into<String>, value: impl Into<Value>) -> Self {
        Self { key: key.into(), value: Some(value.into()), ..Self::default() }
    }

    /// Takes a key out of its file.
    pub fn unset(key: impl Into<String>) -> Self {
        Self { key: key.into(), unset: true, ..Self::default() }
    }

    /// Adds the items that a list does not hold yet.
    pub fn add(key: impl Into<String>, items: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self {
            key: key.into(),
            add: items.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// Takes items out of a list.
    pub fn remove(
        key: impl Into<String>,
        items: impl IntoIterator<Item = impl Into<Value>>,
    ) -> Self {
        Self {
            key: key.into(),
            remove: items.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// Takes items out of the list that this change adds to.
    pub fn and_remove(self, items: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self { remove: Self::remove("", items).remove, ..self }
    }
}
