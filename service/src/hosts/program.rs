//! Running one of a host's own commands, to change a file that only the host writes.

use std::fmt;
use std::process::{Command, Stdio};

use assent_core::base::Masker;
use assent_core::{Code, Error};

use super::adapter::AssentCommands;
use crate::platform::options::find_on_path;

/// The words of such a command.
#[derive(Clone, Debug)]
pub struct HostCommand(pub(super) Vec<String>);

impl HostCommand {
    /// Whether its program is on the `PATH`.
    pub fn can_run(&self) -> bool {
        self.0.first().is_some_and(|program| find_on_path(program).is_some())
    }

    pub fn run(&self) -> Result<(), Error> {
        let failed = |why: &str| {
            let message = format!("`{self}` failed: {}", Masker::default().mask(why.trim()));
            Error::new(Code::Io, message).with_hint("run that command yourself")
        };
        let [program, arguments @ ..] = &self.0[..] else { return Ok(()) };
        let program = find_on_path(program).ok_or_else(|| failed("it is not on the PATH"))?;
        match Command::new(program).args(arguments).stdin(Stdio::null()).output() {
            Ok(output) if output.status.success() => Ok(()),
            Ok(output) => Err(failed(&String::from_utf8_lossy(&output.stderr))),
            Err(error) => Err(failed(&error.to_string())),
        }
    }
}

impl fmt::Display for HostCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&AssentCommands::line(self.0.iter().map(String::as_str)))
    }
}
