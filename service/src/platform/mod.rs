//! The machine: the home, the disk, the clock and the environment. It decides nothing, and reads no event.

pub(crate) mod disk;
pub(crate) mod fault;
pub(crate) mod home;
pub(crate) mod options;
pub(crate) mod process;
mod search;
pub(crate) mod stage;
mod stamps;
pub(crate) mod targets;
#[cfg(any(feature = "model", feature = "sync"))]
pub(crate) mod tls;
pub(crate) mod workspace;
