//! The gate's view of this machine's means of confinement, and of Assent's own binary.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use assent_core::gate::{Enforcement, Machine};

use super::system::Means;
use crate::platform::options::usual_home;

const PROGRAM: &str = "assent";

/// It keeps what it learns, so one serves only the calls in hand.
pub(crate) struct ThisMachine {
    pub(super) home: PathBuf,
    means: OnceCell<Means>,
}

impl ThisMachine {
    pub(crate) fn new(home: &Path) -> Self {
        Self { home: home.to_owned(), means: OnceCell::new() }
    }

    pub(super) fn means(&self) -> &Means {
        self.means.get_or_init(|| Means::known(&self.home))
    }
}

impl Machine for ThisMachine {
    fn enforcement(&self) -> Enforcement {
        self.means().enforcement()
    }

    fn is_own_program(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| real == own_program())
    }

    /// By its whole path, as a host may start a login shell, which sets the `PATH` anew.
    fn exec_command(&self) -> String {
        let program = own_program();
        let (program, home) = (program.to_string_lossy(), self.home.to_string_lossy());
        let mut words = vec![&*program, "exec"];
        if usual_home().as_ref() != Some(&self.home) {
            words.extend(["--home", &home]);
        }
        // Quoting fails only on NUL, which no path holds.
        shlex::try_join(words).unwrap_or_default()
    }
}

/// The running binary if that is Assent's. In a program that embeds Assent, only the name.
pub(crate) fn own_program() -> PathBuf {
    let running = std::env::current_exe().ok().filter(|path| path.ends_with(PROGRAM));
    running.unwrap_or_else(|| PROGRAM.into())
}
