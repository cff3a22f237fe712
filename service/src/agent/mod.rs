mod gate;
mod tool;

use std::time::Duration;

use assent_core::{
    Card, CardStatus, Error, ProposalId, Propose, Seq, SessionId, SessionState, Setting, Target,
    Turn, Who, decide,
};

pub use gate::Spawned;
#[cfg(any(feature = "mcp", feature = "model"))]
pub(crate) use tool::Begun;
#[cfg(feature = "mcp")]
pub(crate) use tool::{Call, shown};

use crate::engine::Engine;
use crate::reply;
use crate::worker::Link;

/// How often a waiting call looks for another process's answer.
const POLL: Duration = Duration::from_millis(40);

/// The handle for what a model may do in one session. Nothing that it offers raises a permission.
///
/// Its [`SessionState`]s are for the host. Show the model only the tag and the results of
/// [`Agent::settings_tool`], and a verdict's reason.
#[derive(Clone, Debug)]
pub struct Agent {
    pub(crate) link: Link,
    session: SessionId,
}

impl Agent {
    pub(crate) fn new(link: Link, session: SessionId) -> Self {
        Self { link, session }
    }

    /// The session that this handle is bound to.
    pub fn session(&self) -> SessionId {
        self.session
    }

    /// A handle for one request. Repeating the request gives the first result;
    /// using the id for other content is refused.
    pub fn with_request_id(&self, id: impl Into<String>) -> Self {
        Self { link: self.link.with_request(Some(id.into())), ..*self }
    }

    /// The session as the log has it now. This appends nothing.
    pub async fn state(&self) -> Result<SessionState, Error> {
        let id = self.session;
        self.link.read(move |engine| SessionState::of(&engine.state, id)).await
    }

    /// The session as it was after the event at `position`.
    pub async fn state_at(&self, position: Seq) -> Result<SessionState, Error> {
        let id = self.session;
        self.link
            .read(move |engine| engine.at(Some(position), |state| SessionState::of(state, id)))
            .await
    }

    /// The session as it was when a turn began, with that turn's exact tag.
    pub async fn state_at_turn(&self, turn: u32) -> Result<SessionState, Error> {
        let id = self.session;
        self.link.read(move |engine| engine.audit.at_turn(id, turn)).await
    }

    /// Records any outside edits, then a new turn. Its tag goes with the user's message, and stays there.
    pub async fn begin_turn(&self) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, &id: &SessionId| {
            engine.observe_for(None, Some(id))?;
            decide::begin_turn(&engine.state, id)
        };
        self.link.change(Who::Host, "turn.begin", self.session, decide, reply::session).await
    }

    /// Every turn with its recorded tag. A fork's list starts with those it inherited.
    pub async fn turns(&self) -> Result<Vec<Turn>, Error> {
        let id = self.session;
        let turns = self.link.read(move |engine| engine.audit.turns(id, usize::MAX)).await?;
        Ok(turns.into_iter().map(|(_, turn)| turn).collect())
    }

    /// Ends the session, and cancels its open cards.
    pub async fn end(&self) -> Result<SessionState, Error> {
        self.link
            .change(
                Who::Host,
                "session.end",
                self.session,
                |engine, &id| decide::end(&engine.state, id),
                reply::session,
            )
            .await
    }

    /// The settings that fit the words, best first. The target is the session's or `assent`.
    pub async fn search_settings(
        &self,
        query: impl Into<String>,
        target: Option<Target>,
    ) -> Result<Vec<Setting>, Error> {
        let (id, query) = (self.session, query.into());
        self.link
            .read(move |engine| {
                let target = decide::model_target(engine.state.session(id)?, target.as_ref())?;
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
        let (id, key) = (self.session, key.into());
        self.link
            .read(move |engine| {
                let target = decide::model_target(engine.state.session(id)?, target.as_ref())?;
                engine.read_settings(&target, at, |reader| reader.read(&key))
            })
            .await
    }

    /// Opens a card and returns it at once. No file is written.
    pub async fn propose(&self, command: Propose) -> Result<Card, Error> {
        let decide = |engine: &mut Engine, (id, command): &(SessionId, Propose)| {
            // A target out of the model's reach is not read; the decision refuses it.
            let target =
                decide::model_target(engine.state.session(*id)?, command.target.as_ref()).ok();
            engine.observe_for(target.as_ref(), Some(*id))?;
            decide::propose(&engine.state, &engine.facts(), *id, command)
        };
        self.link
            .change(Who::Model, "settings.propose", (self.session, command), decide, reply::card)
            .await
    }

    /// Waits until the card is decided, expired or cancelled. Dropping the future leaves it open.
    pub async fn wait(&self, proposal: ProposalId) -> Result<Card, Error> {
        wait(&self.link, proposal, Some(self.session)).await
    }

    /// Withdraws a card.
    pub async fn cancel(&self, proposal: ProposalId) -> Result<Card, Error> {
        cancel(&self.link, proposal, Some(self.session)).await
    }
}

pub(crate) async fn wait(
    link: &Link,
    proposal: ProposalId,
    owner: Option<SessionId>,
) -> Result<Card, Error> {
    loop {
        let card = link.read(move |engine| engine.card(proposal, owner)).await?;
        if card.status != CardStatus::Pending {
            return Ok(card);
        }
        tokio::time::sleep(POLL).await;
    }
}

pub(crate) async fn cancel(
    link: &Link,
    proposal: ProposalId,
    owner: Option<SessionId>,
) -> Result<Card, Error> {
    let decide = |engine: &mut Engine, &(proposal, owner): &(ProposalId, Option<SessionId>)| {
        engine.card(proposal, owner)?;
        decide::cancel(&engine.state, proposal)
    };
    link.change(Who::Host, "proposal.cancel", (proposal, owner), decide, reply::card).await
}
