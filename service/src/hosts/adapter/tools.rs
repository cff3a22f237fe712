//! What the hosts' tools have in common: their arguments, patches, and kinds of sub-agent.

use std::collections::BTreeMap;

use assent_core::{Code, Error, Role};
use serde_json::value::RawValue;

/// A tool's arguments, each read only if it is asked for.
#[derive(Default)]
pub(crate) struct ToolInput<'a>(pub(crate) BTreeMap<String, &'a RawValue>);

pub(crate) fn unreadable(why: impl std::fmt::Display) -> Error {
    Error::new(Code::InvalidRequest, format!("the hook's payload cannot be read: {why}"))
}

impl ToolInput<'_> {
    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Empty text counts as none.
    pub(crate) fn optional(&self, name: &str) -> Option<String> {
        let text: String = serde_json::from_str(self.0.get(name)?.get()).ok()?;
        if text.is_empty() { None } else { Some(text) }
    }

    pub(crate) fn text(&self, name: &str) -> Result<String, Error> {
        self.optional(name).ok_or_else(|| unreadable(format_args!("the tool has no `{name}`")))
    }

    /// The role of the kind of sub-agent that an argument names.
    pub(crate) fn role(&self, name: &str) -> Option<Role> {
        role_of(&self.optional(name)?)
    }
}

/// The role that a host's name for a kind of sub-agent stands for.
pub(crate) fn role_of(kind: &str) -> Option<Role> {
    match kind.to_lowercase().as_str() {
        "explore" | "explorer" | "plan" => Some(Role::Explore),
        "worker" => Some(Role::Worker),
        _ => None,
    }
}

/// Every file that a patch adds, changes, deletes or moves to.
pub(crate) fn patched_files(patch: &str) -> Vec<&str> {
    const MARKS: [&str; 4] = ["Add File:", "Update File:", "Delete File:", "Move to:"];
    let marked = patch.lines().filter_map(|line| line.trim().strip_prefix("*** "));
    marked
        .filter_map(|line| MARKS.iter().find_map(|mark| line.strip_prefix(mark)))
        .map(str::trim)
        .collect()
}
