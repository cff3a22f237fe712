//! A disk of files in a map. It has no links: what those do is tested on a real one, in the suite.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use assent_core::base::normalized;
use assent_core::gate::{Disk, Protected, RealPath};
use assent_core::settings::TargetFiles;
use assent_core::shell::Surroundings;

use super::WORKSPACE;

pub(super) struct MemoryDisk {
    pub(super) files: BTreeMap<PathBuf, String>,
    protected: Protected,
}

impl MemoryDisk {
    pub(super) fn protecting<'a>(targets: impl Iterator<Item = &'a TargetFiles>) -> Self {
        let mut protected = Protected::default();
        for files in targets {
            if files.target.is_own() {
                protected.paths.push(files.folder.clone());
            }
            protected.paths.extend(files.catalog.all_files().iter().map(|file| files.path(file)));
            protected.folders.push(files.folder.clone());
        }
        Self { files: BTreeMap::new(), protected }
    }
}

impl Disk for MemoryDisk {
    fn resolve(&self, path: &Path) -> RealPath {
        let path = normalized(path);
        RealPath {
            exists: self.files.contains_key(&path) || self.is_folder(&path),
            path,
            problem: None,
        }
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
}

impl Surroundings for MemoryDisk {
    fn variable(&self, _: &str) -> Option<PathBuf> {
        None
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
