//! Assent's own settings, as they bind the sessions of one target.

use serde_json::Value;

use crate::base::{Code, Error, Target};
use crate::model::{
    Approvals, Config, Execution, Levels, Mode, Network, Profile, Role, RuleList, Shell,
    SourcedValue, TargetConfig, Values, Writes, find_profile, profile_names, read_level,
};

const DEFAULT_PLAN_FOLDERS: [&str; 2] = [".assent/plans", ".assent/security"];
const DEFAULT_DEPTH: u64 = 3;
const GREATEST_DEPTH: u64 = 8;
const DEFAULT_TIMEOUT_SECS: u32 = 600;
const DEFAULT_FILE_MB: u32 = 20;
/// A file is held in memory whole, and SQLite takes no value of a gigabyte.
const GREATEST_FILE_MB: u32 = 500;
const DEFAULT_STORE_MB: u32 = 2_000;
const DEFAULT_KEEP_DAYS: u32 = 14;

/// Where the target's settings imply a level too, the lowest holds. So does a level that cannot be read.
#[derive(Clone, Copy)]
pub struct OwnSettings<'a> {
    own: Option<&'a TargetConfig>,
    target: Option<&'a TargetConfig>,
}

fn values_in<'a>(config: Option<&'a TargetConfig>, key: &str) -> &'a [SourcedValue] {
    config.and_then(|config| config.own_keys.get(key)).map_or(&[], Vec::as_slice)
}

impl<'a> OwnSettings<'a> {
    pub fn of(config: &'a Config, target: &Target) -> Self {
        let own = config.targets.iter().find(|(name, _)| name.is_own()).map(|(_, own)| own);
        Self { own, target: if target.is_own() { None } else { config.targets.get(target) } }
    }

    /// What the target's settings imply for a key, then its value in Assent's own file.
    pub fn sources(&self, key: &str) -> impl Iterator<Item = &'a SourcedValue> + use<'a> {
        values_in(self.target, key).iter().chain(values_in(self.own, key))
    }

    pub fn is_set(&self, key: &str) -> bool {
        self.sources(key).next().is_some()
    }

    fn text(&self, key: &str) -> Option<&'a str> {
        self.sources(key).find_map(|sourced| sourced.value.as_str())
    }

    fn own_value(&self, key: &str) -> Option<&'a Value> {
        Some(&values_in(self.own, key).first()?.value)
    }

    /// `None` if the key is unset, or is no list of text. Only Assent's own file can give a list.
    pub(crate) fn list(&self, key: &str) -> Option<Vec<&'a str>> {
        self.own_value(key)?.as_array()?.iter().map(Value::as_str).collect()
    }

    pub fn rules(&self, list: RuleList) -> Vec<&'a str> {
        self.list(list.key()).unwrap_or_default()
    }

    /// Each setting that caps a level, and its cap.
    pub(super) fn ceilings(&self) -> Vec<(&'a SourcedValue, Levels)> {
        let top = Levels::TOP;
        let mut ceilings = Vec::new();
        for sourced in self.sources("permissions.writes") {
            let writes = read_level(&sourced.value).unwrap_or(Writes::None);
            ceilings.push((sourced, Levels { writes, ..top }));
        }
        for sourced in self.sources("permissions.shell") {
            let shell = read_level(&sourced.value).unwrap_or(Shell::None);
            ceilings.push((sourced, Levels { shell, ..top }));
        }
        for sourced in self.sources("permissions.network") {
            let network = read_level(&sourced.value).unwrap_or(Network::None);
            ceilings.push((sourced, Levels { network, ..top }));
        }
        for sourced in self.sources("permissions.approvals") {
            let approvals = read_level(&sourced.value).unwrap_or(Approvals::Blocked);
            ceilings.push((sourced, Levels { approvals, ..top }));
        }
        ceilings
    }

    pub fn default_mode(&self) -> Mode {
        self.sources("modes.default")
            .map(|sourced| read_level(&sourced.value).unwrap_or(Mode::Plan))
            .min()
            .unwrap_or(Mode::Build)
    }

    pub fn default_profile(&self) -> Result<Profile, Error> {
        match self.own_value("permissions.profile") {
            Some(name) => self.profile(name.as_str().unwrap_or(Profile::READ_ONLY)),
            None => Ok(Profile::workspace()),
        }
    }

    pub fn profile(&self, name: &str) -> Result<Profile, Error> {
        let values = self.own_values();
        find_profile(&values, name).ok_or_else(|| {
            Error::new(Code::UnknownProfile, format!("unknown profile {name:?}")).with_hint(format!(
                "use one of {}, or define it under `profiles.<name>`; `assent review` shows any edit that is held",
                profile_names(&values).join(", ")
            ))
        })
    }

    pub fn profile_names(&self) -> Vec<String> {
        profile_names(&self.own_values()).into_iter().map(String::from).collect()
    }

    pub fn plan_folders(&self) -> Vec<&'a str> {
        if self.own_value("modes.plan_dirs").is_none() {
            return DEFAULT_PLAN_FOLDERS.into();
        }
        self.list("modes.plan_dirs").unwrap_or_default()
    }

    pub fn trusted_paths(&self) -> Vec<&'a str> {
        self.list("permissions.trusted_paths").unwrap_or_default()
    }

    pub fn execution(&self) -> Execution {
        self.sources("execution.preference")
            .find_map(|sourced| read_level(&sourced.value))
            .unwrap_or(Execution::Foreground)
    }

    /// The target's own limit takes the place of the default, and Assent's can only lower it.
    pub fn max_depth(&self) -> u64 {
        const KEY: &str = "subagents.max_depth";
        let own = self
            .own_value(KEY)
            .map(|depth| depth.as_u64().unwrap_or(DEFAULT_DEPTH).min(GREATEST_DEPTH));
        let implied =
            values_in(self.target, KEY).iter().filter_map(|sourced| sourced.value.as_u64());
        implied.chain(own).min().unwrap_or(DEFAULT_DEPTH)
    }

    pub fn subagent_model(&self, role: Role) -> Option<&'a str> {
        self.text(&format!("subagents.models.{role}"))
            .or_else(|| self.text("subagents.default_model"))
    }

    pub fn proposal_timeout_secs(&self) -> u32 {
        self.number("proposals.timeout_secs", 1).unwrap_or(DEFAULT_TIMEOUT_SECS)
    }

    pub fn tracks_files(&self) -> bool {
        self.own_value("files.track") != Some(&Value::Bool(false))
    }

    pub fn excluded_files(&self) -> Vec<&'a str> {
        self.list("files.exclude").unwrap_or_default()
    }

    pub fn max_file_mb(&self) -> u32 {
        self.number("files.max_file_mb", 1).unwrap_or(DEFAULT_FILE_MB).min(GREATEST_FILE_MB)
    }

    pub fn max_store_mb(&self) -> u32 {
        self.number("files.max_store_mb", 1).unwrap_or(DEFAULT_STORE_MB)
    }

    pub fn keep_days(&self) -> u32 {
        self.number("files.keep_days", 0).unwrap_or(DEFAULT_KEEP_DAYS)
    }

    /// `None` if the key is unset, is no whole number, or is less than `least`.
    fn number(&self, key: &str, least: u32) -> Option<u32> {
        let number = u32::try_from(self.own_value(key)?.as_u64()?).ok()?;
        if number >= least { Some(number) } else { None }
    }

    fn own_values(&self) -> Values {
        self.own.map(TargetConfig::in_force).unwrap_or_default()
    }
}
