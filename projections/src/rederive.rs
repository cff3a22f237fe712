//! Deriving each recorded tag and verdict again, from the state just before it.

use assent_core::event::{Event, Logged};
use assent_core::gate::{Receipt, Ruling, judge};
use assent_core::permissions::effective;
use assent_core::secrets::MASK;
use assent_core::state::State;
use assent_core::{Error, Seq, SessionId};
use serde::Serialize;

/// What a replay checked, and where it stopped.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Replayed {
    /// How many events were folded.
    pub events: u64,
    /// How many tags were derived again and matched.
    pub tags: u64,
    /// How many verdicts were.
    pub verdicts: u64,
    /// How many verdicts rest on text that was masked or cut, and could not be derived from what is left.
    pub undecidable: u64,
    /// The first thing that did not match.
    pub difference: Option<Mismatch>,
}

/// A recorded tag or verdict that the rules do not give.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Mismatch {
    /// The event that recorded it.
    pub seq: Seq,
    /// What the event says.
    pub recorded: String,
    /// What the rules give.
    pub derived: String,
}

pub(crate) fn rejudge(state: &State, id: SessionId, receipt: &Receipt) -> Result<Ruling, Error> {
    let (session, question) =
        (state.session(id)?, receipt.question.as_ref().map(|(_, id)| id.as_str()));
    Ok(judge(state, session, &effective(state, session)?, &receipt.needs, question))
}

impl Replayed {
    /// Checks one event against the state before it.
    #[doc(hidden)]
    pub fn check(&mut self, state: &State, logged: &Logged) -> Result<(), Error> {
        self.events += 1;
        let Some(id) = logged.session else { return Ok(()) };
        let mismatch = |recorded, derived| Some(Mismatch { seq: logged.seq, recorded, derived });
        let tag = match &logged.event {
            Event::TurnBegan(began) => &began.tag,
            Event::TagRenewed(renewal) => &renewal.tag,
            Event::ActionChecked(receipt) => {
                let Ruling { verdict, rule, .. } = rejudge(state, id, receipt)?;
                if verdict == receipt.verdict
                    && (rule == receipt.rule.as_str() || receipt.rule.as_str().contains(MASK))
                {
                    self.verdicts += 1;
                } else if receipt.lossy {
                    self.undecidable += 1;
                } else {
                    self.difference = mismatch(
                        format!("{} ({})", receipt.verdict, receipt.rule),
                        format!("{verdict} ({rule})"),
                    );
                    return Ok(());
                }
                let Some(tag) = &receipt.tag else { return Ok(()) };
                tag
            }
            _ => return Ok(()),
        };
        match effective(state, state.session(id)?)?.tag() {
            derived if derived == *tag => self.tags += 1,
            derived => self.difference = mismatch(tag.clone(), derived),
        }
        Ok(())
    }
}
