//! The tier of one requirement: protected paths first, then deny rules, then the table, which an
//! allow or read-only rule may lift.

use super::listed::{Denial, ListedRule, find_cover, find_denial};
use super::paths::{holds_project_settings, is_project_settings, steers_git};
use crate::model::RiskTier::{
    AtTheEdge, DenyRule, OutOfBounds, ProtectedPath, Unproven, WantingConsent, WithinBounds,
};
use crate::model::{
    Network, PathProblem, Planning, Requirement, ResolvedPath, RiskTier, Role, RuleList, Shell,
    Workspace, Writes,
};
use crate::policy::{OwnSettings, Permissions};
use crate::shell::CommandEffect;

/// A requirement's tier, and why it is there.
#[derive(Clone, Copy)]
pub(super) struct Finding<'a> {
    pub(super) tier: RiskTier,
    pub(super) why: &'static str,
    /// The listed rule that put it there.
    pub(super) rule: Option<ListedRule<'a>>,
}

pub(super) fn finding(tier: RiskTier, why: &'static str) -> Finding<'static> {
    Finding { tier, why, rule: None }
}

pub(super) struct Table<'a, 'p> {
    pub(super) workspace: &'a Workspace,
    pub(super) settings: OwnSettings<'a>,
    pub(super) permissions: &'p Permissions,
    /// The requirements are those of a shell command.
    pub(super) by_shell: bool,
}

impl<'a> Table<'a, '_> {
    pub(super) fn find<T: AsRef<str>>(&self, requirement: &Requirement<T>) -> Finding<'a> {
        if let Some(finding) = protection(requirement).or_else(|| self.denial(requirement)) {
            return finding;
        }
        let finding = self.by_permissions(requirement);
        self.lifted_by_rule(requirement, finding.tier).unwrap_or(finding)
    }

    fn denial<T: AsRef<str>>(&self, requirement: &Requirement<T>) -> Option<Finding<'a>> {
        let (text, why) = match find_denial(self.settings, self.workspace, requirement)? {
            Denial::Fits(text) => (text, "a deny rule forbids it"),
            Denial::Unreadable(text) => (
                text,
                "a deny rule cannot be read, so everything is denied until a person mends it",
            ),
        };
        Some(Finding { tier: DenyRule, why, rule: Some(ListedRule { list: RuleList::Deny, text }) })
    }

    fn lifted_by_rule<T: AsRef<str>>(
        &self,
        requirement: &Requirement<T>,
        tier: RiskTier,
    ) -> Option<Finding<'a>> {
        let cover = |list| find_cover(self.settings, list, self.workspace, requirement);
        if tier != WithinBounds
            && self.may_be_read_only(requirement)
            && let Some(rule) = cover(RuleList::ReadOnly)
        {
            return Some(Finding {
                tier: WithinBounds,
                why: "it is listed as read-only",
                rule: Some(rule),
            });
        }
        if matches!(tier, WantingConsent | AtTheEdge)
            && let Some(rule) = cover(RuleList::Allow)
        {
            return Some(Finding {
                tier: WithinBounds,
                why: "an allow rule covers it",
                rule: Some(rule),
            });
        }
        None
    }

    /// A read-only rule never lifts an evident write, nor gives back what the session has none of.
    fn may_be_read_only<T>(&self, requirement: &Requirement<T>) -> bool {
        let can = self.permissions.capabilities;
        match requirement {
            Requirement::Run { effect, .. } => {
                can.shell > Shell::None && *effect == CommandEffect::Unknown
            }
            Requirement::Mcp(_) => true,
            Requirement::Network(_) => can.network > Network::None,
            Requirement::Read(_) | Requirement::Write(_) | Requirement::Child { .. } => false,
        }
    }

    fn by_permissions<T: AsRef<str>>(&self, requirement: &Requirement<T>) -> Finding<'a> {
        match requirement {
            Requirement::Read(_) => finding(WithinBounds, "it is a read"),
            Requirement::Write(path) => self.write(path),
            Requirement::Run { effect, .. } => self.run(*effect),
            Requirement::Mcp(_) => self.mcp(),
            Requirement::Network(_) => self.network(),
            Requirement::Child { role, depth } => self.child(*role, *depth),
        }
    }

    fn run(&self, effect: CommandEffect) -> Finding<'a> {
        let can = self.permissions.capabilities;
        match (can.shell, effect) {
            (Shell::None, _) => finding(OutOfBounds, "this session may run no commands"),
            (_, CommandEffect::ReadOnly) => finding(WithinBounds, "it is read-only"),
            (Shell::ReadOnly, CommandEffect::Changes) => {
                finding(OutOfBounds, "it writes, and the shell is read_only")
            }
            (Shell::ReadOnly, CommandEffect::Interactive) => {
                finding(OutOfBounds, "it takes typed commands, and the shell is read_only")
            }
            (_, CommandEffect::Changes) if can.writes == Writes::None => {
                finding(OutOfBounds, "it writes, and this session may write nothing")
            }
            (Shell::ReadOnly, _) => {
                finding(Unproven, "it is not known to be read-only, and the shell is read_only")
            }
            (Shell::Workspace, _) => finding(WantingConsent, "it is not known to be read-only"),
            (Shell::All, _) => finding(WithinBounds, "any command may run"),
        }
    }

    fn mcp(&self) -> Finding<'a> {
        if self.permissions.capabilities.writes <= Writes::Scoped {
            finding(Unproven, "an MCP tool may write, and this session's writes are restricted")
        } else {
            finding(WantingConsent, "an MCP tool may do anything")
        }
    }

    fn network(&self) -> Finding<'a> {
        let can = self.permissions.capabilities;
        let command_is_asked_about = self.by_shell && can.shell < Shell::All;
        match can.network {
            Network::None => finding(OutOfBounds, "this session may not use the network"),
            Network::Ask if !command_is_asked_about => {
                finding(AtTheEdge, "the network needs approval")
            }
            Network::Ask | Network::Allowed => finding(WithinBounds, "the network is allowed"),
        }
    }

    fn child(&self, role: Role, depth: Option<u64>) -> Finding<'a> {
        let changes_files = matches!(role, Role::Code | Role::Worker | Role::Documentor);
        if changes_files && self.permissions.capabilities.planning == Planning::PlanOnly {
            finding(
                OutOfBounds,
                "that role changes files, and planning is plan_only; explore, review and research do not",
            )
        } else if depth.is_some_and(|depth| depth > self.settings.max_depth()) {
            finding(OutOfBounds, "sub-agents may not nest that deep (subagents.max_depth)")
        } else {
            finding(WithinBounds, "the child is bound by this session's limits")
        }
    }

    fn write<T: AsRef<str>>(&self, path: &ResolvedPath<T>) -> Finding<'a> {
        let can = self.permissions.capabilities;
        if can.writes == Writes::None {
            finding(OutOfBounds, "this session may write nothing")
        } else if self.by_shell && can.shell <= Shell::ReadOnly {
            finding(OutOfBounds, "the command writes it, and the shell is read_only")
        } else if let Some(problem) = path.problem {
            finding(OutOfBounds, explain(problem))
        } else if !self.is_in_every_scope(path) {
            finding(OutOfBounds, "it is not within write_paths, both as written and after links")
        } else if self.touches_project_settings(path) {
            finding(AtTheEdge, "it holds a host's project settings")
        } else if self.leaves_the_workspace(path) {
            finding(AtTheEdge, "it is not within the workspace, both as written and after links")
        } else if path.forms().any(steers_git) {
            finding(WantingConsent, "it decides what git runs")
        } else {
            finding(WithinBounds, "it is in the writable area")
        }
    }

    fn is_in_every_scope<T: AsRef<str>>(&self, path: &ResolvedPath<T>) -> bool {
        let is_in = |globs: &[String], form: &str| {
            // A folder is within a scope only if whatever may be beneath it is.
            let probe = if path.tree { &format!("{form}/a/b") } else { form };
            globs.iter().any(|glob| self.workspace.admits(glob, probe))
        };
        let mut scopes = self.permissions.limits.iter().filter_map(|limit| limit.paths.as_ref());
        scopes.all(|globs| path.all_forms(|form| is_in(globs, form)))
    }

    /// A command that names their folder, as `mkdir .claude` does, counts only if it reaches what is inside.
    fn touches_project_settings<T: AsRef<str>>(&self, path: &ResolvedPath<T>) -> bool {
        let folder_counts = path.tree || !self.by_shell;
        path.forms()
            .any(|form| is_project_settings(form) || folder_counts && holds_project_settings(form))
    }

    /// Whether writes are held to the workspace and the trusted paths, and this is in neither.
    fn leaves_the_workspace<T: AsRef<str>>(&self, path: &ResolvedPath<T>) -> bool {
        let is_trusted = |form: &str| {
            self.settings
                .trusted_paths()
                .iter()
                .any(|folder| self.workspace.folder_holds(folder, form))
        };
        self.permissions.limits.iter().any(|limit| limit.levels.writes == Writes::Workspace)
            && !path.all_forms(|form| !form.starts_with('/') || is_trusted(form))
    }
}

fn protection<T>(requirement: &Requirement<T>) -> Option<Finding<'static>> {
    match requirement {
        Requirement::Read(path) | Requirement::Write(path)
            if path.problem == Some(PathProblem::Protected) =>
        {
            Some(finding(ProtectedPath, explain(PathProblem::Protected)))
        }
        Requirement::Run { effect: CommandEffect::Governs, .. } => {
            Some(finding(ProtectedPath, "only a person may run Assent's changing commands"))
        }
        _ => None,
    }
}

fn explain(problem: PathProblem) -> &'static str {
    match problem {
        PathProblem::Protected => {
            "this is, or holds, a path that governs the session, and is closed to it"
        }
        PathProblem::Dangling => "it leads through a link to nothing",
        PathProblem::Device => "it is a device, a pipe or a socket",
        PathProblem::Unresolvable => "where it leads cannot be worked out",
    }
}
