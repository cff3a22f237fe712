//! What the gate may ask of the file system. It never reads a file's contents.

use std::path::{Path, PathBuf};

use crate::model::PathProblem;
use crate::shell::Surroundings;

pub trait Disk: Surroundings {
    fn resolve(&self, path: &Path) -> RealPath;
    /// The paths that a shell's glob matches, up to some bound.
    fn expand(&self, pattern: &Path) -> Vec<PathBuf>;
    fn protected(&self) -> &Protected;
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
}
