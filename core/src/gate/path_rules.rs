//! The path of a deny or ask rule, which follows gitignore's habits, in any letter case.
//!
//! ```text
//! .env             that name at any depth, and all beneath it
//! secrets/**       from the workspace, and from its repository's root
//! ~/.ssh  /etc     from the home folder, or from the top of the disk
//! /secrets         that too, and from the project's root, as no disk has such a folder
//! ```

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::paths::{Case, glob_matches, start_of};
use crate::base::{Layer, is_beneath, normalized};
use crate::model::{Rule, Subject, Workspace};
use crate::rules::starts_at_project;

pub(super) struct PathRule<'a> {
    rule: Rule<'a>,
    pattern: String,
    workspace: &'a Workspace,
    /// Where a relative pattern starts.
    roots: Vec<&'a Path>,
}

/// A piece of a pattern that is in every path that it fits. It may be empty.
pub(super) fn literal_of(pattern: &str) -> &str {
    if pattern.contains('[') || pattern.contains("..") {
        return "";
    }
    let last_name = pattern.rsplit('/').find(|name| name.chars().any(|c| c != '*'));
    let pieces = last_name.unwrap_or_default().split(['*', '?']);
    let is_literal =
        |piece: &&str| piece.is_ascii() && !piece.starts_with(['~', '$']) && *piece != ".";
    pieces.filter(is_literal).max_by_key(|piece| piece.len()).unwrap_or_default()
}

impl<'a> PathRule<'a> {
    pub(super) fn new(rule: Rule<'a>, layer: Layer, workspace: &'a Workspace) -> Self {
        let mut roots = vec![workspace.covered_root()];
        if layer != Layer::Project && workspace.repository.is_some() {
            roots.push(&workspace.path);
        }
        Self { rule, pattern: usual_spelling(rule.pattern), workspace, roots }
    }

    /// `delete:*` is also about a path that is known only when the command runs.
    pub(super) fn takes_everything(&self) -> bool {
        self.rule.subject == Subject::Delete && ["*", "**", "/**"].contains(&self.pattern.as_str())
    }

    /// `path` is absolute. With `tree`, what is beneath it counts too.
    pub(super) fn fits(&self, path: &Path, tree: bool) -> bool {
        if self.takes_everything() {
            return true;
        }
        if self.pattern.starts_with("**/") {
            // The folders above the project are no part of it.
            let within = path.strip_prefix(self.workspace.covered_root()).unwrap_or(path);
            return matches_or_is_beneath(&self.pattern, within);
        }
        if self.is_name() && self.names_that_count(path).any(|name| self.fits_name(name)) {
            return true;
        }
        self.anchored().iter().any(|anchored| self.fits_anchored(anchored, path, tree))
    }

    fn fits_anchored(&self, anchored: &Anchored, path: &Path, tree: bool) -> bool {
        let within = path.strip_prefix(&anchored.root);
        let matches = within.is_ok_and(|within| matches_or_is_beneath(&anchored.pattern, within));
        if self.rule.exempts {
            return matches && !self.is_sheltered(path, &anchored.start());
        }
        let has_start = !start_of(&anchored.pattern).is_empty();
        matches || (tree && has_start && is_beneath(&anchored.start(), path))
    }

    /// Whether it could be about anything beneath a folder.
    pub(super) fn may_fit_beneath(&self, folder: &Path) -> bool {
        self.is_name()
            || self.pattern.starts_with("**/")
            || self
                .anchored()
                .iter()
                .map(Anchored::start)
                .any(|start| is_beneath(&start, folder) || is_beneath(folder, &start))
    }

    /// Each path at or beneath which it may fit something, and how far beneath, if that has a bound.
    pub(super) fn places(&self) -> Vec<(PathBuf, Option<usize>)> {
        if self.is_name() || self.pattern.starts_with("**/") {
            return vec![("/".into(), None)];
        }
        self.anchored().iter().map(|anchored| (anchored.start(), anchored.depth())).collect()
    }

    fn is_name(&self) -> bool {
        !self.pattern.contains('/') && !["**", "~", ".", ".."].contains(&self.pattern.as_str())
    }

    fn fits_name(&self, name: &OsStr) -> bool {
        glob_matches(&self.pattern, Path::new(name), Case::Any)
    }

