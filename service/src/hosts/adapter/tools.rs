//! What the hosts' tools have in common: their arguments, and kinds of sub-agent.

use std::collections::BTreeMap;

use assent_core::decide::hooks::ToolEffect;
use assent_core::shell::patched_files;
use assent_core::{Action, Code, Error, Role};
use serde_json::Value;
use serde_json::value::RawValue;

/// A tool's arguments, each read only if it is asked for.
#[derive(Default)]
pub(crate) struct ToolInput<'a>(pub(crate) BTreeMap<String, &'a RawValue>);

pub(crate) fn unreadable(why: impl std::fmt::Display) -> Error {
    Error::new(Code::InvalidRequest, format!("the hook's payload cannot be read: {why}"))
}

impl<'a> ToolInput<'a> {
    /// The name of the one argument of a tool that takes plain text.
    pub(crate) const WHOLE: &'static str = "";

    pub(crate) fn of(input: &'a RawValue) -> Self {
        let whole = || BTreeMap::from([(Self::WHOLE.to_owned(), input)]);
        Self(serde_json::from_str(input.get()).unwrap_or_else(|_| whole()))
    }

    /// Null if it is not given.
    pub(crate) fn value(&self, name: &str) -> Value {
        self.0.get(name).and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }

    /// The first that is given of an argument's names.
    pub(crate) fn any_of(&self, names: &[&str]) -> Option<String> {
        names.iter().find_map(|name| self.optional(name))
    }

    /// The folder or file in an argument, or else the current folder.
    pub(crate) fn place(&self, name: &str) -> String {
        self.optional(name).unwrap_or_else(|| ".".into())
    }

    /// The shell command in `command`, to be run in the folder that an argument may name.
    pub(crate) fn shell_in(&self, folder: &str) -> Result<Action, Error> {
        let action = Action::shell(self.text("command")?);
        Ok(match self.optional(folder) {
            Some(folder) => action.cwd(folder),
            None => action,
        })
    }

    /// The change that the patch in an argument makes.
    pub(crate) fn patch(&self, name: &str) -> Result<Action, Error> {
        match &patched_files(&self.text(name)?)[..] {
            [] => Err(unreadable("the patch names no file")),
            paths => Ok(Action::patch(paths.iter().copied())),
        }
    }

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
        self.spawn_with(argument, usual, Vec::new())
    }

    /// The same, where the host takes some actions for the sub-agent.
    pub(crate) fn spawn_with(&self, argument: &str, usual: &str, with: Vec<Action>) -> ToolEffect {
        let name = self.optional(argument).unwrap_or_else(|| usual.to_owned());
        ToolEffect::Spawn { role: role_of(&name), name, with }
    }

    /// A search of `path` by a tool whose arguments are named as ripgrep's flags.
    pub(crate) fn ripgrep(&self, path: String) -> Action {
        let search = self.search(path, "glob", "pattern");
        match self.optional("type") {
            Some(kind) => search.file_type(kind),
            None => search,
        }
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

/// The items of a list that are text. Text by itself counts as a list of one.
pub(crate) fn texts_in(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(String::from).collect()
}
