//! The listed rules of every layer, and which of them a requirement meets.
//!
//! In a deny or ask list, an exemption lifts the rules before it, and never those of another layer.

use std::borrow::Cow;
use std::path::PathBuf;

use super::name_rules::fits_name;
use super::path_rules::{PathRule, literal_of};
use super::shell_rules::{Commands, ShellRule};
use crate::base::{Layer, MASK, Target};
use crate::model::{Requirement, ResolvedPath, Rule, RuleList, Subject, Workspace, WriteKind};
use crate::policy::OwnSettings;
use crate::shell::Comparison;

/// Stands for the rule that decided where a whole list cannot be read.
const NO_LIST: &str = "not a list of rules";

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
    /// The rule's pattern. The log holds one that names a credential only in masked form, and
    /// compared widely, the mask fits anything.
    pattern: Cow<'a, str>,
    comparison: Comparison,
    shell: Option<ShellRule>,
}

impl<'a> Rulebook<'a> {
    pub(super) fn for_action<T: AsRef<str>>(
        settings: OwnSettings<'a>,
        workspace: &'a Workspace,
        requirements: &[Requirement<T>],
    ) -> Self {
        let mut book = Self::empty(workspace, Commands::of(requirements, workspace));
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
        let mut book = Self::empty(workspace, Commands::default());
        for list in [RuleList::Deny, RuleList::Ask] {
            book.add(settings, list, |_, rule| rule.subject == Subject::Read);
        }
        book
    }

    /// Only the deny rules that start with `read:` or `write:`.
    pub(super) fn denying_paths(settings: OwnSettings<'a>, workspace: &'a Workspace) -> Self {
        let mut book = Self::empty(workspace, Commands::default());
        book.add(settings, RuleList::Deny, |_, rule| {
            matches!(rule.subject, Subject::Read | Subject::Write)
        });
        book
    }

    /// One list of rules that need not be in force.
    pub(super) fn of_list<T: AsRef<str>>(
        rules: impl IntoIterator<Item = ListedRule<'a>>,
        workspace: &'a Workspace,
        requirements: &[Requirement<T>],
    ) -> Self {
        let mut book = Self::empty(workspace, Commands::of(requirements, workspace));
        let mut entries = Vec::new();
        for listed in rules {
            if let Some(rule) = Rule::parse(listed.text)
                && (rule.subject != Subject::Shell || book.commands.may_fit(rule.pattern))
            {
                entries.push(book.entry(listed, rule));
            }
        }
        book.lists.push(entries);
        book
    }

    fn empty(workspace: &'a Workspace, commands: Commands) -> Self {
        Self { workspace, commands, lists: Vec::new(), unreadable: Vec::new() }
    }

    fn add(
        &mut self,
        settings: OwnSettings<'a>,
        list: RuleList,
        may_matter: impl Fn(&Commands, Rule<'_>) -> bool,
    ) {
        for (sourced, texts) in settings.rule_lists(list) {
            if texts.is_none() && list.restricts() {
                self.unreadable.push(ListedRule { list, text: NO_LIST, source: &sourced.target });
            }
            let mut entries = Vec::new();
            for text in texts.unwrap_or_default() {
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
        let is_wide = listed.list.restricts() && !rule.exempts;
        let comparison = if is_wide { Comparison::Wide } else { Comparison::Strict };
        let mut pattern = Cow::from(rule.pattern);
        if is_wide && pattern.contains('[') {
            pattern = pattern.replace(MASK, "*").into();
        }
        let mut shell = None;
        if rule.subject == Subject::Shell {
            shell = Some(ShellRule::new(&pattern, comparison, self.workspace));
        }
        Entry { listed, rule, pattern, comparison, shell }
    }

    fn lists(&self, list: RuleList) -> impl Iterator<Item = &Vec<Entry<'a>>> {
        self.lists
            .iter()
            .filter(move |entries| entries.first().is_some_and(|it| it.listed.list == list))
    }

    pub(super) fn unreadable(&self, list: RuleList) -> Option<ListedRule<'a>> {
        self.unreadable.iter().copied().find(|rule| rule.list == list)
    }

    /// Of the rules that are no exemptions.
    pub(super) fn patterns(&self) -> impl Iterator<Item = &str> {
        self.lists.iter().flatten().filter(|entry| !entry.rule.exempts).map(|entry| &*entry.pattern)
    }

    /// For a book of rules about paths, [where each may fit](PathRule::places).
    pub(super) fn places(&self) -> Vec<(PathBuf, Option<usize>)> {
        let rules = self.lists.iter().flatten().filter(|entry| !entry.rule.exempts);
        rules.flat_map(|entry| self.path_rule(entry).places()).collect()
    }

    pub(super) fn has_exemption(&self) -> bool {
        self.lists.iter().flatten().any(|entry| entry.rule.exempts)
    }

    /// The first deny or ask rule that stops the requirement at `position`.
    pub(super) fn restriction<T: AsRef<str>>(
        &self,
        list: RuleList,
        requirements: &[Requirement<T>],
        position: usize,
    ) -> Option<ListedRule<'a>> {
        let requirement = &requirements[position];
        self.lists(list).find_map(|entries| {
            let entries: Vec<_> = entries
                .iter()
                .filter(|entry| may_be_about(entry.rule.subject, requirement))
                .collect();
            match requirement {
                Requirement::Found { shown: false, .. }
                | Requirement::UncheckedFolder { shown: false, .. }
                    if list == RuleList::Ask =>
                {
                    None
                }
                Requirement::UncheckedFolder { folder, .. } => {
                    let folder = self.workspace.absolute(folder.as_ref());
                    first_without_exemption(&entries, |entry| {
                        !entry.rule.exempts && self.path_rule(entry).may_fit_beneath(&folder)
                    })
                }
                Requirement::Read(path)
                | Requirement::Write(path)
                | Requirement::Found { file: path, .. } => self.path_restriction(&entries, path),
                _ => first_without_exemption(&entries, |entry| match &entry.shell {
                    Some(shell) => shell.fits(&self.commands, position),
                    None => entry.fits_name(requirements, position),
                }),
            }
        })
    }

