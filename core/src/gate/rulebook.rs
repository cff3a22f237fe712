//! The listed rules of every layer, and which of them a requirement meets.
//!
//! In a deny or ask list, an exemption lifts the rules before it, and never those of another layer.

use super::name_rules::fits_name;
use super::path_rules::{PathRule, literal_of};
use super::shell_rules::{Commands, ShellRule};
use crate::base::{Layer, MASK, Target};
use crate::model::{Requirement, ResolvedPath, Rule, RuleList, Subject, Workspace, WriteKind};
use crate::policy::OwnSettings;
use crate::shell::Reading;

/// A rule as it is written, the list that it is in, and whose list that is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ListedRule<'a> {
    pub list: RuleList,
    pub text: &'a str,
    pub source: &'a Target,
}

impl ListedRule<'_> {
    pub fn layer(&self) -> Layer {
        self.source.layer().unwrap_or(Layer::Person)
    }
}

/// The rules that may bear on one action.
pub(super) struct Rulebook<'a> {
    workspace: &'a Workspace,
    commands: Commands,
    /// Each list of each layer.
    lists: Vec<Vec<Entry<'a>>>,
    /// The deny and ask rules that cannot be read. Each may have been meant to stop anything.
    unreadable: Vec<ListedRule<'a>>,
}

struct Entry<'a> {
    listed: ListedRule<'a>,
    rule: Rule<'a>,
    shell: Option<ShellRule>,
}

impl<'a> Rulebook<'a> {
    pub(super) fn for_action<T: AsRef<str>>(
        settings: OwnSettings<'a>,
        workspace: &'a Workspace,
        requirements: &[Requirement<T>],
    ) -> Self {
        let commands = Commands::of(requirements, workspace);
        let mut book = Self { workspace, commands, lists: Vec::new(), unreadable: Vec::new() };
        for &list in RuleList::ALL {
            book.add(settings, list, |commands, rule| match rule.subject {
                Subject::Shell => commands.may_fit(rule.pattern),
                subject => requirements.iter().any(|one| may_be_about(subject, one)),
            });
        }
        book
    }

    /// Only the deny and ask rules that start with `read:`.
    pub(super) fn about_reads(settings: OwnSettings<'a>, workspace: &'a Workspace) -> Self {
        let commands = Commands::default();
        let mut book = Self { workspace, commands, lists: Vec::new(), unreadable: Vec::new() };
        for list in [RuleList::Deny, RuleList::Ask] {
            book.add(settings, list, |_, rule| rule.subject == Subject::Read);
        }
        book
    }

    fn add(
        &mut self,
        settings: OwnSettings<'a>,
        list: RuleList,
        may_matter: impl Fn(&Commands, Rule<'_>) -> bool,
    ) {
        for (sourced, texts) in settings.rule_lists(list) {
            let mut entries = Vec::new();
            for text in texts.unwrap_or_else(|| vec!["not a list of rules"]) {
                let listed = ListedRule { list, text, source: &sourced.target };
                match Rule::parse(text) {
                    None if list.restricts() => self.unreadable.push(listed),
                    Some(rule) if may_matter(&self.commands, rule) => {
                        entries.push(self.entry(listed, rule))
                    }
                    _ => {}
                }
            }
            self.lists.push(entries);
        }
    }

    fn entry(&self, listed: ListedRule<'a>, rule: Rule<'a>) -> Entry<'a> {
        let mut shell = None;
        if rule.subject == Subject::Shell {
            shell = Some(ShellRule::new(&unmasked(listed.list, rule), self.workspace));
        }
        Entry { listed, rule, shell }
    }

