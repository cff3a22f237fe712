//! Matching paths against folders and globs, by whole components and with no look at the disk.

use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::Place;
use crate::session::Session;

/// Settings that a host reads from a project, and that can loosen it or run commands.
const PROJECT_SETTINGS: [&str; 13] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".mcp.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".codewhale/config.toml",
    ".codewhale/settings.toml",
    ".codewhale/permissions.toml",
    ".codewhale/mcp.json",
    ".deepseek/config.toml",
    ".deepseek/settings.toml",
    ".deepseek/permissions.toml",
    ".deepseek/mcp.json",
];

/// `path` with `.` and `..` worked out by its text alone.
pub fn normalized(path: &Path) -> PathBuf {
    let bytes = path.as_os_str().as_encoded_bytes();
    if bytes.starts_with(b"/")
        && bytes[1..].split(|&byte| byte == b'/').all(|part| !matches!(part, b"" | b"." | b".."))
    {
        return path.to_owned();
    }
    path.components().fold(PathBuf::new(), |mut done, component| {
        if component == Component::ParentDir {
            _ = done.pop()
        } else {
            done.push(component)
        }
        done
    })
}

/// `Path::starts_with` for normalized paths, at a fraction of its cost.
pub(super) fn is_beneath(path: &Path, folder: &Path) -> bool {
    let [path, folder] = [path, folder].map(|path| path.as_os_str().as_encoded_bytes());
    path.strip_prefix(folder)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(b"/") || folder.ends_with(b"/"))
}

/// Where a session's paths and patterns start.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a>(pub(super) &'a Session);

impl Frame<'_> {
    /// A path or a pattern in the form of a [`Place`].
    pub(super) fn localize(&self, text: &str) -> String {
        let home = Path::new(text).strip_prefix("~").ok().zip(self.0.user_home.as_ref());
        let absolute = normalized(
            &home.map_or_else(|| self.0.workspace.join(text), |(rest, home)| home.join(rest)),
        );
        let root = [&self.0.workspace]
            .into_iter()
            .chain(&self.0.workspace_alias)
            .find(|root| is_beneath(&absolute, root));
        let text = absolute.to_string_lossy();
        let local = root
            .and_then(|root| text.get(root.as_os_str().len()..))
            .map_or(&*text, |rest| rest.trim_start_matches('/'));
        if local.is_empty() { ".".into() } else { local.into() }
    }

    fn absolute(&self, path: &str) -> PathBuf {
        normalized(&self.0.workspace.join(path))
    }

    pub(super) fn is_within(&self, path: &str, folder: &str) -> bool {
        is_beneath(&self.absolute(path), &self.absolute(&self.localize(folder)))
    }

    /// Whether a scope or an allow rule takes in a path. A pattern with no wildcard is a file or a folder.
    pub(super) fn admits(&self, pattern: &str, path: &str) -> bool {
        if !pattern.contains(['*', '?', '[']) {
            return self.is_within(path, pattern);
        }
        let pattern = self.localize(pattern);
        match pattern.starts_with('/') {
            true => glob_matches(&pattern, &self.absolute(path), true),
            false => !path.starts_with('/') && glob_matches(&pattern, Path::new(path), true),
        }
    }

    /// Whether a deny rule reaches a place: by either form, through a folder above it, in any letter case.
    pub(super) fn reaches<T: AsRef<str>>(&self, pattern: &str, place: &Place<T>) -> bool {
        // Most rules name something that is nowhere in the path.
        let name = pattern
            .rsplit('/')
            .find(|part| !part.contains(['*', '?', '[', '~']) && !["", ".", ".."].contains(part));
        let name = name
            .filter(|_| {
                !place.tree
                    && !pattern.starts_with(['/', '~'])
                    && !pattern.contains("..")
                    && !pattern.contains('[')
            })
            .map(str::to_lowercase);
        let holds_name = |name: &String| {
            place
                .forms()
                .chain(self.0.workspace.to_str())
                .any(|path| path.to_lowercase().contains(name))
        };
        if !name.as_ref().is_none_or(holds_name) {
            return false;
        }
        let local = self.localize(pattern);
        let folder = local.strip_suffix("/**").unwrap_or(&local);
        let fixed: PathBuf = Path::new(&local)
            .components()
            .take_while(|part| !part.as_os_str().to_string_lossy().contains(['*', '?', '[']))
            .collect();
        place.forms().any(|path| {
            let (absolute, anywhere) =
                (self.absolute(path), local.starts_with('/') || pattern.starts_with("**/"));
            let seen_as = if anywhere { absolute.as_path() } else { Path::new(path) };
            let fits = |above: &Path| {
                [&local, folder].iter().any(|pattern| glob_matches(pattern, above, false))
            };
            let holds = place.tree
                && !fixed.as_os_str().is_empty()
                && self.0.workspace.join(&fixed).starts_with(&absolute);
            holds
                || (anywhere || !path.starts_with('/'))
                    && (local == "." || seen_as.ancestors().any(fits))
        })
    }
}

fn glob_matches(pattern: &str, path: &Path, case_sensitive: bool) -> bool {
    let options = MatchOptions {
        case_sensitive,
        require_literal_separator: true,
        require_literal_leading_dot: false,
    };
    Pattern::new(pattern).is_ok_and(|pattern| pattern.matches_path_with(path, options))
}

/// With `folders`, the folder that holds such a file counts too.
pub(super) fn is_project_settings(path: &str, folders: bool) -> bool {
    if !path.starts_with('.') && !path.contains("/.") {
        return false;
    }
    let path = PathBuf::from(path.to_ascii_lowercase());
    PROJECT_SETTINGS.iter().any(|file| {
        Path::new(file)
            .ancestors()
            .take(if folders { 2 } else { 1 })
            .any(|part| !part.as_os_str().is_empty() && path.ends_with(part))
    })
}

/// Git runs what these name, also during commands that the gate calls read-only.
pub(super) fn steers_git(path: &str) -> bool {
    let path = format!("/{}", path.to_ascii_lowercase());
    path.ends_with("/.git")
        || path
            .split_once("/.git/")
            .is_some_and(|(_, rest)| rest.contains("hooks") || rest.contains("config"))
}
