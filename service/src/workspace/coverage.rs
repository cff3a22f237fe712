//! Which paths beneath a root are left out, and why.
//!
//! When in doubt a path is covered: that costs room, and the other mistake costs someone's work.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use assent_core::base::{FilePath, bytes_without_bom};
use assent_core::model::Omission;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::platform::targets::read_file;

/// Putting back some of the files in these would leave a repository corrupt.
const VERSION_CONTROL: [&str; 4] = [".git", ".hg", ".jj", ".svn"];
/// Git knows its own folder by these, whatever that is called.
const SIGNS_OF_GIT: [&str; 3] = ["HEAD", "objects", "refs"];

/// Only tools write in a folder of one of these names.
const GENERATED: [&str; 22] = [
    ".angular",
    ".build",
    ".dart_tool",
    ".direnv",
    ".gradle",
    ".mypy_cache",
    ".next",
    ".nox",
    ".nuxt",
    ".parcel-cache",
    ".pnpm-store",
    ".pytest_cache",
    ".ruff_cache",
    ".stack-work",
    ".svelte-kit",
    ".tox",
    ".turbo",
    ".venv",
    ".zig-cache",
    "__pycache__",
    "bower_components",
    "node_modules",
];

/// People keep their own files under these names too, so something more must show that a tool made it.
const PERHAPS_GENERATED: [&str; 11] =
    ["_build", "Pods", "build", "deps", "dist", "env", "obj", "out", "target", "vendor", "venv"];

/// A tool leaves one of these in a folder that it has made.
const MARKERS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];

/// Any of these, from a folder named `target`, shows that Cargo or Maven builds there.
const SIGNS_OF_TARGET: [&str; 4] = ["../Cargo.toml", "../pom.xml", "debug", "release"];

pub(crate) struct Coverage {
    root: PathBuf,
    excluded: Gitignore,
    /// From the root.
    protected: HashSet<FilePath>,
}

impl Coverage {
    /// `excluded` has patterns as in a `.gitignore` at the root.
    pub(crate) fn new(root: &Path, excluded: &[&str], protected: &[PathBuf]) -> Self {
        let within_root = protected.iter().filter_map(|path| path.strip_prefix(root).ok());
        Self {
            root: root.to_owned(),
            excluded: patterns(excluded.iter().copied()),
            protected: within_root.map(FilePath::from).collect(),
        }
    }

    /// Why a name in a covered folder is left out, if it is.
    pub(super) fn omission(
        &self,
        folder: &FilePath,
        name: &FilePath,
        is_folder: bool,
    ) -> Option<Omission> {
        // Where a file system ignores letter case, git does too.
        if VERSION_CONTROL.iter().any(|own| name.as_bytes().eq_ignore_ascii_case(own.as_bytes())) {
            return Some(Omission::Git);
        }
        if !is_folder && self.excluded.is_empty() && self.protected.is_empty() {
            return None;
        }
        let path = folder.join(name);
        if self.protected.contains(&path) {
            return Some(Omission::Protected);
        }
        match self.excluded.matched(path.as_path(), is_folder) {
            Match::Ignore(_) => Some(Omission::Excluded),
            Match::None if is_folder && self.is_generated(path.as_path()) => {
                Some(Omission::Dependencies)
            }
            Match::None | Match::Whitelist(_) => None,
        }
    }

    /// Whether a folder is a tool's, or is not there and has a name that tools give to theirs.
    #[cfg(target_os = "linux")]
    pub(crate) fn is_for_build_output(&self, path: &Path) -> bool {
        let has_such_a_name = PERHAPS_GENERATED.iter().any(|name| path.ends_with(name));
        self.is_generated(path) || has_such_a_name && !self.root.join(path).exists()
    }

    fn is_generated(&self, path: &Path) -> bool {
        let Some(name) = path.file_name().and_then(|name| name.to_str()) else {
            return false;
        };
        if !PERHAPS_GENERATED.contains(&name) {
            return GENERATED.contains(&name);
        }
        let has = |sign: &&str| self.root.join(path).join(sign).exists();
        MARKERS.iter().any(has)
            || name == "target" && SIGNS_OF_TARGET.iter().any(has)
            || self.is_ignored_by_name(path, name)
    }

    /// Whether the nearest `.gitignore` that speaks of this folder ignores it.
    fn is_ignored_by_name(&self, path: &Path, name: &str) -> bool {
        for folder in path.ancestors().skip(1) {
            let file = self.root.join(folder).join(".gitignore");
            let Ok(Some(bytes)) = read_file(&file) else { continue };
            let text = String::from_utf8_lossy(bytes_without_bom(&bytes));
            let about_it = patterns(text.lines().filter(|line| line.contains(name)));
            match about_it.matched(path.strip_prefix(folder).unwrap_or(path), true) {
                Match::None => continue,
                found => return found.is_ignore(),
            }
        }
        false
    }
}

/// Whether a folder is a bare repository, or a `.git` under another name. `names` are in order.
pub(super) fn is_git_folder(names: &[FilePath]) -> bool {
    let has =
        |sign: &&str| names.binary_search_by(|name| name.as_bytes().cmp(sign.as_bytes())).is_ok();
    SIGNS_OF_GIT.iter().all(has)
}

/// As for git, a line that is no pattern matches nothing.
fn patterns<'a>(lines: impl Iterator<Item = &'a str>) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    for line in lines {
        let _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
