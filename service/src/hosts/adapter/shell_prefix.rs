//! How a host is made to hand Assent each of its shell's scripts.

use std::ffi::OsString;
use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use assent_core::base::Key;
use assent_core::settings::{HostEntries, PREFIX_SCRIPT, VARIABLES};
use serde_json::json;

use super::AssentCommands;
use super::checkup::is_executable;
use crate::platform::options::variable;

/// A host that runs every script through the program which one of its variables names.
pub(crate) struct ShellPrefix {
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
    pub(crate) cwd_file: Option<PathBuf>,
    /// It starts a hook or an MCP server.
    pub(crate) is_hosts_own: bool,
}

impl ShellPrefix {
    pub(crate) fn entries(&self, assent: &AssentCommands) -> HostEntries {
        let own = json!({ self.variable: prefix_script_in(Path::new(&assent.home)) });
        HostEntries { file: self.file.into(), table: Key::new([VARIABLES]), own }
    }

    /// For a hook, whose variables are those in force after every layer of the host's settings.
    pub(crate) fn is_in_force(&self, home: &Path) -> bool {
        variable(self.variable) == Some(prefix_script_in(home))
    }
}

pub(crate) fn prefix_script_in(home: &Path) -> PathBuf {
    home.join(PREFIX_SCRIPT)
}

/// The variable can name a program but no arguments, so it names this script.
fn prefix_script_text(assent: &AssentCommands) -> String {
    let words = [&*assent.binary, "--home", &assent.home, "shell-prefix", assent.host];
    format!("#!/bin/sh\nexec {} \"$@\"\n", AssentCommands::line(words))
}

/// Whether a script that [`write_prefix_script`] wrote, and the binary that it names, can be run.
pub(super) fn prefix_script_works(path: &Path) -> bool {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    match &shlex::split(&text).unwrap_or_default()[..] {
        [_exec, binary, ..] => is_executable(path) && is_executable(Path::new(binary)),
        _ => false,
    }
}

/// A running host may start it at any moment, so it is replaced in one step.
pub(crate) fn write_prefix_script(assent: &AssentCommands) -> io::Result<()> {
    let home = Path::new(&assent.home);
    let mut draft =
        tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempfile_in(home)?;
    draft.write_all(prefix_script_text(assent).as_bytes())?;
    draft.as_file().sync_all()?;
    Ok(draft.into_temp_path().persist(prefix_script_in(home))?)
}
