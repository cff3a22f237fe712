//! Confinement on Linux.
//!
//! ```text
//! assent exec             `layout` says what is mounted where, and `supervisor` passes on signals
//! └ bwrap                 makes the mounts, and a network and processes of its own; left out under Landlock
//!   └ assent (`inside`)   applies Landlock and seccomp, and ends whatever the command leaves running
//!     └ the command
//! ```

mod caches;
mod guards;
mod inside;
mod landlock;
mod layout;
mod means;
mod messages;
mod mounts;
mod notice;
mod overlays;
mod placeholders;
mod run;
mod scratch;
mod seccomp;
mod supervisor;
mod sweep;

pub use inside::run_inside;
pub(super) use means::Means;
pub(crate) use means::probe;
pub(crate) use run::run;
