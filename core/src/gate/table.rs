//! The tier of one requirement by a session's permissions alone, before any listed rule.

use super::ListedRule;
use super::paths::{holds_project_settings, is_project_settings, steers_git};
use crate::model::RiskTier::{
    AtTheEdge, OutOfBounds, ProtectedPath, Unproven, WantingConsent, WithinBounds,
};
use crate::model::{
    Network, PathProblem, Planning, Requirement, ResolvedPath, RiskTier, Role, Shell, Workspace,
    WriteKind, Writes,
};
use crate::policy::{Limit, OwnSettings, Permissions};
use crate::shell::CommandEffect;

/// No glob can spell it, so only a wildcard fits it.
const ANY_NAME: char = '\u{1}';

/// A requirement's tier, and why it is there.
#[derive(Clone, Copy)]
pub(super) struct Finding<'a> {
    pub(super) tier: RiskTier,
    pub(super) why: &'static str,
    /// The listed rule that put it there.
    pub(super) rule: Option<ListedRule<'a>>,
    /// The company's ceiling put it there.
    pub(super) by_company: bool,
    /// It would be graver if it were not confined.
    pub(super) by_confinement: bool,
}

pub(super) fn finding(tier: RiskTier, why: &'static str) -> Finding<'static> {
    Finding { tier, why, rule: None, by_company: false, by_confinement: false }
}

#[derive(Clone, Copy)]
pub(super) struct Table<'a, 'p> {
    pub(super) workspace: &'a Workspace,
    pub(super) settings: OwnSettings<'a>,
    pub(super) permissions: &'p Permissions,
    /// The requirements are those of a shell command.
    pub(super) by_shell: bool,
    /// The action evidently needs the network.
    pub(super) needs_network: bool,
}

impl<'a, 'p> Table<'a, 'p> {
    pub(super) fn new<T: AsRef<str>>(
        workspace: &'a Workspace,
        settings: OwnSettings<'a>,
        permissions: &'p Permissions,
        requirements: &[Requirement<T>],
    ) -> Self {
        let by_shell = requirements.iter().any(Requirement::is_command);
        let needs_network = requirements.iter().any(Requirement::needs_network);
        Self { workspace, settings, permissions, by_shell, needs_network }
    }

    pub(super) fn find<T: AsRef<str>>(&self, requirement: &Requirement<T>) -> Finding<'a> {
        match requirement {
            Requirement::Read(_)
            | Requirement::Found { .. }
            | Requirement::UncheckedFolder { .. }
            | Requirement::McpResource(_) => finding(WithinBounds, "it is a read"),
            Requirement::Write(path) => self.write(path),
            Requirement::Run { effect, confined: true, .. } => self.confined_run(*effect),
            Requirement::Run { effect, .. } => self.run(*effect),
            Requirement::Mcp(_) => self.mcp(),
            Requirement::Network(_) => self.network(),
            Requirement::Child { role, depth } => self.child(*role, *depth),
            Requirement::UnknownTool(_) if self.restricts_writes() => finding(
                Unproven,
                "Assent does not know this tool, and this session's writes are restricted",
            ),
            Requirement::Skill(_)
            | Requirement::Agent(_)
            | Requirement::Tool(_)
            | Requirement::UnknownTool(_) => finding(WithinBounds, "no rule is about it"),
        }
    }

    /// A read-only rule never lifts an evident change, nor gives back what the session has none of.
    pub(super) fn may_be_read_only<T>(&self, requirement: &Requirement<T>) -> bool {
        let can = self.permissions.capabilities;
        match requirement {
            Requirement::Run { effect, .. } => {
                can.shell > Shell::None
                    && matches!(effect, CommandEffect::Unknown | CommandEffect::ReadsService)
            }
            Requirement::Mcp(_) | Requirement::UnknownTool(_) => true,
            Requirement::Network(_) => can.network > Network::None,
            _ => false,
        }
    }

    fn restricts_writes(&self) -> bool {
        self.permissions.capabilities.writes <= Writes::Scoped
    }

    /// Confinement settles what a command may do here. It does not settle what the command may do
    /// elsewhere, so a builder is still asked about one that needs the network, and a yes opens that.
    fn confined_run(&self, effect: CommandEffect) -> Finding<'a> {
        let unconfined = self.run(effect);
        let is_settled = match (unconfined.tier, effect) {
            (_, CommandEffect::Sends | CommandEffect::OpensNetwork) => false,
            (Unproven, _) => true,
            (WantingConsent, _) => !self.needs_network,
            _ => false,
        };
        if is_settled {
            Finding { by_confinement: true, ..finding(WithinBounds, "it runs confined") }
        } else {
            unconfined
        }
    }

    fn run(&self, effect: CommandEffect) -> Finding<'a> {
        let can = self.permissions.capabilities;
        match (can.shell, effect) {
            (Shell::None, _) => finding(OutOfBounds, "this session may run no commands"),
            (_, CommandEffect::ReadOnly) => finding(WithinBounds, "it is read-only"),
            (_, CommandEffect::ReadsService) if can.network > Network::None => {
                finding(WithinBounds, "it only reads the service that it is signed in to")
            }
            (_, CommandEffect::OpensNetwork) if can.network == Network::Allowed => {
                finding(WithinBounds, "the network is allowed")
            }
            (_, CommandEffect::NamedWrites) if self.permissions.shell_may_write_plans() => {
                finding(WithinBounds, "it writes only where a planner may")
            }
            (Shell::ReadOnly, CommandEffect::NamedWrites | CommandEffect::Changes) => {
                finding(OutOfBounds, "it writes, and the shell is read_only")
            }
            (Shell::ReadOnly, CommandEffect::Interactive) => {
                finding(OutOfBounds, "it takes typed commands, and the shell is read_only")
            }
            (_, CommandEffect::NamedWrites | CommandEffect::Changes)
                if can.writes == Writes::None =>
            {
                finding(OutOfBounds, "it writes, and this session may write nothing")
            }
            (Shell::ReadOnly, CommandEffect::Sends) => {
                finding(Unproven, "it changes something elsewhere, and the shell is read_only")
            }
            (Shell::ReadOnly, CommandEffect::OpensNetwork) => {
                finding(Unproven, "it asks for the network")
            }
            (Shell::Workspace, CommandEffect::OpensNetwork) => {
                finding(WantingConsent, "it asks for the network")
            }
            (Shell::ReadOnly, _) => {
                finding(Unproven, "it is not known to be read-only, and the shell is read_only")
            }
            (Shell::Workspace, _) => finding(WantingConsent, "it is not known to be read-only"),
            (Shell::All, _) => finding(WithinBounds, "any command may run"),
        }
    }

    fn mcp(&self) -> Finding<'a> {
        if self.restricts_writes() {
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
        let shell_may_write = can.shell > Shell::ReadOnly
            || self.permissions.shell_may_write_plans() && self.is_in_every_scope(path);
        if can.writes == Writes::None {
            finding(OutOfBounds, "this session may write nothing")
        } else if self.by_shell && !shell_may_write {
            finding(OutOfBounds, "the command writes it, and the shell is read_only")
        } else if let Some(problem) = path.problem {
            finding(OutOfBounds, explain(problem))
        } else if !self.is_in_every_scope(path) {
            finding(OutOfBounds, "it is not within write_paths, both as written and after links")
        } else if self.touches_project_settings(path) {
            finding(AtTheEdge, "it holds a host's project settings")
        } else if self.leaves_the_workspace(path) {
            finding(AtTheEdge, "it is outside the workspace, or a link leads there")
        } else if path.forms().any(steers_git) {
            finding(WantingConsent, "it decides what git runs")
        } else {
            finding(WithinBounds, "it is in the writable area")
        }
    }

    fn is_in_every_scope<T: AsRef<str>>(&self, path: &ResolvedPath<T>) -> bool {
        let is_in = |limit: &Limit, form: &str| {
            let mut globs = limit.paths.iter().flatten().chain(&limit.note_paths);
            globs.any(|glob| self.takes_in(glob, path, form))
        };
        let mut scopes = self.permissions.limits.iter().filter(|limit| limit.paths.is_some());
        scopes.all(|limit| path.all_forms(|form| is_in(limit, form)))
    }

    /// A folder is within a glob only if whatever may be beneath it is. One on the way to it may be made.
    fn takes_in<T>(&self, glob: &str, path: &ResolvedPath<T>, form: &str) -> bool {
        let takes_folder = || self.workspace.admits(glob, &format!("{form}/{ANY_NAME}/{ANY_NAME}"));
        if path.tree {
            takes_folder()
        } else if path.how == Some(WriteKind::MakeFolder) {
            self.workspace.admits(glob, form)
                || takes_folder()
                || self.workspace.leads_to(form, glob)
        } else {
            self.workspace.admits(glob, form)
        }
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
        let is_planners_note = |form: &str| {
            let mut globs = self.permissions.limits.iter().flat_map(|limit| &limit.note_paths);
            globs.any(|glob| self.takes_in(glob, path, form))
        };
        self.permissions.limits.iter().any(|limit| limit.levels.writes == Writes::Workspace)
            && !path.all_forms(is_planners_note)
            && !path.all_forms(|form| !form.starts_with('/') || is_trusted(form))
    }
}

pub(super) fn protection<T>(requirement: &Requirement<T>) -> Option<Finding<'static>> {
    match requirement {
        Requirement::Read(path) | Requirement::Write(path)
            if path.problem == Some(PathProblem::Protected) =>
        {
            Some(finding(ProtectedPath, explain(PathProblem::Protected)))
        }
        Requirement::Run { effect: CommandEffect::Governs, .. } => Some(finding(
            ProtectedPath,
            "only a person may run a command that changes Assent or a host's hooks, or one of Assent's for another session",
        )),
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
