//! The trait that a host implements, and parts that hosts may share. It uses no host's module.

mod checkup;
mod findings;
mod installation;
mod launch;
pub(super) mod payload;
pub(super) mod plugin;
mod server;
mod settings_file;
mod shell_prefix;
pub(super) mod tools;

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use assent_core::Error;
use assent_core::decide::hooks::{HookAbilities, HookRequest, HookResponse};
use assent_core::model::Workspace;
use assent_core::settings::{HostEntries, TargetFiles};
use serde_json::Value;

pub(super) use assent_core::decide::hooks::OWN_SERVER;
pub(super) use checkup::{Checkup, LaterHook, WITH_TURN_END, is_executable, is_on};
pub(super) use findings::Findings;
pub use findings::{Finding, Health};
pub(super) use installation::{
    AssentCommands, GATE_TIMEOUT_SECS, HOOK_TIMEOUT_SECS, Installation, hook_entries, hook_group,
};
pub use installation::{ManagedFile, NextStep};
pub(super) use launch::{Launch, kind_by_launch, launch_arguments};
pub(super) use server::{RegisteredServer, ServerSetup};
pub(super) use settings_file::{SettingsFile, files_in, last_that_sets};
pub(super) use shell_prefix::{Script, ShellPrefix, prefix_script_in, write_prefix_script};

/// All that differs from one host to another. A method has a default only where that is the
/// strict answer. In each, `folder` is that of the host's own settings.
pub(super) trait HostAdapter: Sync {
    /// What a person types for it. It also names its catalog and its program.
    fn name(&self) -> &'static str;

    /// What its makers call it.
    fn title(&self) -> &'static str;

    /// Reads one call of its hook. After an error here the call is refused, whatever it was.
    fn read_hook(&self, input: &mut dyn Read) -> Result<HookCall, Error>;

    /// What its hook prints in answer to `event`, if anything.
    fn write_hook(&self, event: &str, response: HookResponse) -> Option<Value>;

    /// How its hook ends after an error, so that the call is stopped and the model reads why.
    fn refusal(&self, message: String) -> HookExit {
        HookExit::Refuse { message, output: None }
    }

    /// What its hooks cannot do. One that has no sub-agents lacks nothing in that respect.
    fn abilities(&self) -> HookAbilities;

    /// What an install puts into it.
    fn installation(&self, assent: &AssentCommands) -> Installation;

    /// Adds whether its hooks will run in the current folder. An error becomes a finding too.
    fn check(&self, checkup: &mut Checkup<'_>) -> Result<(), Error>;

    /// Globs for its own plan files, which a planner may write.
    fn plan_files(&self, _folder: &Path, _workspace: &Workspace) -> Vec<String> {
        Vec::new()
    }

    /// The same for its memory files, and for the scratch files of the session that it calls `session`.
    fn note_files(&self, _folder: &Path, _session: &str) -> Vec<String> {
        Vec::new()
    }

    /// Whether any layer of its settings has a word, such as `acceptEdits`. If so, a resumed session
    /// that reports that word may only have taken a default, and stays as strict as it was.
    fn settings_mention(&self, _launch: &Launch<'_>, _word: &str) -> bool {
        true
    }

    /// What else an uninstall changes, beside taking out the entries of the install.
    fn leftovers(&self, _files: &TargetFiles) -> Vec<HostEntries> {
        Vec::new()
    }

    /// The file that an administrator deploys so that users cannot remove the hooks.
    fn managed_install(&self, _assent: &AssentCommands) -> Option<ManagedFile> {
        None
    }

    /// The files in which it looks for such hooks, the weakest first.
    fn managed_settings(&self) -> Vec<SettingsFile> {
        Vec::new()
    }

    /// How it behaves as a client of the MCP server.
    fn mcp_habits(&self) -> McpHabits {
        McpHabits::plain(self.name())
    }

    /// Whose command this process is, if it has the variables that the host gives its model's shell.
    fn caller(&self) -> Option<HostCaller> {
        None
    }

    /// How it can be made to run every command through Assent, if it can.
    fn shell_prefix(&self) -> Option<&'static ShellPrefix> {
        None
    }
}

/// A write must pass both as written and after links, so there is a glob for each.
pub(super) fn globs_within(folder: &Path, glob: &str) -> Vec<String> {
    let real = soft_canonicalize::soft_canonicalize(folder);
    let forms: BTreeSet<_> = real.into_iter().chain([folder.to_owned()]).collect();
    let within =
        |form: &PathBuf| format!("{}/{glob}", glob::Pattern::escape(&form.to_string_lossy()));
    forms.iter().map(within).collect()
}

/// How a hook's process ends.
#[derive(Debug)]
pub enum HookExit {
    /// With status 0, and this on standard output.
    Print(Option<Value>),
    /// With status 2, which every host takes as a refusal, and the message on standard error.
    Refuse { message: String, output: Option<Value> },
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

impl McpHabits {
    /// Those of a client whose calls do not say who makes them.
    pub(super) fn plain(client_name: &'static str) -> Self {
        Self {
            client_name,
            call_id_field: None,
            has_small_forms: false,
            cuts_prompt_argument: false,
        }
    }
}
