//! A disk of files in a map. It has no links, worktrees or ignore files: what those do is tested on a real one, in the suite.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use assent_core::Layer;
use assent_core::base::normalized;
use assent_core::gate::{Disk, Entry, Protected, RealPath};
use assent_core::settings::TargetFiles;
use assent_core::shell::{SearchFilter, Surroundings};

use super::WORKSPACE;

pub(super) struct MemoryDisk {
    pub(super) files: BTreeMap<PathBuf, String>,
    protected: Protected,
}

impl MemoryDisk {
    pub(super) fn protecting<'a>(targets: impl Iterator<Item = &'a TargetFiles>) -> Self {
        let mut protected = Protected::default();
        for files in targets {
            if matches!(files.target.layer(), Some(Layer::Company | Layer::Project)) {
                continue;
            }
            if files.target.is_own() {
                protected.paths.push(files.folder.clone());
            }
            let user_home = Path::new("/user");
            protected.paths.extend(files.catalog.closed_paths(&files.folder, user_home));
            protected.unwritable.extend(files.catalog.unwritable_paths(&files.folder, user_home));
            protected.folders.push(files.folder.clone());
        }
        Self { files: BTreeMap::new(), protected }
    }
}

impl Disk for MemoryDisk {
    fn resolve(&self, path: &Path) -> RealPath {
        let path = normalized(path);
        RealPath { exists: self.exists(&path), path, problem: None }
    }

    fn expand(&self, pattern: &Path) -> Vec<PathBuf> {
        let Ok(pattern) = glob::Pattern::new(&normalized(pattern).to_string_lossy()) else {
            return Vec::new();
        };
        let as_a_shell = glob::MatchOptions {
            case_sensitive: true,
            require_literal_separator: true,
            require_literal_leading_dot: true,
        };
        let paths = self.files.keys().flat_map(|file| file.ancestors());
        paths
            .filter(|path| pattern.matches_path_with(path, as_a_shell))
            .map(Path::to_owned)
            .collect()
    }

    fn protected(&self) -> &Protected {
        &self.protected
    }

    fn search(
        &self,
        folder: &Path,
        filter: &SearchFilter,
        visit: &mut dyn FnMut(&Path) -> ControlFlow<()>,
    ) -> bool {
        let is_opened =
            |file: &&PathBuf| file.strip_prefix(folder).is_ok_and(|path| opens(filter, path));
        let _ = self.files.keys().filter(is_opened).try_for_each(|file| visit(file));
        true
    }

    fn other_worktree(&self, _: &Path, _: &Path) -> Option<PathBuf> {
        None
    }

    fn entries(&self, folder: &Path) -> Vec<Entry> {
        let paths = self.files.keys().flat_map(|file| file.ancestors());
        let within: BTreeSet<_> = paths.filter(|path| path.parent() == Some(folder)).collect();
        let entry = |path: &Path| Entry { path: path.into(), is_folder: self.is_folder(path) };
        within.into_iter().map(entry).collect()
    }

    fn git_folder(&self, root: &Path) -> Option<PathBuf> {
        Some(root.join(".git")).filter(|git| self.is_folder(git))
    }
}

/// For globs that are a name.
fn opens(filter: &SearchFilter, path: &Path) -> bool {
    let names: Vec<_> = path.iter().map(|name| name.to_str().unwrap()).collect();
    let last_fitting = |name: &str| {
        filter.globs.iter().rfind(|glob| {
            glob::Pattern::new(glob.trim_start_matches('!').trim_end_matches('/'))
                .unwrap()
                .matches(name)
        })
    };
    let takes_only_some = filter.globs.iter().any(|glob| !glob.starts_with('!'));
    names.iter().enumerate().all(|(position, name)| match last_fitting(name) {
        Some(glob) => !glob.starts_with('!'),
        None if takes_only_some && position + 1 == names.len() => false,
        None => filter.takes_hidden || !name.starts_with('.'),
    })
}

impl Surroundings for MemoryDisk {
    fn variable(&self, _: &str) -> Option<PathBuf> {
        None
    }

    fn exists(&self, path: &Path) -> bool {
        self.files.contains_key(&normalized(path)) || self.is_folder(path)
    }

    fn text_of(&self, path: &Path) -> Option<String> {
        self.files.get(&normalized(path)).cloned()
    }

    fn is_folder(&self, path: &Path) -> bool {
        let path = normalized(path);
        Path::new(WORKSPACE).starts_with(&path)
            || self.files.keys().any(|file| *file != path && file.starts_with(&path))
    }

    fn holds_flag_like_name(&self, folder: &Path) -> bool {
        let flag_like = normalized(folder).join("-");
        self.files
            .keys()
            .any(|file| file.to_string_lossy().starts_with(&*flag_like.to_string_lossy()))
    }
}
