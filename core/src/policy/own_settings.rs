//! Assent's own settings, as they bind a session: the company's, the person's and the project's,
//! and what its target's settings imply.

use serde_json::Value;

use crate::base::{Code, Error, Layer, Masked, Seq, Target};
use crate::model::{
    Approvals, Config, Execution, Levels, Mode, Network, Profile, Role, RuleList, Session, Shell,
    SourcedValue, TargetConfig, Values, Workspace, Writes, find_profile, profile_names, read_level,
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

/// Where several files give a level, the lowest holds. So does a level that cannot be read.
#[derive(Clone, Copy, Default)]
pub struct OwnSettings<'a> {
    company: Option<&'a TargetConfig>,
    own: Option<&'a TargetConfig>,
    /// The workspace's project, after that of its main worktree if it has one.
    projects: [Option<&'a TargetConfig>; 2],
    target: Option<&'a TargetConfig>,
}

pub struct UnreadableFile<'a> {
    pub layer: Layer,
    pub why: &'a Masked,
    /// The event that found it so.
    pub since: Seq,
}

fn values_in<'a>(config: Option<&'a TargetConfig>, key: &str) -> &'a [SourcedValue] {
    config.and_then(|config| config.own_keys.get(key)).map_or(&[], Vec::as_slice)
}

fn texts(list: &Value) -> Option<Vec<&str>> {
    list.as_array()?.iter().map(Value::as_str).collect()
}

impl<'a> OwnSettings<'a> {
    /// With no project's.
    pub fn of(config: &'a Config, target: &Target) -> Self {
        let mut settings = Self::default();
        for (name, known) in &config.targets {
            match name.layer() {
                Some(Layer::Company) => settings.company = Some(known),
                Some(Layer::Person) => settings.own = Some(known),
                None if name == target => settings.target = Some(known),
                _ => {}
            }
        }
        settings
    }

    pub fn in_workspace(config: &'a Config, target: &Target, workspace: &Workspace) -> Self {
        let mut projects = workspace.projects().filter_map(|project| config.targets.get(&project));
        Self { projects: [projects.next(), projects.next()], ..Self::of(config, target) }
    }

    pub fn of_session(config: &'a Config, session: &Session) -> Self {
        Self::in_workspace(config, &session.target, &session.workspace)
    }

    /// Each value that a key is given: what the target's settings imply, then layer by layer.
    pub fn sources<'k>(
        &self,
        key: &'k str,
    ) -> impl Iterator<Item = &'a SourcedValue> + use<'a, 'k> {
        let [main, project] = self.projects;
        let configs = [self.target, self.company, self.own, main, project];
        configs.into_iter().flat_map(move |config| values_in(config, key))
    }

    /// A file that cannot be read, and has no last good values to go by. The company's never has.
    pub fn unreadable_file(&self) -> Option<UnreadableFile<'a>> {
        let projects = self.projects.map(|project| (Layer::Project, project));
        let mut layers = [(Layer::Company, self.company)].into_iter().chain(projects);
        layers.find_map(|(layer, config)| {
            let config = config?;
            let mut files =
                config.files.values().filter(|file| layer == Layer::Company || !file.has_baseline);
            let why = files.find_map(|file| file.broken.as_ref())?;
            Some(UnreadableFile { layer, why, since: config.since })
        })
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

    /// `None` if the person has not set the key, or not to a list of text.
    fn list(&self, key: &str) -> Option<Vec<&'a str>> {
        texts(self.own_value(key)?)
    }

    /// The items that the projects add to one of the person's lists.
    fn added_by_projects(&self, key: &str) -> Vec<&'a str> {
        let lists = self.projects.into_iter().flat_map(|project| values_in(project, key));
        lists.filter_map(|list| texts(&list.value)).flatten().collect()
    }

    /// Each layer's list, and its rules. `None` for one that is no list of text.
    pub fn rule_lists(&self, list: RuleList) -> Vec<(&'a SourcedValue, Option<Vec<&'a str>>)> {
        self.sources(list.key()).map(|sourced| (sourced, texts(&sourced.value))).collect()
    }

    /// The rules of every layer.
    pub fn rules(&self, list: RuleList) -> Vec<&'a str> {
        self.rule_lists(list).into_iter().filter_map(|(_, rules)| rules).flatten().collect()
    }

    /// Each setting that caps a level, and its cap.
    pub fn ceilings(&self) -> Vec<(&'a SourcedValue, Levels)> {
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
        const KEY: &str = "modes.plan_dirs";
        let own = match self.own_value(KEY) {
            Some(folders) => texts(folders).unwrap_or_default(),
            None => DEFAULT_PLAN_FOLDERS.into(),
        };
        [own, self.added_by_projects(KEY)].concat()
    }

    pub fn trusted_paths(&self) -> Vec<&'a str> {
        const KEY: &str = "permissions.trusted_paths";
        [self.list(KEY).unwrap_or_default(), self.added_by_projects(KEY)].concat()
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

    pub fn keeps_titles(&self) -> bool {
        self.own_value("audit.titles") != Some(&Value::Bool(false))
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
