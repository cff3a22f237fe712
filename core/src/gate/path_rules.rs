//! The path of a deny or ask rule, which follows gitignore's habits, in any letter case.
//!
//! ```text
//! .env             that name at any depth, and all beneath it
//! secrets/**       from the workspace, and from its repository's root
//! ~/.ssh  /etc     from the home folder, or from the top of the disk
//! /secrets         that too, and from the project's root, as no disk has such a folder
//! ```

use std::path::{Path, PathBuf};

use super::paths::{Case, glob_matches, start_of};
use crate::base::{Layer, MASK, is_beneath, normalized};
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
        Self { rule, pattern: usual_spelling(rule), workspace, roots }
    }

    /// `delete:*` is also about a path that is known only when the command runs.
    pub(super) fn takes_everything(&self) -> bool {
        self.rule.subject == Subject::Delete && ["*", "**", "/**"].contains(&self.pattern.as_str())
    }

    /// `path` is absolute. With `tree`, what is beneath it counts too.
    pub(super) fn fits(&self, path: &Path, tree: bool) -> bool {
        if self.takes_everything() || self.is_name() && self.fits_a_name_in(path) {
            return true;
        }
        if self.pattern.starts_with("**/") {
            return matches_or_is_beneath(&self.pattern, self.part_that_counts(path));
        }
        self.anchored().iter().any(|(root, pattern)| {
            let start = normalized(&root.join(start_of(pattern)));
            let has_start = !start_of(pattern).is_empty();
            if self.rule.exempts && self.is_sheltered(path, &start) {
                return false;
            }
            tree && !self.rule.exempts && has_start && is_beneath(&start, path)
                || path
                    .strip_prefix(root)
                    .is_ok_and(|within| matches_or_is_beneath(pattern, within))
        })
    }

    /// Whether it could be about anything beneath a folder.
    pub(super) fn may_fit_beneath(&self, folder: &Path) -> bool {
        self.is_name()
            || self.pattern.starts_with("**/")
            || self.anchored().iter().any(|(root, pattern)| {
                let start = normalized(&root.join(start_of(pattern)));
                is_beneath(&start, folder) || is_beneath(folder, &start)
            })
    }

    fn is_name(&self) -> bool {
        !self.pattern.contains('/') && !["**", "~", ".", ".."].contains(&self.pattern.as_str())
    }

    /// The folders above the workspace are no part of it, so their names do not count. Elsewhere,
    /// nor does one at the top of the disk, such as `tmp`. There an exemption fits only the last name.
    fn fits_a_name_in(&self, path: &Path) -> bool {
        let root = self.workspace.covered_root();
        let shared = path.iter().zip(root).take_while(|(own, roots)| own == roots).count();
        let mut skipped = shared;
        if !is_beneath(path, root) {
            let all_but_last = path.iter().count().saturating_sub(1);
            skipped =
                shared.max(if self.rule.exempts { all_but_last } else { all_but_last.min(2) });
        }
        path.iter()
            .skip(skipped)
            .any(|name| glob_matches(&self.pattern, Path::new(name), Case::Any))
    }

    /// An exemption for `**/build` is not one for a workspace that happens to be in such a folder.
    fn part_that_counts<'p>(&self, path: &'p Path) -> &'p Path {
        match path.strip_prefix(self.workspace.covered_root()) {
            Ok(within) if self.rule.exempts => within,
            _ => path,
        }
    }

    /// Each folder that the pattern starts from, and the pattern from there.
    fn anchored(&self) -> Vec<(PathBuf, String)> {
        let pattern = &self.pattern;
        let mut anchored = Vec::new();
        if pattern.starts_with(['/', '~']) {
            anchored.push(split_at_root(self.workspace, &self.workspace.localize(pattern)));
        }
        if !pattern.starts_with(['/', '~']) || starts_at_project(pattern) {
            for root in &self.roots {
                let workspace =
                    Workspace { path: root.into(), alias: None, ..self.workspace.clone() };
                let local = workspace.localize(pattern.trim_start_matches('/'));
                anchored.push(split_at_root(&workspace, &local));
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

fn split_at_root(workspace: &Workspace, local: &str) -> (PathBuf, String) {
    match local.strip_prefix('/') {
        Some(rest) => ("/".into(), if rest.is_empty() { ".".into() } else { rest.into() }),
        None => (workspace.path.clone(), local.into()),
    }
}

/// With `~` for `$HOME`, no `/` at the end, and `**` only as a whole name.
fn usual_spelling(rule: Rule<'_>) -> String {
    // The log holds a rule that names a credential only in masked form.
    let pattern =
        if rule.exempts { rule.pattern.to_owned() } else { rule.pattern.replace(MASK, "*") };
    let name = |(position, name): (usize, &str)| match name {
        "$HOME" | "${HOME}" if position == 0 => "~".to_owned(),
        "**" => name.to_owned(),
        _ => name.replace("***", "*").replace("**", "*"),
    };
    let names: Vec<_> = pattern.trim_end_matches('/').split('/').enumerate().map(name).collect();
    if pattern == "/" { pattern } else { names.join("/") }
}

fn matches_or_is_beneath(pattern: &str, path: &Path) -> bool {
    let folder = pattern.strip_suffix("/**").unwrap_or(pattern);
    let fits = |above: &Path| {
        glob_matches(pattern, above, Case::Any) || glob_matches(folder, above, Case::Any)
    };
    let is_named = |above: &&Path| !above.as_os_str().is_empty();
    [".", "**"].contains(&pattern) || path.ancestors().filter(is_named).any(fits)
}
