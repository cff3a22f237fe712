//! What the gate may ask of the machine's means of confinement, and whether those do for a session.

use std::path::Path;

use super::paths::folder_of_glob;
use crate::base::{Code, Error, SessionId};
use crate::policy::{Permissions, WriteArea};

pub trait Machine {
    /// Finding out may take milliseconds, so the gate asks only when a verdict hangs on it.
    fn enforcement(&self) -> Enforcement;
    /// Whether a path is the running `assent`.
    fn is_own_program(&self, path: &Path) -> bool;
    /// How a shell with this process's variables must spell `assent exec` to reach this home.
    fn exec_command(&self) -> String;
}

/// What the kernel can be made to enforce. Where it is not everything, there is the reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Enforcement {
    Everything,
    /// It can keep a command from writing, but cannot guard single files in a writable folder.
    OnlyPlanning(String),
    Nothing(String),
}

/// What [`gather`](super::gather) must know to tell which commands will be confined.
#[derive(Clone, Copy)]
pub struct Confiner<'a> {
    pub machine: &'a dyn Machine,
    pub session: SessionId,
    pub permissions: &'a Permissions,
    /// The whole command is handed to Assent to run, as by a host's sandbox.
    pub wraps_command: bool,
}

impl Confiner<'_> {
    /// Refuses where something that confinement promises could not be enforced.
    pub fn check(&self) -> Result<(), Error> {
        let area = self.permissions.write_area();
        if area == WriteArea::Scope {
            self.check_scope()?;
        }
        let why = match self.machine.enforcement() {
            Enforcement::Nothing(why) => format!("commands cannot be confined here: {why}"),
            Enforcement::OnlyPlanning(why) if area.is_for_building() => {
                format!("only a planner's commands can be confined here: {why}")
            }
            Enforcement::OnlyPlanning(_) | Enforcement::Everything => return Ok(()),
        };
        Err(Error::new(Code::CannotConfine, why)
            .with_hint("nothing was run; `assent doctor` says what this machine needs"))
    }

    fn check_scope(&self) -> Result<(), Error> {
        let mut globs = self.permissions.write_paths().into_iter().flatten();
        let Some(glob) = globs.find(|glob| folder_of_glob(glob).is_none()) else { return Ok(()) };
        let why = format!("the kernel cannot hold a command to the scope `{glob}`");
        Err(Error::new(Code::CannotConfine, why)
            .with_hint("nothing was run; it can hold one to whole folders, such as `docs/**`"))
    }
}
