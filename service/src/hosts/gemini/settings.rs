//! The layers of Gemini CLI's settings, and what keeps a hook from running.

use std::path::{Path, PathBuf};

use assent_core::model::Workspace;

use super::{HOOK_NAME, SETTINGS};
use crate::hosts::adapter::tools::texts_in;
use crate::hosts::adapter::{Checkup, Health, SettingsFile, last_that_sets};
use crate::platform::options::variable;
use crate::platform::targets::read_file;

const MACHINE_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli"
} else {
    "/etc/gemini-cli"
};
const ENABLED: &[&str] = &["hooksConfig", "enabled"];
const DISABLED: &[&str] = &["hooksConfig", "disabled"];
const IGNORES_ENV: &[&str] = &["advanced", "ignoreLocalEnv"];
const FOLDER_TRUST: &[&str] = &["security", "folderTrust", "enabled"];
/// A variable with such a value makes every folder untrusted.
pub(super) const DISTRUSTING: [(&str, &str); 2] =
    [("GEMINI_RESTRICTED_MODE", "true"), ("GEMINI_CLI_TRUST_WORKSPACE", "false")];
const RUNS_NO_HOOK: &str = "so Gemini CLI runs no hook here";

pub(super) fn check(checkup: &mut Checkup<'_>) {
    let machine = |name: &str, file: &str| {
        variable(name).unwrap_or_else(|| Path::new(MACHINE_FOLDER).join(file))
    };
    let layers = [
        machine("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", "system-defaults.json"),
        checkup.files.path(SETTINGS),
        checkup.here.path.join(".gemini").join(SETTINGS),
        machine("GEMINI_CLI_SYSTEM_SETTINGS_PATH", SETTINGS),
    ]
    .map(SettingsFile::read);
    checkup.check_switch(last_that_sets(&layers, ENABLED), ENABLED, false);
    for file in &layers {
        if texts_in(file.get(DISABLED)).iter().any(|name| name == HOOK_NAME) {
            checkup.report_switch(file, DISABLED, "lists Assent's hooks");
        }
    }
    checkup.check_readable(&layers, Health::Problem);
    let ignores_plain_file =
        last_that_sets(&layers, IGNORES_ENV).is_some_and(|file| *file.get(IGNORES_ENV) == true);
    check_variables(checkup, variables_file(checkup.here, ignores_plain_file));
    let asks_for_trust =
        last_that_sets(&layers, FOLDER_TRUST).is_none_or(|file| *file.get(FOLDER_TRUST) != false);
    if asks_for_trust && variable("GEMINI_CLI_TRUST_WORKSPACE").is_none_or(|value| value != *"true")
    {
        check_folder_trust(checkup);
    }
}

fn check_variables(checkup: &mut Checkup<'_>, file: Option<PathBuf>) {
    let bytes = file.as_ref().and_then(|file| read_file(file).ok()?).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    for (name, value) in DISTRUSTING {
        let source = match (variable(name), &file) {
            (Some(set), _) if set == *value => "your environment".to_owned(),
            (None, Some(file)) if text.split(['\r', '\n']).any(|line| sets(line, name, value)) => {
                file.display().to_string()
            }
            _ => continue,
        };
        let message = format!("{source} sets {name} to {value}, {RUNS_NO_HOOK}");
        checkup.findings.add(Health::Problem, message, Some("unset it"));
    }
}

/// It takes variables from the first that it finds.
fn variables_file(here: &Workspace, ignores_plain_file: bool) -> Option<PathBuf> {
    let home = here.user_home.as_deref();
    let mut paths = Vec::new();
    for folder in here.path.ancestors().chain(home) {
        paths.push(folder.join(".gemini/.env"));
        if !ignores_plain_file || Some(folder) == home {
            paths.push(folder.join(".env"));
        }
    }
    paths.into_iter().find(|path| path.exists())
}

fn sets(line: &str, name: &str, value: &str) -> bool {
    let line = line.trim_start_matches('\u{feff}').trim().trim_start_matches("export ");
    let Some((left, right)) = line.split_once(['=', ':']) else { return false };
    left.trim() == name && right.trim_start_matches([' ', '"', '\'', '`']).starts_with(value)
}

/// The entry with the longest path decides.
fn check_folder_trust(checkup: &mut Checkup<'_>) {
    let file = SettingsFile::read(checkup.files.path("trustedFolders.json"));
    let entries = file.value.as_object().into_iter().flatten().filter(|(path, level)| {
        let path = Path::new(path);
        let folder = if *level == "TRUST_PARENT" { path.parent().unwrap_or(path) } else { path };
        checkup.here.path.starts_with(folder)
    });
    match entries.max_by_key(|(path, _)| path.len()) {
        Some((_, level)) if level == "DO_NOT_TRUST" => {
            let message = format!("you do not trust this folder, {RUNS_NO_HOOK}");
            checkup.findings.add(Health::Problem, message, Some("change that under /permissions"));
        }
        Some(_) => {}
        None => {
            let message =
                "it runs hooks only in a folder that you trust, and will ask about this one";
            checkup.findings.add(Health::Note, message, None);
        }
    }
}
