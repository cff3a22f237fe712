//! Matching paths against folders and globs, by whole components and with no look at the disk.
//!
//! A path is *local* as a requirement has it: relative if it is in the workspace, else absolute.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use crate::base::{Layer, is_beneath, normalized};
use crate::catalog::{HOOK_SWITCHES, PROJECT_SETTINGS};
use crate::model::Workspace;

const WILDCARDS: [char; 3] = ['*', '?', '['];

impl Workspace {
    /// What a path that starts with `~` stands for.
    pub fn in_user_home(&self, text: &str) -> Option<PathBuf> {
        let rest = Path::new(text).strip_prefix("~").ok()?;
        Some(self.user_home.as_ref()?.join(rest))
    }

    /// The local form of a path or a pattern.
    pub(super) fn localize(&self, text: &str) -> String {
        let absolute = normalized(&self.in_user_home(text).unwrap_or_else(|| self.path.join(text)));
        let root =
            [&self.path].into_iter().chain(&self.alias).find(|root| is_beneath(&absolute, root));
        let text = absolute.to_string_lossy();
        let local = match root.and_then(|root| text.get(root.as_os_str().len()..)) {
            Some(within) => within.trim_start_matches('/'),
            None => &text,
        };
        if local.is_empty() { ".".into() } else { local.into() }
    }

    pub(super) fn absolute(&self, local: &str) -> PathBuf {
        normalized(&self.path.join(local))
    }

    /// The same for a path as a setting has it, which may start with `~`.
    pub(super) fn absolute_of_pattern(&self, text: &str) -> PathBuf {
        self.absolute(&self.localize(text))
    }

    pub(super) fn folder_holds(&self, folder: &str, path: &str) -> bool {
        is_beneath(&self.absolute(path), &self.absolute_of_pattern(folder))
    }

    /// Whether a scope or an allow rule takes in a path. A pattern with no wildcard is a file or a folder.
    pub(super) fn admits(&self, pattern: &str, path: &str) -> bool {
        if !pattern.contains(WILDCARDS) {
            return self.folder_holds(pattern, path);
        }
        let pattern = self.localize(pattern);
        if pattern.starts_with('/') {
            glob_matches(&pattern, &self.absolute(path), Case::Exact)
        } else {
            !path.starts_with('/') && glob_matches(&pattern, Path::new(path), Case::Exact)
        }
    }

    /// A relative path in a project's file starts at the repository's root, wherever the session works.
    pub(super) fn pattern_of_layer(&self, pattern: &str, layer: Layer) -> String {
        match &self.repository {
            Some(root) if layer == Layer::Project && !pattern.starts_with(['/', '~']) => {
                format!("{}/{pattern}", root.display())
            }
            _ => pattern.to_owned(),
        }
    }

    /// Whether a folder is on the way to what a scope takes in, or is all of it.
    pub(super) fn leads_to(&self, folder: &str, pattern: &str) -> bool {
        self.absolute_of_pattern(start_of(pattern)).starts_with(self.absolute(folder))
    }
}

/// The folders of a pattern that come before any wildcard.
pub(super) fn start_of(pattern: &str) -> &str {
    match pattern.find(WILDCARDS) {
        Some(wildcard) => &pattern[..pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1)],
        None => pattern,
    }
}

/// The one file or folder that a scope's glob takes in all of, if there is one.
pub(super) fn folder_of_glob(glob: &str) -> Option<String> {
    let folder = if glob == "**" { "." } else { glob.strip_suffix("/**").unwrap_or(glob) };
    let unescaped = ["*", "?", "[", "]"]
        .iter()
        .fold(folder.to_owned(), |text, special| text.replace(&format!("[{special}]"), special));
    if Pattern::escape(&unescaped) == folder { Some(unescaped) } else { None }
}

#[derive(PartialEq)]
pub(super) enum Case {
    Exact,
    Any,
}

pub(super) fn glob_matches(pattern: &str, path: &Path, case: Case) -> bool {
    let options = MatchOptions {
        case_sensitive: case == Case::Exact,
        require_literal_separator: true,
        require_literal_leading_dot: false,
    };
    Pattern::new(pattern).is_ok_and(|pattern| pattern.matches_path_with(path, options))
}

/// Whether a path is one that a host reads settings or programs from in a project, or is within one.
pub(super) fn is_project_settings(path: &str) -> bool {
    is_within_any(path, PROJECT_SETTINGS) || is_hook_switch(path)
}

/// Whether it is the folder of such a file.
pub(super) fn holds_project_settings(path: &str) -> bool {
    ends_with_any(path, folders_of(PROJECT_SETTINGS)) || holds_hook_switch(path)
}

/// Whether a path is one of the files in a project that can switch a host's hooks off.
pub(super) fn is_hook_switch(path: &str) -> bool {
    is_within_any(path, HOOK_SWITCHES)
}

/// Whether it is the folder of such a file.
pub(super) fn holds_hook_switch(path: &str) -> bool {
    ends_with_any(path, folders_of(HOOK_SWITCHES))
}

fn is_within_any(path: &str, listed: &[&str]) -> bool {
    let mut upward = Path::new(path).ancestors().filter_map(Path::to_str);
    upward.any(|above| ends_with_any(above, listed.iter().copied()))
}

/// `.github` holds much else, so it does not count.
fn folders_of(files: &'static [&str]) -> impl Iterator<Item = &'static str> {
    let folders = files.iter().filter_map(|file| Some(file.rsplit_once('/')?.0));
    folders.filter(|folder| *folder != ".github")
}

fn ends_with_any<'a>(path: &str, mut endings: impl Iterator<Item = &'a str>) -> bool {
    endings.any(|ending| {
        let mut names = path.rsplit('/');
        ending
            .rsplit('/')
            .all(|wanted| names.next().is_some_and(|name| name.eq_ignore_ascii_case(wanted)))
    })
}

/// Git runs what these name, also during commands that the gate calls read-only.
pub(super) fn steers_git(path: &str) -> bool {
    let path = format!("/{}", path.to_ascii_lowercase());
    match path.split_once("/.git/") {
        Some((_, inside)) if inside.contains("hooks") || inside.contains("config") => true,
        _ => path.ends_with("/.git"),
    }
}
