//! The start and end of a turn, and the tag that a model is given.

use super::Decision;
use crate::base::Error;
use crate::files::notice_for_model;
use crate::model::{Event, Lineage, RulesVersion, State, TagRenewal, TurnEnd, TurnStart};
use crate::policy::effective;

pub fn begin_turn(state: &State, lineage: Lineage<'_>) -> Result<Decision, Error> {
    let session = lineage.running()?;
    let tag = effective(&state.config, lineage).tag();
    let start = TurnStart {
        turn: session.turn + 1,
        tag,
        rules_version: RulesVersion::CURRENT,
        notice: notice_for_model(session),
    };
    Ok(Decision::of(session.id, Event::TurnBegan(start)))
}

/// Its asks stay open: a person may answer one before the next turn begins.
pub fn end_turn(lineage: Lineage<'_>) -> Result<Decision, Error> {
    let session = lineage.running()?;
    Ok(Decision::of(session.id, Event::TurnEnded(TurnEnd { turn: session.turn })))
}

/// Records the current tag as given, if it is not the one that the model has.
pub fn renew_tag(state: &State, lineage: Lineage<'_>) -> Decision {
    let tag = effective(&state.config, lineage).tag();
    if tag == lineage.session().last_tag {
        return Decision::default();
    }
    let renewal = TagRenewal { tag, rules_version: RulesVersion::CURRENT };
    Decision::of(lineage.id(), Event::TagRenewed(renewal))
}
