//! How things stand, and what waits for a person.

use std::collections::BTreeSet;

use assent_core::files::warning_of_gap;
use assent_core::model::{Event, Lineage, LoggedEvent, RuleList, Session, Sessions, State};
use assent_core::policy::OwnSettings;
use assent_core::{
    ActorKind, Ask, Card, Error, HeldEdit, Plan, Remembered, Seq, SessionId, SessionState, Target,
    view,
};
use assent_store::Lookup;
use chrono::{DateTime, Utc};
use serde::Serialize;

use super::Person;
use crate::engine::Engine;
use crate::log::decode;
use crate::platform::{fault, process};

/// How things stand, and what waits for a person.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "rpc", derive(schemars::JsonSchema))]
pub struct Status {
    /// The session, if one was named.
    #[serde(flatten)]
    pub session: Option<SessionState>,
    /// Its running children and theirs, oldest first.
    pub children: Vec<SessionState>,
    /// The folders outside its workspace that count as writable.
    pub trusted_paths: Vec<String>,
    /// The open cards of every session.
    pub proposals: Vec<Card>,
    /// The asks of every session that wait for an answer.
    pub asks: Vec<Ask>,
    /// The plans of every session that wait for an answer.
    pub plans: Vec<Plan>,
    /// The answers that are remembered for this session, its ancestors and its children.
    pub remembered: Vec<Remembered>,
    /// Each rule in force, after the name of its list: `deny`, `ask`, `allow` or `read_only`.
    pub rules: Vec<(String, String)>,
    /// The outside edits that are being held.
    pub held: Vec<HeldEdit>,
    /// Files that are broken, keys of Assent's own config that have no effect, and changes that may not be undoable.
    pub warnings: Vec<String>,
    /// When the session or a child of it last did anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_active: Option<DateTime<Utc>>,
    /// The host's process is known to have stopped without ending the session, as a killed one does.
    pub host_has_gone: bool,
    /// The change that loosened the session's mode or profile to what it is, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loosened: Option<Loosening>,
}

/// A change of a session's mode or profile that loosened it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "rpc", derive(schemars::JsonSchema))]
pub struct Loosening {
    /// The change's position.
    pub seq: Seq,
    /// When it was made.
    pub at: DateTime<Utc>,
    /// The label and the profile before it, for people to read.
    pub was: String,
    /// What caused it, for people to read.
    pub why: String,
}

impl Loosening {
    fn of(logged: &LoggedEvent) -> Option<Self> {
        let Event::ModeChanged(change) = &logged.event else { return None };
        if !change.next().loosens(&change.was) {
            return None;
        }
        let why = match change.why {
            Some(cause) => cause.explanation(),
            None if change.plan.is_some() => "you approved a plan",
            None if logged.actor.who == ActorKind::Person => "you changed it",
            None => "its host reported it",
        };
        Some(Self { seq: logged.seq, at: logged.at, was: change.was.describe(), why: why.into() })
    }
}

/// Whose asks and plans a status has.
#[derive(Clone, Copy, PartialEq)]
enum Whose {
    EverySession,
    ItsFamily,
}

impl Person {
    /// Records the outside edits to every governed file, and says how things then stand.
    pub async fn status(&self, session: Option<SessionId>) -> Result<Status, Error> {
        self.worker.read(move |engine| status(engine, session, Whose::EverySession)).await
    }

    /// The same, but other sessions' asks and plans may be missing. It costs the same however many wait.
    #[doc(hidden)]
    pub async fn status_of_family(&self, session: Option<SessionId>) -> Result<Status, Error> {
        self.worker.read(move |engine| status(engine, session, Whose::ItsFamily)).await
    }
}

