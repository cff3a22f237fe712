//! A system on which confinement has not been tested, and so is refused.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use assent_core::gate::Enforcement;
use assent_core::{Code, Error};

use super::{Ended, Task, ThisMachine};

const WHY: &str = "Assent can do that only on Linux";

pub(super) struct Means;

impl Means {
    pub(super) fn known(_: &Path) -> Self {
        Self
    }

    pub(super) fn enforcement(&self) -> Enforcement {
        Enforcement::Nothing(WHY.into())
    }
}

pub(crate) fn probe(_: &Path) -> (Enforcement, String) {
    (Means.enforcement(), String::new())
}

pub(crate) fn run(_: &ThisMachine, _: &Task) -> Result<Ended, Error> {
    Err(Error::new(Code::CannotConfine, WHY))
}

/// Nothing is ever started inside a confinement here.
pub fn run_inside(_: &[OsString]) -> io::Result<()> {
    Err(io::Error::other(WHY))
}
