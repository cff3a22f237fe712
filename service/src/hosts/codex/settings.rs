//! The layers of Codex's settings, and what in them keeps a hook from running.

use std::path::Path;

use assent_core::Error;
use assent_core::formats::toml::render;
use assent_core::model::Workspace;
use assent_core::settings::{HOOKS, TRUST_RECORDS};

use super::trust::{self, PlacedHook};
use super::{CONFIG, EVENTS, app_server};
use crate::hosts::adapter::{
    AssentCommands, Checkup, Health, Launch, ManagedFile, SettingsFile, WITH_TURN_END, files_in,
    hook_group, last_that_sets,
};

const MACHINE_FOLDER: &str = "/etc/codex";
const REQUIREMENTS: &str = "requirements.toml";
/// Each is merged through all the layers by itself. The first that is set then decides.
const FEATURES: [&[&str]; 2] = [&["features", "hooks"], &["features", "codex_hooks"]];
const ONLY_MANAGED: &[&str] = &["allow_managed_hooks_only"];

pub(super) fn requirements() -> SettingsFile {
    SettingsFile::read(Path::new(MACHINE_FOLDER).join(REQUIREMENTS))
}

pub(super) fn managed_install(assent: &AssentCommands) -> ManagedFile {
    let command = AssentCommands::line([&*assent.binary, "hook", assent.host]);
    let mut text =
        "# Without this, a user's own `hooks = false` would switch these off.\n".to_owned();
    text += "[features]\nhooks = true\n";
    for event in EVENTS {
        text += &format!("\n[[hooks.{event}]]\n[[hooks.{event}.hooks]]\n");
        let group = hook_group(event, &command);
        for (name, value) in group[HOOKS][0].as_object().into_iter().flatten() {
            text += &format!("{name} = {}\n", render(value));
        }
    }
    ManagedFile { path: Path::new(MACHINE_FOLDER).join(REQUIREMENTS), text }
}

/// Every file that may count in a folder.
struct Layers {
    machine: SettingsFile,
    user: SettingsFile,
    /// One of them counts, if `--profile` names it.
    profiles: Vec<SettingsFile>,
    /// From the repository's root down.
    project: Vec<SettingsFile>,
    managed: SettingsFile,
    requirements: SettingsFile,
}

impl Layers {
    /// A project's files count only once the person trusts it, which Codex asks at its first start there.
    fn read(folder: &Path, workspace: &Workspace) -> Self {
        let root = workspace.covered_root();
        let folders = workspace.path.ancestors().take_while(|above| above.starts_with(root));
        let mut project: Vec<_> =
            folders.map(|above| SettingsFile::read(above.join(".codex").join(CONFIG))).collect();
        project.reverse();
        Self {
            machine: SettingsFile::read(Path::new(MACHINE_FOLDER).join(CONFIG)),
            user: SettingsFile::read(folder.join(CONFIG)),
            profiles: files_in(folder, ".config.toml"),
            project,
            managed: SettingsFile::read(Path::new(MACHINE_FOLDER).join("managed_config.toml")),
            requirements: requirements(),
        }
    }

    /// The weakest first.
    fn with<'a>(&'a self, profile: Option<&'a SettingsFile>) -> Vec<&'a SettingsFile> {
        let own = [&self.machine, &self.user].into_iter().chain(profile).chain(&self.project);
        own.chain([&self.managed, &self.requirements]).collect()
    }

    /// The file and the key that turn the hooks off.
    fn switch<'a>(
        &'a self,
        profile: Option<&'a SettingsFile>,
    ) -> Option<(&'a SettingsFile, &'static [&'static str])> {
        let mut keys = FEATURES.into_iter();
        let (file, key) =
            keys.find_map(|key| Some((last_that_sets(self.with(profile), key)?, key)))?;
        if *file.get(key) == false { Some((file, key)) } else { None }
    }
}

pub(super) fn mention(launch: &Launch<'_>, word: &str) -> bool {
    let layers = Layers::read(launch.folder, launch.workspace);
    layers.with(None).into_iter().chain(&layers.profiles).any(|file| file.mentions(word))
}

pub(super) fn check(checkup: &mut Checkup<'_>) -> Result<(), Error> {
    let layers = Layers::read(&checkup.files.folder, checkup.here);
    match checkup.managed {
        Some(file) => checkup.check_managed_hooks(file, EVENTS)?,
        None => checkup.check_hooks_except(&[WITH_TURN_END])?,
    }
    checkup.check_readable(layers.with(None), Health::Problem);
    if let Some((file, key)) = layers.switch(None) {
        checkup.report_switch(file, key, "turns every hook off");
        return Ok(());
    }
    for profile in &layers.profiles {
        if let Some((file, key)) = layers.switch(Some(profile)) {
            checkup.report_switch(file, key, "turns every hook off under that profile");
        }
    }
    if checkup.managed.is_some() {
        return Ok(());
    }
    if *layers.requirements.get(ONLY_MANAGED) == true {
        let effect = "lets only an administrator's hooks run";
        checkup.report_switch(&layers.requirements, ONLY_MANAGED, effect);
        return Ok(());
    }
    let hooks = trust::own_hooks(checkup.files);
    check_trust(checkup, &layers.user, &hooks);
    for profile in &layers.profiles {
        let is_changed = |hook: &&PlacedHook| hook.is_distrusted_by(profile);
        if let Some(hook) = hooks.iter().find(is_changed) {
            let key = [HOOKS, TRUST_RECORDS, &hook.id];
            checkup.report_switch(profile, &key, "turns a hook of Assent's off under that profile");
        }
    }
    Ok(())
}

/// Codex's own answer counts where it can be had, as a later version may keep its trust another way.
fn check_trust(checkup: &mut Checkup<'_>, user: &SettingsFile, hooks: &[PlacedHook]) {
    let mut answer = None;
    if checkup.may_run_host {
        answer = app_server::hooks_that_run(&checkup.files.folder, &checkup.here.path);
    }
    let is_trusted = hooks.iter().all(|hook| hook.is_trusted_by(user));
    let will_run = match &answer {
        Some(running) => hooks.iter().all(|hook| running.contains(&hook.id)),
        None => is_trusted,
    };
    if will_run {
        return;
    }
    let message = if is_trusted {
        "Codex says that it will not run Assent's hooks here"
    } else if hooks.iter().any(|hook| hook.has_stale_record_in(user)) {
        "the hooks have changed since you trusted them, so Codex skips them until you trust them again"
    } else {
        "Codex skips the hooks until you trust them"
    };
    let hint = "start `codex`, and trust them when it asks or under /hooks";
    checkup.findings.add(Health::Problem, message, Some(hint));
}
