//! The governed files as the log knows them, and Assent's own settings as they bind a session.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::key::Key;
use crate::permissions::{Approvals, Execution, Levels, Network, Profile, Shell, Source, Writes};
use crate::secrets::Masked;
use crate::session::{Mode, Role};
use crate::settings::{Hold, Recorded};
use crate::words::fold;
use crate::{Seq, Target};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Config {
    pub targets: BTreeMap<Target, TargetConfig>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TargetConfig {
    pub files: BTreeMap<String, FileConfig>,
    /// The last event that changed any of this.
    pub since: Seq,
    /// What the values in force say about Assent's own keys. [`TargetConfig::derive`] keeps it current.
    pub given: BTreeMap<String, Vec<Given>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileConfig {
    /// Whether the file has ever been seen whole, or absent.
    pub has_baseline: bool,
    pub broken: Option<Masked>,
    pub assumed: Vec<(String, Value)>,
    pub keys: BTreeMap<Key, Slot>,
}

/// One key of one file. A key that was removed keeps its slot, to say who removed it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    pub now: Option<Recorded>,
    pub since: Seq,
    pub held: Option<Hold>,
    /// The event that gave the value in force.
    pub in_force_since: Seq,
}

/// A value for one of Assent's own keys, and the setting that gave it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Given {
    pub value: Value,
    pub target: Target,
    pub key: String,
    pub since: Seq,
}

impl Slot {
    pub fn in_force(&self) -> Option<&Recorded> {
        self.held.as_ref().map_or(self.now.as_ref(), |hold| hold.in_force.as_ref())
    }
}

impl TargetConfig {
    pub fn slots(&self) -> impl Iterator<Item = (&String, &Key, &Slot)> {
        self.files
            .iter()
            .flat_map(|(name, file)| file.keys.iter().map(move |(key, slot)| (name, key, slot)))
    }

    pub fn in_force(&self) -> Values {
        self.slots()
            .filter_map(|(_, key, slot)| Some((key.clone(), slot.in_force()?.meaning()?.clone())))
            .collect()
    }

    pub fn derive(&mut self, target: &Target) {
        let mut given = BTreeMap::<String, Vec<Given>>::new();
        for (_, key, slot) in self.slots() {
            let Some(recorded) = slot.in_force() else { continue };
            let itself = recorded
                .meaning()
                .filter(|_| target.is_own())
                .map(|value| (key.to_string(), value));
            for (own, value) in
                recorded.implies.iter().map(|(own, value)| (own.clone(), value)).chain(itself)
            {
                let (value, target, key) = (value.clone(), target.clone(), key.to_string());
                given.entry(own).or_default().push(Given {
                    value,
                    target,
                    key,
                    since: slot.in_force_since,
                });
            }
        }
        for (file, (own, value)) in self
            .files
            .iter()
            .flat_map(|(name, file)| file.assumed.iter().map(move |one| (name, one)))
        {
            let (value, target, key) = (value.clone(), target.clone(), file.clone());
            given.entry(own.clone()).or_default().push(Given {
                value,
                target,
                key,
                since: self.since,
            });
        }
        self.given = given;
    }
}

impl Config {
    pub fn file(&self, target: &Target, file: &str) -> Option<&FileConfig> {
        self.targets.get(target)?.files.get(file)
    }

    pub fn slot(&self, target: &Target, file: &str, key: &Key) -> Option<&Slot> {
        self.file(target, file)?.keys.get(key)
    }

    pub fn rules(&self, target: &Target) -> Rules<'_> {
        let own = self.targets.iter().find(|(name, _)| name.is_own()).map(|(_, config)| config);
        Rules { own, other: self.targets.get(target).filter(|_| !target.is_own()) }
    }
}

/// Assent's own settings for one target's sessions. Where the target implies a level too, the lowest holds.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    own: Option<&'a TargetConfig>,
    other: Option<&'a TargetConfig>,
}

impl<'a> Rules<'a> {
    /// The target's values for a key, then Assent's own.
    pub fn given(&self, key: &str) -> impl Iterator<Item = &'a Given> + use<'a> {
        [self.other, self.own].map(|config| config?.given.get(key)).into_iter().flatten().flatten()
    }

