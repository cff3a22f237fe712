//! What the hosts' tools have in common: their arguments, and kinds of sub-agent.

use std::collections::BTreeMap;

use assent_core::decide::hooks::ToolEffect;
use assent_core::{Action, Code, Error, Role};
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

    /// The start of the kind of sub-agent that an argument names, or else of the host's `usual` kind.
    pub(crate) fn spawn(&self, argument: &str, usual: &str) -> ToolEffect {
        let name = self.optional(argument).unwrap_or_else(|| usual.to_owned());
        ToolEffect::Spawn { role: role_of(&name), name }
    }

    /// A search of `path`, with whichever of the named arguments are given.
    pub(crate) fn search(&self, path: String, glob: &str, pattern: &str) -> Action {
        let mut search = Action::search(path);
        if let Some(glob) = self.optional(glob) {
            search = search.glob(glob);
        }
        match self.optional(pattern) {
            Some(pattern) => search.pattern(pattern),
            None => search,
        }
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

/// `mcp__SERVER__TOOL`, or `mcp_SERVER_TOOL`, in which the server's name is taken to be one word.
pub(crate) fn mcp_call(name: &str, is_foreign: bool) -> Option<ToolEffect> {
    let (server, tool) = match name.strip_prefix("mcp__") {
        Some(rest) => rest.split_once("__")?,
        None => name.strip_prefix("mcp_")?.split_once('_')?,
    };
    Some(ToolEffect::Mcp { server: server.into(), tool: tool.into(), is_foreign })
}
