//! Everything about one position that a person may ask, and how two positions differ.

use std::collections::BTreeMap;

use assent_core::permissions::{Permissions, Source, effective};
use assent_core::settings::{self, Recorded};
use assent_core::state::State;
use assent_core::{
    Ask, Card, Error, Held, Plan, Remembered, Seq, SessionId, SessionState, Target, Writes,
};
use serde::Serialize;
use serde_json::{Value, json};

/// A session and the config, at one position.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Snapshot {
    /// The session, if there was one to show.
    #[serde(flatten)]
    pub session: Option<SessionState>,
    /// The position.
    pub position: Seq,
    /// For `writes`, `shell`, `network` and `approvals`, each limit that holds it where it is.
    pub origins: BTreeMap<String, Vec<Origin>>,
    /// For each target, the value of each key in its files.
    pub config: BTreeMap<Target, BTreeMap<String, Value>>,
    /// The outside edits that were being held.
    pub held: Vec<Held>,
    /// The session's pending cards.
    pub proposals: Vec<Card>,
    /// The waiting asks of the session and its children.
    pub asks: Vec<Ask>,
    /// Its waiting plan.
    pub plan: Option<Plan>,
    /// Its remembered answers.
    pub remembered: Vec<Remembered>,
    /// Its running children and theirs.
    pub children: Vec<SessionState>,
    /// For a turn that a fork inherited, the session in which it began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inherited_from: Option<SessionId>,
    /// What tells one withheld value from another.
    #[serde(skip)]
    digests: BTreeMap<String, String>,
}

/// Where a limit comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Origin {
    /// The profile, mode, setting, role or scope, in words.
    pub source: String,
    /// The event that put it in force.
    pub since: Seq,
}

/// One thing that is not the same at two positions. Null is absent or unset.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// A field of the state, a `target:key`, or a card, ask, answer or child.
    pub what: String,
    /// Its value at the first position.
    pub before: Value,
    /// Its value at the second.
    pub after: Value,
}

pub(crate) const FIELDS: [&str; 4] = ["writes", "shell", "network", "approvals"];

/// The limits that a field is at. The profile stands for a field that nothing lowers.
pub(crate) fn origins(permissions: &Permissions, field: &str) -> Vec<Origin> {
    let (can, top) = (permissions.capabilities, assent_core::permissions::Levels::TOP);
    let binding = permissions.limits.iter().enumerate().filter(|(index, limit)| {
        let (same, lowers) = match field {
            "writes" => (limit.levels.writes == can.writes, can.writes < Writes::All),
            "shell" => (limit.levels.shell == can.shell, can.shell < top.shell),
            "network" => (limit.levels.network == can.network, can.network < top.network),
            _ => (limit.levels.approvals == can.approvals, can.approvals < top.approvals),
        };
        same && (lowers || *index == 0)
    });
    let describe = |source: &Source| match source {
        Source::Profile { name, since } => (format!("the profile {name}"), *since),
        Source::Mode { since } => ("the mode plan".into(), *since),
        Source::Setting { target, key, since } => (format!("{target}'s {key}"), *since),
        Source::Role { role, since, .. } => (format!("the role {role}"), *since),
        Source::Scope { session, since } => (format!("the scope of {}", session.short()), *since),
        Source::Unattended { since } => ("no person being present".into(), *since),
    };
    binding
        .map(|(_, limit)| describe(&limit.source))
        .map(|(source, since)| Origin { source, since })
        .collect()
}

