//! From an action to its requirements: paths resolved, commands parsed, protected paths found.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::found_files::{RestrictedFiles, tool_search};
use super::protection::{is_protected, is_switch_command, paths_quoted_in, unwritable_named_in};
use super::rulebook::Rulebook;
use super::{Disk, ExecContext};
use crate::base::{Code, Error, Masker, host_of, normalized};
use crate::catalog::HOOK_SWITCHES;
use crate::model::{
    Action, Operation, PathProblem, Requirement, ResolvedPath, Workspace, WriteKind,
};
use crate::policy::OwnSettings;
use crate::shell::{self, Analysis, CommandEffect, Operand, Search, Surroundings, Touch};

/// Where Claude Code makes worktrees, each in a folder of its own.
const CLAUDE_WORKTREES: &str = ".claude/worktrees";

pub struct Gathered {
    pub requirements: Vec<Requirement<String>>,
    pub confined_commands: Vec<shell::ConfinedCommand>,
}

/// Of all the files that a search opens, only those that a rule in `settings` is about are kept.
pub fn gather(
    settings: OwnSettings<'_>,
    workspace: &Workspace,
    action: &Action,
    disk: &dyn Disk,
    masker: &Masker,
    exec: ExecContext<'_>,
) -> Result<Gathered, Error> {
    let mut has_empty_field = false;
    action.operation.map(|text| has_empty_field |= text.is_empty());
    if has_empty_field {
        return Err(invalid("has an empty field"));
    }
    let cwd = match &action.cwd {
        Some(cwd) => workspace.in_user_home(cwd).unwrap_or_else(|| workspace.path.join(cwd)),
        None => workspace.path.clone(),
    };
    let gatherer =
        Gatherer { settings, workspace, cwd, disk, masker, exec, restricted: OnceCell::new() };
    gatherer.of_operation(&action.operation)
}

fn invalid(why: &str) -> Error {
    Error::new(Code::InvalidValue, format!("the action {why}"))
        .with_hint("the manual's API page lists the actions")
}

pub(super) struct Gatherer<'a> {
    settings: OwnSettings<'a>,
    pub(super) workspace: &'a Workspace,
    cwd: PathBuf,
    pub(super) disk: &'a dyn Disk,
    masker: &'a Masker,
    exec: ExecContext<'a>,
    restricted: OnceCell<RestrictedFiles<'a>>,
}

