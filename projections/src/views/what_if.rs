//! Judging past actions again under other settings, another mode or another profile.

use std::path::PathBuf;

use assent_core::base::{is_abridged, is_cut};
use assent_core::gate::{Ruling, judge_again};
use assent_core::model::{
    Config, DecidingRule, Event, Lineage, LoggedEvent, Receipt, Requirement, RiskTier, RuleList,
    Session, Sessions, WholeState,
};
use assent_core::policy::OwnSettings;
use assent_core::settings::TargetFiles;
use assent_core::{Error, Seq, SessionId, Target, Verdict};
use serde::Serialize;

use super::suppositions::{SupposedFile, Suppositions};

/// A past verdict that would have differed, or that cannot be judged again for certain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct VerdictChange {
    /// The receipt.
    pub seq: Seq,
    /// Its session.
    pub session: SessionId,
    /// Its action.
    pub action: String,
    /// The verdict that was given.
    pub was: Verdict,
    /// What today's rules give with nothing supposed, where earlier rules gave another verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub today: Option<Verdict>,
    /// The verdict that would have been. `None` if masking or truncation leaves it undecidable.
    pub would: Option<Verdict>,
    /// The rule that would have decided.
    pub rule: Option<String>,
}

/// Judges receipts by today's rules, with and without some suppositions.
pub struct WhatIf {
    suppositions: Suppositions,
    /// The config under the suppositions. It was made for one project, at each target's last change.
    supposed: Config,
    supposed_at: Option<(PathBuf, Vec<Seq>)>,
    /// The config at the log's head, for a profile that was defined after the receipt.
    pub latest: Config,
    pub judged: u64,
}

/// What the gate would have said.
struct SupposedRuling {
    verdict: Verdict,
    tier: RiskTier,
    rule: DecidingRule,
}

impl WhatIf {
    /// Each is `KEY=VALUE`, `KEY+=ITEM`, `KEY=` to unset, `mode=NAME` or `profile=NAME`.
    pub fn new(suppositions: &[String], target: &Target) -> Result<Self, Error> {
        Ok(Self {
            suppositions: Suppositions::read(suppositions, target)?,
            supposed: Config::default(),
            supposed_at: None,
            latest: Config::default(),
            judged: 0,
        })
    }

    /// Supposes too that a project's file had been this one, and trusted. With no project, that every one's had.
    pub fn with_project_file(
        mut self,
        file: &TargetFiles,
        project: Option<Target>,
    ) -> Result<Self, Error> {
        self.suppositions.project_file = Some(SupposedFile::read(file, project)?);
        Ok(self)
    }

    pub fn names_custom_profile(&self) -> bool {
        self.suppositions.name_custom_profile()
    }

    /// `None` unless the event is a receipt whose verdict would or might have differed.
    pub fn judge(
        &mut self,
        before: &WholeState,
        logged: &LoggedEvent,
    ) -> Result<Option<VerdictChange>, Error> {
        let (Event::ActionChecked(receipt), Some(session)) = (&logged.event, logged.session) else {
            return Ok(None);
        };
        self.judged += 1;
        let config = &before.state.config;
        let lineage = before.sessions.lineage(session)?;
        let unchanged = judge_again(config, lineage, receipt);
        let is_faithful = !receipt.lossy || unchanged.rule == receipt.rule;
        let today = if is_faithful { unchanged.verdict } else { receipt.verdict };

        let supposed = self.suppose(config, lineage, receipt)?;
        // What stops an action on the part that was kept stops it whatever the rest was.
        let is_certain = !receipt.lossy
            || supposed.tier >= RiskTier::DenyRule
            || is_faithful
                && !self.rests_on_lost_text(
                    OwnSettings::of_session(config, lineage.session()),
                    receipt,
                    supposed.tier,
                );
        if is_certain && supposed.verdict == today {
            return Ok(None);
        }
        Ok(Some(VerdictChange {
            seq: logged.seq,
            session,
            action: receipt.action.to_string(),
            was: receipt.verdict,
            today: if today == receipt.verdict { None } else { Some(today) },
            would: if is_certain { Some(supposed.verdict) } else { None },
            rule: if is_certain { Some(supposed.rule.to_string()) } else { None },
        }))
    }

    /// Levels look only at what kind of command a part is. Rules and scopes look at text, which may be masked or cut.
    fn rests_on_lost_text(
        &self,
        settings: OwnSettings<'_>,
        receipt: &Receipt,
        tier: RiskTier,
    ) -> bool {
        let rules_may_vouch = tier != RiskTier::OutOfBounds
            && [RuleList::Allow, RuleList::ReadOnly]
                .iter()
                .any(|&list| !settings.rules(list).is_empty());
        let is_unclear = |requirement: &Requirement<_>| {
            let text = requirement.subject().unwrap_or_default();
            if requirement.is_command() {
                is_cut(text) && rules_may_vouch
            } else {
                is_abridged(text)
            }
        };
        self.suppositions.change_a_list()
            || receipt.requirements_dropped
            || receipt.requirements.iter().any(is_unclear)
    }

    fn suppose(
        &mut self,
        real: &Config,
        lineage: Lineage<'_>,
        receipt: &Receipt,
    ) -> Result<SupposedRuling, Error> {
        let workspace = &lineage.session().workspace;
        let changes = real.targets.values().map(|target| target.since).collect();
        let now = Some((workspace.covered_root().to_owned(), changes));
        if self.supposed_at != now {
            self.supposed = self.suppositions.config(real, workspace);
            self.supposed_at = now;
        }
        let was = lineage.root().posture();
        let posture = self
            .suppositions
            .posture(&self.supposed, &was)
            .or_else(|_| self.suppositions.posture(&self.latest, &was))?;

        let mut sessions = Sessions::default();
        let members: Vec<_> = lineage.members().collect();
        for member in members.into_iter().rev() {
            // Only the root's posture counts.
            sessions.insert(Session {
                mode: posture.mode,
                profile: posture.profile.clone(),
                ..member.clone()
            });
        }
        let Ruling { verdict, tier, rule, .. } =
            judge_again(&self.supposed, sessions.lineage(lineage.id())?, receipt);
        Ok(SupposedRuling { verdict, tier, rule })
    }
}
