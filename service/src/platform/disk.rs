//! The file system as the gate sees it.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::ops::ControlFlow;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock};

use assent_core::Layer;
use assent_core::base::{limits, normalized};
use assent_core::catalog::Catalog;
use assent_core::gate::{Disk, Entry, Protected, RealPath};
use assent_core::model::PathProblem;
use assent_core::shell::{SearchFilter, Surroundings};

use super::options::variable;
use super::search::visit_files;
use super::targets::{Targets, read_file};
use super::workspace::shared_git_folder;

const LONGEST_PATH: usize = 4_096;
const MOST_MATCHES: usize = 2_048;
/// Each level of wildcards multiplies the folders to read, while other writers wait.
const MOST_WILD_LEVELS: usize = 3;

static BINARY: LazyLock<Option<PathBuf>> = LazyLock::new(|| std::env::current_exe().ok());

/// It keeps what it learns, so one serves only the calls in hand.
pub(crate) struct RealDisk {
    home: PathBuf,
    /// Each target's catalog and folder.
    targets: Vec<(Arc<Catalog>, PathBuf)>,
    /// The company's and the projects' files.
    shared_files: Vec<PathBuf>,
    protected: OnceCell<Protected>,
    found: RefCell<HashMap<OsString, Found>>,
}

/// A path after its links, and what is there.
#[derive(Clone, Default)]
struct Found {
    real: PathBuf,
    problem: Option<PathProblem>,
    metadata: Option<fs::Metadata>,
}

impl RealDisk {
    pub(crate) fn new(home: &Path, targets: &Targets) -> Self {
        let (shared, others): (Vec<_>, Vec<_>) = targets.files.values().partition(|files| {
            matches!(files.target.layer(), Some(Layer::Company | Layer::Project))
        });
        let others = others.iter().map(|files| (files.catalog.clone(), files.folder.clone()));
        let shared =
            shared.iter().flat_map(|files| files.contents.keys().map(|file| files.path(file)));
        Self {
            home: home.to_owned(),
            targets: others.collect(),
            shared_files: shared.collect(),
            protected: OnceCell::new(),
            found: RefCell::default(),
        }
    }

    /// Makes the next question look at the disk again.
    pub(crate) fn forget(&mut self) {
        self.protected.take();
        self.found.take();
    }

    /// Follows links as the kernel would, and past the last thing that exists goes by the text.
    fn find(&self, path: &Path) -> Found {
        // The parents of a very long path are not worth keeping, and the kernel refuses it anyway.
        if path.as_os_str().len() > LONGEST_PATH {
            return Found {
                real: normalized(path),
                problem: Some(PathProblem::Unresolvable),
                metadata: None,
            };
        }
        if let Some(found) = self.found.borrow().get(path.as_os_str()) {
            return found.clone();
        }
        let Found { mut real, problem, .. } =
            path.parent().map(|parent| self.find(parent)).unwrap_or_default();
        match path.components().next_back() {
            Some(Component::ParentDir) => _ = real.pop(),
            last => real.extend(last),
        }
        let found = look_at(real, problem);
        self.found.borrow_mut().insert(path.as_os_str().to_owned(), found.clone());
        found
    }

    fn both_forms(&self, path: &Path) -> Vec<PathBuf> {
        let mut forms = vec![self.find(path).real, normalized(path)];
        forms.dedup_by(|a, b| a.as_os_str() == b.as_os_str());
        forms
    }

    /// Also with only its folder's links followed, as a link itself could be replaced.
    fn every_form(&self, path: &Path) -> Vec<PathBuf> {
        let mut forms = self.both_forms(path);
        if let (Some(folder), Some(name)) = (path.parent(), path.file_name()) {
            let beside = self.find(folder).real.join(name);
            if !forms.contains(&beside) {
                forms.push(beside);
            }
        }
        forms
    }

    /// A hard link is the same file under another name.
    fn is_hard_link_to_protected(&self, file: &fs::Metadata) -> bool {
        if !file.is_file() || file.nlink() < 2 {
            return false;
        }
        let in_home = entries_of(&self.home).map(|entry| entry.path());
        let paths = self.protected().paths.iter().cloned().chain(in_home);
        paths
            .filter_map(|path| fs::metadata(path).ok())
            .any(|protected| protected.dev() == file.dev() && protected.ino() == file.ino())
    }

    fn find_protected(&self) -> Protected {
        let mut protected =
            Protected { paths: self.both_forms(&self.home), ..Protected::default() };
        for file in self.shared_files.iter().filter(|file| self.exists(file)) {
            protected.unwritable.extend(self.both_forms(file));
        }
        protected.paths.extend(BINARY.clone());
        let user_home = std::env::home_dir().unwrap_or_default();
        for (catalog, folder) in &self.targets {
            for path in catalog.closed_paths(folder, &user_home) {
                protected.paths.extend(self.every_form(&path));
            }
            for path in catalog.unwritable_paths(folder, &user_home) {
                if path.to_string_lossy().contains('*') {
                    let fitting = self.expand(&path);
                    protected.unwritable.extend(fitting.iter().map(|file| self.find(file).real));
                }
                protected.unwritable.extend(self.every_form(&path));
            }
            protected.folders.extend(self.both_forms(folder));
        }
        protected
    }
}

