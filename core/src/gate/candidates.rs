//! Which parts of a call a rule may be suggested for, and how narrow that rule is. No verdict depends on it.

use itertools::Itertools;

use super::ListedRule;
use super::rulebook::Rulebook;
use crate::base::{Error, Masked, Target, fits_wildcard};
use crate::catalog::Catalog;
use crate::model::{Receipt, Requirement, Rule, RuleList, Subject, Workspace};
use crate::shell::{CommandEffect, names_a_check, runs_any_code};

const GUARD: &str = "guarded";

/// A command, an MCP tool or a network host, as a rule would spell it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate {
    pub subject: Subject,
    pub text: String,
}

impl Candidate {
    /// One for each of a call's requirements that has one, with that requirement's position.
    pub fn all_in(receipt: &Receipt) -> Vec<(usize, Self)> {
        let requirements = &receipt.requirements;
        let is_command = requirements.iter().any(Requirement::is_command);
        let of = |requirement: &Requirement<Masked>| match requirement {
            Requirement::Run { text, via: None, effect: CommandEffect::Unknown, .. } => {
                Self::new(Subject::Shell, text)
            }
            Requirement::Mcp(tool) => Self::new(Subject::Mcp, tool),
            Requirement::Network(host) if !is_command => Self::new(Subject::Network, host),
            _ => None,
        };
        let numbered = requirements.iter().enumerate();
        numbered.filter_map(|(position, one)| Some((position, of(one)?))).collect()
    }

    /// Quotes, wildcards and masks would mean something else in a rule.
    fn new(subject: Subject, text: &Masked) -> Option<Self> {
        let text = text.as_str();
        let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || " -_./:=@+,".contains(c));
        if text.is_empty() || !is_plain || subject == Subject::Shell && runs_any_code(text) {
            return None;
        }
        Some(Self { subject, text: text.to_owned() })
    }

    /// What it shares with others that one rule may cover: its program and subcommand, as in
    /// `cargo test` or `npm run lint`. With no subcommand, it shares nothing.
    pub fn stem(&self) -> Self {
        let words = self.text.split(' ').collect_vec();
        let length = if words.get(1).is_some_and(|word| word.starts_with("run")) { 3 } else { 2 };
        match words.get(..length) {
            Some(stem) if stem[1..].iter().all(|word| is_subcommand(word)) => {
                Self { subject: self.subject, text: stem.join(" ") }
            }
            _ => self.clone(),
        }
    }

    /// As Assent's lists have it.
    pub fn rule(&self) -> String {
        format!("{}:{}", self.subject, self.text)
    }

    /// The narrowest pattern that covers several of one stem. Only a check such as `cargo test` gets a `*`:
    /// after another subcommand, the next word may turn `list` into `delete`, or name any program.
    pub fn covering<'a>(several: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        let mut several = several.into_iter();
        let first = several.next()?;
        let mut shared = first.text.split(' ').collect_vec();
        let mut differ = false;
        for other in several.filter(|other| *other != first) {
            let pairs = shared.iter().zip(other.text.split(' '));
            shared.truncate(pairs.take_while(|(ours, theirs)| *ours == theirs).count());
            differ = true;
        }
        if differ {
            if !first.stem().text.rsplit(' ').next().is_some_and(names_a_check) {
                return None;
            }
            shared.push("*");
        }
        Some(Self { subject: first.subject, text: shared.join(" ") })
    }
}

fn is_subcommand(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_lowercase()) && !word.contains(['/', '.', '='])
}

/// The ask rules of the preset `guarded`, whether or not it is on.
pub struct GuardedPreset(Vec<String>);

impl GuardedPreset {
    pub fn new() -> Result<Self, Error> {
        let own = Catalog::own()?;
        let changes = own.presets.get(GUARD).into_iter().flat_map(|preset| &preset.changes);
        let rules = changes.flat_map(|change| &change.add).filter_map(|rule| rule.as_str());
        Ok(Self(rules.map(str::to_owned).collect()))
    }

    pub fn asks_about(&self, workspace: &Workspace, receipt: &Receipt) -> bool {
        let (own, requirements) = (Target::own(), &receipt.requirements);
        let rules =
            self.0.iter().map(|text| ListedRule { list: RuleList::Ask, text, source: &own });
        let book = Rulebook::of_list(rules, workspace, requirements);
        (0..requirements.len())
            .any(|position| book.restriction(RuleList::Ask, requirements, position).is_some())
    }

    /// Whether any more words after a pattern's own could make a command that it asks about.
    pub fn may_ask_within(&self, pattern: &Candidate) -> bool {
        let Some([program, subcommand]) = pattern.text.split(' ').next_array() else {
            return false;
        };
        if !pattern.text.ends_with('*') {
            return false;
        }
        let rules = self.0.iter().filter_map(|text| Rule::parse(text));
        rules.filter(|rule| rule.subject == Subject::Shell && !rule.exempts).any(|rule| {
            let mut words = rule.pattern.split(' ');
            fits_wildcard(words.next().unwrap_or_default(), program)
                && words.next().is_none_or(|word| {
                    word.starts_with(['-', '\'']) || fits_wildcard(word, subcommand)
                })
        })
    }
}

/// Whether any of some allow or read-only rules covers the requirement at `position`.
pub fn is_covered(
    rules: &[String],
    workspace: &Workspace,
    receipt: &Receipt,
    position: usize,
) -> bool {
    let (own, requirements) = (Target::own(), &receipt.requirements);
    let rules = rules.iter().map(|text| ListedRule { list: RuleList::Allow, text, source: &own });
    let book = Rulebook::of_list(rules, workspace, requirements);
    book.cover(RuleList::Allow, requirements, position).is_some()
}
