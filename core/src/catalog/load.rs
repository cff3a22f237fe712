//! Reading a catalog, built in or a user's, and checking what it says.

use std::sync::{Arc, OnceLock};

use serde::Deserialize;

use super::Catalog;
use super::entry::Implied;
use crate::base::{Code, Error, Target};
use crate::formats::describe_fault;

/// Each file of the folder `catalogs`, as the build script found it: its target, and its text as JSON.
const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/catalogs.rs"));

/// The built-in targets' `project_settings`: files that can loosen a host or make it run commands.
pub const PROJECT_SETTINGS: &[&str] = include!(concat!(env!("OUT_DIR"), "/project_settings.rs"));

/// Their `hook_switches`: the files in a project that can switch a host's hooks off, or get round them.
pub const HOOK_SWITCHES: &[&str] = include!(concat!(env!("OUT_DIR"), "/hook_switches.rs"));

/// Their `switch_commands`: the hosts' own commands that write such files.
pub const SWITCH_COMMANDS: &[&str] = include!(concat!(env!("OUT_DIR"), "/switch_commands.rs"));

impl Catalog {
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// `None` for a target that has no built-in catalog. Each is parsed once, when it is first wanted.
    pub fn built_in(target: &Target) -> Option<Result<Arc<Self>, Error>> {
        static PARSED: [OnceLock<Result<Arc<Catalog>, Error>>; BUILT_IN.len()] =
            [const { OnceLock::new() }; BUILT_IN.len()];
        let index = Self::built_in_names().position(|name| name == target.as_str())?;
        let (name, json) = BUILT_IN[index];
        let parse = || Self::completed(name, from_json(name, json)?).map(Arc::new);
        Some(PARSED[index].get_or_init(parse).clone())
    }

    pub fn own() -> Result<Arc<Self>, Error> {
        Self::built_in(&Target::own()).unwrap_or_else(|| Err(own_is_missing()))
    }

    pub(super) fn own_as_written() -> Result<Self, Error> {
        let own = Target::own();
        let (name, json) =
            BUILT_IN.iter().find(|(name, _)| *name == own.as_str()).ok_or_else(own_is_missing)?;
        from_json(name, json)
    }

    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Self::completed(name, from_toml(name, text)?)
    }

    pub(super) fn completed(name: &str, mut catalog: Self) -> Result<Self, Error> {
        let bad = |why: String| bad_catalog(name, &why);
        for (field, given) in [
            ("project_settings", catalog.project_settings),
            ("hook_switches", catalog.hook_switches),
            ("switch_commands", catalog.switch_commands),
        ] {
            if given.is_some() {
                let why =
                    format!("only a built-in catalog may have `{field}`, so delete that field");
                return Err(bad(why));
            }
        }
        let first = catalog.files.first().ok_or_else(|| bad("`files` is empty".into()))?;
        if let Some(file) = catalog
            .files
            .iter()
            .find(|file| file.contains('/') || file.starts_with("..") || file.is_empty())
        {
            return Err(bad(format!(
                "{file:?} is not a file's name; its folder goes in `folders`"
            )));
        }
        for (pattern, entry) in &mut catalog.keys {
            entry
                .complete(first, &catalog.files)
                .map_err(|why| bad(format!("`{pattern}`: {why}")))?;
        }
        catalog.files.extend(catalog.plugin_file.clone());
        catalog.all_files = catalog
            .files
            .iter()
            .chain(catalog.keys.values().map(|entry| &entry.file))
            .cloned()
            .collect();
        Ok(catalog)
    }

    /// The folders from a file that says where a built-in target is, and nothing else.
    pub fn parse_folders(name: &str, text: &str) -> Result<Vec<String>, Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct OnlyFolders {
            folders: Vec<String>,
        }
        from_toml::<OnlyFolders>(name, text).map(|only| only.folders).map_err(|error| {
            error.with_hint(
                "a built-in target's catalog cannot be replaced; its file may hold only `folders`",
            )
        })
    }

    /// Checks that what a user's catalog implies is a value of one of Assent's keys.
    pub fn check_implications(&self, name: &str) -> Result<(), Error> {
        let own = Self::own()?;
        for (pattern, entry) in &self.keys {
            if let Some(bad) = entry.implies.iter().find(|implied| !own.can_take(implied)) {
                return Err(bad_catalog(
                    name,
                    &format!("`{pattern}` cannot imply that of `{}`", bad.key),
                ));
            }
        }
        Ok(())
    }

    fn can_take(&self, implied: &Implied) -> bool {
        let key = implied.key.replace("{role}", "code").parse().ok();
        let Some(found) = key.and_then(|key| self.find(&key)) else { return false };
        found.entry.can_be_implied
            && implied.value.as_ref().is_none_or(|value| found.entry.accept(value, None).is_ok())
    }
}

fn own_is_missing() -> Error {
    Error::new(Code::UnknownTarget, "Assent's own catalog is missing")
}

fn from_json(name: &str, json: &str) -> Result<Catalog, Error> {
    serde_json::from_str(json).map_err(|error| bad_catalog(name, &error.to_string()))
}

fn from_toml<T: serde::de::DeserializeOwned>(name: &str, text: &str) -> Result<T, Error> {
    toml_edit::de::from_str(text)
        .map_err(|error| bad_catalog(name, &describe_fault(text, error.span(), error.message())))
}

pub fn bad_catalog(name: &str, why: &str) -> Error {
    Error::new(Code::BadFile, format!("the catalog {name} cannot be read: {why}"))
        .with_hint("mend it; the manual's page on catalogs lists the fields")
}
