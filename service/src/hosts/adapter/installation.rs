//! What an install puts into a host's files.

use std::path::PathBuf;

use assent_core::base::Key;
use assent_core::settings::{HOOKS, HostEntries};
use serde::Serialize;
use serde_json::{Value, json};

use super::ServerSetup;
use super::payload::{BEFORE_SKILL_COMMAND, BEFORE_TOOL};

pub(crate) const HOOK_TIMEOUT_SECS: u64 = 60;
/// For the hook before a tool call, in a host that runs the call when the time is up.
pub(crate) const GATE_TIMEOUT_SECS: u64 = 24 * 60 * 60;
/// A host may warn on every run if a hook can hold up its exit for longer.
const EXIT_TIMEOUT_SECS: u64 = 3;

#[derive(Clone, Debug)]
pub(crate) struct Installation {
    /// Its hooks, or its plugin.
    pub(crate) hooks: HostEntries,
    pub(crate) server: ServerSetup,
    pub(crate) next_step: Option<NextStep>,
    /// Its hooks as text, where a released `install` printed them for a script to add.
    pub(crate) by_hand: Option<String>,
}

impl Installation {
    pub(crate) fn new(hooks: HostEntries, server: ServerSetup) -> Self {
        Self { hooks, server, next_step: None, by_hand: None }
    }
}

/// What is left for the person to do after an install.
#[derive(Clone, Debug)]
pub struct NextStep {
    pub text: &'static str,
    /// To be shown on a line of its own, for copying.
    pub command: Option<String>,
}

/// A file for an administrator to deploy.
#[derive(Clone, Debug, Serialize)]
pub struct ManagedFile {
    pub path: PathBuf,
    pub text: String,
}

/// The command lines by which one host reaches Assent. A host may be started with another
/// environment, so they name the binary and the home in full.
#[derive(Clone, Debug)]
pub(crate) struct AssentCommands {
    pub(crate) host: &'static str,
    pub(crate) binary: String,
    pub(crate) home: String,
}

impl AssentCommands {
    /// What follows the binary to run the hook.
    pub(crate) fn hook_arguments(&self) -> [&str; 4] {
        ["--home", &self.home, "hook", self.host]
    }

    pub(crate) fn hook(&self) -> String {
        Self::line([&*self.binary].into_iter().chain(self.hook_arguments()))
    }

    pub(crate) fn status_line(&self) -> String {
        Self::line([&*self.binary, "--home", &self.home, "status", "--line", "--stdin"])
    }

    /// What follows the binary to start the MCP server.
    pub(crate) fn server_arguments(&self) -> [&str; 5] {
        ["--home", &self.home, "--target", self.host, "mcp"]
    }

    /// `words`, then the binary and those arguments.
    pub(crate) fn server_after(&self, words: &[&str]) -> Vec<String> {
        let words = [words, &[&self.binary], &self.server_arguments()].concat();
        words.into_iter().map(String::from).collect()
    }

    pub(crate) fn line<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
        // Quoting fails only on NUL, which no path holds.
        shlex::try_join(words).unwrap_or_default()
    }
}

/// For each of these events a group of hooks, in a JSON file's `hooks`.
pub(crate) fn hook_entries(
    file: &str,
    events: &[&str],
    group: impl Fn(&str) -> Value,
) -> HostEntries {
    let own = events.iter().map(|&event| (event, group(event))).collect();
    HostEntries { file: file.into(), table: Key::new([HOOKS]), own }
}

/// The group for one event, in a host that takes the shared payload and can fail closed.
pub(crate) fn hook_group(event: &str, command: &str) -> Value {
    let timeout = if event == "SessionEnd" { EXIT_TIMEOUT_SECS } else { HOOK_TIMEOUT_SECS };
    let mut hook = json!({ "type": "command", "command": command, "timeout": timeout });
    if event == BEFORE_TOOL || event == BEFORE_SKILL_COMMAND {
        hook["onFailure"] = "block".into();
    }
    json!({ HOOKS: [hook] })
}
