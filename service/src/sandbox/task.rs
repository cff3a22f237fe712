//! A command to run confined, and how it ended.

use std::ffi::OsString;
use std::path::PathBuf;

use assent_core::SessionId;
use assent_core::gate::Confinement;
use serde::{Deserialize, Serialize};

/// As in a shell, the status of a program that could not be started.
pub fn status_for_start(error: &std::io::Error) -> u8 {
    if error.kind() == std::io::ErrorKind::NotFound { 127 } else { 126 }
}

/// The first argument with which Assent runs its own binary inside the confinement.
pub const INSIDE: &str = "--inside-confinement";
/// The variable that every confined command has.
pub const IS_CONFINED: &str = "ASSENT_CONFINED";

#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(crate) struct Task {
    /// The program and its arguments.
    pub(crate) words: Vec<OsString>,
    pub(crate) confinement: Confinement,
    /// The session for which build output is kept.
    pub(crate) root: SessionId,
    /// A file that a host has the command write, to learn its working folder.
    pub(crate) cwd_file: Option<PathBuf>,
    /// Whose command it is, as the notice says.
    pub(crate) session: SessionId,
    pub(crate) network_advice: NetworkAdvice,
}

#[cfg(target_os = "linux")]
impl Task {
    /// Commands share their build output if they have the same name for it. What a planner has built
    /// must not find its way into work that lands, nor what was built offline into a command that has the network.
    pub(super) fn output_name(&self) -> String {
        let purpose = if self.confinement.area.is_for_building() { "build" } else { "plan" };
        let network = if self.confinement.has_network { "online" } else { "offline" };
        format!("{}-{purpose}-{network}", self.root)
    }
}

/// What to say of `--network` to a command that has missed the network.
#[derive(Clone, Copy)]
pub(crate) enum NetworkAdvice {
    /// The session could not ask.
    None,
    Offer,
    /// It was given, and no approval came with it.
    WasNotApproved,
}

/// How a command ended.
#[derive(Debug)]
pub struct Ended {
    /// What its caller would have seen of it, had it run unconfined.
    pub exit: Exit,
    /// One line on what confinement did to it, if it did anything.
    pub notice: Option<String>,
}

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    /// It exited with this status.
    Status(u8),
    /// This signal ended it.
    Signal(i32),
}
