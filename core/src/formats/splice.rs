//! Changes to a text as splices, which can be made again or taken back.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::Key;

/// At byte `at`, `old` became `new`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Splice {
    pub at: usize,
    pub old: String,
    pub new: String,
}

impl Splice {
    pub fn reversed(&self) -> Self {
        Self { at: self.at, old: self.new.clone(), new: self.old.clone() }
    }
}

/// Makes the splices in order. `None` if the text is not the one that they were made for.
pub fn apply_splices(text: &str, splices: &[Splice]) -> Option<String> {
    let mut text = text.to_owned();
    for Splice { at, old, new } in splices {
        if !text.get(*at..)?.starts_with(old) {
            return None;
        }
        text.replace_range(*at..at + old.len(), new);
    }
    Some(text)
}

/// Changes a file's text by splices.
pub trait Editor {
    /// Gives a leaf a value, spelled as `raw` if that is given, or removes it.
    /// The result is parsed again, and refused unless that key alone differs.
    fn put(&mut self, key: &Key, value: Option<&Value>, raw: Option<&str>) -> Result<(), String>;

    /// The tables that giving `key` a value would write out, deepest first.
    fn tables_to_add(&self, key: &Key) -> Vec<Key>;

    /// Removes a table's header or braces, if no leaf is left beneath it.
    fn drop_empty(&mut self, table: &Key) -> Result<(), String>;

    /// The text, and the splices that made it from the original.
    fn finish(self: Box<Self>) -> (String, Vec<Splice>);
}

pub(super) fn would_change_other_keys(key: &Key) -> String {
    format!("`{key}` cannot be written there without changing other keys")
}
