//! A finding in words, with what the model can do about it.

use super::ListedRule;
use super::table::Finding;
use crate::base::Layer;
use crate::model::{Requirement, RuleList, Session};
use crate::policy::{OwnSettings, UnreadableFile};

/// One or two sentences on why a requirement is in its tier.
pub(super) fn explain<T: AsRef<str>>(
    finding: Finding<'_>,
    requirement: Option<&Requirement<T>>,
) -> String {
    let why = finding.why;
    let mut text = match finding.rule {
        Some(rule) => format!("{} {why}.", name_of(rule)),
        None if finding.by_company => format!("{why}, under the company's ceiling."),
        None => format!("{why}."),
    };
    if finding.rule.is_some()
        && let Some(Requirement::Found { file, exclusion, .. }) = requirement
    {
        text += &match exclusion.as_ref() {
            _ if file.tree => {
                " The folder has too many files to check, so search a smaller one.".into()
            }
            glob if glob.starts_with('!') && !glob.starts_with("! ") => {
                format!(
                    " The search would open this file. It passes with `{glob}` added to its glob."
                )
            }
            words => format!(" The search would open this file. It passes with `{words}` added."),
        };
    }
    text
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

/// Why nothing is allowed, if a layer's file cannot be read.
pub(super) fn unreadable_file(settings: OwnSettings<'_>) -> Option<String> {
    let UnreadableFile { layer, why, .. } = settings.unreadable_file()?;
    Some(format!("everything is denied until a person mends the {layer}'s rules: {why}."))
}
