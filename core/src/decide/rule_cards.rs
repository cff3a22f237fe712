//! A card that no model has asked for: with imported rules, or suggested ones.

use super::cards::proposal_of;
use super::{Decision, Facts, start};
use crate::base::{Error, SessionId, Target};
use crate::model::{Change, Event, NoData, StartSession, State, Workspace};

/// Every card has a session. This one's is over at once, as no model waits for the answer.
pub fn propose_rules(
    state: &State,
    facts: &Facts<'_>,
    session: SessionId,
    workspace: Workspace,
    target: &Target,
    changes: &[Change],
) -> Result<Decision, Error> {
    let proposal = proposal_of(state, facts, target.clone(), changes, "")?;
    let command = StartSession::new(&workspace.path);
    let mut decision = start(state, facts, session, workspace, &command)?;
    decision.push(session, Event::SessionEnded(NoData {}));
    decision.push(session, Event::ProposalMade(proposal));
    Ok(decision)
}
