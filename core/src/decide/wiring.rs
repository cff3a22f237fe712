//! Assent's own entries in a host's files. They go through the apply path, but the rows hold only
//! those entries: of the hooks beside them the log gets a digest.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::apply::{Consent, apply};
use super::{Decision, Facts};
use crate::event::{Cause, Intent};
use crate::key::Key;
use crate::settings::{Governed, Part, Plan, Planner, Wanted, WantedLeaf};
use crate::state::State;
use crate::toml::Leaf;
use crate::{Class, Code, Effect, Error, Row, Target};

pub const HOOKS: &str = "hooks";

/// What Assent wants to have of one table: `hooks`, or that of its MCP server.
#[derive(Clone, Debug, Serialize)]
pub struct Wiring {
    pub file: String,
    pub table: Key,
    /// For `hooks`, a group for each event; for the server, its fields. Null is nothing.
    pub own: Value,
}

/// Whether a hook's command is one that an install wrote, for whichever binary and home.
fn is_own(handler: &Value, host: &Target) -> bool {
    let words = handler["command"].as_str().and_then(shlex::split).unwrap_or_default();
    matches!(&words[..], [_, flag, _, hook, name] if flag == "--home" && hook == "hook" && name == host.as_str())
}

/// A list of groups, parted into Assent's first handler as a group of its own, and what is left without any.
fn part(groups: &[Value], host: &Target) -> (Option<Value>, Vec<Value>) {
    let (mut own, mut rest) = (None, Vec::new());
    for group in groups {
        let handlers = group[HOOKS].as_array().into_iter().flatten().cloned();
        let (ours, theirs): (Vec<_>, Vec<_>) = handlers.partition(|one| is_own(one, host));
        let mut group = group.clone();
        if !ours.is_empty() {
            group[HOOKS] = json!(ours);
            own.get_or_insert_with(|| group.clone());
            group[HOOKS] = json!(theirs);
        }
        rest.extend((ours.is_empty() || !theirs.is_empty()).then_some(group));
    }
    (own, rest)
}

impl Governed {
    /// The leaves at any depth beneath a table.
    fn beneath(&self, file: &str, table: &Key) -> Result<BTreeMap<Key, &Value>, Error> {
        let leaves = self.text(file)?.leaves.iter().filter(|(key, _)| key.is_within(table));
        Ok(leaves.map(|(key, leaf)| (key.clone(), &leaf.value)).collect())
    }

    /// What a file holds of Assent's own, in the shape of [`Wiring::own`].
    pub fn wired(&self, file: &str, table: &Key) -> Result<Value, Error> {
        let mut own = Value::Null;
        for (key, value) in self.beneath(file, table)? {
            let [.., name] = key.segments() else { continue };
            let found = match &**name {
                _ if key.parent() != *table => None,
                _ if table.to_string() == HOOKS => {
                    value.as_array().and_then(|groups| part(groups, &self.target).0)
                }
                "command" | "args" => Some(value.clone()),
                _ => None,
            };
            found.into_iter().for_each(|found| own[name] = found);
        }
        Ok(own)
    }
}

fn plan(planner: &Planner<'_>, wiring: &Wiring, earlier: Option<&Intent>) -> Result<Plan, Error> {
    let (Wiring { file, table, own }, governed) = (wiring, planner.governed);
    let (old, hooks) = (governed.beneath(file, table)?, table.to_string() == HOOKS);
    let wanted = own.as_object().into_iter().flatten().map(|(name, _)| table.child(name));
    let keys: Vec<_> = wanted.filter(|key| !old.contains_key(key)).collect();
    let (mut leaves, mut parts) = (Vec::new(), Vec::new());
    for key in old.keys().rev().chain(&keys) {
        let old = old.get(key).copied();
        let own = key.segments().last().filter(|_| key.parent() == *table).and_then(|n| own.get(n));
        let value = match old {
            _ if !hooks => own.or(old.filter(|_| !wiring.own.is_null())).cloned(),
            None => own.map(|group| json!([group])),
            Some(Value::Array(groups)) => match part(groups, &governed.target) {
                (found, _) if found.as_ref() == own => continue,
                (_, mut rest) => {
                    // A host ties its trust in a hook to the hook's place, so Assent's goes last.
                    rest.extend(own.cloned());
                    let was_there = |part: &Part| part.key == *key && part.old.is_some();
                    let stays = earlier.is_some_and(|intent| intent.parts.iter().any(was_there));
                    (stays || !rest.is_empty()).then(|| rest.into())
                }
            },
            Some(_) if own.is_none() => continue,
            Some(_) => {
                let message = format!("`{key}` in {} is not a list", governed.path(file).display());
                return Err(Error::new(Code::BadFile, message).with_hint("mend it in an editor"));
            }
        };
        if old != value.as_ref() {
            let record = |value: &Value| {
                let leaf = Leaf { value: value.clone(), raw: None };
                governed.record(planner.facts, file, key, &leaf, true)
            };
            let (file, key) = (file.clone(), key.clone());
            let (old, new) = (old.map(record), value.as_ref().map(record));
            parts.push(Part { file: file.clone(), key: key.clone(), old, new });
            leaves.push(WantedLeaf { file, key, value, raw: None });
        }
    }
    let row = Row {
        key: table.to_string(),
        current: governed.wired(file, table)?,
        new: own.clone(),
        class: Class::Handoff,
        file: file.clone(),
        scope: "user".into(),
        effect: Effect::NextSession,
        description: if hooks { "Assent's own hooks." } else { "Assent's MCP server." }.into(),
        command: None,
        outcome: None,
    };
    // With no record of the install, a table that is left empty is taken to be its work.
    let emptied = (earlier.is_none() || !hooks).then(|| file.clone());
    Ok(Plan { wanted: Wanted { key: table.clone(), leaves, table: emptied }, row, parts })
}

/// Installs, or with nothing wanted uninstalls. `earlier` is the install that an uninstall takes back.
///
/// The caller has asked about the whole. Only a person can take the entries out, as that loosens.
pub fn wire(
    state: &State,
    facts: &Facts<'_>,
    target: &Target,
    wirings: &[Wiring],
    earlier: Option<&Intent>,
) -> Result<Decision, Error> {
    let removes = wirings.iter().all(|wiring| wiring.own.is_null());
    let confirm: Vec<_> = wirings.iter().map(|wiring| wiring.table.to_string()).collect();
    let consent = Consent { confirm: &confirm, shown: None, from_anyone: !removes };
    let cause = if removes { Cause::Uninstall } else { Cause::Install };
    rewire(&facts.planner(state, target)?, wirings, cause, &consent, earlier)
}

pub(super) fn rewire(
    planner: &Planner<'_>,
    wirings: &[Wiring],
    cause: Cause,
    consent: &Consent<'_>,
    earlier: Option<&Intent>,
) -> Result<Decision, Error> {
    let plans = wirings.iter().map(|wiring| plan(planner, wiring, earlier));
    let mut plans = plans.collect::<Result<Vec<_>, _>>()?;
    plans.retain(|plan| !plan.parts.is_empty());
    if plans.is_empty() && matches!(cause, Cause::Install | Cause::Uninstall) {
        return Ok(Decision::default());
    }
    let mut decision = apply(planner, None, cause, &plans, consent, earlier)?;
    if let Some((_, crate::event::Event::WriteBegan(intent))) = decision.events.last_mut() {
        intent.wiring = true;
    }
    Ok(decision)
}