fn status(engine: &mut Engine, session: Option<SessionId>, whose: Whose) -> Result<Status, Error> {
    engine.observe_for(None, session)?;
    let warnings = observe_every_target(engine);
    engine.expire_cards()?;
    let is_imported = engine.is_imported();

    let (_, _, lineage) = engine.find_session(session)?;
    let root = lineage.map(|lineage| lineage.root().id.to_string());
    let mut lookups = Vec::from_iter(root.as_deref().map(Lookup::RunningUnder));
    if whose == Whose::EverySession {
        lookups.push(Lookup::Waiting);
    }
    let (state, _, sessions) = engine.load_sessions(session.as_slice(), &lookups)?;
    let Some(id) = session else {
        let settings = OwnSettings::of(&state.config, &Target::own());
        return Ok(Status::of_home(state, sessions, settings, warnings));
    };
    let lineage = sessions.lineage(id)?;
    let settings = OwnSettings::of_session(&state.config, lineage.session());
    let mut status = Status::of_home(state, sessions, settings, warnings);
    status.add_session(state, sessions, lineage);
    // An imported log's processes were another machine's.
    status.host_has_gone = !is_imported && host_has_gone(lineage.root());
    let Session { mode_since, profile_since, .. } = *lineage.root();
    status.loosened = last_loosening(engine, BTreeSet::from([mode_since, profile_since]))?;
    Ok(status)
}

fn last_loosening(engine: &Engine, changes: BTreeSet<Seq>) -> Result<Option<Loosening>, Error> {
    for seq in changes.into_iter().rev() {
        let record = engine.audit.log.get(seq.0).map_err(fault::store)?;
        let logged = record.and_then(|record| decode(&record).ok());
        if let Some(loosening) = logged.as_ref().and_then(Loosening::of) {
            return Ok(Some(loosening));
        }
    }
    Ok(None)
}

fn host_has_gone(root: &Session) -> bool {
    let process = root.host.as_ref().and_then(|host| host.process);
    !root.has_ended() && process.is_some_and(process::has_gone)
}

/// Gives the warnings. A target whose catalog has gone must not hide the rest.
fn observe_every_target(engine: &mut Engine) -> Vec<String> {
    let targets: Vec<_> =
        engine.state().config.targets.keys().filter(|it| is_there(it)).cloned().collect();
    let mut warnings = Vec::new();
    for target in &targets {
        if let Err(error) = engine.observe(target) {
            warnings.push(error.to_string());
        }
    }
    let facts = engine.facts();
    for files in facts.targets.values().filter(|files| is_there(&files.target)) {
        warnings.extend(view::warnings(files, facts.masker));
    }
    warnings
}

/// Nobody need answer for the rules of a project whose folder has been deleted.
fn is_there(target: &Target) -> bool {
    target.project_root().is_none_or(|root| root.is_dir())
}

impl Status {
    fn of_home(
        state: &State,
        sessions: &Sessions,
        settings: OwnSettings<'_>,
        warnings: Vec<String>,
    ) -> Self {
        let mut rules = Vec::new();
        for &list in RuleList::ALL {
            for rule in settings.rules(list) {
                rules.push((list.to_string(), rule.to_owned()));
            }
        }
        Self {
            session: None,
            children: Vec::new(),
            trusted_paths: settings.trusted_paths().into_iter().map(String::from).collect(),
            proposals: view::pending_cards(state).collect(),
            asks: view::open_asks(sessions),
            plans: sessions.iter().filter_map(Plan::waiting_in).collect(),
            remembered: Vec::new(),
            rules,
            held: view::held_edits(state)
                .into_iter()
                .filter(|held| is_there(&held.target))
                .collect(),
            warnings,
            last_active: None,
            host_has_gone: false,
            loosened: None,
        }
    }

    fn add_session(&mut self, state: &State, sessions: &Sessions, lineage: Lineage<'_>) {
        self.session = Some(SessionState::of(state, lineage));
        self.last_active = Some(lineage.session().last_active);
        self.warnings.extend(warning_of_gap(&state.files, lineage.root()));
        for member in lineage.members() {
            self.remembered.extend_from_slice(&member.remembered);
        }
        for child in sessions.running_descendants(lineage.id()) {
            self.children.push(SessionState::of(state, child));
            self.remembered.extend_from_slice(&child.session().remembered);
        }
    }
}