    fn text(&self, key: &str) -> Option<&'a str> {
        self.given(key).find_map(|given| given.value.as_str())
    }

    fn own(&self, key: &str) -> Option<&'a Value> {
        Some(&self.own?.given.get(key)?.first()?.value)
    }

    /// A list that only Assent's own file can give.
    pub fn list(&self, key: &str) -> Option<Vec<&'a str>> {
        self.own(key)?.as_array()?.iter().map(Value::as_str).collect()
    }

    pub fn ceilings(&self) -> Vec<(Source, Levels)> {
        let top = Levels::TOP;
        let mut ceilings = Vec::new();
        let mut add = |key, levels: &dyn Fn(&Value) -> Levels| {
            ceilings.extend(self.given(key).map(|Given { value, target, key, since }| {
                (
                    Source::Setting { target: target.clone(), key: key.clone(), since: *since },
                    levels(value),
                )
            }));
        };
        add("permissions.writes", &|v| Levels { writes: level(v).unwrap_or(Writes::None), ..top });
        add("permissions.shell", &|v| Levels { shell: level(v).unwrap_or(Shell::None), ..top });
        add("permissions.network", &|v| Levels {
            network: level(v).unwrap_or(Network::None),
            ..top
        });
        add("permissions.approvals", &|v| Levels {
            approvals: level(v).unwrap_or(Approvals::Blocked),
            ..top
        });
        ceilings
    }

    pub fn default_mode(&self) -> Mode {
        self.given("modes.default")
            .map(|given| level(&given.value).unwrap_or(Mode::Plan))
            .min()
            .unwrap_or(Mode::Build)
    }

    pub fn default_profile(&self) -> &'a str {
        self.own("permissions.profile")
            .map_or(Profile::WORKSPACE, |name| name.as_str().unwrap_or(Profile::READ_ONLY))
    }

    pub fn plan_dirs(&self) -> Vec<&'a str> {
        self.own("modes.plan_dirs").map_or_else(
            || vec![".assent/plans", ".assent/security"],
            |_| self.list("modes.plan_dirs").unwrap_or_default(),
        )
    }

    pub fn trusted_paths(&self) -> Vec<&'a str> {
        self.list("permissions.trusted_paths").unwrap_or_default()
    }

    pub fn execution(&self) -> Execution {
        self.given("execution.preference")
            .find_map(|given| level(&given.value))
            .unwrap_or(Execution::Foreground)
    }

    pub fn max_depth(&self) -> u64 {
        let own = self.own("subagents.max_depth").and_then(Value::as_u64).unwrap_or(3).min(8);
        let implied = Self { own: None, ..*self }
            .given("subagents.max_depth")
            .filter_map(|given| given.value.as_u64())
            .min();
        implied.map_or(own, |implied| {
            if self.own("subagents.max_depth").is_some() { implied.min(own) } else { implied }
        })
    }

    pub fn subagent_model(&self, role: Role) -> Option<&'a str> {
        self.text(&format!("subagents.models.{role}"))
            .or_else(|| self.text("subagents.default_model"))
    }

    pub fn proposal_timeout_secs(&self) -> u32 {
        let secs = self.own("proposals.timeout_secs").and_then(Value::as_u64);
        secs.and_then(|secs| secs.try_into().ok()).filter(|&secs| secs > 0).unwrap_or(600)
    }

    /// The values in force in Assent's own file.
    pub fn own_values(&self) -> Values {
        self.own.map(TargetConfig::in_force).unwrap_or_default()
    }
}

pub type Values = BTreeMap<Key, Value>;

fn level<T: FromStr>(value: &Value) -> Option<T> {
    value.as_str()?.parse().ok()
}

pub fn profile_names(values: &Values) -> Vec<&str> {
    let custom = values.keys().filter_map(|key| match key.segments() {
        [table, name, _] if table == "profiles" && Profile::built_in(&fold(name)).is_none() => {
            Some(name.as_str())
        }
        _ => None,
    });
    let mut names: Vec<_> = Profile::BUILT_IN.into_iter().chain(custom).collect();
    names.dedup();
    names
}

/// A built-in profile, or the one that `values` define. A field that cannot be read takes its lowest level.
pub fn find_profile(values: &Values, name: &str) -> Option<Profile> {
    if let Some(built_in) = Profile::built_in(&fold(name)) {
        return Some(built_in);
    }
    let name = profile_names(values).into_iter().find(|&known| known == name)?;
    fn field<T: FromStr + Copy>(given: Option<&Value>, base: T, all: &[T]) -> T {
        given.map_or(base, |value| level(value).unwrap_or(all[0]))
    }
    let (given, base) =
        (|field| values.get(&Key::new(["profiles", name, field])), Profile::workspace());
    let levels = Levels {
        writes: field(given("writes"), base.levels.writes, Writes::ALL),
        shell: field(given("shell"), base.levels.shell, Shell::ALL),
        network: field(given("network"), base.levels.network, Network::ALL),
        approvals: field(given("approvals"), base.levels.approvals, Approvals::ALL),
    };
    Some(Profile {
        name: name.into(),
        levels,
        plan_shell: field(given("plan_shell"), base.plan_shell, Shell::ALL),
    })
}
