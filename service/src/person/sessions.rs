use assent_core::{
    Ask, Card, Error, ForkSession, Held, ImportSession, Plan, Remembered, RestoreSession,
    SessionId, SessionState, SetMode, StartSession, decide, settings,
};
use serde::Serialize;

use super::Person;
use super::settings::pending_cards;
use crate::engine::{Engine, site};
use crate::reply;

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
    /// Each rule in force, after the name of its list: `allow`, `deny` or `read_only`.
    pub rules: Vec<(String, String)>,
    /// The outside edits that are being held.
    pub held: Vec<Held>,
    /// Files that are broken, and keys of Assent's own config that have no effect.
    pub warnings: Vec<String>,
}

impl Person {
    /// Starts a session. Its profile's fields are copied now, so later edits to the profile do not reach it.
    pub async fn start_session(&self, command: StartSession) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, command: &StartSession| {
            let site = site(&command.workspace)?;
            engine.observe_for(command.target.as_ref(), None)?;
            decide::start(&engine.state, &engine.facts(), engine.new_session(), &site, command)
        };
        self.link.change(self.who, "session.start", command, decide, reply::session).await
    }

    /// Takes in a session that was saved elsewhere, with its saved mode.
    pub async fn import_session(&self, command: ImportSession) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, command: &ImportSession| {
            // A bad mode changes nothing, not even by a first look at the files.
            decide::saved_mode(&command.saved_mode)?;
            let site = site(&command.workspace)?;
            engine.observe_for(command.target.as_ref(), None)?;
            decide::import(&engine.state, &engine.facts(), engine.new_session(), &site, command)
        };
        self.link.change(self.who, "session.import", command, decide, reply::session).await
    }

    /// Brings a session back with the mode, profile, cards and undo history that it had.
    pub async fn restore_session(&self, command: RestoreSession) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, command: &RestoreSession| {
            engine.observe_for(None, Some(command.session))?;
            decide::restore(&engine.state, command)
        };
        self.link.change(self.who, "session.restore", command, decide, reply::session).await
    }

    /// Starts a session with another's mode, profile and turns, and none of its cards or undo history.
    pub async fn fork_session(&self, command: ForkSession) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, command: &ForkSession| {
            engine.observe_for(None, Some(command.session))?;
            engine.at(command.at, |then| {
                decide::fork(&engine.state, then, engine.new_session(), command)
            })
        };
        self.link.change(self.who, "session.fork", command, decide, reply::session).await
    }

    /// Ends a session on a person's word. A host uses [`Agent::end`](crate::Agent::end).
    pub async fn end_session(&self, session: SessionId) -> Result<SessionState, Error> {
        self.link
            .for_session(session)
            .change(
                self.who,
                "session.end",
                session,
                |engine, &id| decide::end(&engine.state, id),
                reply::session,
            )
            .await
    }

    /// Changes a session's mode, its profile or both. It binds at once, and never rewrites a default.
    pub async fn set_mode(&self, command: SetMode) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, command: &SetMode| {
            engine.observe_for(None, Some(command.session))?;
            decide::set_mode(&engine.state, &engine.facts(), command)
        };
        self.link.change(self.who, "mode.set", command, decide, reply::session).await
    }

    /// The names of the profiles that a session can be given.
    pub async fn profiles(&self) -> Result<Vec<String>, Error> {
        let look = |engine: &mut Engine| {
            let own = engine.observe_for(None, None)?;
            let values = engine.state.config.rules(&own).own_values();
            Ok(assent_core::config::profile_names(&values).into_iter().map(Into::into).collect())
        };
        self.link.read(look).await
    }

    /// Every session, ended ones too, from the least to the most recently started or restored.
    pub async fn sessions(&self) -> Result<Vec<SessionState>, Error> {
        self.link
            .read(|engine| {
                engine.need_all()?;
                let mut sessions: Vec<_> = engine.state.sessions.values().collect();
                sessions.sort_by_key(|session| session.kind_since);
                sessions.iter().map(|session| SessionState::of(&engine.state, session.id)).collect()
            })
            .await
    }

    /// Records the outside edits to every governed file, and says how things then stand.
    pub async fn status(&self, session: Option<SessionId>) -> Result<Status, Error> {
        self.link
            .read(move |engine| {
                engine.observe_for(None, session)?;
                let targets: Vec<_> = engine.state.config.targets.keys().cloned().collect();
                // A target whose catalog has gone must not hide the rest.
                let mut warnings: Vec<_> = targets
                    .iter()
                    .filter_map(|target| engine.observe(target).err())
                    .map(|e| e.to_string())
                    .collect();
                let proposals = pending_cards(engine, None)?;
                warnings.extend(
                    engine
                        .governed()
                        .flat_map(|governed| settings::warnings(&engine.state, governed)),
                );
                engine.need_all()?;
                let state = &engine.state;
                let children: Vec<_> =
                    session.into_iter().flat_map(|id| state.descendants(id)).collect();
                let lineage = session
                    .map(|id| state.lineage(state.session(id)?))
                    .transpose()?
                    .unwrap_or_default();
                let rules = state.config.rules(&Default::default());
                let listed = |list: &'static str| {
                    rules
                        .list(&format!("permissions.{list}"))
                        .into_iter()
                        .flatten()
                        .map(move |rule| (list.into(), rule.into()))
                };
                Ok(Status {
                    session: session.map(|id| SessionState::of(state, id)).transpose()?,
                    children: children
                        .iter()
                        .map(|child| SessionState::of(state, child.id))
                        .collect::<Result<_, _>>()?,
                    trusted_paths: rules.trusted_paths().into_iter().map(Into::into).collect(),
                    proposals,
                    asks: state
                        .asks()
                        .into_iter()
                        .map(|(seq, (session, receipt))| Ask::of(state, seq, session, receipt))
                        .collect(),
                    plans: state
                        .sessions
                        .values()
                        .filter_map(|session| session.waiting_plan())
                        .collect(),
                    remembered: lineage
                        .iter()
                        .chain(&children)
                        .flat_map(|member| member.remembered.clone())
                        .collect(),
                    rules: ["deny", "allow", "read_only"].into_iter().flat_map(listed).collect(),
                    held: settings::held(state),
                    warnings,
                })
            })
            .await
    }
}