    fn path_rule<'e>(&'e self, entry: &'e Entry<'a>) -> PathRule<'e> {
        PathRule::new(
            Rule { pattern: &entry.pattern, ..entry.rule },
            entry.listed.layer(),
            self.workspace,
        )
    }

    /// A path is stopped as it is written, after links, and as its counterpart in the session's worktree.
    fn path_restriction<T: AsRef<str>>(
        &self,
        entries: &[&Entry<'a>],
        path: &ResolvedPath<T>,
    ) -> Option<ListedRule<'a>> {
        if path.path.is_none() {
            return first_without_exemption(entries, |entry| {
                self.path_rule(entry).takes_everything()
            });
        }
        let mut forms = path.forms().chain(path.counterpart.as_ref().map(AsRef::as_ref));
        forms.find_map(|form| self.form_restriction(entries, form, path.tree))
    }

    fn form_restriction(
        &self,
        entries: &[&Entry<'a>],
        local: &str,
        tree: bool,
    ) -> Option<ListedRule<'a>> {
        // A short cut: most rules have a piece that is in no name of the path, nor of the workspace.
        let Workspace { path: root, alias, .. } = self.workspace;
        let alias = alias.as_ref().unwrap_or(root);
        let names = format!("{} {} {local}", root.display(), alias.display()).to_lowercase();
        let may_fit = |entry: &Entry<'_>| {
            tree || names.contains(&literal_of(&entry.pattern).to_ascii_lowercase())
        };

        let path = self.workspace.absolute(local);
        first_without_exemption(entries, |entry| {
            may_fit(entry) && self.path_rule(entry).fits(&path, tree)
        })
    }

    /// The first allow or read-only rule that covers the requirement at `position`.
    pub(super) fn cover<T: AsRef<str>>(
        &self,
        list: RuleList,
        requirements: &[Requirement<T>],
        position: usize,
    ) -> Option<ListedRule<'a>> {
        let requirement = &requirements[position];
        let covers = |entry: &&Entry<'a>| match (&entry.shell, requirement) {
            _ if entry.rule.exempts || !may_be_about(entry.rule.subject, requirement) => false,
            (Some(shell), _) => shell.covers(&self.commands, position),
            (None, Requirement::Write(path)) if entry.rule.subject == Subject::Write => {
                let pattern = self.workspace.pattern_of_layer(&entry.pattern, entry.listed.layer());
                path.all_forms(|form| self.workspace.admits(&pattern, form))
            }
            (None, _) => entry.fits_name(requirements, position),
        };
        self.lists(list).flatten().find(covers).map(|entry| entry.listed)
    }
}

impl Entry<'_> {
    fn fits_name<T: AsRef<str>>(&self, requirements: &[Requirement<T>], position: usize) -> bool {
        fits_name(self.rule.subject, &self.pattern, self.comparison, requirements, position)
    }
}

/// The first rule that fits, and has no exemption after it that does.
fn first_without_exemption<'a>(
    entries: &[&Entry<'a>],
    fits: impl Fn(&Entry<'a>) -> bool,
) -> Option<ListedRule<'a>> {
    for (position, entry) in entries.iter().enumerate() {
        let mut later = entries[position..].iter();
        if !entry.rule.exempts
            && fits(entry)
            && !later.any(|other| other.rule.can_exempt_from(entry.rule) && fits(other))
        {
            return Some(entry.listed);
        }
    }
    None
}

/// A `read:` rule also stops writes, as a file that is moved or linked can then be read.
fn may_be_about<T>(subject: Subject, requirement: &Requirement<T>) -> bool {
    match requirement {
        Requirement::Run { .. } => subject == Subject::Shell,
        Requirement::Read(_) | Requirement::Found { .. } | Requirement::UncheckedFolder { .. } => {
            subject == Subject::Read
        }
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
