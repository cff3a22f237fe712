//! The handle for a model's session: its turns, and reading and proposing settings.

mod gate;
mod prepared;
mod tool;

use assent_core::{
    ActorKind, Card, Error, ProposalId, Propose, Seq, SessionId, SessionState, Setting, Target,
    Turn, decide,
};

pub use gate::Spawned;
pub use prepared::PreparedCommand;
#[cfg(any(feature = "mcp", feature = "model"))]
pub(crate) use tool::ToolProgress;
#[cfg(feature = "mcp")]
pub(crate) use tool::{ToolArguments, for_model};

use super::{cards, reply};
use crate::engine::{Engine, WorkerHandle};

/// Far more than a title, so that a secret which straddles its end is still found.
const LONGEST_PROMPT: usize = 32 << 10;

/// The handle for what a model may do in one session. Nothing that it offers raises a permission.
///
/// Its [`SessionState`]s are for the host. Show the model only the tag, the notice, the results of
/// [`Agent::settings_tool`], and a verdict's reason.
#[derive(Clone, Debug)]
pub struct Agent {
    pub(crate) worker: WorkerHandle,
    session: SessionId,
}

impl Agent {
    pub(super) fn new(worker: &WorkerHandle, session: SessionId) -> Self {
        Self { worker: worker.with_request_id(None), session }
    }

    /// The session that this handle is bound to.
    pub fn session(&self) -> SessionId {
        self.session
    }

    /// A handle for one request. Repeating the request gives the first result;
    /// using the id for other content is refused.
    pub fn with_request_id(&self, id: impl Into<String>) -> Self {
        Self { worker: self.worker.with_request_id(Some(id.into())), ..*self }
    }

    /// The session as the log has it now. This appends nothing.
    pub async fn state(&self) -> Result<SessionState, Error> {
        let id = self.session;
        self.worker.read(move |engine| engine.session_state(id, None)).await
    }

    /// The session as it was after the event at `position`.
    pub async fn state_at(&self, position: Seq) -> Result<SessionState, Error> {
        let id = self.session;
        self.worker.read(move |engine| engine.session_state(id, Some(position))).await
    }

    /// The session as it was when a turn began, with that turn's exact tag.
    pub async fn state_at_turn(&self, turn: u32) -> Result<SessionState, Error> {
        let id = self.session;
        self.worker.read(move |engine| engine.audit.session_at_turn(id, turn)).await
    }

