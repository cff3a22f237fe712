//! The trait that a host implements, and parts that hosts may share. It knows no particular host.

mod checkup;
mod installation;
pub(super) mod payload;
mod shell_prefix;
pub(super) mod tools;

use std::io::Read;
use std::path::{Path, PathBuf};

use assent_core::Error;
use assent_core::decide::hooks::{HookAbilities, HookRequest, HookResponse};
use assent_core::settings::TargetFiles;
use serde_json::Value;

pub(super) use assent_core::decide::hooks::OWN_SERVER;
pub(super) use checkup::{Checkup, Findings};
pub use checkup::{Finding, Health};
pub(super) use installation::{AssentCommands, hook_entries};
pub use installation::{AutomaticInstall, Installation, ManualInstall, NextStep};
pub(super) use shell_prefix::{Script, ShellPrefix, prefix_script_in, write_prefix_script};

/// All that differs from one host to another. No method has a default, so that a new host never
/// behaves as another by oversight. In each, `folder` is that of the host's own settings.
pub(super) trait HostAdapter: Sync {
    /// What a person types for it. It also names its catalog and its program.
    fn name(&self) -> &'static str;

    /// What its makers call it.
    fn title(&self) -> &'static str;

    /// Reads one call of its hook. After an error here the call is refused, whatever it was.
    fn read_hook(&self, input: &mut dyn Read) -> Result<HookCall, Error>;

    /// What its hook prints in answer to `event`, if anything.
    fn write_hook(&self, event: &str, response: HookResponse) -> Option<Value>;

    fn abilities(&self) -> HookAbilities;

    /// Globs for its own plan files, which a planner may write.
    fn plan_files(&self, folder: &Path, workspace: &Path) -> Vec<String>;

    /// The same for its memory files, and for the scratch files of the session that it calls `session`.
    fn note_files(&self, folder: &Path, session: &str) -> Vec<String>;

    /// The files from which it may take a session's default mode or sandbox.
    fn default_settings(&self, folder: &Path, workspace: &Path) -> Vec<PathBuf>;

    /// How Assent's entries get into its files.
    fn installation(&self, assent: &AssentCommands) -> Installation;

    /// The words of its own command that registers Assent's MCP server.
    fn server_command(&self, assent: &AssentCommands) -> Vec<String>;

    /// Adds what `assent doctor` says of it. An error becomes a finding too.
    fn check(&self, checkup: &mut Checkup<'_>) -> Result<(), Error>;

    fn mcp_habits(&self) -> McpHabits;

    /// Whose command this process is, if it has the variables that the host gives its model's shell.
    fn caller(&self) -> Option<HostCaller>;

    /// How it can be made to run every command through Assent, if it can.
    fn shell_prefix(&self) -> Option<&'static ShellPrefix>;
}

/// One call of a hook, as a host made it.
pub(super) struct HookCall {
    /// The host's own name for the event.
    pub(super) event: String,
    /// Whether a tool waits for the answer. An error must then stop it.
    pub(super) guards_a_tool: bool,
    /// `None` for an event that Assent has no use for.
    pub(super) request: Result<Option<HookRequest>, Error>,
}

/// What a host's variables say of the session that runs a command, by the host's own ids.
pub(super) struct HostCaller {
    pub(super) session: String,
    pub(super) sub_agent: Option<String>,
    /// The host's sub-agents have the same variables.
    pub(super) may_be_sub_agent: bool,
}

/// How a host behaves as a client of Assent's MCP server.
#[derive(Clone, Copy, Debug)]
pub struct McpHabits {
    /// How the name that it gives for itself starts.
    pub client_name: &'static str,
    /// The field of a call's `_meta` that has the id which its hook was given for that call.
    pub call_id_field: Option<&'static str>,
    /// It shows only a few lines of a form's message, and cannot scroll.
    pub has_small_forms: bool,
    /// It passes on only the first word of a prompt's argument, and shows the model the whole command.
    pub cuts_prompt_argument: bool,
}

/// Whether a host's files register Assent's MCP server.
pub(super) type HasServer = fn(&TargetFiles) -> bool;
