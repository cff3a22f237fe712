//! Reads that both handles offer.

use assent_core::settings::Reader;
use assent_core::{Card, Error, ProposalId, Seq, SessionId, Target, unknown_proposal};

use super::Engine;

impl Engine {
    /// Looks at a target's settings as they are now, or as the log had them at a position.
    pub(crate) fn read_settings<T>(
        &mut self,
        target: &Target,
        at: Option<Seq>,
        look: impl FnOnce(Reader<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.observe(target)?;
        if at.is_some() {
            // Folding to a position may be long, and needs no lock.
            self.end()?;
        }
        let facts = self.facts();
        let governed = facts.planner(&self.state, target)?.governed;
        self.at(at, |state| {
            look(Reader {
                state,
                governed,
                live: (at.is_none() && !self.imported).then_some(facts.masker),
            })
        })
    }

    /// A card, open or closed. With an `owner`, another session's card does not exist.
    pub(crate) fn card(&mut self, id: ProposalId, owner: Option<SessionId>) -> Result<Card, Error> {
        self.expire()?;
        let card = match self.state.proposals.get(&id.0) {
            Some((session, made)) => Card::pending(id.0, *session, made),
            None => self.audit.card(id, Some(self.state.seq))?,
        };
        if owner.is_none_or(|owner| owner == card.session) {
            Ok(card)
        } else {
            Err(unknown_proposal(id))
        }
    }
}