impl<'a> Gatherer<'a> {
    pub(super) fn restricted(&self) -> &RestrictedFiles<'a> {
        self.restricted.get_or_init(|| {
            RestrictedFiles::under(Rulebook::about_reads(self.settings, self.workspace))
        })
    }

    fn of_operation(&self, operation: &Operation<String>) -> Result<Gathered, Error> {
        let requirements = match operation {
            Operation::Read { path } => Ok(self.of_paths([path], Touch::Search)),
            Operation::List { path } => Ok(self.of_paths([path], Touch::Name)),
            Operation::Search { path, glob, file_type, pattern } => {
                let mut requirements = self.of_paths([path], Touch::Search);
                for folder in self.readings_of(path) {
                    let search =
                        tool_search(folder, glob.as_deref(), file_type.clone(), pattern.clone());
                    requirements.extend(self.of_search(&search));
                }
                Ok(requirements)
            }
            Operation::Write { path } => Ok(self.of_paths([path], Touch::Write)),
            Operation::Move { from, to } => Ok(self.of_paths([from, to], Touch::Remove)),
            Operation::Patch { paths } if paths.is_empty() => Err(invalid("names no file")),
            Operation::Patch { paths } => Ok(self.of_paths(paths, Touch::Write)),
            Operation::Shell { command }
                if self.exec.confines_whole_command && self.can_confine() =>
            {
                return Ok(self.of_command(shell::analyse_confined(command, &self.cwd, self)));
            }
            Operation::Shell { command } => {
                return Ok(self.of_command(shell::analyse(command, &self.cwd, self)));
            }
            Operation::Powershell { command } => {
                return Ok(self.of_command(shell::analyse_powershell(command, &self.cwd, self)));
            }
            Operation::McpResource { server } => Ok(vec![Requirement::McpResource(server.clone())]),
            Operation::Skill { name } => Ok(vec![Requirement::Skill(name.clone())]),
            Operation::Tool { name } => Ok(vec![Requirement::UnknownTool(name.clone())]),
            Operation::Mcp { server, .. } if server.contains('/') => {
                Err(invalid("names a server with a `/` in it"))
            }
            Operation::Mcp { server, tool } => {
                Ok(vec![Requirement::Mcp(format!("{server}/{tool}"))])
            }
            Operation::Network { host } => match host_of(host) {
                Some(host) => Ok(vec![Requirement::Network(host)]),
                None => Err(invalid("names no host")),
            },
            Operation::Spawn { .. } | Operation::FollowUp { .. } => Err(invalid(
                "is about a child, which `session.spawn` and `session.follow_up` judge",
            )),
        }?;
        Ok(Gathered { requirements, confined_commands: Vec::new() })
    }

    /// A host may or may not expand `~`, so both readings must pass.
    fn readings_of(&self, text: &str) -> impl Iterator<Item = PathBuf> {
        self.workspace.in_user_home(text).into_iter().chain([self.cwd.join(text)])
    }

    fn of_paths<'t>(
        &self,
        texts: impl IntoIterator<Item = &'t String>,
        touch: Touch,
    ) -> Vec<Requirement<String>> {
        let mut requirements = Vec::new();
        for path in texts.into_iter().flat_map(|text| self.readings_of(text)) {
            let (resolved, _) = self.resolve(&path, touch);
            if touch.writes() {
                requirements.push(Requirement::Write(resolved));
            } else if touch != Touch::Name || resolved.problem.is_some() {
                requirements.push(Requirement::Read(resolved));
            }
        }
        requirements
    }

    /// Each simple command, then the paths, then the hosts.
    fn of_command(&self, analysis: Analysis) -> Gathered {
        let mut on_paths = BTreeSet::new();
        on_paths.extend(self.of_operand(&Operand {
            path: Some(self.cwd.clone()),
            touch: Touch::Name,
            glob: false,
        }));
        for operand in &analysis.operands {
            on_paths.extend(self.of_operand(operand));
        }
        for search in &analysis.searches {
            on_paths.extend(self.of_search(search));
        }
        for path in paths_quoted_in(self.disk.protected(), self.workspace, &analysis) {
            on_paths.insert(Requirement::Read(self.resolve(path, Touch::Mention).0));
        }
        for path in unwritable_named_in(self.disk.protected(), self.workspace, &analysis) {
            on_paths.insert(Requirement::Write(self.resolve(&path, Touch::Write).0));
        }

        let mut requirements = Vec::new();
        for shell::Part { text, via, mut effect, piped, confined } in analysis.parts {
            if is_switch_command(&text) {
                effect = CommandEffect::Governs;
            }
            requirements.push(Requirement::Run { text, via, effect, piped, confined });
        }
        if requirements.is_empty() {
            let effect = CommandEffect::ReadOnly;
            requirements.push(Requirement::Run {
                text: ":".into(),
                via: None,
                effect,
                piped: false,
                confined: false,
            });
        }
        requirements.extend(on_paths);
        let hosts: BTreeSet<_> = analysis.hosts.into_iter().collect();
        requirements.extend(hosts.into_iter().map(Requirement::Network));
        Gathered { requirements, confined_commands: analysis.confined_commands }
    }

    fn of_operand(&self, operand: &Operand) -> Vec<Requirement<String>> {
        let Some(path) = &operand.path else {
            let how = write_kind(operand.touch);
            return vec![Requirement::Write(ResolvedPath { how, ..ResolvedPath::plain(None) })];
        };
        let matches = if operand.glob { self.disk.expand(path) } else { Vec::new() };
        let mut requirements = Vec::new();
        for path in matches.iter().chain([path]) {
            let (mut resolved, exists) = self.resolve(path, operand.touch);
            if operand.touch.removes() && removal_writes_nothing_through(&resolved) {
                resolved.problem = None;
            }
            if operand.touch.writes() {
                requirements.push(Requirement::Write(resolved));
            } else if resolved.problem.is_some() || self.is_read(operand, &resolved, exists) {
                requirements.push(Requirement::Read(resolved));
            }
        }
        requirements
    }

    /// Most words name no file, so one that is not there counts only if it surely names one, and a rule is about it.
    fn is_read(&self, operand: &Operand, path: &ResolvedPath<String>, exists: bool) -> bool {
        match operand.touch {
            Touch::Name => false,
            Touch::Show if !exists => !operand.glob && self.restricted().list_about(path).is_some(),
            _ => exists,
        }
    }

    fn of_search(&self, search: &Search) -> Vec<Requirement<String>> {
        let folders = if search.glob {
            self.disk.expand(&search.folder)
        } else {
            vec![search.folder.clone()]
        };
        let folders = folders.iter().filter(|folder| self.disk.is_folder(folder));
        folders.flat_map(|folder| self.found_in(&normalized(folder), search)).collect()
    }

    /// A path as a requirement has it, and whether it exists.
    pub(super) fn resolve(&self, path: &Path, touch: Touch) -> (ResolvedPath<String>, bool) {
        let written = normalized(path);
        let real = self.disk.resolve(path);
        // Some tools work out `..` before they follow links, and may end up elsewhere.
        let has_dots = path.as_os_str() != written.as_os_str();
        let other_real = if has_dots { Some(self.disk.resolve(&written).path) } else { None };

        let mut forms = [&written, &real.path].into_iter().chain(&other_real);
        let problem = if real.problem == Some(PathProblem::Protected)
            || forms.any(|form| is_protected(self.disk.protected(), self.workspace, form, touch))
            || touch.writes() && self.is_behind_hook_switch(&real.path)
        {
            Some(PathProblem::Protected)
        } else if !touch.writes() {
            None
        } else if real.problem.is_none()
            && other_real.as_ref().is_some_and(|other| *other != real.path)
        {
            Some(PathProblem::Unresolvable)
        } else {
            real.problem
        };

        let local = |form: &Path| self.workspace.localize(&form.to_string_lossy());
        let local_path = local(&written);
        let mut local_real = None;
        if real.path.as_os_str() != written.as_os_str() {
            local_real = Some(local(&real.path)).filter(|real| *real != local_path);
        }
        let resolved = ResolvedPath {
            path: Some(local_path),
            real: local_real,
            problem,
            tree: touch.removes() && self.disk.is_folder(&written),
            counterpart: self.counterpart(&real.path).map(|path| local(&path)),
            how: write_kind(touch),
        };
        (resolved, real.exists)
    }

    /// Whether one of this project's hook switches leads to a path through a link.
    fn is_behind_hook_switch(&self, real: &Path) -> bool {
        let roots = [&*self.workspace.path, self.workspace.covered_root()].into_iter().dedup();
        let mut switches = roots.flat_map(|root| HOOK_SWITCHES.iter().map(|file| root.join(file)));
        switches.any(|switch| self.disk.resolve(&switch).path == real)
    }

    /// For a path in another worktree, the same one in the session's own.
    fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        let root = self.workspace.covered_root();
        let worktree = match path.strip_prefix(root.join(CLAUDE_WORKTREES)) {
            Ok(within) => root.join(CLAUDE_WORKTREES).join(within.components().next()?),
            Err(_) => self.disk.other_worktree(root, path)?,
        };
        let within = path.strip_prefix(worktree).ok()?;
        if within.as_os_str().is_empty() { None } else { Some(root.join(within)) }
    }
}

