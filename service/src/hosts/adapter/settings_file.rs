//! Any of a host's settings files, read as the host would: Assent only looks at it.

use std::path::{Path, PathBuf};

use assent_core::base::without_bom;
use assent_core::formats::json::blank_comments;
use itertools::Itertools;
use serde_json::Value;

use crate::platform::disk::entries_of;
use crate::platform::targets::read_file;

pub(crate) struct SettingsFile {
    pub(crate) path: PathBuf,
    /// Null if the file is missing or broken.
    pub(crate) value: Value,
    pub(crate) is_broken: bool,
}

impl SettingsFile {
    pub(crate) fn read(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let bytes = read_file(&path).ok().flatten().unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let value = if path.extension().is_some_and(|ending| ending == "toml") {
            toml_edit::de::from_str(without_bom(&text)).unwrap_or_default()
        } else {
            serde_json::from_str(&blank_comments(without_bom(&text))).unwrap_or_default()
        };
        let is_broken = Value::is_null(&value) && !without_bom(&text).trim().is_empty();
        Self { path, value, is_broken }
    }

    /// Null if the key is not set.
    pub(crate) fn get(&self, key: &[&str]) -> &Value {
        key.iter().fold(&self.value, |table, name| &table[name])
    }

    pub(crate) fn mentions(&self, word: &str) -> bool {
        self.value.to_string().contains(word)
    }
}

/// Of files that are listed weakest first, the one whose value holds.
pub(crate) fn last_that_sets<'a>(
    files: impl IntoIterator<Item = &'a SettingsFile>,
    key: &[&str],
) -> Option<&'a SettingsFile> {
    files.into_iter().filter(|file| !file.get(key).is_null()).last()
}

/// A folder's files whose names have an ending, in the order of their names.
pub(crate) fn files_in(folder: &Path, ending: &str) -> Vec<SettingsFile> {
    let paths = entries_of(folder).map(|entry| entry.path());
    paths
        .filter(|path| path.to_string_lossy().ends_with(ending))
        .sorted()
        .map(SettingsFile::read)
        .collect()
}
