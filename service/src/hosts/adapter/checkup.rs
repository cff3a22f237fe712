//! The checks of `assent doctor` that hosts may share.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use assent_core::Error;
use assent_core::base::Key;
use assent_core::model::Workspace;
use assent_core::settings::{HOOKS, HookCommand, HostEntries, TargetFiles, VARIABLES};
use itertools::Itertools;
use serde_json::Value;

use super::payload::TURN_END;
use super::shell_prefix::prefix_script_works;
use super::{
    AssentCommands, Findings, Health, HostAdapter, SettingsFile, ShellPrefix, prefix_script_in,
};

/// A hook that earlier versions did not install. Their installs work without it.
pub(crate) struct LaterHook {
    pub(crate) event: &'static str,
    pub(crate) what_it_adds: &'static str,
}

pub(crate) const WITH_TURN_END: LaterHook = LaterHook {
    event: TURN_END,
    what_it_adds: "installing again would add a Stop hook. Undo works without it, but cannot see \
        what changes after a turn's last call, and takes that for your own work",
};

/// One host being checked. Assent writes nothing.
pub(crate) struct Checkup<'a> {
    pub(crate) findings: &'a mut Findings,
    pub(crate) adapter: &'a dyn HostAdapter,
    /// They have all been parsed.
    pub(crate) files: &'a TargetFiles,
    pub(crate) assent: &'a AssentCommands,
    /// Where the host would be started.
    pub(crate) here: &'a Workspace,
    /// Whether this machine can confine a session that builds.
    pub(crate) can_confine: bool,
    /// Whether there is time to ask the host's own program.
    pub(crate) may_run_host: bool,
    /// The file in which an administrator has put Assent's hooks. Otherwise the person's files have them.
    pub(crate) managed: Option<&'a SettingsFile>,
}

