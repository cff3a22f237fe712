//! The findings of `assent doctor`, and the checks that hosts may share.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use assent_core::Error;
use assent_core::base::{Key, Masker};
use assent_core::settings::{HOOKS, TargetFiles, VARIABLES};
use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

use super::payload::TURN_END;
use super::shell_prefix::prefix_script_works;
use super::{AssentCommands, ShellPrefix, hook_entries, prefix_script_in};

const WITH_TURN_END: &str = "installing again would add a Stop hook. Undo works without it, but \
    cannot see what changes after a turn's last call, and takes that for your own work";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Good,
    Note,
    Problem,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// `log`, `config`, `exec`, or a host.
    pub about: &'static str,
    pub health: Health,
    pub message: String,
    pub hint: Option<String>,
}

/// The findings about one thing.
pub(crate) struct Findings {
    about: &'static str,
    pub(crate) all: Vec<Finding>,
}

impl Findings {
    pub(crate) fn about(about: &'static str) -> Self {
        Self { about, all: Vec::new() }
    }

    pub(crate) fn add(&mut self, health: Health, message: impl Into<String>, hint: Option<&str>) {
        let hint = hint.map(String::from);
        self.all.push(Finding { about: self.about, health, message: message.into(), hint });
    }

    pub(crate) fn add_error(&mut self, error: Error) {
        let error = error.masked(&Masker::default());
        self.add(Health::Problem, error.to_string(), error.hint());
    }
}

/// One host being checked. Nothing is written.
pub(crate) struct Checkup<'a> {
    pub(crate) findings: &'a mut Findings,
    /// They have all been parsed.
    pub(crate) files: &'a TargetFiles,
    pub(crate) assent: &'a AssentCommands,
    /// The host's own command that registers the MCP server.
    pub(crate) server_command: String,
    /// Whether the person asked about this host, or the log has an install that stands.
    pub(crate) is_expected: bool,
    /// Whether this machine can confine a session that builds.
    pub(crate) can_confine: bool,
}

impl<'a> Checkup<'a> {
    pub(crate) fn value(&self, file: &str, key: &[&str]) -> Option<&'a Value> {
        self.files.value(file, &Key::new(key.iter().copied()))
    }

    pub(crate) fn not_installed(&mut self) {
        let health = if self.is_expected { Health::Problem } else { Health::Note };
        self.advise_install(health, "Assent's hooks are not installed");
    }

    pub(crate) fn advise_install(&mut self, health: Health, message: impl Into<String>) {
        self.findings.add(
            health,
            message,
            Some(&format!("run `assent install {}`", self.assent.host)),
        );
    }

    /// Checks what [`hook_entries`] installed, and gives the groups that are there. `None` if there are none.
    pub(crate) fn check_hook_entries(
        &mut self,
        file: &str,
        events: &[&str],
    ) -> Result<Option<Value>, Error> {
        let installed = self.files.own_entries(file, &Key::new([HOOKS]))?;
        let Some([binary, _, home, ..]) = first_command(&installed) else {
            self.not_installed();
            return Ok(None);
        };
        let as_installed = AssentCommands { binary, ..self.assent.clone() };
        let wanted = hook_entries(file, events, &as_installed).own;
        // An install by an earlier version has no hook for a turn's end, and works without it.
        let lacks_turn_end = installed.get(TURN_END).is_none();
        let needed = events.iter().filter(|&&event| !(event == TURN_END && lacks_turn_end));
        let wrong = needed.filter(|&event| installed[event] != wanted[event]).join(", ");
        let binary = &as_installed.binary;
        if !is_executable(Path::new(binary)) {
            self.advise_install(
                Health::Problem,
                format!("its hooks run {binary}, which is not there"),
            );
        } else if home != self.assent.home {
            self.advise_install(Health::Problem, format!("its hooks write to the home {home}"));
        } else if !wrong.is_empty() {
            self.advise_install(
                Health::Problem,
                format!("these hooks are missing or changed: {wrong}"),
            );
        } else {
            let path = self.files.path(file);
            self.findings.add(Health::Good, format!("its hooks are in {}", path.display()), None);
        }
        if lacks_turn_end {
            self.advise_install(Health::Note, WITH_TURN_END);
        }
        Ok(Some(installed))
    }

    /// Checks what `install --sandbox` added, if it is there.
    pub(crate) fn check_shell_prefix(&mut self, prefix: &ShellPrefix) -> Result<(), Error> {
        let installed = self.files.own_entries(prefix.file, &Key::new([VARIABLES]))?;
        let Some(path) = installed[prefix.variable].as_str().map(Path::new) else {
            return Ok(());
        };
        if !prefix_script_works(path) || path != prefix_script_in(Path::new(&self.assent.home)) {
            let message =
                format!("its commands go through {}, which does not work", path.display());
            self.advise_install(Health::Problem, message);
        } else if self.can_confine {
            self.findings.add(Health::Good, "its shell commands run confined", None);
        } else {
            let hint =
                format!("mend that, or run `assent uninstall {} --sandbox`", self.assent.host);
            let message = "its shell commands are refused, as this machine cannot confine them";
            self.findings.add(Health::Problem, message, Some(&hint));
        }
        Ok(())
    }

    /// Checks a setting that turns every hook off when it has the value `off`.
    pub(crate) fn check_switch(&mut self, file: &str, key: &[&str], off: bool) {
        if self.value(file, key) == Some(&Value::Bool(off)) {
            let host = self.assent.host;
            let key = key.join(".");
            let hint = format!("run `assent settings unset --target {host} {key}`");
            self.findings.add(Health::Problem, "its settings turn every hook off", Some(&hint));
        }
    }

    pub(crate) fn report_server(&mut self, is_registered: bool) {
        if is_registered {
            self.findings.add(Health::Good, "the MCP server is registered", None);
        } else {
            let hint = format!("run: {}", self.server_command);
            self.findings.add(Health::Note, "the MCP server is not registered", Some(&hint));
        }
    }
}

/// The words of [`AssentCommands::hook`], as the first installed hook has them.
fn first_command(installed: &Value) -> Option<[String; 5]> {
    let group = installed.as_object()?.values().next()?;
    shlex::split(group[HOOKS][0]["command"].as_str()?)?.try_into().ok()
}

pub(super) fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.permissions().mode() & 0o111 != 0)
}
