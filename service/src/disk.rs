//! The file system as the gate sees it. Nothing here reads a file's contents.

use std::cell::OnceCell;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use assent_core::gate::{Disk, Protected, Resolved, Snag, normalized};
use assent_core::settings::Governed;
use assent_core::shell::Surroundings;

use crate::options::variable;

const MOST_MATCHES: usize = 2_048;
/// Each level of wildcards multiplies the folders to read, while other writers wait.
const MOST_WILD_LEVELS: usize = 3;

static BINARY: LazyLock<Option<PathBuf>> = LazyLock::new(|| std::env::current_exe().ok());

pub(crate) struct RealDisk<'a> {
    pub(crate) home: &'a Path,
    pub(crate) user_home: Option<&'a Path>,
    pub(crate) governed: Vec<&'a Governed>,
    pub(crate) protected: OnceCell<Protected>,
}

/// Follows links as the kernel would, and past the last thing that exists goes by the text.
fn resolve(path: &Path) -> (Resolved, Option<fs::Metadata>) {
    let (mut real, mut snag, mut last) = (PathBuf::new(), None, None);
    for component in path.components() {
        if component == Component::ParentDir {
            _ = real.pop()
        } else {
            real.push(component)
        }
        last = match fs::symlink_metadata(&real) {
            Ok(link) if link.is_symlink() => {
                // A link that leads nowhere yet may still lead to a protected path.
                real = soft_canonicalize::soft_canonicalize(&real).unwrap_or(real);
                fs::metadata(&real).inspect_err(|_| snag = Some(Snag::Dangling)).ok()
            }
            Ok(found) => Some(found),
            Err(error) => {
                snag = snag
                    .or((error.kind() != std::io::ErrorKind::NotFound)
                        .then_some(Snag::Unresolvable));
                None
            }
        };
    }
    let device = last.as_ref().is_some_and(|found| !found.is_file() && !found.is_dir());
    (Resolved { real, exists: last.is_some(), snag: snag.or(device.then_some(Snag::Device)) }, last)
}

fn both_forms(path: PathBuf) -> [PathBuf; 2] {
    [resolve(&path).0.real, normalized(&path)]
}

impl Disk for RealDisk<'_> {
    fn resolve(&self, path: &Path) -> Resolved {
        let (mut resolved, found) = resolve(path);
        // A hard link is the same file under another name.
        if let Some(file) = found.filter(|found| found.is_file() && found.nlink() > 1) {
            let in_home =
                fs::read_dir(self.home).into_iter().flatten().flatten().map(|entry| entry.path());
            let mut closed = self
                .protected()
                .paths
                .iter()
                .cloned()
                .chain(in_home)
                .filter_map(|path| fs::metadata(path).ok());
            if closed.any(|closed| (closed.dev(), closed.ino()) == (file.dev(), file.ino())) {
                resolved.snag = Some(Snag::Protected);
            }
        }
        resolved
    }

    fn expand(&self, pattern: &Path) -> Vec<PathBuf> {
        let pattern = pattern.to_string_lossy().replace("**", "*");
        let levels = pattern.split('/').filter(|level| level.contains(['*', '?', '['])).count();
        let matches = glob::glob(&pattern).ok().filter(|_| levels <= MOST_WILD_LEVELS);
        // As in a shell, a wildcard does not match a leading dot.
        let dots = |text: &str| text.matches("/.").count() - text.matches("/./").count();
        matches
            .into_iter()
            .flatten()
            .flatten()
            .filter(|path| dots(&path.to_string_lossy()) <= dots(&pattern))
            .take(MOST_MATCHES)
            .collect()
    }

    fn protected(&self) -> &Protected {
        self.protected.get_or_init(|| {
            let mut protected =
                Protected { paths: both_forms(self.home.to_owned()).into(), folders: vec![] };
            protected.paths.extend(BINARY.clone());
            for governed in &self.governed {
                let [real, written] = both_forms(governed.folder.clone());
                for file in governed.catalog.all_files() {
                    let path = real.join(file);
                    protected.paths.extend(path.is_symlink().then(|| resolve(&path).0.real));
                    protected.paths.extend([path, written.join(file)]);
                }
                protected.folders.extend([real, written]);
            }
            protected.paths.dedup();
            protected
        })
    }
}

impl Surroundings for RealDisk<'_> {
    fn variable(&self, name: &str) -> Option<PathBuf> {
        let governed = self
            .governed
            .iter()
            .find(|governed| governed.catalog.folder_env.as_deref() == Some(name));
        match name {
            "HOME" => self.user_home.map(Path::to_owned),
            "ASSENT_HOME" => Some(self.home.to_owned()),
            "XDG_DATA_HOME" => variable(name),
            _ => governed.map(|governed| governed.folder.clone()),
        }
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn holds_flag_like_name(&self, folder: &Path) -> bool {
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .any(|entry| entry.file_name().as_encoded_bytes().starts_with(b"-"))
    }
}
