//! One card, from its proposal to its outcome.

use assent_core::event::{Cause, Event, Logged};
use assent_core::{Card, CardStatus};

#[derive(Debug)]
pub struct CardFold {
    pub card: Card,
    /// The decision is in, and its write may follow.
    decided: bool,
}

impl CardFold {
    /// `None` unless the event made a proposal.
    pub fn new(made: &Logged) -> Option<Self> {
        let Event::ProposalMade(proposal) = &made.event else { return None };
        Some(Self { card: Card::pending(made.seq, made.session?, proposal), decided: false })
    }

    /// Takes the next event of the card's session. Returns false once no later one can change the card.
    pub fn fold(&mut self, logged: &Logged) -> bool {
        let card = &mut self.card;
        match &logged.event {
            Event::ProposalDecided(closing) if closing.proposal == card.proposal => {
                (card.status, card.seq, self.decided) = (CardStatus::Decided, logged.seq, true);
                for (row, decided) in card.rows.iter_mut().zip(&closing.rows) {
                    row.outcome = Some(decided.outcome);
                }
                true
            }
            Event::ProposalExpired(closing) if closing.proposal == card.proposal => {
                self.close(CardStatus::Expired, logged)
            }
            Event::ProposalCancelled(closing) if closing.proposal == card.proposal => {
                self.close(CardStatus::Cancelled, logged)
            }
            Event::SettingsApplied(applied)
                if applied.cause == (Cause::Proposal { proposal: card.proposal }) =>
            {
                for row in &mut card.rows {
                    row.outcome = applied
                        .rows
                        .iter()
                        .find(|written| written.key == row.key)
                        .map_or(row.outcome, |written| written.outcome);
                }
                self.close(CardStatus::Decided, logged)
            }
            Event::RowConfirmed(_) | Event::WriteBegan(_) => true,
            _ => !self.decided,
        }
    }

    fn close(&mut self, status: CardStatus, logged: &Logged) -> bool {
        (self.card.status, self.card.seq) = (status, logged.seq);
        false
    }
}
