//! Whether a session's commands can be confined on a machine.

use super::paths::folder_of_glob;
use super::{Enforcement, Machine};
use crate::base::{Code, Error, SessionId};
use crate::policy::{Permissions, WriteArea};

/// What [`gather`](super::gather) must know to tell which commands will be confined.
#[derive(Clone, Copy)]
pub struct ExecContext<'a> {
    pub machine: &'a dyn Machine,
    pub session: SessionId,
    pub permissions: &'a Permissions,
    /// The whole command is handed to Assent to run, as by a host's sandbox.
    pub confines_whole_command: bool,
}

impl ExecContext<'_> {
    /// Refuses where something that confinement promises could not be enforced.
    pub fn require_enforceable(&self) -> Result<(), Error> {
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
        Err(Error::new(Code::CannotConfine, why).with_hint(
            "nothing was run; run it unconfined, or see `assent doctor` from where this ran",
        ))
    }

    fn check_scope(&self) -> Result<(), Error> {
        let mut globs = self.permissions.write_paths().into_iter().flatten();
        let Some(glob) = globs.find(|glob| folder_of_glob(glob).is_none()) else { return Ok(()) };
        let why = format!("the kernel cannot hold a command to the scope `{glob}`");
        Err(Error::new(Code::CannotConfine, why)
            .with_hint("nothing was run; it can hold one to whole folders, such as `docs/**`"))
    }
}
