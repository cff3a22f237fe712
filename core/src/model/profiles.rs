//! The profiles that Assent's own settings define under `profiles.<name>`.

use std::str::FromStr;

use serde_json::Value;

use super::{Approvals, Levels, Network, Profile, Shell, Values, Writes};
use crate::base::{Key, comparable};

/// A setting's value as one of a closed set of words.
pub(crate) fn read_level<T: FromStr>(value: &Value) -> Option<T> {
    value.as_str()?.parse().ok()
}

/// The built-in profiles, then those that `values` define.
pub fn profile_names(values: &Values) -> Vec<&str> {
    let mut names = Vec::from(Profile::BUILT_IN);
    for key in values.keys() {
        if let [table, name, _] = key.segments()
            && table == "profiles"
            && Profile::built_in(&comparable(name)).is_none()
        {
            names.push(name);
        }
    }
    names.dedup();
    names
}

/// A built-in profile, or the one that `values` define.
pub(crate) fn find_profile(values: &Values, name: &str) -> Option<Profile> {
    if let Some(built_in) = Profile::built_in(&comparable(name)) {
        return Some(built_in);
    }
    if !profile_names(values).contains(&name) {
        return None;
    }
    let given = |field| values.get(&Key::new(["profiles", name, field]));
    let base = Profile::workspace();
    let levels = Levels {
        writes: field(given("writes"), base.levels.writes, Writes::None),
        shell: field(given("shell"), base.levels.shell, Shell::None),
        network: field(given("network"), base.levels.network, Network::None),
        approvals: field(given("approvals"), base.levels.approvals, Approvals::Blocked),
    };
    let plan_shell = field(given("plan_shell"), base.plan_shell, Shell::None);
    Some(Profile { name: name.into(), levels, plan_shell })
}

fn field<T: FromStr>(given: Option<&Value>, when_unset: T, when_unreadable: T) -> T {
    match given {
        Some(value) => read_level(value).unwrap_or(when_unreadable),
        None => when_unset,
    }
}
