//! Who makes a request, and the handles that they may have.

use assent_core::{Card, CardStatus, Code, Error, ProposalId, SessionId};
use tokio::sync::watch;

use super::envelope::Failure;
use crate::api::{Agent, Person};
use crate::engine::Engine;
use crate::log::{Audit, Query};

pub(crate) struct Caller {
    /// A method reaches it only through [`Caller::person`] and [`Caller::agent`].
    handle: Person,
    /// For an agent's token, the session whose family it may act for.
    bound: Option<SessionId>,
    request: Option<String>,
    /// Changes when the door closes, which ends a wait.
    closed: watch::Receiver<()>,
    /// What the caller has subscribed to, for the door to send.
    pub(super) subscription: Option<Query>,
}

fn denied() -> Error {
    let message = "an agent's token is good only for agent methods on its own session and that \
        session's descendants";
    Error::new(Code::Denied, message).with_hint("the person's token can do the rest")
}

impl Caller {
    pub(crate) fn new(
        handle: Person,
        bound: Option<SessionId>,
        closed: watch::Receiver<()>,
    ) -> Self {
        Self { handle, bound, request: None, closed, subscription: None }
    }

    pub(super) async fn masked(&self, failure: Failure) -> Failure {
        failure.masked_by(&self.handle).await
    }

    pub(super) fn name_request(&mut self, request: Option<String>) {
        // An agent must not be able to use up another caller's ids.
        self.request = match (request, self.bound) {
            (Some(id), Some(session)) => Some(format!("{session}/{id}")),
            (request, _) => request,
        };
    }

    pub(super) fn person(&self) -> Result<Person, Error> {
        if self.bound.is_some() {
            return Err(denied());
        }
        Ok(match &self.request {
            Some(id) => self.handle.with_request_id(id),
            None => self.handle.clone(),
        })
    }

    /// A session that does not exist is refused as any other outside the family is.
    pub(super) async fn agent(&self, session: SessionId) -> Result<Agent, Error> {
        if let Some(root) = self.bound
            && root != session
            && !self.is_within(session, root).await?
        {
            return Err(denied());
        }
        let agent = self.handle.agent(session);
        Ok(match &self.request {
            Some(id) => agent.with_request_id(id),
            None => agent,
        })
    }

    async fn is_within(&self, session: SessionId, root: SessionId) -> Result<bool, Error> {
        let look = move |engine: &mut Engine| {
            let (_, _, lineage) = engine.find_session(Some(session))?;
            Ok(lineage.is_some_and(|lineage| lineage.is_within(root)))
        };
        self.handle.worker.read(look).await
    }

    /// The agent for a method whose session may be left out. An agent's token then stands for its own.
    pub(super) async fn agent_if(
        &self,
        session: Option<SessionId>,
    ) -> Result<Option<Agent>, Error> {
        match session.or(self.bound) {
            Some(session) => self.agent(session).await.map(Some),
            None => Ok(None),
        }
    }

    /// A card, and the agent whose it is.
    pub(super) async fn card(&self, proposal: ProposalId) -> Result<(Card, Agent), Error> {
        let card =
            self.handle.worker.read(move |engine: &mut Engine| engine.card(proposal, None)).await;
        let card = card.map_err(|error| {
            if self.bound.is_some() && error.code() == Code::UnknownProposal {
                denied()
            } else {
                error
            }
        })?;
        self.agent(card.session).await.map(|agent| (card, agent))
    }

    pub(super) async fn wait_for_card(&self, proposal: ProposalId) -> Result<Card, Error> {
        let (card, agent) = self.card(proposal).await?;
        if card.status != CardStatus::Pending {
            return Ok(card);
        }
        match self.until_closed(agent.wait(proposal)).await {
            // The request that decides it may have been the last to come in.
            Err(closed) => {
                let (card, _) = self.card(proposal).await?;
                if card.status == CardStatus::Pending { Err(closed) } else { Ok(card) }
            }
            decided => decided,
        }
    }

    pub(super) async fn until_closed<T>(
        &self,
        wait: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let mut closed = self.closed.clone();
        let stopped = Error::new(Code::Closed, "the server stopped during the wait")
            .with_hint("nothing was cancelled; wait again");
        tokio::select! {
            result = wait => result,
            _ = closed.changed() => Err(stopped),
        }
    }

    /// Reads the log on a thread and a connection of its own, so that no decision waits for it.
    pub(crate) async fn audit<T: Send + 'static>(
        &self,
        read: impl FnOnce(Audit) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let home = self.person()?.home().to_owned();
        let reading = tokio::task::spawn_blocking(move || read(Audit::open_at(&home)?));
        reading.await.map_err(|_| Error::new(Code::Io, "reading the log failed"))?
    }
}
