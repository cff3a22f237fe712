//! The layers of Claude Code's settings, and what in them keeps a hook from running.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use assent_core::Error;
use assent_core::model::Workspace;
use assent_core::settings::{HOOKS, HookCommand, PREFIX_SCRIPT, VARIABLES};
use itertools::Itertools;

use super::{EVENTS, SETTINGS, SHELL_PREFIX};
use crate::hosts::adapter::payload::BEFORE_SKILL_COMMAND;
use crate::hosts::adapter::{
    Checkup, Health, LaterHook, Launch, SettingsFile, WITH_TURN_END, files_in, is_on,
    last_that_sets, prefix_script_in,
};
use crate::platform::options::variable;

const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};
const SHARED: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";
const ALL_OFF: &[&str] = &["disableAllHooks"];
/// With one of these on, it runs only an administrator's hooks.
const MINIMAL_MODES: [&str; 3] =
    ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_RESTRICTED"];
const WITH_SKILL_COMMANDS: LaterHook = LaterHook {
    event: BEFORE_SKILL_COMMAND,
    what_it_adds: "installing again would add a hook for the commands that skills run. Without it \
        no rule sees them, and in plan you are asked about every skill",
};

pub(super) fn managed_drop_ins() -> PathBuf {
    Path::new(MANAGED_FOLDER).join("managed-settings.d")
}

pub(super) fn managed() -> Vec<SettingsFile> {
    let main = SettingsFile::read(Path::new(MANAGED_FOLDER).join("managed-settings.json"));
    [main].into_iter().chain(files_in(&managed_drop_ins(), ".json")).collect()
}

/// The weakest first. Of the repository's root it reads only the local file, and in a worktree that of the main checkout.
fn project_layers(workspace: &Workspace) -> Vec<SettingsFile> {
    let root = workspace.main_worktree.as_deref().unwrap_or(workspace.covered_root());
    let paths = [workspace.path.join(SHARED), workspace.path.join(LOCAL), root.join(LOCAL)];
    paths.into_iter().dedup().map(SettingsFile::read).collect()
}

/// Every file that counts in a folder.
pub(super) struct Layers {
    user: SettingsFile,
    project: Vec<SettingsFile>,
    managed: Vec<SettingsFile>,
}

impl Layers {
    pub(super) fn read(folder: &Path, workspace: &Workspace) -> Self {
        Self {
            user: SettingsFile::read(folder.join(SETTINGS)),
            project: project_layers(workspace),
            managed: managed(),
        }
    }

    /// The weakest first.
    pub(super) fn all(&self) -> impl Iterator<Item = &SettingsFile> {
        [&self.user].into_iter().chain(&self.project).chain(&self.managed)
    }
}

pub(super) fn mention(launch: &Launch<'_>, word: &str) -> bool {
    let is_in_flag = |(flag, given): (&String, &String)| {
        if flag != "--settings" {
            return false;
        }
        if given.trim_start().starts_with('{') {
            return given.contains(word);
        }
        // One that cannot be read again, such as a pipe, may have said anything.
        let file = SettingsFile::read(launch.workspace.path.join(given));
        file.value.is_null() || file.mentions(word)
    };
    Layers::read(launch.folder, launch.workspace).all().any(|file| file.mentions(word))
        || launch.arguments.iter().tuple_windows().any(is_in_flag)
}

/// For a hook, which has Claude Code's own variables.
pub(super) fn has_hook_for_skills() -> bool {
    let usual = || Some(std::env::home_dir()?.join(".claude"));
    let folder = variable("CLAUDE_CONFIG_DIR").or_else(usual).unwrap_or_default();
    let target = "claude".parse().unwrap_or_default();
    let has_it = |file: SettingsFile| {
        HookCommand::first_in(file.get(&[HOOKS, BEFORE_SKILL_COMMAND]), &target).is_some()
    };
    has_it(SettingsFile::read(folder.join(SETTINGS))) || managed().into_iter().any(has_it)
}

pub(super) fn check(checkup: &mut Checkup<'_>) -> Result<(), Error> {
    let layers = Layers::read(&checkup.files.folder, checkup.here);
    checkup.check_switch(last_that_sets(&layers.managed, ALL_OFF), ALL_OFF, true);
    if let Some(file) = checkup.managed {
        checkup.check_managed_hooks(file, EVENTS)?;
    } else {
        checkup.check_hooks_except(&[WITH_TURN_END, WITH_SKILL_COMMANDS])?;
        check_own_switches(checkup, &layers);
        check_only_managed(checkup, &layers.managed);
        check_types(checkup)?;
    }
    checkup.check_readable(layers.all(), Health::Note);
    check_prefix(checkup, &layers)
}

