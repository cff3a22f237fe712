//! Recording the tag that a model is given.

use super::Decision;
use crate::base::Error;
use crate::model::{Event, Lineage, RulesVersion, State, TagRenewal, TurnStart};
use crate::policy::effective;

pub fn begin_turn(state: &State, lineage: Lineage<'_>) -> Result<Decision, Error> {
    let session = lineage.running()?;
    let tag = effective(&state.config, lineage).tag();
    let start = TurnStart { turn: session.turn + 1, tag, rules_version: RulesVersion::CURRENT };
    Ok(Decision::of(session.id, Event::TurnBegan(start)))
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
