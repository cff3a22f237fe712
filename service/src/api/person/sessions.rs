//! Starting, restoring, steering and renaming sessions.

use assent_core::decide::Title;
use assent_core::policy::OwnSettings;
use assent_core::{
    Error, ForkSession, ImportSession, RenameSession, RestoreSession, SessionId, SessionState,
    SetMode, StartSession, decide,
};

use super::Person;
use crate::api::{agent, reply};
use crate::engine::Engine;
use crate::platform::workspace::resolve_workspace;

impl Person {
    /// Starts a session. Its profile's fields are copied now, so later edits to the profile do not reach it.
    pub async fn start_session(&self, command: StartSession) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, command: &StartSession| {
            let workspace = resolve_workspace(&command.workspace)?;
            engine.observe_for(command.target.as_ref(), None)?;
            engine.observe_projects(&workspace)?;
            decide::start(
                engine.state(),
                &engine.facts(),
                engine.new_session_id(),
                workspace,
                command,
            )
        };
        self.worker.change(self.actor, "session.start", command, decide, reply::session).await
    }

    /// Takes in a session that was saved elsewhere, with its saved mode.
    pub async fn import_session(&self, command: ImportSession) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, command: &ImportSession| {
            // A bad mode changes nothing, not even by a first look at the files.
            decide::read_saved_mode(&command.saved_mode)?;
            let workspace = resolve_workspace(&command.workspace)?;
            engine.observe_for(command.target.as_ref(), None)?;
            engine.observe_projects(&workspace)?;
            decide::import(
                engine.state(),
                &engine.facts(),
                engine.new_session_id(),
                workspace,
                command,
            )
        };
        self.worker.change(self.actor, "session.import", command, decide, reply::session).await
    }

    /// Brings a session back with the mode, profile, cards and undo history that it had.
    pub async fn restore_session(&self, command: RestoreSession) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, command: &RestoreSession| {
            let (_, _, lineage) = engine.observe_session(command.session)?;
            decide::restore(lineage, command.kind)
        };
        self.worker.change(self.actor, "session.restore", command, decide, reply::session).await
    }

    /// Starts a session with another's mode, profile and turns, and none of its cards or undo history.
    pub async fn fork_session(&self, command: ForkSession) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, command: &ForkSession| {
            engine.observe_for(None, Some(command.session))?;
            let id = engine.new_session_id();
            let at = command.at.unwrap_or(engine.state().seq);
            let earlier =
                if at == engine.state().seq { None } else { Some(engine.audit.state_at(at)?) };
            let (_, _, source) = engine.load_session(command.session)?;
            let copied = match &earlier {
                Some(then) => then.sessions.lineage(command.session)?,
                None => source,
            };
            decide::fork(source, copied.session(), at, id, command)
        };
        self.worker.change(self.actor, "session.fork", command, decide, reply::session).await
    }

    /// Ends a session on a person's word. A host uses [`Agent::end`](crate::Agent::end).
    pub async fn end_session(&self, session: SessionId) -> Result<SessionState, Error> {
        agent::end_session(&self.worker, self.actor, session).await
    }

    /// Changes a session's mode, its profile or both. It binds at once, and never rewrites a default.
    pub async fn set_mode(&self, command: SetMode) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, command: &SetMode| {
            let (state, facts, lineage) = engine.observe_session(command.session)?;
            decide::set_mode(state, &facts, lineage, command)
        };
        self.worker.change(self.actor, "mode.set", command, decide, reply::session).await
    }

    /// The names of the profiles that a session can be given.
    pub async fn profiles(&self) -> Result<Vec<String>, Error> {
        let look = |engine: &mut Engine| {
            let own = engine.observe_for(None, None)?;
            Ok(OwnSettings::of(&engine.state().config, &own).profile_names())
        };
        self.worker.read(look).await
    }

    /// Gives a session a title, in place of its first turn's.
    pub async fn rename_session(&self, command: RenameSession) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, command: &RenameSession| {
            let (state, facts, lineage) = engine.observe_session(command.session)?;
            let title = Title::given(state, &facts, &command.title)?;
            let decision = decide::rename(lineage, &title);
            engine.store_title(&title)?;
            Ok(decision)
        };
        self.worker.change(self.actor, "session.rename", command, decide, reply::session).await
    }
}