    /// Records any outside edits, then a new turn. Its tag goes with the user's message, and stays there.
    /// So does its `notice`, if the person has undone changes to files.
    pub async fn begin_turn(&self) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, &id: &SessionId| {
            let (state, _, lineage) = engine.observe_session(id)?;
            decide::begin_turn(state, lineage, None)
        };
        self.worker
            .change(ActorKind::Host, "turn.begin", self.session, decide, reply::session)
            .await
    }

    /// The same, and the first line of the user's message becomes the turn's title, masked and cut.
    /// Nothing else of it is kept, and the log gets only a digest.
    pub async fn begin_turn_with(&self, prompt: impl Into<String>) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, (id, prompt): &(SessionId, String)| {
            engine.observe_session(*id)?;
            let title = engine.store_title_of(prompt);
            let (state, _, lineage) = engine.load_session(*id)?;
            decide::begin_turn(state, lineage, title)
        };
        let mut prompt = prompt.into().trim_start().to_owned();
        // A long message is no reason to refuse a turn.
        prompt.truncate(prompt.floor_char_boundary(LONGEST_PROMPT));
        let command = (self.session, prompt);
        self.worker.change(ActorKind::Host, "turn.begin", command, decide, reply::session).await
    }

    /// A turn for a model that cannot change the workspace's files, so they are not recorded.
    #[cfg(feature = "model")]
    pub(crate) async fn begin_settings_turn(&self) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, &id: &SessionId| {
            let (state, _, lineage) = engine.observe_session(id)?;
            decide::begin_settings_turn(state, lineage)
        };
        self.worker
            .change(ActorKind::Host, "turn.begin", self.session, decide, reply::session)
            .await
    }

    /// Records the end of the turn. What changes in the files from here to the next is the person's.
    pub async fn end_turn(&self) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, &id: &SessionId| {
            let (_, _, lineage) = engine.load_session(id)?;
            decide::end_turn(lineage)
        };
        self.worker.change(ActorKind::Host, "turn.end", self.session, decide, reply::session).await
    }

    /// Every turn with its recorded tag. A fork's list starts with those it inherited.
    pub async fn turns(&self) -> Result<Vec<Turn>, Error> {
        let id = self.session;
        let turns = self.worker.read(move |engine| engine.audit.turns(id, usize::MAX)).await?;
        Ok(turns.into_iter().map(|(_, turn)| turn).collect())
    }

    /// Ends the session, and cancels its open cards.
    pub async fn end(&self) -> Result<SessionState, Error> {
        end_session(&self.worker, ActorKind::Host, self.session).await
    }

    /// The settings that fit the words, best first. The target is the session's or `assent`.
    pub async fn search_settings(
        &self,
        query: impl Into<String>,
        target: Option<Target>,
    ) -> Result<Vec<Setting>, Error> {
        let id = self.session;
        let query = query.into();
        self.worker
            .read(move |engine| {
                let target = target_for_model(engine, id, target.as_ref())?;
                engine.read_settings(&target, None, |reader| Ok(reader.search(&query)))
            })
            .await
    }

    /// One setting, now or at a position. Of a secret it says only whether it is set.
    pub async fn read_setting(
        &self,
        key: impl Into<String>,
        target: Option<Target>,
        at: Option<Seq>,
    ) -> Result<Setting, Error> {
        let id = self.session;
        let key = key.into();
        self.worker
            .read(move |engine| {
                let target = target_for_model(engine, id, target.as_ref())?;
                engine.read_settings(&target, at, |reader| reader.read(&key))
            })
            .await
    }

    /// Opens a card and returns it at once. No file is written.
    pub async fn propose(&self, command: Propose) -> Result<Card, Error> {
        let decide = |engine: &mut Engine, (id, command): &(SessionId, Propose)| {
            // A target out of the model's reach is not read; the decision refuses it.
            let target = target_for_model(engine, *id, command.target.as_ref()).ok();
            engine.observe_for(target.as_ref(), Some(*id))?;
            let (state, facts, lineage) = engine.load_session(*id)?;
            decide::propose(state, &facts, lineage, command)
        };
        self.worker
            .change(
                ActorKind::Model,
                "settings.propose",
                (self.session, command),
                decide,
                reply::card,
            )
            .await
    }

    /// Waits until the card is decided, expired or cancelled. Dropping the future leaves it open.
    pub async fn wait(&self, proposal: ProposalId) -> Result<Card, Error> {
        cards::wait(&self.worker, proposal, Some(self.session)).await
    }

    /// Withdraws a card.
    pub async fn cancel(&self, proposal: ProposalId) -> Result<Card, Error> {
        cards::cancel(&self.worker, proposal, Some(self.session)).await
    }
}

pub(super) async fn end_session(
    worker: &WorkerHandle,
    actor: ActorKind,
    session: SessionId,
) -> Result<SessionState, Error> {
    let decide = |engine: &mut Engine, &id: &SessionId| {
        let (state, _, lineage) = engine.load_session(id)?;
        decide::end(state, lineage)
    };
    worker.change(actor, "session.end", session, decide, reply::session).await
}

fn target_for_model(
    engine: &mut Engine,
    id: SessionId,
    named: Option<&Target>,
) -> Result<Target, Error> {
    let (_, _, lineage) = engine.load_session(id)?;
    decide::target_for_model(&lineage.session().target, named)
}
