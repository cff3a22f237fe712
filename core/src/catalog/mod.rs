//! Catalogs: what each of a target's keys holds and does, and which changes of it loosen.
//! A catalog knows no file's contents and no session.

mod entry;
mod handoff;
mod host_files;
mod layers;
mod load;
mod lookup;
mod loosening;
mod nearest;
mod pattern;
mod search;
mod value;

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

pub use entry::{Entry, Loosens, ValueType};
pub(crate) use handoff::assent_command;
pub use layers::{COMPANY_FILE, COMPANY_FOLDER, PROJECT_FILE, PROJECT_FOLDER};
pub use load::{HOOK_SWITCHES, PROJECT_SETTINGS, SWITCH_COMMANDS, bad_catalog};
pub use lookup::KeyMatch;
pub use loosening::{ChangeContext, implications_loosen};
use pattern::Pattern;
pub(crate) use value::structured;

use crate::base::fits_wildcard;
use crate::model::Change;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalog {
    /// A variable that names the folder, and wins over `folders`.
    #[serde(default)]
    pub folder_env: Option<String>,
    /// Where the variable names a folder above the program's, the rest of the way.
    #[serde(default)]
    pub folder_beneath_env: Option<String>,
    /// Where the files may be. The first that exists is used, else the first.
    #[serde(default)]
    pub folders: Vec<String>,
    pub files: Vec<String>,
    /// Whether the program allows comments in its JSON files.
    #[serde(default)]
    json_comments: bool,
    /// For a host, the file that an install writes whole. It becomes one of `files`.
    #[serde(default)]
    plugin_file: Option<String>,
    /// More of the program's paths that a model may neither read nor write.
    #[serde(default)]
    closed: Vec<String>,
    /// Those that it may only read. The last name may have a `*`.
    #[serde(default)]
    unwritable: Vec<String>,
    /// In a built-in catalog: a user may have written one of this name first, and it goes on working.
    #[serde(default)]
    pub takes_users_keys: bool,
    /// Whether the program's own writers take `<file>.lock`.
    #[serde(default)]
    pub lock_files: bool,
    /// A table beneath which the first file's keys stand again, overriding those at the top.
    #[serde(default)]
    overrides: Option<Pattern>,
    /// The build script takes these three out of a built-in catalog. They are here so that a user's can be refused clearly.
    project_settings: Option<serde::de::IgnoredAny>,
    hook_switches: Option<serde::de::IgnoredAny>,
    switch_commands: Option<serde::de::IgnoredAny>,
    /// For a host, its tools that change nothing and need no verdict. `*` is any text.
    #[serde(default)]
    harmless_tools: Vec<String>,
    /// For a host, the words of the command that resumes a session. Its id follows them.
    #[serde(default)]
    resume: Vec<String>,
    keys: BTreeMap<Pattern, Entry>,
    #[serde(default)]
    pub presets: BTreeMap<String, Preset>,
    /// The files that Assent writes, and those that only the program itself does.
    #[serde(skip)]
    all_files: BTreeSet<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    pub about: String,
    pub changes: Vec<Change>,
}

impl Catalog {
    /// Every fixed value that a file's keys could imply. They hold while the file has never been readable.
    pub fn worst_implications(&self, file: &str) -> Vec<(String, Value)> {
        let implied =
            self.keys.values().filter(|entry| entry.file == file).flat_map(|entry| &entry.implies);
        implied.filter_map(|implied| Some((implied.key.clone(), implied.value.clone()?))).collect()
    }

    pub(crate) fn is_harmless_tool(&self, name: &str) -> bool {
        self.harmless_tools.iter().any(|pattern| fits_wildcard(pattern, name))
    }

    /// `None` if the host has no such command, or if the id could pass for anything but an id.
    pub fn resume_command(&self, id: &str) -> Option<Vec<String>> {
        let is_plain = id.starts_with(|c: char| c.is_ascii_alphanumeric())
            && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        if self.resume.is_empty() || !is_plain {
            return None;
        }
        Some(self.resume.iter().cloned().chain([id.to_owned()]).collect())
    }

    pub fn entries(&self) -> impl Iterator<Item = (String, &Entry)> {
        self.keys.iter().map(|(pattern, entry)| (pattern.to_string(), entry))
    }
}
