//! What the gate may ask of the file system. It keeps nothing of a file's contents.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use crate::model::PathProblem;
use crate::shell::{SearchFilter, Surroundings};

pub trait Disk: Surroundings {
    fn resolve(&self, path: &Path) -> RealPath;
    /// The paths that a shell's glob matches, up to some bound.
    fn expand(&self, pattern: &Path) -> Vec<PathBuf>;
    fn protected(&self) -> &Protected;
    /// Visits each file that a search of `folder` would open. Returns false if there were too many.
    fn search(
        &self,
        folder: &Path,
        filter: &SearchFilter,
        visit: &mut dyn FnMut(&Path) -> ControlFlow<()>,
    ) -> bool;
    /// The root of the worktree that holds `path`, if that is another of the repository at `root`.
    fn other_worktree(&self, root: &Path, path: &Path) -> Option<PathBuf>;
    /// What a folder holds, as far as it can be read.
    fn entries(&self, folder: &Path) -> Vec<Entry>;
    /// The git folder of the repository at `root`, which all its worktrees share.
    fn git_folder(&self, root: &Path) -> Option<PathBuf>;
}

pub struct Entry {
    pub path: PathBuf,
    /// False for a link to a folder.
    pub is_folder: bool,
}

/// A path after its links, as far as it exists.
pub struct RealPath {
    pub path: PathBuf,
    pub exists: bool,
    pub problem: Option<PathProblem>,
}

/// What is closed to a model, each both as configured and after links.
#[derive(Default)]
pub struct Protected {
    /// These, and everything beneath them.
    pub paths: Vec<PathBuf>,
    /// The folders that hold governed files, which a search would read.
    pub folders: Vec<PathBuf>,
    /// What a model may read and not write, such as the company's file. The last name may have a `*`.
    pub unwritable: Vec<PathBuf>,
}
