//! Everything about one position that a person may ask, and how two positions differ.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use assent_core::model::{Config, FilesState, Lineage, RecordedValue, WholeState};
use assent_core::policy::effective;
use assent_core::view::{held_edits, open_asks, pending_cards};
use assent_core::{Ask, Card, HeldEdit, Plan, Remembered, Seq, SessionId, SessionState, Target};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::origins::{Field, Origin};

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
    pub held: Vec<HeldEdit>,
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
    /// How its files stood, if they were being recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<RecordedFiles>,
    /// For a turn that a fork inherited, the session in which it began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inherited_from: Option<SessionId>,
    /// What tells one withheld value from another.
    #[serde(skip)]
    digests: BTreeMap<String, String>,
}

/// What the log had of a session's files.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RecordedFiles {
    /// The covered root.
    pub root: PathBuf,
    /// The last event that had found them changed, or had changed them.
    pub since: Seq,
    /// Git's branch, if there was one.
    pub branch: Option<String>,
    /// The commit of git's `HEAD`, if there was one.
    pub commit: Option<String>,
}

impl RecordedFiles {
    fn of(files: &FilesState, root: &Path) -> Option<Self> {
        let known = files.roots.get(root).filter(|known| known.tree.is_some())?;
        let head = known.head.as_ref();
        Some(Self {
            root: root.to_owned(),
            since: known.since,
            branch: head.and_then(|head| head.branch.as_ref()).map(ToString::to_string),
            commit: head.and_then(|head| head.commit.clone()),
        })
    }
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

impl Snapshot {
    /// A session that has not started is left out.
    #[doc(hidden)]
    pub fn of(whole: &WholeState, session: Option<SessionId>) -> Self {
        let state = &whole.state;
        let mut snapshot = Self {
            session: None,
            position: state.seq,
            origins: BTreeMap::new(),
            config: BTreeMap::new(),
            held: held_edits(state),
            proposals: Vec::new(),
            asks: Vec::new(),
            plan: None,
            remembered: Vec::new(),
            children: Vec::new(),
            files: None,
            inherited_from: None,
            digests: BTreeMap::new(),
        };
        snapshot.add_config(&state.config);
        if let Some(lineage) = session.and_then(|id| whole.sessions.find(id)) {
            snapshot.add_session(whole, lineage);
        }
        snapshot
    }

    fn add_config(&mut self, config: &Config) {
        for (target, files) in &config.targets {
            let values = self.config.entry(target.clone()).or_default();
            for (_, key, known) in files.keys() {
                let Some(recorded) = &known.in_file else { continue };
                values.insert(key.to_string(), RecordedValue::shown(Some(recorded)));
                if let Some(digest) = &recorded.digest {
                    self.digests.insert(format!("{target}:{key}"), digest.clone());
                }
            }
        }
    }

    fn add_session(&mut self, whole: &WholeState, lineage: Lineage<'_>) {
        let WholeState { state, sessions } = whole;
        let id = lineage.id();
        let permissions = effective(&state.config, lineage);
        for field in Field::ALL {
            self.origins.insert(field.name().to_owned(), field.origins(&permissions));
        }
        self.session = Some(SessionState::of(state, lineage));
        self.files = RecordedFiles::of(&state.files, lineage.root().workspace.covered_root());
        self.proposals = pending_cards(state).filter(|card| card.session == id).collect();
        self.asks = open_asks(sessions);
        self.asks.retain(|ask| sessions.is_within(ask.session, id));
        self.plan = Plan::waiting_in(lineage.session());
        self.remembered = lineage.session().remembered.clone();
        let children = sessions.running_descendants(id).into_iter();
        self.children = children.map(|child| SessionState::of(state, child)).collect();
    }

    /// What is different in `later`: the session first, then the config, then what waits.
    pub fn differences(&self, later: &Self) -> Vec<Difference> {
        let earlier_facts = self.facts();
        let later_facts = later.facts();
        let gone = earlier_facts.keys().filter(|name| !later_facts.contains_key(*name));
        let mut differences = Vec::new();
        for what in later_facts.keys().chain(gone) {
            let before = earlier_facts.get(what).cloned().unwrap_or_default();
            let after = later_facts.get(what).cloned().unwrap_or_default();
            if before != after || self.digests.get(what) != later.digests.get(what) {
                differences.push(Difference { what: what.clone(), before, after });
            }
        }
        differences
    }

    /// Each thing that may differ, by its name.
    fn facts(&self) -> Map<String, Value> {
        let mut facts = self.session.as_ref().map(session_facts).unwrap_or_default();
        for (target, values) in &self.config {
            for (key, value) in values {
                facts.insert(format!("{target}:{key}"), value.clone());
            }
        }
        for held in &self.held {
            facts.insert(format!("hold on {}:{}", held.target, held.key), json!("waiting"));
        }
        for card in &self.proposals {
            facts.insert(format!("card {}", card.proposal), json!("pending"));
        }
        for ask in &self.asks {
            facts.insert(format!("ask {}", ask.seq), json!(ask.action));
        }
        if let Some(plan) = &self.plan {
            facts.insert(plan.plan.to_string(), json!("waiting"));
        }
        for answer in &self.remembered {
            facts.insert(format!("remembered {}", answer.seq), json!(answer.action));
        }
        for child in &self.children {
            facts.insert(format!("child {}", child.session.short()), json!(child.role));
        }
        facts
    }
}

fn session_facts(state: &SessionState) -> Map<String, Value> {
    let all = json!(state);
    let mut facts = Map::new();
    for field in ["label", "mode", "profile", "kind", "turn"] {
        facts.insert(field.to_owned(), all[field].clone());
    }
    facts.extend(all["capabilities"].as_object().cloned().unwrap_or_default());
    if !state.write_paths.is_empty() {
        facts.insert("write_paths".into(), json!(state.write_paths.concat()));
    }
    if state.ended {
        facts.insert("ended".into(), json!(true));
    }
    facts
}
