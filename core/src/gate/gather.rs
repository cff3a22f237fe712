//! From an action to its requirements: paths resolved, commands parsed, protected paths found.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Disk, Protected};
use crate::base::{Code, Error, host_of, is_beneath, normalized};
use crate::model::{Action, Operation, PathProblem, Requirement, ResolvedPath, Workspace};
use crate::shell::{self, Analysis, CommandEffect, Operand, Surroundings, Touch};

pub fn gather(
    workspace: &Workspace,
    action: &Action,
    disk: &dyn Disk,
) -> Result<Vec<Requirement<String>>, Error> {
    let mut has_empty_field = false;
    action.operation.map(|text| has_empty_field |= text.is_empty());
    if has_empty_field {
        return Err(invalid("has an empty field"));
    }
    let cwd = match &action.cwd {
        Some(cwd) => workspace.in_user_home(cwd).unwrap_or_else(|| workspace.path.join(cwd)),
        None => workspace.path.clone(),
    };
    let gatherer = Gatherer { workspace, cwd, disk };
    match &action.operation {
        Operation::Read { path } => Ok(gatherer.of_paths([path], Touch::Search)),
        Operation::Write { path } => Ok(gatherer.of_paths([path], Touch::Write)),
        Operation::Move { from, to } => Ok(gatherer.of_paths([from, to], Touch::Remove)),
        Operation::Patch { paths } if paths.is_empty() => Err(invalid("names no file")),
        Operation::Patch { paths } => Ok(gatherer.of_paths(paths, Touch::Write)),
        Operation::Shell { command } => Ok(gatherer.of_command(command)),
        Operation::Mcp { server, .. } if server.contains('/') => {
            Err(invalid("names a server with a `/` in it"))
        }
        Operation::Mcp { server, tool } => Ok(vec![Requirement::Mcp(format!("{server}/{tool}"))]),
        Operation::Network { host } => match host_of(host) {
            Some(host) => Ok(vec![Requirement::Network(host)]),
            None => Err(invalid("names no host")),
        },
        Operation::Spawn { .. } | Operation::FollowUp { .. } => {
            Err(invalid("is about a child, which `session.spawn` and `session.follow_up` judge"))
        }
    }
}

fn invalid(why: &str) -> Error {
    Error::new(Code::InvalidValue, format!("the action {why}"))
        .with_hint("the manual's API page lists the actions")
}

struct Gatherer<'a> {
    workspace: &'a Workspace,
    cwd: PathBuf,
    disk: &'a dyn Disk,
}

