//! Suggesting rules from what the person keeps approving, and offering them as cards.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow::Continue;
use std::path::Path;

use assent_core::model::{LoggedEvent, WholeState, Workspace};
use assent_core::policy::OwnSettings;
use assent_core::{Card, Change, Code, Error, RuleList, Seq, SuggestRules, Target, view};
use assent_projections::views::{Approvals, Destination, Suggestion};
use chrono::{DateTime, TimeDelta, Utc};
use itertools::Itertools;
use serde::Serialize;

use super::Person;
use super::rules::allowed_by_claude;
use crate::engine::Engine;
use crate::log::Indexed;

const USUAL_SPAN: TimeDelta = TimeDelta::days(30);

/// The rules that would spare the person a question.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "rpc", derive(schemars::JsonSchema))]
pub struct SuggestedRules {
    /// The most often approved first.
    pub suggestions: Vec<Suggestion>,
    /// A pending card for each program whose lists they are for. A dry run has none.
    pub cards: Vec<Card>,
    /// A line for each of Claude Code's settings files whose rules could not be read.
    pub warnings: Vec<String>,
}

impl Person {
    /// Finds narrow rules for what was approved again and again, and opens cards that would add them.
    pub async fn suggest_rules(&self, command: SuggestRules) -> Result<SuggestedRules, Error> {
        let (home, since) = (self.home().to_owned(), command.since);
        let (mut suggestions, warnings) =
            self.worker.read(move |engine| suggest(engine, &home, since)).await?;
        if let Some(only) = &command.only {
            keep_only(&mut suggestions, only)?;
        }
        let mut cards = Vec::new();
        if command.dry_run != Some(true) {
            for target in suggestions.iter().map(|one| &one.target).sorted().dedup() {
                let theirs = suggestions.iter().filter(|one| one.target == *target);
                cards.push(self.card_for(target, theirs.collect()).await?);
            }
        }
        Ok(SuggestedRules { suggestions, cards, warnings })
    }

    /// One that is pending with just these rules serves again.
    async fn card_for(&self, target: &Target, theirs: Vec<&Suggestion>) -> Result<Card, Error> {
        let read = |engine: &mut Engine| {
            engine.expire_cards()?;
            Ok(view::pending_cards(engine.state()).collect_vec())
        };
        let wanted =
            theirs.iter().map(|one| (one.list.key(), one.rule.as_str())).sorted().collect_vec();
        let is_same = |card: &Card| {
            card.target == *target && card.reason.is_empty() && added_by(card) == wanted
        };
        if let Some(pending) = self.worker.read(read).await?.into_iter().find(is_same) {
            return Ok(pending);
        }
        let lists = wanted.chunk_by(|(one, _), (other, _)| one == other);
        let changes = lists.map(|list| Change::add(list[0].0, list.iter().map(|(_, rule)| *rule)));
        // Each card is a request of its own, and the one that is pending answers a repeat.
        let person = Self { worker: self.worker.with_request_id(None), ..*self };
        person.propose_rules("rules.suggest", target.clone(), changes.collect()).await
    }
}

/// Each item that a card would add to a list, after the list's key.
fn added_by(card: &Card) -> Vec<(&str, &str)> {
    let mut added = Vec::new();
    for row in &card.rows {
        let current = row.current.as_array().map_or(&[][..], Vec::as_slice);
        let new = row.new.as_array().into_iter().flatten().filter(|item| !current.contains(item));
        added.extend(new.filter_map(|item| Some((row.key.as_str(), item.as_str()?))));
    }
    added.sort();
    added
}

fn keep_only(suggestions: &mut Vec<Suggestion>, only: &[String]) -> Result<(), Error> {
    if let Some(rule) = only.iter().find(|rule| suggestions.iter().all(|one| one.rule != **rule)) {
        return Err(Error::new(
            Code::InvalidValue,
            format!("{rule:?} is not among the suggestions"),
        )
        .with_hint("`assent rules suggest --dry-run` lists them"));
    }
    suggestions.retain(|one| only.contains(&one.rule));
    Ok(())
}

/// The suggestions and the warnings.
fn suggest(
    engine: &mut Engine,
    home: &Path,
    since: Option<DateTime<Utc>>,
) -> Result<(Vec<Suggestion>, Vec<String>), Error> {
    engine.observe(&Target::own())?;
    // Reading the past may be long, and needs no lock.
    engine.end()?;
    let since = since.unwrap_or(engine.facts().now - USUAL_SPAN);
    let indexed = engine.audit.indexed()?.undamaged()?;

    let mut known = BTreeMap::new();
    let mut warnings = BTreeSet::new();
    let mut rules_in_force = |destination, workspace: &Workspace| {
        let read = || match destination {
            Destination::Claude => allowed_by_claude(home, workspace, &mut warnings),
            Destination::Own(list) => own_rules(engine, list, workspace),
        };
        known.entry((destination, workspace.path.clone())).or_insert_with(read).clone()
    };
    let mut approvals = Approvals::new(&mut rules_in_force)?;
    walk_since(&indexed, since, |before, logged| {
        approvals.fold(before, logged);
        Ok(())
    })?;

    let mut trials = approvals.finish()?;
    if !trials.is_empty() {
        walk_since(&indexed, since, |before, logged| {
            trials.iter_mut().try_for_each(|trial| trial.fold(before, logged))
        })?;
    }
    let suggestions = trials.into_iter().map(|trial| trial.suggestion).collect();
    let masker = engine.facts().masker;
    Ok((suggestions, warnings.iter().map(|warning| masker.mask(warning).to_string()).collect()))
}

fn own_rules(engine: &Engine, list: RuleList, workspace: &Workspace) -> Vec<String> {
    let settings = OwnSettings::in_workspace(&engine.state().config, &Target::own(), workspace);
    settings.rules(list).into_iter().map(String::from).collect()
}

fn walk_since(
    indexed: &Indexed<'_>,
    since: DateTime<Utc>,
    mut visit: impl FnMut(&WholeState, &LoggedEvent) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut past = indexed.past(indexed.position_before(since)?)?;
    past.walk(Some(Seq(indexed.head.seq)), |before, logged| {
        if logged.at >= since {
            visit(before, logged)?;
        }
        Ok(Continue(()))
    })
}