/// What is at a path whose parent has been resolved, perhaps with a problem.
fn look_at(path: PathBuf, problem: Option<PathProblem>) -> Found {
    match fs::symlink_metadata(&path) {
        Ok(link) if link.is_symlink() => {
            // A link that leads nowhere yet may still lead to a protected path.
            let real = soft_canonicalize::soft_canonicalize(&path).unwrap_or(path);
            let metadata = fs::metadata(&real).ok();
            let problem = if metadata.is_some() { problem } else { Some(PathProblem::Dangling) };
            Found { real, problem, metadata }
        }
        Ok(metadata) => Found { real: path, problem, metadata: Some(metadata) },
        // Beneath a file is nothing, until the command has put a folder in its place.
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Found { real: path, problem, metadata: None }
        }
        Err(_) => Found {
            real: path,
            problem: problem.or(Some(PathProblem::Unresolvable)),
            metadata: None,
        },
    }
}

/// What can be read of a folder's entries.
pub(crate) fn entries_of(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

impl Disk for RealDisk {
    fn resolve(&self, path: &Path) -> RealPath {
        let Found { real, mut problem, metadata } = self.find(path);
        if let Some(file) = &metadata {
            if self.is_hard_link_to_protected(file) {
                problem = Some(PathProblem::Protected);
            } else if !file.is_file() && !file.is_dir() {
                problem.get_or_insert(PathProblem::Device);
            }
        }
        RealPath { path: real, exists: metadata.is_some(), problem }
    }

    fn expand(&self, pattern: &Path) -> Vec<PathBuf> {
        let pattern = pattern.to_string_lossy().replace("**", "*");
        let levels = pattern.split('/').filter(|level| level.contains(['*', '?', '['])).count();
        if levels > MOST_WILD_LEVELS {
            return Vec::new();
        }
        let Ok(matches) = glob::glob(&pattern) else { return Vec::new() };
        // As in a shell, a wildcard does not match a leading dot.
        let dots = |text: &str| text.matches("/.").count() - text.matches("/./").count();
        matches
            .flatten()
            .filter(|path| dots(&path.to_string_lossy()) <= dots(&pattern))
            .take(MOST_MATCHES)
            .collect()
    }

    fn protected(&self) -> &Protected {
        self.protected.get_or_init(|| self.find_protected())
    }

    fn search(
        &self,
        folder: &Path,
        filter: &SearchFilter,
        visit: &mut dyn FnMut(&Path) -> ControlFlow<()>,
    ) -> bool {
        visit_files(folder, filter, visit)
    }

    fn other_worktree(&self, root: &Path, path: &Path) -> Option<PathBuf> {
        let above = path.ancestors().take_while(|above| *above != root).skip(1);
        let mut checkouts = above.filter(|above| self.exists(&above.join(".git"))).peekable();
        checkouts.peek()?;
        let shared = shared_git_folder(root)?;
        checkouts
            .find(|other| shared_git_folder(other).as_ref() == Some(&shared))
            .map(Path::to_owned)
    }

    fn entries(&self, folder: &Path) -> Vec<Entry> {
        let entry = |found: fs::DirEntry| Entry {
            path: found.path(),
            is_folder: found.file_type().is_ok_and(|kind| kind.is_dir()),
        };
        entries_of(folder).map(entry).collect()
    }

    fn git_folder(&self, root: &Path) -> Option<PathBuf> {
        shared_git_folder(root)
    }
}

impl Surroundings for RealDisk {
    fn variable(&self, name: &str) -> Option<PathBuf> {
        match name {
            "ASSENT_HOME" => Some(self.home.clone()),
            "XDG_CONFIG_HOME" | "XDG_DATA_HOME" | "TMPDIR" => variable(name),
            _ => {
                let names_folder = |catalog: &Catalog| {
                    catalog.folder_env.as_deref() == Some(name)
                        && catalog.folder_beneath_env.is_none()
                };
                let (_, folder) = self.targets.iter().find(|(catalog, _)| names_folder(catalog))?;
                Some(folder.clone())
            }
        }
    }

    fn exists(&self, path: &Path) -> bool {
        self.find(path).metadata.is_some()
    }

    fn text_of(&self, path: &Path) -> Option<String> {
        let bytes = read_file(path).ok()?.filter(|bytes| bytes.len() <= limits::FILE_BYTES)?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.find(path).metadata.is_some_and(|found| found.is_dir())
    }

    fn holds_flag_like_name(&self, folder: &Path) -> bool {
        entries_of(folder).any(|entry| entry.file_name().as_encoded_bytes().starts_with(b"-"))
    }
}
