//! Each requirement's tier: protected paths first, then deny rules, then the table. An allow or
//! read-only rule may lift that, but not past the company's ceilings, and an ask rule raises it.

use super::ListedRule;
use super::rulebook::Rulebook;
use super::table::{Finding, Table, finding, protection};
use crate::model::RiskTier::{AskRule, AtTheEdge, DenyRule, WantingConsent, WithinBounds};
use crate::model::{Requirement, RiskTier, RuleList};
use crate::policy::OwnSettings;

pub(super) struct Findings<'a> {
    /// For each requirement, with no ask rule counted.
    pub(super) by_requirement: Vec<Finding<'a>>,
    /// The first requirement that an ask rule is about, by its position.
    pub(super) ask: Option<(usize, Finding<'a>)>,
}

fn by_rule<'a>(tier: RiskTier, why: &'static str, rule: ListedRule<'a>) -> Finding<'a> {
    Finding { rule: Some(rule), ..finding(tier, why) }
}

impl<'a> Findings<'a> {
    pub(super) fn of<T: AsRef<str>>(table: Table<'a, '_>, requirements: &[Requirement<T>]) -> Self {
        let rules = Rulebook::for_action(table.settings, table.workspace, requirements);
        let finder = Finder { table, rules, requirements };
        let positions = 0..requirements.len();
        Self {
            by_requirement: positions.clone().map(|position| finder.find(position)).collect(),
            ask: positions.into_iter().find_map(|position| Some((position, finder.ask(position)?))),
        }
    }
}

struct Finder<'a, 'p, T> {
    table: Table<'a, 'p>,
    rules: Rulebook<'a>,
    requirements: &'p [Requirement<T>],
}

impl<'a, T: AsRef<str>> Finder<'a, '_, T> {
    fn find(&self, position: usize) -> Finding<'a> {
        let requirement = &self.requirements[position];
        if let Some(finding) = protection(requirement).or_else(|| self.denial(position)) {
            return finding;
        }
        let by_table = self.table.find(requirement);
        let lifted = self.lifted(position, by_table.tier).unwrap_or(by_table);
        match self.by_company(requirement) {
            Some(floor) if floor.tier >= lifted.tier => floor,
            _ => lifted,
        }
    }

    fn denial(&self, position: usize) -> Option<Finding<'a>> {
        if let Some(rule) = self.rules.restriction(RuleList::Deny, self.requirements, position) {
            return Some(by_rule(DenyRule, "forbids it", rule));
        }
        let why = "cannot be read, so everything is denied until a person mends it";
        Some(by_rule(DenyRule, why, self.rules.unreadable(RuleList::Deny)?))
    }

    fn ask(&self, position: usize) -> Option<Finding<'a>> {
        if let Some(rule) = self.rules.restriction(RuleList::Ask, self.requirements, position) {
            return Some(by_rule(AskRule, "matches it", rule));
        }
        let why = "cannot be read, so everything needs approval until a person mends it";
        Some(by_rule(AskRule, why, self.rules.unreadable(RuleList::Ask)?))
    }

    fn lifted(&self, position: usize, tier: RiskTier) -> Option<Finding<'a>> {
        let cover = |list| self.rules.cover(list, self.requirements, position);
        if tier != WithinBounds
            && self.table.may_be_read_only(&self.requirements[position])
            && let Some(rule) = cover(RuleList::ReadOnly)
        {
            return Some(by_rule(WithinBounds, "vouches for it", rule));
        }
        if matches!(tier, WantingConsent | AtTheEdge) {
            return Some(by_rule(WithinBounds, "covers it", cover(RuleList::Allow)?));
        }
        None
    }

    /// What the company's ceilings make of a requirement, if that is graver than it would be under none.
    fn by_company(&self, requirement: &Requirement<T>) -> Option<Finding<'a>> {
        let under = |permissions| {
            Table { permissions, settings: OwnSettings::default(), ..self.table }.find(requirement)
        };
        let company = self.table.permissions.by_company()?;
        let unlimited = company.under(Vec::new());
        let floor = under(&company);
        if floor.tier > under(&unlimited).tier {
            Some(Finding { by_company: true, ..floor })
        } else {
            None
        }
    }
}
