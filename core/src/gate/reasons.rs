//! A finding in words, with what the model can do about it.

use super::table::Finding;
use super::{ListedRule, Machine};
use crate::base::Layer;
use crate::model::{Requirement, RuleList, Session};
use crate::policy::{OwnSettings, UnreadableFile};

/// A sentence on why a requirement is in its tier.
pub(super) fn explain(finding: Finding<'_>) -> String {
    let why = finding.why;
    match finding.rule {
        Some(rule) => format!("{} {why}.", name_of(rule)),
        None if finding.by_company => format!("{why}. The company has set that limit."),
        None => format!("{why}."),
    }
}

/// How a search that a rule has stopped can pass.
pub(super) fn search_advice<T: AsRef<str>>(requirement: &Requirement<T>) -> Option<String> {
    match requirement {
        Requirement::Found { exclusion, .. } => Some(format!(
            " The search would open this file. It passes with `{}` added.",
            exclusion.as_ref()
        )),
        Requirement::UncheckedFolder { .. } => {
            Some(" The folder has too many files to check, so search a smaller one.".into())
        }
        _ => None,
    }
}

/// The person who is asked sees only the reason, so it quotes an ask rule.
fn name_of(rule: ListedRule<'_>) -> String {
    let ListedRule { list, text, .. } = rule;
    match (rule.layer(), list) {
        (Layer::Person, RuleList::Ask) => format!("the ask rule `{text}`"),
        (layer, RuleList::Ask) => format!("the {layer}'s ask rule `{text}`"),
        (Layer::Person, RuleList::Allow) => "an allow rule".into(),
        (Layer::Person, _) => format!("a {list} rule"),
        (layer, _) => format!("the {layer}'s {list} rule"),
    }
}

/// For a planner whose write was refused.
pub(super) fn scratch_advice(root: &Session) -> String {
    match root.temporary_folder() {
        Some(folder) => format!(" Scratch files may go in {}.", folder.display()),
        None => String::new(),
    }
}

/// For a command that was stopped as unproven. A host's shell has the variables that its hook has.
pub(crate) fn confinement_advice(machine: &dyn Machine, session: &Session) -> String {
    let exec = if session.host.is_some() { machine.exec_command() } else { "assent exec".into() };
    format!(
        " To run it now without approval, use `{exec} -- COMMAND`; its writes are then discarded."
    )
}

/// Why nothing is allowed, if a layer's file cannot be read.
pub(super) fn unreadable_file(settings: OwnSettings<'_>) -> Option<String> {
    let UnreadableFile { layer, why, .. } = settings.unreadable_file()?;
    Some(format!("everything is denied until a person mends the {layer}'s rules. {why}"))
}
