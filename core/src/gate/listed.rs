//! Which of the rules that a person has listed fit a requirement.

use itertools::Itertools;

use crate::base::{MASK, fits_wildcard};
use crate::model::{Requirement, Rule, RuleList, Subject, Workspace};
use crate::policy::OwnSettings;
use crate::shell::CommandEffect;

/// A rule as it is written, and the list that it is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ListedRule<'a> {
    pub list: RuleList,
    pub text: &'a str,
}

pub(super) enum Denial<'a> {
    Fits(&'a str),
    /// What cannot be read may have been meant to forbid anything.
    Unreadable(&'a str),
}

/// The first deny rule that stops a requirement.
pub(super) fn find_denial<'a, T: AsRef<str>>(
    settings: OwnSettings<'a>,
    workspace: &Workspace,
    requirement: &Requirement<T>,
) -> Option<Denial<'a>> {
    let key = RuleList::Deny.key();
    let rules = match settings.list(key) {
        Some(rules) => rules,
        None if settings.is_set(key) => return Some(Denial::Unreadable("not a list of rules")),
        None => return None,
    };
    for text in rules {
        match Rule::parse(text) {
            Ok(rule) if forbids(rule, workspace, requirement) => return Some(Denial::Fits(text)),
            Ok(_) => {}
            Err(_) => return Some(Denial::Unreadable(text)),
        }
    }
    None
}

/// The first rule of the allow or the read-only list that covers a requirement.
pub(super) fn find_cover<'a, T: AsRef<str>>(
    settings: OwnSettings<'a>,
    list: RuleList,
    workspace: &Workspace,
    requirement: &Requirement<T>,
) -> Option<ListedRule<'a>> {
    let fits =
        |text: &&str| Rule::parse(text).is_ok_and(|rule| covers(rule, workspace, requirement));
    settings.rules(list).into_iter().find(fits).map(|text| ListedRule { list, text })
}

/// A deny rule is read widely.
fn forbids<T: AsRef<str>>(
    rule: Rule<'_>,
    workspace: &Workspace,
    requirement: &Requirement<T>,
) -> bool {
    // The log holds a rule that names a credential only in masked form.
    let pattern = &rule.pattern.replace(MASK, "*");
    match (rule.subject, requirement) {
        (Subject::Shell, Requirement::Run { text, via, .. }) => {
            via.iter().chain([text]).any(|form| fits_command(pattern, form.as_ref()))
        }
        (Subject::Read, Requirement::Read(path) | Requirement::Write(path))
        | (Subject::Write, Requirement::Write(path)) => workspace.reaches(pattern, path),
        (Subject::Mcp, Requirement::Mcp(name)) => {
            fits_tool(&pattern.to_lowercase(), &name.as_ref().to_lowercase())
        }
        (Subject::Network, Requirement::Network(host)) => fits_host(pattern, host.as_ref()),
        _ => false,
    }
}

/// An allow or read-only rule is read strictly.
fn covers<T: AsRef<str>>(
    rule: Rule<'_>,
    workspace: &Workspace,
    requirement: &Requirement<T>,
) -> bool {
    let pattern = rule.pattern;
    match (rule.subject, requirement) {
        (Subject::Shell, Requirement::Run { effect: CommandEffect::Opaque, .. }) => false,
        (Subject::Shell, Requirement::Run { text, via, .. }) => {
            via.iter().chain([text]).any(|form| fits_command(pattern, form.as_ref()))
        }
        (Subject::Write, Requirement::Write(path)) => {
            path.all_forms(|form| workspace.admits(pattern, form))
        }
        (Subject::Mcp, Requirement::Mcp(name)) => fits_tool(pattern, name.as_ref()),
        (Subject::Network, Requirement::Network(host)) => fits_host(pattern, host.as_ref()),
        _ => false,
    }
}

/// A final ` *` also stands for no further words.
fn fits_command(pattern: &str, command: &str) -> bool {
    let pattern = pattern.split_whitespace().join(" ");
    fits_wildcard(&pattern, command)
        || pattern.strip_suffix(" *").is_some_and(|alone| fits_wildcard(alone, command))
}

/// A rule that names only a server is about all its tools.
fn fits_tool(pattern: &str, name: &str) -> bool {
    match name.split_once('/') {
        Some((server, _)) if !pattern.contains('/') => fits_wildcard(pattern, server),
        _ => fits_wildcard(pattern, name),
    }
}

fn fits_host(pattern: &str, host: &str) -> bool {
    fits_wildcard(pattern.to_lowercase().trim_end_matches('.'), host)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn any_text_can_be_a_pattern_and_a_star_fits_every_command(
            text in "(a|é|\\PC|[ \t\n*?\\\\\\[\\]]){0,30}",
            command in any::<String>(),
        ) {
            prop_assert!(fits_command("*", &text) && fits_command("*", &command));
            prop_assert!(fits_command(&text, &command) || text != "*");
        }
    }
}
