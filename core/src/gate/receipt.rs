//! Making a receipt: as much of an action as the log may keep, masked and cut.

use serde_json::json;

use super::Ruling;
use crate::base::{Digester, Masked, Masker, host_of, normalized};
use crate::model::{
    Action, Askable, Operation, Receipt, Requirement, RiskTier, RulesVersion, Workspace,
};
use crate::shell::{CommandEffect, runs_scripts};

const LONGEST_ACTION: usize = 2_000;
const LONGEST_REQUIREMENT: usize = 400;
const LONGEST_SUBJECT: usize = 80;
const MOST_REQUIREMENTS: usize = 24;

/// What tells an action from any other, so that a remembered answer holds for exactly this one.
/// Stored answers hold these digests, so the bytes that go into one must not change.
pub(crate) fn action_digest(
    digester: &Digester,
    workspace: &Workspace,
    action: &Action,
    requirements: &[Requirement<String>],
) -> String {
    // The same text may lead elsewhere once a link has changed, so the paths that it writes count too.
    let mut writes = Vec::new();
    for requirement in requirements {
        if let Requirement::Write(path) = requirement {
            writes.push(path.forms().collect::<Vec<_>>());
        }
    }
    let identity = match &action.operation {
        Operation::Shell { command } | Operation::Powershell { command } => {
            let cwd = normalized(&workspace.path.join(action.cwd.as_deref().unwrap_or_default()));
            json!([cwd.to_string_lossy(), command, writes])
        }
        Operation::Move { .. } | Operation::Patch { .. } => json!(["move", writes]),
        Operation::List { .. } | Operation::Search { .. } | Operation::Tool { .. } => json!(action),
        // The host's name for its tool is no part of what the action does.
        _ => json!(
            requirements
                .iter()
                .filter(|one| !matches!(one, Requirement::Tool(_)))
                .collect::<Vec<_>>()
        ),
    };
    digester.digest(identity.to_string())
}

/// A receipt that has no new tag, no host's id and no word of confinement yet.
pub(crate) fn make_receipt(
    masker: &Masker,
    action: &Action,
    requirements: &[Requirement<String>],
    ruling: Ruling<'_>,
    digest: String,
) -> Receipt {
    let keeper = Keeper { masker, keeps_documents: runs_a_script(requirements) };
    // The lines of a here-document that could not be parsed have each become a requirement.
    let most = if has_unparsed_document(action, requirements) { 1 } else { MOST_REQUIREMENTS };
    let dropped = requirements.len() > most;
    let mut lossy = dropped;
    let mut kept = Vec::new();
    for (index, requirement) in requirements.iter().enumerate() {
        if index < most || Some(index) == ruling.decisive {
            kept.push(requirement.map(|text| {
                let excerpt = keeper.excerpt(text, LONGEST_REQUIREMENT);
                lossy |= excerpt.as_str() != text;
                excerpt
            }));
        }
    }
    let tier = ruling.tier;
    let askable = if tier.can_be_asked() { Some(Askable { tier, digest }) } else { None };
    Receipt {
        action: keeper.operation(&action.operation),
        cwd: action.cwd.as_ref().map(|cwd| masker.excerpt(cwd, LONGEST_REQUIREMENT)),
        requirements: kept,
        lossy,
        requirements_dropped: dropped,
        verdict: ruling.verdict,
        reason: keeper.reason(requirements, &ruling),
        rule: ruling.rule.masked(masker),
        askable,
        tag: None,
        host_decides: ruling.host_decides,
        call_id: None,
        rules_version: RulesVersion::CURRENT,
        confined: None,
    }
}

struct Keeper<'a> {
    masker: &'a Masker,
    /// A here-document is a file's contents, unless it is a script that a person may be asked to approve.
    keeps_documents: bool,
}

impl Keeper<'_> {
    fn excerpt(&self, text: &str, most_bytes: usize) -> Masked {
        match end_of_line_that_starts_document(text) {
            Some(end) if !self.keeps_documents => {
                self.masker.excerpt(&format!("{} …", &text[..end]), most_bytes)
            }
            _ => self.masker.excerpt(text, most_bytes),
        }
    }

    fn operation(&self, operation: &Operation<String>) -> Operation<Masked> {
        let mask = |text: &String| self.masker.excerpt(text, LONGEST_ACTION);
        match operation {
            Operation::Shell { command } => {
                Operation::Shell { command: self.excerpt(command, LONGEST_ACTION) }
            }
            Operation::Powershell { command } => {
                Operation::Powershell { command: self.excerpt(command, LONGEST_ACTION) }
            }
            // What is searched for may be a secret, and no rule is about it.
            Operation::Search { path, glob, file_type, .. } => Operation::Search {
                path: mask(path),
                glob: glob.as_ref().map(mask),
                file_type: file_type.as_ref().map(mask),
                pattern: None,
            },
            // A URL's path and query are no part of the question, and may hold anything.
            Operation::Network { host } => {
                Operation::Network { host: mask(&host_of(host).unwrap_or_default()) }
            }
            Operation::Patch { paths } if paths.len() > MOST_REQUIREMENTS => {
                let more = format!("and {} more…", paths.len() - MOST_REQUIREMENTS);
                Operation::Patch {
                    paths: paths[..MOST_REQUIREMENTS].iter().chain([&more]).map(mask).collect(),
                }
            }
            other => other.map(mask),
        }
    }

    /// The ruling's reason, after what it is about if that is not within bounds.
    fn reason(&self, requirements: &[Requirement<String>], ruling: &Ruling<'_>) -> Masked {
        let decisive = ruling.decisive.and_then(|position| requirements.get(position));
        match decisive.and_then(Requirement::subject) {
            Some(subject) if ruling.tier > RiskTier::WithinBounds => {
                let mark = if decisive.is_some_and(Requirement::is_redirect) { "> " } else { "" };
                let subject = self.excerpt(subject, LONGEST_SUBJECT);
                self.masker.mask(&format!("`{mark}{subject}`: {}", ruling.reason))
            }
            _ => self.masker.mask(&ruling.reason),
        }
    }
}

fn commands(requirements: &[Requirement<String>]) -> impl Iterator<Item = (&str, CommandEffect)> {
    requirements.iter().filter_map(|requirement| match requirement {
        Requirement::Run { text, effect, .. } => Some((text.as_str(), *effect)),
        _ => None,
    })
}

/// Whether some part runs code, and none evidently writes a file.
fn runs_a_script(requirements: &[Requirement<String>]) -> bool {
    commands(requirements).any(|(text, _)| runs_scripts(text))
        && commands(requirements).all(|(_, effect)| effect <= CommandEffect::Sends)
}

fn has_unparsed_document(action: &Action, requirements: &[Requirement<String>]) -> bool {
    action.operation.command().is_some_and(|command| command.contains("<<"))
        && commands(requirements).any(|(_, effect)| effect == CommandEffect::Opaque)
}

fn end_of_line_that_starts_document(command: &str) -> Option<usize> {
    let start = command.find("<<")?;
    Some(start + command[start..].find('\n')?)
}
