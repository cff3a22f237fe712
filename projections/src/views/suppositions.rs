//! What a person supposes in a what-if, and the config that it leads to.

use assent_core::base::Key;
use assent_core::catalog::{Catalog, PROJECT_FILE};
use assent_core::model::{Config, Posture, Profile, RecordedValue, TargetConfig, Workspace};
use assent_core::policy::{OwnSettings, choose_posture};
use assent_core::settings::TargetFiles;
use assent_core::{Code, Error, Mode, Target};
use serde_json::Value;

/// They hold over the whole of the log.
#[derive(Default)]
pub(super) struct Suppositions {
    mode: Option<String>,
    profile: Option<String>,
    settings: Vec<SupposedSetting>,
    pub(super) project_file: Option<SupposedFile>,
}

pub(super) struct SupposedFile {
    /// With none, it stands for every project's.
    project: Option<Target>,
    values: Vec<(Key, Value)>,
}

impl SupposedFile {
    /// A file is tried before it is committed, so any mistake in it is refused.
    pub(super) fn read(files: &TargetFiles, project: Option<Target>) -> Result<Self, Error> {
        let mut values = Vec::new();
        for file in files.contents.keys() {
            for (key, leaf) in &files.parsed(file)?.leaves {
                let Some(found) = files.catalog.find(key) else {
                    return Err(files.catalog.unknown_key(&files.target, &key.to_string()));
                };
                let value = found.entry.accept(&leaf.value, None).map_err(|why| {
                    Error::new(Code::InvalidValue, format!("the value of `{key}` {why}"))
                        .with_hint(format!("mend {}", files.path(file).display()))
                })?;
                values.push((key.clone(), value));
            }
        }
        Ok(Self { project, values })
    }

    fn apply(&self, config: &mut Config, workspace: &Workspace) {
        if self.project.as_ref().is_some_and(|meant| workspace.projects().all(|own| own != *meant))
        {
            return;
        }
        for project in workspace.projects() {
            let mut known = TargetConfig::default();
            for (key, value) in &self.values {
                let recorded =
                    RecordedValue { value: Some(value.clone()), ..RecordedValue::default() };
                known.key_mut(PROJECT_FILE, key).in_file = Some(recorded);
            }
            known.refresh(&project);
            config.targets.insert(project, known);
        }
    }
}

struct SupposedSetting {
    target: Target,
    file: String,
    key: Key,
    value: Option<RecordedValue>,
    /// With `+=`, the items to start from while the key is unset.
    adds_to: Option<Value>,
}

impl Suppositions {
    pub(super) fn read(typed: &[String], target: &Target) -> Result<Self, Error> {
        let mut read = Self::default();
        for text in typed {
            let Some((key, value)) = text.split_once('=') else {
                return Err(Error::new(Code::InvalidValue, format!("{text:?} has no `=`"))
                    .with_hint("write KEY=VALUE, KEY+=ITEM, mode=NAME or profile=NAME"));
            };
            let key = key.trim();
            let value = value.trim();
            match key.to_lowercase().as_str() {
                "mode" => read.mode = Some(value.into()),
                "profile" => read.profile = Some(value.into()),
                _ => read.settings.push(SupposedSetting::read(target, key, value)?),
            }
        }
        // A word that is no mode is refused even if the log has no verdict.
        let any = Posture { mode: Mode::Build, profile: Profile::workspace() };
        choose_posture(
            OwnSettings::of(&Config::default(), target),
            &any,
            read.mode.as_deref(),
            None,
        )?;
        Ok(read)
    }

    pub(super) fn name_custom_profile(&self) -> bool {
        self.profile.as_deref().is_some_and(|name| !Profile::BUILT_IN.contains(&name))
    }

    /// Whether any may add or take away a rule or a path.
    pub(super) fn change_a_list(&self) -> bool {
        self.project_file.is_some()
            || self.settings.iter().any(|setting| match &setting.value {
                Some(value) => {
                    setting.adds_to.is_some() || value.meaning().is_some_and(Value::is_array)
                }
                None => true,
            })
    }

    pub(super) fn config(&self, real: &Config, workspace: &Workspace) -> Config {
        let mut config = real.clone();
        if let Some(file) = &self.project_file {
            file.apply(&mut config, workspace);
        }
        for setting in &self.settings {
            setting.apply(&mut config);
        }
        config
    }

    /// The posture that a session would have had, with profiles as `config` defines them.
    pub(super) fn posture(&self, config: &Config, real: &Posture) -> Result<Posture, Error> {
        // A supposed change to a custom profile reaches the sessions that chose it.
        let table = Key::new(["profiles", &real.profile.name]);
        let is_redefined = self.settings.iter().any(|setting| setting.key.is_within(&table));
        let profile = match &self.profile {
            Some(name) => Some(name.as_str()),
            None if is_redefined => Some(real.profile.name.as_str()),
            None => None,
        };
        choose_posture(OwnSettings::of(config, &Target::own()), real, self.mode.as_deref(), profile)
    }
}

impl SupposedSetting {
    fn read(target: &Target, typed: &str, text: &str) -> Result<Self, Error> {
        let catalog = built_in_catalog(target)?;
        let (typed, adds) = match typed.strip_suffix('+') {
            Some(key) => (key.trim(), true),
            None => (typed, false),
        };
        let found = typed.parse().ok().and_then(|key| catalog.resolve(&key));
        let found = found.ok_or_else(|| catalog.unknown_key(target, typed))?;
        let key = found.key.to_string();
        let invalid = |why: &str, hint: &str| {
            Error::new(Code::InvalidValue, format!("the value of `{key}` {why}")).with_hint(hint)
        };
        if target.is_own() && matches!(key.as_str(), "modes.default" | "permissions.profile") {
            return Err(invalid(
                "only starts sessions",
                "suppose mode=NAME or profile=NAME instead",
            ));
        }
        if adds && !found.entry.is_list() {
            return Err(invalid("is not a list", "use `=`"));
        }
        let mut value = None;
        if !text.is_empty() {
            let accepted = found
                .entry
                .accept(&text.into(), None)
                .map_err(|why| invalid(&why, "`assent settings get` shows what a key takes"))?;
            value = Some(RecordedValue {
                implies: found.implies(&accepted),
                value: Some(accepted),
                ..RecordedValue::default()
            });
        }
        Ok(Self {
            target: target.clone(),
            file: found.entry.file.clone(),
            key: found.key.clone(),
            value,
            adds_to: if adds {
                Some(found.entry.default.clone().unwrap_or_default())
            } else {
                None
            },
        })
    }

    fn apply(&self, config: &mut Config) {
        let target = config.targets.entry(self.target.clone()).or_default();
        let key = target.key_mut(&self.file, &self.key);
        let mut value = self.value.clone();
        if let Some(default) = &self.adds_to
            && let Some(RecordedValue { value: Some(Value::Array(added)), .. }) = &mut value
        {
            let earlier = key.in_force().and_then(RecordedValue::meaning).unwrap_or(default);
            added.splice(..0, earlier.as_array().cloned().unwrap_or_default());
        }
        key.in_file = value;
        key.held = None;
        target.refresh(&self.target);
    }
}

fn built_in_catalog(target: &Target) -> Result<std::sync::Arc<Catalog>, Error> {
    let of_layer = target.layer().map(Catalog::of_layer);
    of_layer.or_else(|| Catalog::built_in(target)).unwrap_or_else(|| {
        let message = format!("replay reads no catalog, and {target}'s is not built in");
        Err(Error::new(Code::UnknownTarget, message)
            .with_hint("suppose the key of Assent's own that it implies"))
    })
}
