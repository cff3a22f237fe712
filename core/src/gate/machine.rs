//! What the gate may ask of the machine's means of confinement.

use std::path::Path;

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
