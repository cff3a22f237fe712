//! The start and end of a turn, and the tag that a model is given.

use super::Decision;
use crate::base::{Digest, Error};
use crate::files::notice_for_model;
use crate::model::{Event, Lineage, RulesVersion, State, TagRenewal, TurnEnd, TurnStart};
use crate::policy::effective;

pub fn begin_turn(
    state: &State,
    lineage: Lineage<'_>,
    title: Option<Digest>,
) -> Result<Decision, Error> {
    let notice = notice_for_model(lineage.session());
    let start = TurnStart { notice, title, ..next_turn(state, lineage)? };
    Ok(Decision::of(lineage.id(), Event::TurnBegan(start)))
}

/// Opens the last turn again, for a model that its host has woken. If there has been none, it begins the first.
pub fn go_on_with_turn(state: &State, lineage: Lineage<'_>) -> Result<Decision, Error> {
    let session = lineage.session();
    let mut start = TurnStart { notice: notice_for_model(session), ..next_turn(state, lineage)? };
    if session.turn > 0 {
        (start.turn, start.goes_on) = (session.turn, true);
    }
    Ok(Decision::of(lineage.id(), Event::TurnBegan(start)))
}

/// A turn of a model that has only the settings tool.
pub fn begin_settings_turn(state: &State, lineage: Lineage<'_>) -> Result<Decision, Error> {
    let start = TurnStart { settings_only: true, ..next_turn(state, lineage)? };
    Ok(Decision::of(lineage.id(), Event::TurnBegan(start)))
}

fn next_turn(state: &State, lineage: Lineage<'_>) -> Result<TurnStart, Error> {
    Ok(TurnStart {
        turn: lineage.running()?.turn + 1,
        tag: effective(&state.config, lineage).tag(),
        rules_version: RulesVersion::CURRENT,
        notice: None,
        settings_only: false,
        title: None,
        goes_on: false,
    })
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
