//! Having the kernel enforce a [`Confinement`](assent_core::gate::Confinement). It holds no rule, and knows no log.

mod machine;
mod task;

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
use linux as system;
#[cfg(not(target_os = "linux"))]
mod unsupported;
#[cfg(not(target_os = "linux"))]
use unsupported as system;

pub(crate) use machine::{ThisMachine, own_program};
pub use system::run_inside;
pub(crate) use system::{probe, run};
pub use task::{Ended, Exit, INSIDE, IS_CONFINED, status_for_start};
pub(crate) use task::{NetworkAdvice, Task};

/// In the home, what confinement keeps between commands. It can be deleted at any time that none runs.
#[cfg(target_os = "linux")]
const FOLDER: &str = "confined";