fn check_own_switches(checkup: &mut Checkup<'_>, layers: &Layers) {
    let Layers { user, project, managed } = layers;
    if last_that_sets(managed, ALL_OFF).is_none() {
        // A project's `false` does not undo the person's `true`.
        let deciding =
            if *user.get(ALL_OFF) == true { Some(user) } else { last_that_sets(project, ALL_OFF) };
        checkup.check_switch(deciding, ALL_OFF, true);
    }
    for name in MINIMAL_MODES {
        let key = [VARIABLES, name];
        match last_that_sets([user].into_iter().chain(managed), &key) {
            Some(file) if is_on(file.get(&key)) => {
                checkup.report_switch(file, &key, "turns your hooks off");
            }
            Some(_) => {}
            None => checkup.check_variable(name),
        }
    }
}

fn check_only_managed(checkup: &mut Checkup<'_>, managed: &[SettingsFile]) {
    for key in [["allowManagedHooksOnly"], ["strictPluginOnlyCustomization"]] {
        let Some(file) = last_that_sets(managed, &key) else { continue };
        let value = file.get(&key);
        if *value == true || value.as_array().is_some_and(|parts| parts.contains(&HOOKS.into())) {
            checkup.report_switch(file, &key, "lets only an administrator's hooks run");
        }
    }
}

/// Every command goes through the shell prefix, and so does every hook but a managed one.
fn check_prefix(checkup: &mut Checkup<'_>, layers: &Layers) -> Result<(), Error> {
    let key = [VARIABLES, SHELL_PREFIX.variable];
    let prefix_in = |file: &SettingsFile| file.get(&key).as_str().map(PathBuf::from);
    let own = Some(prefix_script_in(Path::new(&checkup.assent.home)));
    let user = &layers.user;
    let deciding = last_that_sets(layers.all(), &key).unwrap_or(user);
    let prefix = prefix_in(deciding).or_else(|| variable(SHELL_PREFIX.variable));
    if prefix_in(user) == own && prefix != own {
        checkup.report_switch(
            deciding,
            &key,
            "replaces Assent's sandbox, so commands run unconfined",
        );
        return Ok(());
    }
    checkup.check_shell_prefix(&SHELL_PREFIX)?;
    let Some(prefix) = prefix else { return Ok(()) };
    if checkup.managed.is_some() || prefix.as_os_str().is_empty() || prefix.ends_with(PREFIX_SCRIPT)
    {
        return Ok(());
    }
    // Only the person's own is tried. A project's may be anyone's program.
    if deciding.path != user.path {
        checkup.report_switch(deciding, &key, "hands every hook to a program that may not run it");
    } else if checkup.may_run_host && !runs_what_it_is_given(&prefix) {
        let message = format!("your shell prefix {} does not run the hooks", prefix.display());
        checkup.findings.add(
            Health::Problem,
            message,
            Some("unset CLAUDE_CODE_SHELL_PREFIX, or mend it"),
        );
    }
    Ok(())
}

fn runs_what_it_is_given(prefix: &Path) -> bool {
    let tried = Command::new(prefix).arg("echo $((6 * 7))").stdin(Stdio::null()).output();
    tried.is_ok_and(|output| String::from_utf8_lossy(&output.stdout).contains("42"))
}

/// One bad value makes Claude Code drop the whole file.
fn check_types(checkup: &mut Checkup<'_>) -> Result<(), Error> {
    let leaves = &checkup.files.parsed(SETTINGS)?.leaves;
    for (key, leaf) in leaves {
        let Some(known) = checkup.files.entry(SETTINGS, key) else { continue };
        let lacking =
            known.entry.needs.iter().find(|name| !leaves.contains_key(&key.parent().child(name)));
        let fault =
            if !known.entry.has_type_of(&leaf.value) || known.entry.is_unknown_rank(&leaf.value) {
                format!("is not {}", known.entry.expects())
            } else if let Some(name) = lacking {
                format!("has no `{name}` beside it")
            } else {
                continue;
            };
        let message = format!("`{key}` {fault}, so it may ignore the whole file");
        checkup.findings.add(
            Health::Problem,
            message,
            Some("`claude doctor` names every bad value"),
        );
    }
    Ok(())
}
