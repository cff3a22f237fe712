//! How a host tells a command whose it is, and how one is made to hand Assent its shell's scripts.

use std::ffi::OsString;
use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use assent_core::base::Key;
use assent_core::settings::{HostEntries, VARIABLES, WRAPPER};
use serde_json::json;

use super::AssentCommands;
use crate::platform::options::variable;

/// What a host's variables say of the session that runs a command, by the host's own ids.
pub(crate) struct HostCaller {
    pub(crate) session: String,
    pub(crate) sub_agent: Option<String>,
    /// The host's sub-agents have the same variables.
    pub(crate) may_be_sub_agent: bool,
}

/// A host that runs every script through the program which one of its variables names.
pub(crate) struct ShellWrapping {
    pub(crate) variable: &'static str,
    /// The settings file whose `env` sets it.
    pub(crate) file: &'static str,
    /// The tool whose commands are known to go that way.
    pub(crate) tool: &'static str,
    pub(crate) read_script: fn(&str) -> Script,
}

pub(crate) struct Script {
    /// The program that the host would have run it with.
    pub(crate) shell: OsString,
    /// The model's command in it, as the hook saw it. All of it, if that cannot be told.
    pub(crate) command: String,
    /// A file that it writes for the host.
    pub(crate) report_file: Option<PathBuf>,
    /// It starts a hook or an MCP server.
    pub(crate) is_hosts_own: bool,
}

impl ShellWrapping {
    pub(crate) fn entries(&self, assent: &AssentCommands) -> HostEntries {
        let own = json!({ self.variable: wrapper_in(Path::new(&assent.home)) });
        HostEntries { file: self.file.into(), table: Key::new([VARIABLES]), own }
    }

    /// For a hook, whose variables are those in force after every layer of the host's settings.
    pub(crate) fn is_in_force(&self, home: &Path) -> bool {
        variable(self.variable) == Some(wrapper_in(home))
    }
}

pub(crate) fn wrapper_in(home: &Path) -> PathBuf {
    home.join(WRAPPER)
}

/// The variable can name a program but no arguments, so it names this script.
pub(crate) fn wrapper_text(assent: &AssentCommands) -> String {
    let words = [&*assent.binary, "--home", &assent.home, "wrap", assent.host];
    format!("#!/bin/sh\nexec {} \"$@\"\n", AssentCommands::line(words))
}

/// A running host may start it at any moment, so it is replaced in one step.
pub(crate) fn write_wrapper(assent: &AssentCommands) -> io::Result<()> {
    let home = Path::new(&assent.home);
    let mut draft =
        tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempfile_in(home)?;
    draft.write_all(wrapper_text(assent).as_bytes())?;
    draft.as_file().sync_all()?;
    Ok(draft.into_temp_path().persist(wrapper_in(home))?)
}
