//! One card, from its proposal to its outcome.

use assent_core::model::{Event, LoggedEvent, WriteCause};
use assent_core::{Card, CardStatus};

#[derive(Debug)]
pub struct CardFold {
    pub card: Card,
    /// The decision is in, and its write may follow.
    decided: bool,
}

impl CardFold {
    /// `None` unless the event made a proposal.
    pub fn new(made: &LoggedEvent) -> Option<Self> {
        let Event::ProposalMade(proposal) = &made.event else { return None };
        Some(Self { card: Card::pending(made.seq, made.session?, proposal), decided: false })
    }

    /// Takes the next event of the card's session. Returns false once no later one can change the card.
    pub fn fold(&mut self, logged: &LoggedEvent) -> bool {
        let card = &mut self.card;
        match &logged.event {
            Event::ProposalDecided(closing) if closing.proposal == card.proposal => {
                card.status = CardStatus::Decided;
                card.seq = logged.seq;
                self.decided = true;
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
                if applied.cause == (WriteCause::Proposal { proposal: card.proposal }) =>
            {
                for row in &mut card.rows {
                    if let Some(written) =
                        applied.rows.iter().find(|written| written.key == row.key)
                    {
                        row.outcome = written.outcome;
                    }
                }
                self.close(CardStatus::Decided, logged)
            }
            Event::RowConfirmed(_) | Event::WriteBegan(_) => true,
            _ => !self.decided,
        }
    }

    fn close(&mut self, status: CardStatus, logged: &LoggedEvent) -> bool {
        self.card.status = status;
        self.card.seq = logged.seq;
        false
    }
}
