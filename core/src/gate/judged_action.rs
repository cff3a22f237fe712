//! What confinement adds to a verdict: whether the call gets the network, and the offer to confine it.

use super::findings::Findings;
use super::table::Table;
use super::{Ruling, judge};
use crate::model::{
    Config, DecidingRule, Lineage, Network, Requirement, RiskTier, RuleList, Verdict,
};
use crate::policy::{OwnSettings, Permissions};
use crate::shell::CommandEffect;

/// An action that has been judged.
pub(crate) struct JudgedAction<'a> {
    pub(crate) config: &'a Config,
    pub(crate) lineage: Lineage<'a>,
    pub(crate) permissions: &'a Permissions,
    pub(crate) requirements: &'a [Requirement<String>],
    pub(crate) ruling: &'a Ruling<'a>,
}

impl JudgedAction<'_> {
    /// Whether it has the network if it runs. Under `ask`, being confined earns a command nothing:
    /// a person, a rule or the gate's own tables must vouch for it.
    pub(crate) fn gets_network(&self) -> bool {
        let level = self.permissions.capabilities.network;
        if level != Network::Ask {
            return level == Network::Allowed;
        }
        match (self.ruling.verdict, &self.ruling.rule) {
            (Verdict::Deny, _) => false,
            // The host's prompt or rule lets it run, which says something of the network only if the text does.
            (Verdict::Ask, DecidingRule::LeftToHost(_)) => self.needs_network(),
            (Verdict::Ask, _) | (Verdict::Allow, DecidingRule::Remembered(_)) => true,
            (Verdict::Allow, _) => self.is_vouched_for() && !self.is_planners_local_read(),
        }
    }

    /// Whether Assent stopped it only for being unproven, so that it would pass confined.
    pub(crate) fn would_pass_confined(&self) -> bool {
        if self.ruling.rule != DecidingRule::Tier(RiskTier::Unproven) {
            return false;
        }
        let confined = with_confinement(self.requirements, true);
        judge(self.config, self.lineage, self.permissions, &confined, None).verdict
            == Verdict::Allow
    }

    fn needs_network(&self) -> bool {
        self.requirements.iter().any(Requirement::needs_network)
    }

    /// What runs with the network sees nothing that a planner has built without it, as that could
    /// stand in for a known program. So `ls` and `cat`, which have no use for it, go without.
    fn is_planners_local_read(&self) -> bool {
        let is_local = |requirement: &Requirement<String>| match requirement {
            Requirement::Run { effect, .. } => {
                matches!(effect, CommandEffect::ReadOnly | CommandEffect::NamedWrites)
            }
            other => !other.needs_network(),
        };
        !self.permissions.write_area().is_for_building() && self.requirements.iter().all(is_local)
    }

    fn is_vouched_for(&self) -> bool {
        let session = self.lineage.session();
        let unconfined = with_confinement(self.requirements, false);
        let settings = OwnSettings::of_session(self.config, session);
        let table = Table::new(&session.workspace, settings, self.permissions, &unconfined);
        let findings = Findings::of(table, &unconfined).by_requirement;
        unconfined.iter().zip(findings).all(|(requirement, finding)| {
            let Requirement::Run { effect, .. } = requirement else { return true };
            let is_known = effect.only_reads() || *effect == CommandEffect::NamedWrites;
            let has_rule = finding
                .rule
                .is_some_and(|rule| matches!(rule.list, RuleList::Allow | RuleList::ReadOnly));
            // A builder's command that needs the network gets no help from confinement, so it passed on its own merits.
            let passed_as_it_is = self.needs_network() && finding.tier < RiskTier::Unproven;
            is_known || has_rule || passed_as_it_is
        })
    }
}

fn with_confinement(
    requirements: &[Requirement<String>],
    is_confined: bool,
) -> Vec<Requirement<String>> {
    let mut requirements = requirements.to_vec();
    for requirement in &mut requirements {
        if let Requirement::Run { confined, .. } = requirement {
            *confined = is_confined;
        }
    }
    requirements
}