impl Checkup<'_> {
    pub(crate) fn advise_install(&mut self, health: Health, message: impl Into<String>) {
        let hint = format!("run `assent install {}`", self.assent.host);
        self.findings.add(health, message, Some(&hint));
    }

    /// What the person's files have of Assent's hooks.
    pub(crate) fn installed_hooks(&self) -> Result<Value, Error> {
        let HostEntries { file, table, .. } = self.adapter.installation(self.assent).hooks;
        self.files.own_entries(&file, &table)
    }

    /// Checks that the hooks or the plugin are as an install would write them.
    pub(crate) fn check_hooks(&mut self) -> Result<(), Error> {
        self.check_hooks_except(&[])
    }

    /// The same, where an earlier version's install may lack some.
    pub(crate) fn check_hooks_except(&mut self, later: &[LaterHook]) -> Result<(), Error> {
        let installed = self.installed_hooks()?;
        let Some(as_installed) = self.check_command(&installed) else { return Ok(()) };
        let wanted = self.adapter.installation(&as_installed).hooks;
        let path = self.files.path(&wanted.file);
        let lacking = later.iter().filter(|hook| installed.get(hook.event).is_none()).collect_vec();
        let is_wrong = |event: &&String| {
            installed[event] != wanted.own[event] && lacking.iter().all(|it| it.event != *event)
        };
        let events = wanted.own.as_object().into_iter().flat_map(|groups| groups.keys());
        let wrong = events.filter(is_wrong).join(", ");
        if !wrong.is_empty() {
            let message = format!("these hooks are missing or changed: {wrong}");
            self.advise_install(Health::Problem, message);
        } else if installed.is_string() && installed != wanted.own {
            let message = format!("{} was changed, or is from another version", path.display());
            self.advise_install(Health::Problem, message);
        } else {
            self.found_in(&path);
        }
        for hook in lacking {
            self.advise_install(Health::Note, hook.what_it_adds);
        }
        Ok(())
    }

    pub(crate) fn found_in(&mut self, path: &Path) {
        self.findings.add(Health::Good, format!("its hooks are in {}", path.display()), None);
    }

    /// Checks the binary and the home that the hooks name. If they are right, gives the commands with that binary.
    pub(crate) fn check_command(&mut self, installed: &Value) -> Option<AssentCommands> {
        let problem = match HookCommand::first_in(installed, &self.files.target) {
            None => "its hooks no longer run Assent".to_owned(),
            Some(HookCommand { binary, .. }) if !is_executable(Path::new(&binary)) => {
                format!("its hooks run {binary}, which is not there")
            }
            Some(HookCommand { home: Some(home), .. }) if home != self.assent.home => {
                format!("its hooks write to the home {home}")
            }
            Some(HookCommand { binary, .. }) => {
                return Some(AssentCommands { binary, ..self.assent.clone() });
            }
        };
        self.advise_install(Health::Problem, problem);
        None
    }

    /// Checks that an administrator's file has a working hook for each event, and that the person has none beside them.
    pub(crate) fn check_managed_hooks(
        &mut self,
        file: &SettingsFile,
        events: &[&str],
    ) -> Result<(), Error> {
        let (host, path) = (self.assent.host, file.path.display());
        let works = |event: &&&str| {
            let command = HookCommand::first_in(file.get(&[HOOKS, event]), &self.files.target);
            command.is_some_and(|command| is_executable(Path::new(&command.binary)))
        };
        let wrong = events.iter().filter(|event| !works(event)).join(", ");
        if wrong.is_empty() {
            self.found_in(&file.path);
        } else {
            let message = format!("in {path}, these hooks are missing or run no program: {wrong}");
            let hint = format!("an administrator can deploy `assent install --managed {host}`");
            self.findings.add(Health::Problem, message, Some(&hint));
        }
        if !self.installed_hooks()?.is_null() {
            let message = "your own settings have Assent's hooks too, so each call is judged twice";
            let hint = format!("run `assent uninstall {host}`, then `assent install {host}`");
            self.findings.add(Health::Problem, message, Some(&hint));
        }
        Ok(())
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

    /// Reports each layer that does not parse. `health` is what that means for this host's hooks.
    pub(crate) fn check_readable<'f>(
        &mut self,
        layers: impl IntoIterator<Item = &'f SettingsFile>,
        health: Health,
    ) {
        for file in layers.into_iter().filter(|file| file.is_broken) {
            let message =
                format!("{} cannot be read, so what it sets is not known", file.path.display());
            self.findings.add(health, message, Some("mend it in an editor"));
        }
    }

    /// Reports a key that stops the hooks. `effect` completes "KEY in FILE …".
    pub(crate) fn report_switch(&mut self, file: &SettingsFile, key: &[&str], effect: &str) {
        let is_list = file.get(key).is_array();
        let (host, key) = (self.assent.host, Key::new(key.iter().copied()));
        let is_in_catalog = |name: &String| {
            self.files.path(name) == file.path && self.files.entry(name, &key).is_some()
        };
        let hint = if is_list {
            "take the entry that does that out of the list".into()
        } else if self.files.contents.keys().any(is_in_catalog) {
            format!("run `assent settings unset --target {host} {key}`")
        } else if file.path.starts_with("/etc") {
            "that file is an administrator's: ask them about `assent install --managed`".into()
        } else {
            "take it out of that file".into()
        };
        let message = format!("`{key}` in {} {effect}", file.path.display());
        self.findings.add(Health::Problem, message, Some(&hint));
    }

    /// Reports the file if it gives a key the value that turns every hook off.
    pub(crate) fn check_switch(&mut self, file: Option<&SettingsFile>, key: &[&str], off: bool) {
        if let Some(file) = file
            && *file.get(key) == off
        {
            self.report_switch(file, key, "turns every hook off");
        }
    }

    /// Reports a variable of this process that stops the hooks of a host which is started with it.
    pub(crate) fn check_variable(&mut self, name: &str) {
        if std::env::var(name).is_ok_and(|value| is_on(&value.into())) {
            let message = format!("the variable {name} is set, which turns Assent's hooks off");
            self.findings.add(Health::Problem, message, Some("unset it"));
        }
    }
}

/// Whether a variable's value switches something on.
pub(crate) fn is_on(value: &Value) -> bool {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_lowercase);
    ["1", "true", "yes", "on"].contains(&text.trim())
}

pub(crate) fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}
