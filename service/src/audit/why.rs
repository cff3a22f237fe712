//! The causes of an event, and theirs.

use std::collections::BTreeSet;
use std::ops::ControlFlow::Continue;

use assent_core::event::{Event as Decoded, Logged, Started};
use assent_core::{Error, Seq, Verdict};
use assent_projections::{Link, RuleOrigins, grounds, links};
use serde::Serialize;

use super::{Audit, Event};

/// A chain of undo and redo can be as long as the log.
const DEEPEST: usize = 8;
pub(super) const ANSWERED: &str = "it was answered by";

/// An event and what it rests on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "rpc", derive(schemars::JsonSchema))]
pub struct Why {
    /// How it bears on the event above it. Empty at the top.
    pub relation: String,
    /// The event.
    pub event: Event,
    /// Its own causes. Those of an event that comes up again are not repeated.
    pub causes: Vec<Why>,
}

impl Audit {
    /// The causes of an event. For a verdict: what set its rule and permissions, who approved that,
    /// on which card and for what stated reason, and how the person answered.
    pub fn why(&self, seq: Seq) -> Result<Why, Error> {
        let logged = self.logged(seq)?;
        let (mut rules, mut first) = (RuleOrigins::default(), Vec::new());
        self.walk(Some(seq), |state, next| {
            rules.follow(state);
            if next.seq == seq {
                first = grounds(state, &rules, next)?;
            }
            Ok(Continue(()))
        })?;
        // Damage after the event must not hide its causes, nor pass for the truth.
        if let (Decoded::ActionChecked(receipt), Some(session)) = (&logged.event, logged.session)
            && receipt.verdict == Verdict::Ask
            && let Ok(Some((answer, _))) = self.answer(session, seq)
        {
            let doubt = self
                .follow(Some(answer.0), |_| Ok(()))
                .err()
                .map(|damage| format!(" (not to be trusted: {damage})"));
            first.push((format!("{ANSWERED}{}", doubt.unwrap_or_default()), answer));
        }
        let causes =
            self.explain_all(self.direct_causes(&logged, first)?, &mut BTreeSet::from([seq]), 0)?;
        Ok(Why { relation: String::new(), event: self.event(seq)?, causes })
    }

    /// Adds to an event's `grounds` the causes that need no state.
    pub(super) fn direct_causes(
        &self,
        logged: &Logged,
        mut grounds: Vec<Link>,
    ) -> Result<Vec<Link>, Error> {
        if let Decoded::SessionStarted(Started { fork: Some(fork), .. }) = &logged.event {
            let source = self.state_at(fork.at)?.session(fork.source)?.clone();
            grounds
                .push((format!("it copied the mode {}, set by", source.mode), source.mode_since));
            grounds.push((
                format!("it copied the profile {}, set by", source.profile.name),
                source.profile_since,
            ));
        }
        Ok([grounds, self.approvals(logged)?, links(logged)].concat())
    }

    pub(super) fn explain_all(
        &self,
        direct: Vec<Link>,
        seen: &mut BTreeSet<Seq>,
        depth: usize,
    ) -> Result<Vec<Why>, Error> {
        let fresh: Vec<_> =
            direct.iter().map(|(_, seq)| seen.insert(*seq) && depth < DEEPEST).collect();
        let explain = |((relation, seq), fresh): (Link, bool)| {
            let mut causes = Vec::new();
            if fresh {
                let logged = self.logged(seq)?;
                let (named, mut own) = (links(&logged), self.direct_causes(&logged, vec![])?);
                own.retain(|link| !(named.contains(link) && seen.contains(&link.1)));
                causes = self.explain_all(own, seen, depth + 1)?;
            }
            Ok(Why { relation, event: self.event(seq)?, causes })
        };
        direct.into_iter().zip(fresh).map(explain).collect()
    }

    /// A write's decision and confirmations, which are appended right before its intent.
    fn approvals(&self, logged: &Logged) -> Result<Vec<Link>, Error> {
        let (intent, cause) = match &logged.event {
            Decoded::SettingsApplied(done)
            | Decoded::SettingsUndone(done)
            | Decoded::SettingsRedone(done) => (done.intent, &done.cause),
            Decoded::WriteBegan(intent) => (logged.seq, &intent.cause),
            _ => return Ok(vec![]),
        };
        let mut found = Vec::new();
        for seq in (1..intent.0).rev().map(Seq) {
            match self.logged(seq)?.event {
                Decoded::RowConfirmed(_) => found.push(("confirmed by".to_owned(), seq)),
                Decoded::ProposalDecided(closing)
                    if *cause
                        == (assent_core::event::Cause::Proposal { proposal: closing.proposal }) =>
                {
                    found.push(("approved by".to_owned(), seq));
                }
                _ => break,
            }
        }
        Ok(found)
    }
}