    fn lists(&self, list: RuleList) -> impl Iterator<Item = &Vec<Entry<'a>>> {
        self.lists
            .iter()
            .filter(move |entries| entries.first().is_some_and(|it| it.listed.list == list))
    }

    pub(super) fn unreadable(&self, list: RuleList) -> Option<ListedRule<'a>> {
        self.unreadable.iter().copied().find(|rule| rule.list == list)
    }

    pub(super) fn restricting_patterns(&self, subject: Subject) -> impl Iterator<Item = &'a str> {
        let rules = self.lists.iter().flatten().map(|entry| entry.rule);
        rules.filter(move |rule| rule.subject == subject && !rule.exempts).map(|rule| rule.pattern)
    }

    /// The first deny or ask rule that stops the requirement at `position`.
    pub(super) fn restriction<T: AsRef<str>>(
        &self,
        list: RuleList,
        requirements: &[Requirement<T>],
        position: usize,
    ) -> Option<ListedRule<'a>> {
        let requirement = &requirements[position];
        self.lists(list).find_map(|entries| match requirement {
            Requirement::Found { shown: false, .. } if list == RuleList::Ask => None,
            Requirement::Read(path)
            | Requirement::Write(path)
            | Requirement::Found { file: path, .. } => {
                self.path_restriction(entries, requirement, path)
            }
            _ => first_not_lifted(entries, |entry| self.fits(entry, requirements, position)),
        })
    }

    fn fits<T: AsRef<str>>(
        &self,
        entry: &Entry<'_>,
        requirements: &[Requirement<T>],
        position: usize,
    ) -> bool {
        let Entry { listed, rule, shell } = entry;
        let reading = if rule.exempts { Reading::Narrow } else { Reading::Wide };
        match shell {
            Some(shell) => shell.fits(&self.commands, position, reading),
            None if may_be_about(rule.subject, &requirements[position]) => fits_name(
                rule.subject,
                &unmasked(listed.list, *rule),
                reading,
                requirements,
                position,
            ),
            None => false,
        }
    }

    /// A path is stopped as it is written, after links, and as its counterpart in the session's worktree.
    fn path_restriction<T: AsRef<str>>(
        &self,
        entries: &[Entry<'a>],
        requirement: &Requirement<T>,
        path: &ResolvedPath<T>,
    ) -> Option<ListedRule<'a>> {
        let is_about = |entry: &Entry<'_>| {
            entry.rule.subject.is_path() && may_be_about(entry.rule.subject, requirement)
        };
        let rule_of =
            |entry: &Entry<'a>| PathRule::new(entry.rule, entry.listed.layer(), self.workspace);
        if path.path.is_none() {
            return first_not_lifted(entries, |entry| {
                is_about(entry) && rule_of(entry).takes_everything()
            });
        }
        let is_unchecked = path.tree && matches!(requirement, Requirement::Found { .. });
        path.forms().chain(path.counterpart.as_ref().map(AsRef::as_ref)).find_map(|form| {
            let absolute = self.workspace.absolute(form);
            let text = self.text_for_short_cut(form);
            first_not_lifted(entries, |entry| {
                if !is_about(entry) {
                    false
                } else if is_unchecked {
                    !entry.rule.exempts && rule_of(entry).may_fit_beneath(&absolute)
                } else {
                    (path.tree || holds_in_any_case(&text, literal_of(entry.rule.pattern)))
                        && rule_of(entry).fits(&absolute, path.tree)
                }
            })
        })
    }

    /// Every name that a pattern could use for a path, in lower case.
    fn text_for_short_cut(&self, local: &str) -> String {
        let alias = self.workspace.alias.as_deref().unwrap_or(&self.workspace.path);
        format!("{} {} {local}", self.workspace.path.display(), alias.display()).to_lowercase()
    }

    /// The first allow or read-only rule that covers the requirement at `position`.
    pub(super) fn cover<T: AsRef<str>>(
        &self,
        list: RuleList,
        requirements: &[Requirement<T>],
        position: usize,
    ) -> Option<ListedRule<'a>> {
        let covers =
            |Entry { listed, rule, shell }: &&Entry<'a>| match (shell, &requirements[position]) {
                _ if rule.exempts => false,
                (Some(shell), _) => shell.covers(&self.commands, position),
                (None, Requirement::Write(path)) if rule.subject == Subject::Write => {
                    let pattern = self.workspace.pattern_of_layer(rule.pattern, listed.layer());
                    path.all_forms(|form| self.workspace.admits(&pattern, form))
                }
                (None, _) => {
                    fits_name(rule.subject, rule.pattern, Reading::Narrow, requirements, position)
                }
            };
        self.lists(list).flatten().find(covers).map(|entry| entry.listed)
    }
}

/// The first rule that fits, of those after the last exemption of its kind that does.
fn first_not_lifted<'a>(
    entries: &[Entry<'a>],
    fits: impl Fn(&Entry<'a>) -> bool,
) -> Option<ListedRule<'a>> {
    let is_lifted = |position: usize| {
        let subject = entries[position].rule.subject;
        let later = entries[position..].iter();
        later.filter(|other| other.rule.exempts && other.rule.subject == subject).any(&fits)
    };
    let mut rules = entries.iter().enumerate().filter(|(_, entry)| !entry.rule.exempts);
    let (_, entry) = rules.find(|(position, entry)| fits(entry) && !is_lifted(*position))?;
    Some(entry.listed)
}

/// A `read:` rule also stops writes, as a file that is moved or linked can then be read.
fn may_be_about<T>(subject: Subject, requirement: &Requirement<T>) -> bool {
    match requirement {
        Requirement::Run { .. } => subject == Subject::Shell,
        Requirement::Read(_) | Requirement::Found { .. } => subject == Subject::Read,
        Requirement::Write(path) => {
            matches!(subject, Subject::Read | Subject::Write)
                || subject == Subject::Delete && path.how == Some(WriteKind::Delete)
        }
        Requirement::Mcp(_) | Requirement::McpResource(_) => subject == Subject::Mcp,
        Requirement::Network(_) => matches!(subject, Subject::Network | Subject::Tool),
        Requirement::Skill(_) => subject == Subject::Skill,
        Requirement::Agent(_) | Requirement::Child { .. } => subject == Subject::Agent,
        Requirement::Tool(_) | Requirement::UnknownTool(_) => subject == Subject::Tool,
    }
}

/// The log holds a rule that names a credential only in masked form. If it restricts, the mask fits anything.
fn unmasked(list: RuleList, rule: Rule<'_>) -> String {
    if list.restricts() && !rule.exempts {
        rule.pattern.replace(MASK, "*")
    } else {
        rule.pattern.to_owned()
    }
}

fn holds_in_any_case(lower_text: &str, piece: &str) -> bool {
    if piece.bytes().any(|byte| byte.is_ascii_uppercase()) {
        lower_text.contains(&piece.to_ascii_lowercase())
    } else {
        lower_text.contains(piece)
    }
}
