//! The causes of an event, and theirs.

use std::collections::BTreeSet;

use assent_core::model::{Event as Decoded, LoggedEvent, SessionStart, WriteCause};
use assent_core::{Error, Seq, SessionId, Verdict};
use assent_projections::views::{Cause, Description, describe, grounds};
use serde::Serialize;

use super::{Audit, Event, Indexed};

/// A chain of undo and redo can be as long as the log.
const DEEPEST: usize = 8;
pub(super) const ANSWERED: &str = "it was answered by";

/// An event and what it rests on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "rpc", derive(schemars::JsonSchema), schemars(rename = "Why"))]
pub struct CauseTree {
    /// How it bears on the event above it. Empty at the top.
    pub relation: String,
    /// The event.
    pub event: Event,
    /// Its own causes. Those of an event that comes up again are not repeated.
    pub causes: Vec<CauseTree>,
}

impl Audit {
    /// The causes of an event. For a verdict: what set its rule and permissions, who approved that,
    /// on which card and for what stated reason, and how the person answered.
    pub fn why(&self, seq: Seq) -> Result<CauseTree, Error> {
        let logged = self.logged(seq)?;
        let description = describe(&logged);
        let indexed = self.indexed()?;
        let mut before = indexed.past(seq.previous())?;
        self.check_link(seq)?;
        for id in sessions_behind(&logged) {
            before.load(id)?;
        }
        let mut direct = grounds(&before.whole, &before.rules, &logged, &description)?;
        direct.extend(self.answer_to(&indexed, &logged));
        direct.extend(self.causes_without_state(&logged, &description)?);
        let causes = self.explain_all(direct, &mut BTreeSet::from([seq]), 0)?;
        Ok(CauseTree { relation: String::new(), event: self.event(seq)?, causes })
    }

    /// Damage after an ask must not hide its causes, nor pass for the truth.
    fn answer_to(&self, indexed: &Indexed<'_>, logged: &LoggedEvent) -> Option<Cause> {
        let Decoded::ActionChecked(receipt) = &logged.event else { return None };
        if receipt.verdict != Verdict::Ask {
            return None;
        }
        let (answer, _) = self.answer(logged.session?, logged.seq).ok()??;
        let damage_before = if answer.0 > indexed.head.seq { indexed.damage.clone() } else { None };
        let relation = match damage_before.or_else(|| self.check_link(answer).err()) {
            None => ANSWERED.to_owned(),
            Some(damage) => format!("{ANSWERED} (not to be trusted: {damage})"),
        };
        Some(Cause::new(relation, answer))
    }

    /// What a fork copied, who agreed to a write, and the events that the event itself names.
    pub(super) fn causes_without_state(
        &self,
        logged: &LoggedEvent,
        description: &Description<'_>,
    ) -> Result<Vec<Cause>, Error> {
        let mut causes = Vec::new();
        if let Decoded::SessionStarted(SessionStart { fork: Some(fork), .. }) = &logged.event {
            let indexed = self.indexed()?;
            let mut then = indexed.past(fork.at)?;
            then.load(fork.source)?;
            let source = then.whole.sessions.lineage(fork.source)?.session();
            let mode = source.mode;
            let profile = &source.profile.name;
            causes
                .push(Cause::new(format!("it copied the mode {mode}, set by"), source.mode_since));
            causes.push(Cause::new(
                format!("it copied the profile {profile}, set by"),
                source.profile_since,
            ));
        }
        if let Decoded::WriteBegan(intent) = &logged.event {
            causes.extend(self.approvals(logged.seq, &intent.cause)?);
        } else if let Some(outcome) = logged.event.write_outcome() {
            causes.extend(self.approvals(outcome.intent, &outcome.cause)?);
        }
        causes.extend_from_slice(&description.causes);
        Ok(causes)
    }

    /// A write's decision and confirmations, which are appended right before its intent.
    fn approvals(&self, intent: Seq, cause: &WriteCause) -> Result<Vec<Cause>, Error> {
        let mut found = Vec::new();
        for seq in (1..intent.0).rev().map(Seq) {
            match (self.logged(seq)?.event, cause) {
                (Decoded::RowConfirmed(_), _) => found.push(Cause::new("confirmed by", seq)),
                (Decoded::ProposalDecided(closing), WriteCause::Proposal { proposal })
                    if closing.proposal == *proposal =>
                {
                    found.push(Cause::new("approved by", seq))
                }
                _ => break,
            }
        }
        Ok(found)
    }

    /// An event is explained where it first comes up, nearest to the top.
    pub(super) fn explain_all(
        &self,
        causes: Vec<Cause>,
        seen: &mut BTreeSet<Seq>,
        depth: usize,
    ) -> Result<Vec<CauseTree>, Error> {
        let are_new: Vec<bool> = causes.iter().map(|cause| seen.insert(cause.seq)).collect();
        let mut trees = Vec::new();
        for (Cause { relation, seq }, is_new) in causes.into_iter().zip(are_new) {
            let causes = if is_new && depth < DEEPEST {
                self.explain(seq, seen, depth + 1)?
            } else {
                Vec::new()
            };
            trees.push(CauseTree { relation, event: self.event(seq)?, causes });
        }
        Ok(trees)
    }

    fn explain(
        &self,
        seq: Seq,
        seen: &mut BTreeSet<Seq>,
        depth: usize,
    ) -> Result<Vec<CauseTree>, Error> {
        let logged = self.logged(seq)?;
        let description = describe(&logged);
        let mut causes = self.causes_without_state(&logged, &description)?;
        causes.retain(|cause| !(description.causes.contains(cause) && seen.contains(&cause.seq)));
        self.explain_all(causes, seen, depth)
    }
}

/// The sessions whose state before an event bears on it.
fn sessions_behind(logged: &LoggedEvent) -> Vec<SessionId> {
    match &logged.event {
        Decoded::SessionStarted(start) => {
            start.parent.into_iter().chain(start.fork.map(|fork| fork.source)).collect()
        }
        _ => logged.session.into_iter().collect(),
    }
}
