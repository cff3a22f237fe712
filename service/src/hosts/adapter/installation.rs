//! What an install puts into a host's files.

use assent_core::base::Key;
use assent_core::settings::{HOOKS, HostEntries};
use serde_json::{Value, json};

use super::HasServer;
use super::payload::BEFORE_TOOL;

const HOOK_TIMEOUT_SECS: u64 = 60;
/// A host may warn on every run if a hook can hold up its exit for longer.
const EXIT_TIMEOUT_SECS: u64 = 3;

#[derive(Clone, Debug)]
pub enum Installation {
    /// Assent writes the entries, as it writes any setting.
    Automatic(AutomaticInstall),
    /// The person is shown what to add.
    Manual(ManualInstall),
}

#[derive(Clone, Debug)]
pub struct AutomaticInstall {
    pub(crate) entries: Vec<HostEntries>,
    pub(crate) has_server: HasServer,
    pub next_step: NextStep,
    /// What an uninstall leaves for the person to do.
    pub after_uninstall: Option<&'static str>,
}

/// What is left for the person to do after an install.
#[derive(Clone, Debug)]
pub struct NextStep {
    pub text: &'static str,
    /// To be shown on a line of its own, for copying.
    pub command: Option<String>,
}

#[derive(Clone, Debug)]
pub struct ManualInstall {
    pub file: &'static str,
    pub entries: String,
    /// How to take them out again.
    pub removal: &'static str,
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
    pub(crate) fn hook(&self) -> String {
        Self::line([&*self.binary, "--home", &self.home, "hook", self.host])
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

/// A hook for each of these events, in a JSON file's `hooks`, for a host that takes the shared payload.
pub(crate) fn hook_entries(file: &str, events: &[&str], assent: &AssentCommands) -> HostEntries {
    let own = events.iter().map(|&event| (event, hook_group(event, assent))).collect();
    HostEntries { file: file.into(), table: Key::new([HOOKS]), own }
}

fn hook_group(event: &str, assent: &AssentCommands) -> Value {
    let timeout = if event == "SessionEnd" { EXIT_TIMEOUT_SECS } else { HOOK_TIMEOUT_SECS };
    let mut hook = json!({ "type": "command", "command": assent.hook(), "timeout": timeout });
    if event == BEFORE_TOOL {
        hook["onFailure"] = "block".into();
    }
    json!({ HOOKS: [hook] })
}