impl Gatherer<'_> {
    fn of_paths<'t>(
        &self,
        texts: impl IntoIterator<Item = &'t String>,
        touch: Touch,
    ) -> Vec<Requirement<String>> {
        let requirement = if touch.writes() { Requirement::Write } else { Requirement::Read };
        let mut requirements = Vec::new();
        for text in texts {
            // A host may or may not expand `~`, so both readings must pass.
            for path in self.workspace.in_user_home(text).into_iter().chain([self.cwd.join(text)]) {
                requirements.push(requirement(self.resolve(&path, touch).0));
            }
        }
        requirements
    }

    /// Each simple command, then the paths, then the hosts.
    fn of_command(&self, command: &str) -> Vec<Requirement<String>> {
        let analysis = shell::analyse(command, &self.cwd, self);
        let mut on_paths = BTreeSet::new();
        let (cwd, _) = self.resolve(&self.cwd, Touch::Mention);
        if cwd.problem.is_some() {
            on_paths.insert(Requirement::Read(cwd));
        }
        for operand in &analysis.operands {
            on_paths.extend(self.of_operand(operand));
        }
        for path in self.protected_paths_quoted_in(&analysis) {
            on_paths.insert(Requirement::Read(self.resolve(path, Touch::Mention).0));
        }

        let mut requirements = Vec::new();
        for shell::Part { text, via, effect } in analysis.parts {
            requirements.push(Requirement::Run { text, via, effect });
        }
        if requirements.is_empty() {
            requirements.push(Requirement::Run {
                text: ":".into(),
                via: None,
                effect: CommandEffect::ReadOnly,
            });
        }
        requirements.extend(on_paths);
        requirements.extend(analysis.hosts.into_iter().map(Requirement::Network));
        requirements
    }

    fn of_operand(&self, operand: &Operand) -> Vec<Requirement<String>> {
        let Some(path) = &operand.path else {
            let unknown = ResolvedPath { path: None, real: None, problem: None, tree: false };
            return vec![Requirement::Write(unknown)];
        };
        let matches = if operand.glob { self.disk.expand(path) } else { Vec::new() };
        let mut requirements = Vec::new();
        for path in matches.iter().chain([path]) {
            let (mut resolved, exists) = self.resolve(path, operand.touch);
            if operand.touch == Touch::Remove && removal_writes_nothing_through(&resolved) {
                resolved.problem = None;
            }
            if operand.touch.writes() {
                requirements.push(Requirement::Write(resolved));
            } else if exists || resolved.problem.is_some() {
                // Most words name no file, and what does not exist cannot be read.
                requirements.push(Requirement::Read(resolved));
            }
        }
        requirements
    }

    /// A program that is not known may be handed a path inside a script or an expression.
    fn protected_paths_quoted_in(&self, analysis: &Analysis) -> Vec<&PathBuf> {
        let unknown_parts = analysis
            .parts
            .iter()
            .filter(|part| matches!(part.effect, CommandEffect::Unknown | CommandEffect::Opaque));
        let texts = unknown_parts.map(|part| &part.text).chain(&analysis.scripts);
        let user_home = self.workspace.user_home.as_deref().unwrap_or(Path::new(""));
        let mut quoted = Vec::new();
        for text in texts.filter(|text| text.contains('/')) {
            for path in &self.disk.protected().paths {
                let from_home = path.strip_prefix(user_home).map(|rest| Path::new("~").join(rest));
                if quotes_path(text, path) || from_home.is_ok_and(|path| quotes_path(text, &path)) {
                    quoted.push(path);
                }
            }
        }
        quoted
    }

    /// A path as a requirement has it, and whether it exists.
    fn resolve(&self, path: &Path, touch: Touch) -> (ResolvedPath<String>, bool) {
        let written = normalized(path);
        let real = self.disk.resolve(path);
        // Some tools work out `..` before they follow links, and may end up elsewhere.
        let has_dots = path.as_os_str() != written.as_os_str();
        let other_real = if has_dots { Some(self.disk.resolve(&written).path) } else { None };

        let mut forms = [&written, &real.path].into_iter().chain(&other_real);
        let problem = if real.problem == Some(PathProblem::Protected)
            || forms.any(|form| self.is_protected(form, touch))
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
        let tree = touch == Touch::Remove && self.disk.is_folder(&written);
        (ResolvedPath { path: Some(local_path), real: local_real, problem, tree }, real.exists)
    }

    fn is_protected(&self, path: &Path, touch: Touch) -> bool {
        let Protected { paths, folders } = self.disk.protected();
        if paths.iter().any(|protected| is_beneath(path, protected)) {
            return true;
        }
        match touch {
            Touch::Remove => paths.iter().any(|protected| is_beneath(protected, path)),
            Touch::Search => {
                folders.iter().any(|folder| folder.as_os_str() == path.as_os_str())
                    && !is_beneath(&self.workspace.path, path)
            }
            Touch::Mention | Touch::Write => false,
        }
    }
}

/// A command's `HOME` is its session's, whichever process judges it.
impl Surroundings for Gatherer<'_> {
    fn variable(&self, name: &str) -> Option<PathBuf> {
        if name == "HOME" { self.workspace.user_home.clone() } else { self.disk.variable(name) }
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.disk.is_folder(path)
    }

    fn holds_flag_like_name(&self, folder: &Path) -> bool {
        self.disk.holds_flag_like_name(folder)
    }
}

/// Removing or replacing a dead link or a socket does not write to what it stands for.
fn removal_writes_nothing_through(path: &ResolvedPath<String>) -> bool {
    matches!(path.problem, Some(PathProblem::Dangling | PathProblem::Device))
        && !path.forms().any(|form| form.starts_with("/dev/"))
}

/// Whether `text` holds `path` in quotes, whole or as the start of a longer path.
fn quotes_path(text: &str, path: &Path) -> bool {
    text.match_indices(&*path.to_string_lossy()).any(|(at, found)| {
        text[..at].ends_with(['\'', '"']) && text[at + found.len()..].starts_with(['\'', '"', '/'])
    })
}
