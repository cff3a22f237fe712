//! Codex's records of the hooks that the person has trusted. Each names a hook by its place, and holds its hash.

use assent_core::base::Key;
use assent_core::settings::{HOOKS, HostEntries, TRUST_RECORDS, TargetFiles, is_installed};
use itertools::Itertools;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{CONFIG, HOOKS_FILE};
use crate::hosts::adapter::SettingsFile;

/// One hook of `hooks.json`.
pub(super) struct PlacedHook {
    /// The name of its record: `FILE:event:GROUP:HOOK`.
    pub(super) id: String,
    /// What that will be once Assent's hooks are out. `None` for one of those.
    id_after_uninstall: Option<String>,
    hash: String,
}

impl PlacedHook {
    fn record<'a>(&self, config: &'a SettingsFile) -> &'a Value {
        config.get(&[HOOKS, TRUST_RECORDS, &self.id])
    }

    pub(super) fn is_trusted_by(&self, config: &SettingsFile) -> bool {
        self.record(config)["trusted_hash"] == *self.hash && !self.is_distrusted_by(config)
    }

    pub(super) fn is_distrusted_by(&self, config: &SettingsFile) -> bool {
        self.record(config)["enabled"] == false || self.has_stale_record_in(config)
    }

    pub(super) fn has_stale_record_in(&self, config: &SettingsFile) -> bool {
        self.record(config)["trusted_hash"].as_str().is_some_and(|hash| hash != self.hash)
    }
}

pub(super) fn own_hooks(files: &TargetFiles) -> Vec<PlacedHook> {
    all_hooks(files).into_iter().filter(|hook| hook.id_after_uninstall.is_none()).collect()
}

/// Drops the records of Assent's hooks. The hooks after them move up, and their records with them.
pub(super) fn without_own_hooks(files: &TargetFiles) -> Vec<HostEntries> {
    let config = SettingsFile::read(files.path(CONFIG));
    let hooks = all_hooks(files);
    let ids = hooks.iter().flat_map(|hook| [&hook.id].into_iter().chain(&hook.id_after_uninstall));
    let entries_for = |id: &String| {
        let next = hooks.iter().find(|hook| hook.id_after_uninstall.as_ref() == Some(id));
        let own = next.map(|hook| hook.record(&config).clone()).unwrap_or_default();
        HostEntries { file: CONFIG.into(), table: Key::new([HOOKS, TRUST_RECORDS, id]), own }
    };
    ids.unique().map(entries_for).collect()
}

fn all_hooks(files: &TargetFiles) -> Vec<PlacedHook> {
    let folder = files.folder.canonicalize().unwrap_or_else(|_| files.folder.clone());
    let file = SettingsFile::read(folder.join(HOOKS_FILE));
    let mut placed = Vec::new();
    for (event, groups) in file.get(&[HOOKS]).as_object().into_iter().flatten() {
        let event = snake_case(event);
        let id = |group, hook| format!("{}:{event}:{group}:{hook}", file.path.display());
        let mut groups_kept = 0;
        for (group_index, group) in groups.as_array().into_iter().flatten().enumerate() {
            let hooks = group[HOOKS].as_array().map(Vec::as_slice).unwrap_or_default();
            let mut hooks_kept = 0;
            for (index, hook) in hooks.iter().enumerate() {
                let mut id_after_uninstall = None;
                if !is_installed(hook, &files.target) {
                    id_after_uninstall = Some(id(groups_kept, hooks_kept));
                    hooks_kept += 1;
                }
                let hash = hash_of(&event, hook);
                placed.push(PlacedHook { id: id(group_index, index), id_after_uninstall, hash });
            }
            if hooks_kept > 0 || hooks.is_empty() {
                groups_kept += 1;
            }
        }
    }
    placed
}

/// It is right for a hook as Assent writes it, which has a timeout and no matcher.
fn hash_of(event: &str, hook: &Value) -> String {
    let mut hook = hook.clone();
    if let Some(fields) = hook.as_object_mut() {
        fields.entry("async").or_insert(false.into());
    }
    let mut identity = json!({ "event_name": event, HOOKS: [hook] });
    identity.sort_all_objects();
    format!("sha256:{}", hex::encode(Sha256::digest(identity.to_string())))
}

fn snake_case(event: &str) -> String {
    let mut name = String::new();
    for letter in event.chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_is_of_the_event_and_the_hook_with_sorted_keys() {
        let hook = json!({ "type": "command", "command": "run", "timeout": 3 });
        let text = r#"{"event_name":"session_end","hooks":[{"async":false,"command":"run","timeout":3,"type":"command"}]}"#;
        let expected = format!("sha256:{}", hex::encode(Sha256::digest(text)));
        assert_eq!(hash_of(&snake_case("SessionEnd"), &hook), expected);
    }
}