    /// For a project in `/home/me/app`:
    ///
    /// ```text
    /// /home/me/app/a/b     a, b
    /// /home/me/.ssh/id     .ssh, id     for an exemption, only id
    /// /tmp/a               a            so `write:tmp` is not about the system's
    /// ```
    fn names_that_count<'p>(&self, path: &'p Path) -> impl Iterator<Item = &'p OsStr> + use<'p> {
        /// `/`, and the folder in it.
        const TOP_OF_DISK: usize = 2;
        let root = self.workspace.covered_root();
        let shared = path.iter().zip(root).take_while(|(own, roots)| own == roots).count();
        let all_but_last = path.iter().count().saturating_sub(1);
        let skipped = match (is_beneath(path, root), self.rule.exempts) {
            (true, _) => 0,
            (false, true) => all_but_last,
            (false, false) => all_but_last.min(TOP_OF_DISK),
        };
        path.iter().skip(shared.max(skipped))
    }

    fn anchored(&self) -> Vec<Anchored> {
        let pattern = &self.pattern;
        let mut anchored = Vec::new();
        if pattern.starts_with(['/', '~']) {
            anchored.push(Anchored::of_local(self.workspace, &self.workspace.localize(pattern)));
        }
        if !pattern.starts_with(['/', '~']) || starts_at_project(pattern) {
            for root in &self.roots {
                let workspace =
                    Workspace { path: root.into(), alias: None, ..self.workspace.clone() };
                let local = workspace.localize(pattern.trim_start_matches('/'));
                anchored.push(Anchored::of_local(&workspace, &local));
            }
        }
        anchored
    }

    /// Exempting `/tmp` from deletion does not exempt a workspace or a home folder that is in it.
    fn is_sheltered(&self, path: &Path, exempted: &Path) -> bool {
        let mut sheltered = self.roots.iter().copied().chain(self.workspace.user_home.as_deref());
        let is_within_workspace = is_beneath(exempted, self.workspace.covered_root());
        self.rule.subject == Subject::Delete
            && !is_within_workspace
            && sheltered.any(|folder| {
                folder != exempted
                    && is_beneath(folder, exempted)
                    && (is_beneath(path, folder) || is_beneath(folder, path))
            })
    }
}

/// A pattern, from one of the folders that it may start at.
struct Anchored {
    root: PathBuf,
    pattern: String,
}

impl Anchored {
    fn of_local(workspace: &Workspace, local: &str) -> Self {
        match local.strip_prefix('/') {
            Some("") => Self { root: "/".into(), pattern: ".".into() },
            Some(rest) => Self { root: "/".into(), pattern: rest.into() },
            None => Self { root: workspace.path.clone(), pattern: local.into() },
        }
    }

    /// As far as it has no wildcard.
    fn start(&self) -> PathBuf {
        normalized(&self.root.join(start_of(&self.pattern)))
    }

    /// How many names follow its start. `None` if any number may.
    fn depth(&self) -> Option<usize> {
        let pattern = self.pattern.strip_suffix("/**").unwrap_or(&self.pattern);
        let rest = pattern.get(start_of(&self.pattern).len()..).unwrap_or_default();
        if rest.contains("**") { None } else { Some(Path::new(rest).iter().count()) }
    }
}

/// With `~` for `$HOME`, no `/` at the end, and `**` only as a whole name.
fn usual_spelling(pattern: &str) -> String {
    let name = |(position, name): (usize, &str)| match name {
        "$HOME" | "${HOME}" if position == 0 => "~".to_owned(),
        "**" => name.to_owned(),
        _ => name.replace("***", "*").replace("**", "*"),
    };
    let names: Vec<_> = pattern.trim_end_matches('/').split('/').enumerate().map(name).collect();
    if pattern == "/" { pattern.into() } else { names.join("/") }
}

fn matches_or_is_beneath(pattern: &str, path: &Path) -> bool {
    let folder = pattern.strip_suffix("/**").unwrap_or(pattern);
    let fits = |above: &Path| {
        glob_matches(pattern, above, Case::Any) || glob_matches(folder, above, Case::Any)
    };
    let is_named = |above: &&Path| !above.as_os_str().is_empty();
    [".", "**"].contains(&pattern) || path.ancestors().filter(is_named).any(fits)
}
