//! What in CodeWhale's settings keeps a hook from running.

use assent_core::Error;
use assent_core::settings::HOOKS;
use serde_json::Value;

use super::{AFTER_TOOL, BEFORE_TOOL, CONFIG, TURN_END};
use crate::hosts::adapter::{Checkup, Health, SettingsFile};
use crate::platform::options::variable;

const MANAGED: &str = "/etc/deepseek/managed_config.toml";
const WITH_LATER_HOOKS: &str = "installing again would add hooks for the end of a call and of a turn. \
    Without them, undo takes your own edits after a call for that call's";

pub(super) fn check(checkup: &mut Checkup<'_>) -> Result<(), Error> {
    let installed = checkup.installed_hooks()?;
    let hooks = installed[HOOKS].as_array().map(Vec::as_slice).unwrap_or_default();
    let hook_for = |event: &str| hooks.iter().find(|hook| hook["event"] == event);
    if checkup.check_command(&installed).is_some() {
        match fault_of_gate(hook_for(BEFORE_TOOL)) {
            Some(fault) => checkup.advise_install(Health::Problem, fault),
            None => checkup.found_in(&checkup.files.path(CONFIG)),
        }
    }
    if hook_for(AFTER_TOOL).is_none() || hook_for(TURN_END).is_none() {
        checkup.advise_install(Health::Note, WITH_LATER_HOOKS);
    }
    let user = SettingsFile::read(checkup.files.path(CONFIG));
    checkup.check_switch(Some(&user), &[HOOKS, "enabled"], false);
    let folder_key = [HOOKS, "working_dir"];
    if user.get(&folder_key).as_str().is_some_and(|folder| !checkup.here.path.join(folder).is_dir())
    {
        checkup.report_switch(&user, &folder_key, "names no folder, so no hook can start");
    }
    check_replacements(checkup, &user);
    Ok(())
}

/// A person may have written the entry, so it need not be exactly an install's.
fn fault_of_gate(gate: Option<&Value>) -> Option<&'static str> {
    let Some(gate) = gate else { return Some("it has no hook of Assent's before a tool call") };
    if gate["background"] == true {
        Some("its hook runs in the background, so it can stop no call")
    } else if gate["timeout_secs"] == 0 {
        Some("its hook has a timeout of 0, so CodeWhale drops it")
    } else if !gate["condition"].is_null() && gate["condition"]["type"] != "always" {
        Some("its hook has a condition, so some calls are not judged")
    } else if gate["continue_on_error"] != false {
        Some("its hook lets a call through if Assent fails")
    } else {
        None
    }
}

/// Another layer's `hooks` replaces the whole table.
fn check_replacements(checkup: &mut Checkup<'_>, user: &SettingsFile) {
    for (name, profile) in user.get(&["profiles"]).as_object().into_iter().flatten() {
        if !profile[HOOKS].is_null() {
            let effect = "replaces Assent's hooks under that profile";
            checkup.report_switch(user, &["profiles", name, HOOKS], effect);
        }
    }
    let named = |ending: &str| {
        ["CODEWHALE", "DEEPSEEK"].into_iter().find_map(|it| variable(&format!("{it}_{ending}")))
    };
    let in_config = user.get(&["managed_config_path"]).as_str().unwrap_or(MANAGED);
    let managed = SettingsFile::read(named("MANAGED_CONFIG_PATH").unwrap_or(in_config.into()));
    if !managed.get(&[HOOKS]).is_null() {
        checkup.report_switch(&managed, &[HOOKS], "replaces your hooks");
    }
    if let Some(other) = named("CONFIG_PATH").filter(|other| *other != user.path) {
        let message = format!("a variable makes it read {} instead", other.display());
        checkup.findings.add(Health::Problem, message, Some("unset CODEWHALE_CONFIG_PATH"));
    }
}