impl Snapshot {
    #[doc(hidden)]
    pub fn of(state: &State, id: Option<SessionId>) -> Result<Self, Error> {
        let session = id.map(|id| state.session(id)).transpose()?;
        let permissions = session.map(|session| effective(state, session)).transpose()?;
        let children: Vec<_> =
            id.into_iter().flat_map(|id| state.descendants(id)).map(|child| child.id).collect();
        let values = |config: &assent_core::config::TargetConfig| {
            let set = config.slots().filter(|(.., slot)| slot.now.is_some());
            set.map(|(_, key, slot)| (key.to_string(), Recorded::shown(slot.now.as_ref())))
                .collect()
        };
        let slots = state
            .config
            .targets
            .iter()
            .flat_map(|(target, config)| config.slots().map(move |slot| (target, slot)));
        let cards = state.proposals.iter().filter(|(_, (owner, _))| Some(*owner) == id);
        let asks = state
            .asks()
            .into_iter()
            .filter(|(_, (asker, _))| Some(*asker) == id || children.contains(asker));
        Ok(Self {
            session: id.map(|id| SessionState::of(state, id)).transpose()?,
            position: state.seq,
            origins: permissions
                .iter()
                .flat_map(|all| FIELDS.map(|field| (field.to_owned(), origins(all, field))))
                .collect(),
            config: state
                .config
                .targets
                .iter()
                .map(|(target, config)| (target.clone(), values(config)))
                .collect(),
            inherited_from: None,
            digests: slots
                .filter_map(|(target, (_, key, slot))| {
                    Some((format!("{target}:{key}"), slot.now.as_ref()?.digest.clone()?))
                })
                .collect(),
            held: settings::held(state),
            proposals: cards
                .map(|(&seq, (owner, made))| Card::pending(seq, *owner, made))
                .collect(),
            asks: asks.map(|(seq, (asker, receipt))| Ask::of(state, seq, asker, receipt)).collect(),
            plan: session.and_then(|session| session.waiting_plan()),
            remembered: session.map(|session| session.remembered.clone()).unwrap_or_default(),
            children: children
                .iter()
                .map(|&child| SessionState::of(state, child))
                .collect::<Result<_, _>>()?,
        })
    }

    /// What is different in `later`: the session first, then the config, then what waits.
    pub fn differences(&self, later: &Self) -> Vec<Difference> {
        let (before, after) = (self.facts(), later.facts());
        let names = after.keys().chain(before.keys().filter(|name| !after.contains_key(*name)));
        let value =
            |facts: &serde_json::Map<_, _>, name| facts.get(name).cloned().unwrap_or_default();
        let all = names.map(|name| Difference {
            what: name.clone(),
            before: value(&before, name),
            after: value(&after, name),
        });
        all.filter(|Difference { what, before, after }| {
            before != after || self.digests.get(what) != later.digests.get(what)
        })
        .collect()
    }

    fn facts(&self) -> serde_json::Map<String, Value> {
        let mut facts = serde_json::Map::new();
        if let Some(state) = &self.session {
            let all = json!(state);
            facts.extend(
                ["label", "mode", "profile", "kind", "turn"]
                    .map(|field| (field.to_owned(), all[field].clone())),
            );
            facts.extend(all["capabilities"].as_object().cloned().unwrap_or_default());
            facts.extend(
                (!state.write_paths.is_empty())
                    .then(|| ("write_paths".into(), json!(state.write_paths.concat()))),
            );
            facts.extend(state.ended.then(|| ("ended".into(), true.into())));
        }
        for (target, values) in &self.config {
            facts.extend(
                values.iter().map(|(key, value)| (format!("{target}:{key}"), value.clone())),
            );
        }
        facts.extend(
            self.held
                .iter()
                .map(|held| (format!("hold on {}:{}", held.target, held.key), "waiting".into())),
        );
        facts.extend(
            self.proposals.iter().map(|card| (format!("card {}", card.proposal), "pending".into())),
        );
        facts.extend(
            self.asks.iter().map(|ask| (format!("ask {}", ask.seq), ask.action.as_str().into())),
        );
        facts.extend(self.plan.iter().map(|plan| (plan.plan.to_string(), "waiting".into())));
        facts.extend(
            self.remembered.iter().map(|answer| {
                (format!("remembered {}", answer.seq), answer.action.as_str().into())
            }),
        );
        facts.extend(
            self.children
                .iter()
                .map(|child| (format!("child {}", child.session.short()), json!(child.role))),
        );
        facts
    }
}