fn write_kind(touch: Touch) -> Option<WriteKind> {
    match touch {
        Touch::Redirect => Some(WriteKind::Redirect),
        Touch::MakeFolder => Some(WriteKind::MakeFolder),
        Touch::Delete => Some(WriteKind::Delete),
        _ => None,
    }
}

/// A command's `HOME` is its session's, whichever process judges it.
impl Surroundings for Gatherer<'_> {
    fn variable(&self, name: &str) -> Option<PathBuf> {
        if name == "HOME" { self.workspace.user_home.clone() } else { self.disk.variable(name) }
    }

    fn exists(&self, path: &Path) -> bool {
        self.disk.exists(path)
    }

    fn holds_secret(&self, text: &str) -> bool {
        self.masker.finds(text)
    }

    fn text_of(&self, path: &Path) -> Option<String> {
        self.disk.text_of(path)
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.disk.is_folder(path)
    }

    fn holds_flag_like_name(&self, folder: &Path) -> bool {
        self.disk.holds_flag_like_name(folder)
    }

    fn is_own_session(&self, typed: &str) -> bool {
        self.exec.session.starts_with(typed)
    }

    fn is_own_program(&self, path: &Path) -> bool {
        path.is_absolute() && self.exec.machine.is_own_program(path)
    }

    fn is_in_project(&self, folder: &Path) -> bool {
        self.disk.resolve(folder).path.starts_with(self.workspace.covered_root())
    }

    fn can_confine(&self) -> bool {
        self.exec.require_enforceable().is_ok()
    }
}

/// Removing or replacing a dead link or a socket does not write to what it stands for.
fn removal_writes_nothing_through(path: &ResolvedPath<String>) -> bool {
    matches!(path.problem, Some(PathProblem::Dangling | PathProblem::Device))
        && !path.forms().any(|form| form.starts_with("/dev/"))
}
