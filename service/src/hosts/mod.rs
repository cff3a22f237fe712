//! The door for the hosts' hooks, and putting those hooks in place. It translates; the rules are in `core`.
//!
//! The command line is its interface: `hook`, `exec`, `install`, `uninstall` and `doctor`.
//! All that differs from host to host is behind one trait, in `adapter`.

mod adapter;

mod claude;
mod codewhale;
mod codex;
mod copilot;
mod gemini;
mod opencode;
mod pi;

mod doctor;
mod exec;
mod hook;
mod install;
mod program;
mod uninstall;

use std::fmt;
use std::str::FromStr;

use assent_core::settings::{HOOKS, HookCommand};
use assent_core::{Code, Error, SessionId, SessionState, Target};

pub use adapter::{Finding, Health, HookExit, ManagedFile, McpHabits, NextStep};
use adapter::{HostAdapter, SettingsFile, ShellPrefix};
pub use doctor::{doctor, hosts_that_are_off, why_hooks_are_off};
pub use exec::{ExecOutcome, exec, exec_script};
pub use hook::hook;
pub use install::{FileChange, Setup};
pub use program::HostCommand;
pub use uninstall::Uninstall;

use crate::platform::options::{Options, find_on_path};
use crate::platform::targets::read_target;
pub use crate::sandbox::{Ended, Exit, INSIDE, IS_CONFINED, run_inside, status_for_start};

/// One of the hosts that Assent knows.
#[derive(Clone, Copy)]
pub struct Host(&'static dyn HostAdapter);

impl Host {
    /// A new host is registered here, and nowhere else.
    pub const ALL: &[Self] = &[
        Self(&codex::Codex),
        Self(&claude::Claude),
        Self(&codewhale::CodeWhale),
        Self(&opencode::Opencode),
        Self(&gemini::Gemini),
        Self(&copilot::Copilot),
        Self(&pi::Pi),
    ];

    /// What a person types for it.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    pub fn target(self) -> Target {
        self.name().parse().unwrap_or_default()
    }

    /// The host whose hooks drive a session, if one does.
    pub fn of(session: &SessionState) -> Option<Self> {
        session.host_session.as_ref()?;
        Self::ALL.iter().copied().find(|host| host.target() == session.target)
    }

    /// Assent's id for the root session that the host calls `session`.
    pub fn session_id(self, session: &str) -> SessionId {
        assent_core::decide::hooks::session_id(&self.target(), session, None)
    }

    pub fn mcp_habits(self) -> McpHabits {
        self.0.mcp_habits()
    }

    /// Whether its program is on the `PATH`, or it has a folder of settings.
    pub fn is_on_machine(self, options: &Options) -> bool {
        if find_on_path(self.name()).is_some() {
            return true;
        }
        let files = options.home_path().and_then(|home| read_target(&home, &self.target()));
        files.is_ok_and(|files| files.folder.exists())
    }

    /// Whether it can be made to run every shell command confined.
    pub fn takes_sandbox(self) -> bool {
        self.0.shell_prefix().is_some()
    }

    /// The file in which an administrator has put Assent's hooks, if one has.
    fn managed_hooks(self) -> Option<SettingsFile> {
        let has_them = |file: &SettingsFile| {
            HookCommand::first_in(file.get(&[HOOKS]), &self.target()).is_some()
        };
        self.0.managed_settings().into_iter().find(has_them)
    }

    fn shell_prefix(self) -> Result<&'static ShellPrefix, Error> {
        self.0.shell_prefix().ok_or_else(|| {
            Error::new(
                Code::CannotConfine,
                format!("{self} cannot be made to confine every command"),
            )
            .with_hint("leave out --sandbox; its model is told to use `assent exec`")
        })
    }

    /// Every host's name, with `conjunction` before the last.
    pub fn names(conjunction: &str) -> String {
        let names: Vec<_> = Self::ALL.iter().map(|host| host.name()).collect();
        match &names[..] {
            [others @ .., last] if !others.is_empty() => {
                format!("{} {conjunction} {last}", others.join(", "))
            }
            _ => names.concat(),
        }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0.title())
    }
}

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Host {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let spaced = |name: &str| name.trim().replace(['-', '_'], " ").to_lowercase();
        let is_meant =
            |host: &&Self| [host.name(), host.0.title()].map(spaced).contains(&spaced(text));
        match Self::ALL.iter().find(is_meant) {
            Some(&host) => Ok(host),
            None => Err(Error::new(
                Code::UnknownTarget,
                format!("the hosts are {}", Self::names("and")),
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use assent_core::catalog::Catalog;

    use super::*;

    #[test]
    fn each_host_has_a_catalog_and_a_name_of_its_own() {
        for host in Host::ALL {
            assert_eq!(host.target().as_str(), host.name(), "a name must also be a target's");
            let catalog = Catalog::built_in(&host.target());
            catalog
                .unwrap_or_else(|| panic!("core/catalogs/{}.toml is missing", host.name()))
                .unwrap();
            assert_eq!(Host::ALL.iter().filter(|other| other.name() == host.name()).count(), 1);
        }
    }
}
