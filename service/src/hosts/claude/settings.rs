//! The layers of Claude Code's settings, and what in them keeps a hook from running.

use std::path::{Path, PathBuf};

use assent_core::Error;
use assent_core::model::Workspace;
use assent_core::settings::{HOOKS, HookCommand, VARIABLES};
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

/// Every layer, the weakest first.
pub(super) fn layers(folder: &Path, workspace: &Workspace) -> Vec<SettingsFile> {
    let user = SettingsFile::read(folder.join(SETTINGS));
    [user].into_iter().chain(project_layers(workspace)).chain(managed()).collect()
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
    layers(launch.folder, launch.workspace).iter().any(|file| file.mentions(word))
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
    let managed = managed();
    checkup.check_switch(last_that_sets(&managed, ALL_OFF), ALL_OFF, true);
    if let Some(file) = checkup.managed {
        checkup.check_managed_hooks(file, EVENTS)?;
    } else {
        checkup.check_hooks(&[WITH_TURN_END, WITH_SKILL_COMMANDS])?;
        check_own_switches(checkup, &managed);
        check_only_managed(checkup, &managed);
        check_types(checkup)?;
    }
    if !check_other_prefix(checkup) {
        checkup.check_shell_prefix(&SHELL_PREFIX)?;
    }
    Ok(())
}

fn check_own_switches(checkup: &mut Checkup<'_>, managed: &[SettingsFile]) {
    let user = SettingsFile::read(checkup.files.path(SETTINGS));
    if last_that_sets(managed, ALL_OFF).is_none() {
        let project = project_layers(checkup.here);
        // A project's `false` does not undo the person's `true`.
        let deciding = if *user.get(ALL_OFF) == true {
            Some(&user)
        } else {
            last_that_sets(&project, ALL_OFF)
        };
        checkup.check_switch(deciding, ALL_OFF, true);
    }
    for name in MINIMAL_MODES {
        let key = [VARIABLES, name];
        match last_that_sets([&user].into_iter().chain(managed), &key) {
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

/// Every hook but a managed one goes through the prefix. Returns whether another than Assent's is in force.
fn check_other_prefix(checkup: &mut Checkup<'_>) -> bool {
    let key = [VARIABLES, SHELL_PREFIX.variable];
    let layers = layers(&checkup.files.folder, checkup.here);
    let Some(file) = last_that_sets(&layers, &key) else { return false };
    let own = prefix_script_in(Path::new(&checkup.assent.home));
    let user = &layers[0];
    let is_own = |file: &SettingsFile| file.get(&key).as_str().map(Path::new) == Some(&own);
    if file.path == user.path || is_own(file) {
        return false;
    }
    if is_own(user) {
        checkup.report_switch(file, &key, "replaces Assent's sandbox, so commands run unconfined");
    } else if checkup.managed.is_none() && *file.get(&key) != "" {
        checkup.report_switch(file, &key, "hands every hook to a program that may not run it");
    }
    true
}

fn check_types(checkup: &mut Checkup<'_>) -> Result<(), Error> {
    for (key, leaf) in &checkup.files.parsed(SETTINGS)?.leaves {
        if let Some(known) = checkup.files.entry(SETTINGS, key)
            && !known.entry.has_type_of(&leaf.value)
        {
            let expected = known.entry.expects();
            let message = format!("`{key}` is not {expected}, so it may ignore the whole file");
            let hint = "`claude doctor` names every bad value";
            checkup.findings.add(Health::Problem, message, Some(hint));
        }
    }
    Ok(())
}
