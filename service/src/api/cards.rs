//! Waiting for a card and withdrawing one, which both handles offer. With an `owner`, only its cards exist.

use assent_core::{ActorKind, Card, CardStatus, Error, ProposalId, SessionId, decide};

use super::{POLL, reply};
use crate::engine::{Engine, WorkerHandle};

pub(super) async fn wait(
    worker: &WorkerHandle,
    proposal: ProposalId,
    owner: Option<SessionId>,
) -> Result<Card, Error> {
    loop {
        let card = worker.read(move |engine| engine.card(proposal, owner)).await?;
        if card.status != CardStatus::Pending {
            return Ok(card);
        }
        tokio::time::sleep(POLL).await;
    }
}

pub(super) async fn cancel(
    worker: &WorkerHandle,
    proposal: ProposalId,
    owner: Option<SessionId>,
) -> Result<Card, Error> {
    let decide = |engine: &mut Engine, &(proposal, owner): &(ProposalId, Option<SessionId>)| {
        engine.card(proposal, owner)?;
        decide::cancel_card(engine.state(), proposal)
    };
    worker.change(ActorKind::Host, "proposal.cancel", (proposal, owner), decide, reply::card).await
}
