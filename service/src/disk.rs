//! The file system as the gate sees it. Nothing here reads a file's contents.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use assent_core::gate::{Disk, Protected, Resolved, Snag, normalized};
use assent_core::settings::Governed;
use assent_core::shell::Surroundings;

use crate::options::variable;

const LONGEST_PATH: usize = 4_096;
const MOST_MATCHES: usize = 2_048;
/// Each level of wildcards multiplies the folders to read, while other writers wait.
const MOST_WILD_LEVELS: usize = 3;

static BINARY: LazyLock<Option<PathBuf>> = LazyLock::new(|| std::env::current_exe().ok());

pub(crate) struct RealDisk<'a> {
    pub(crate) home: &'a Path,
    pub(crate) user_home: Option<&'a Path>,
    pub(crate) governed: Vec<&'a Governed>,
    pub(crate) seen: &'a Seen,
}

/// What has been learnt of the disk for the calls in hand.
#[derive(Default)]
pub(crate) struct Seen {
    protected: OnceCell<Protected>,
    paths: RefCell<HashMap<OsString, Found>>,
}

/// A path after its links, and what is there.
#[derive(Clone, Default)]
struct Found {
    real: PathBuf,
    snag: Option<Snag>,
    metadata: Option<fs::Metadata>,
}

impl RealDisk<'_> {
    /// Follows links as the kernel would, and past the last thing that exists goes by the text.
    fn find(&self, path: &Path) -> Found {
        // The parents of a very long path are not worth keeping, and the kernel refuses it anyway.
        if path.as_os_str().len() > LONGEST_PATH {
            return Found {
                real: normalized(path),
                snag: Some(Snag::Unresolvable),
                metadata: None,
            };
        }
        if let Some(found) = self.seen.paths.borrow().get(path.as_os_str()) {
            return found.clone();
        }
        let Found { mut real, mut snag, .. } =
            path.parent().map(|parent| self.find(parent)).unwrap_or_default();
        match path.components().next_back() {
            Some(Component::ParentDir) => _ = real.pop(),
            last => real.extend(last),
        }
        let metadata = match fs::symlink_metadata(&real) {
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
        let found = Found { real, snag, metadata };
        self.seen.paths.borrow_mut().insert(path.as_os_str().to_owned(), found.clone());
        found
    }

    fn both_forms(&self, path: &Path) -> Vec<PathBuf> {
        let mut forms = vec![self.find(path).real, normalized(path)];
        forms.dedup_by(|a, b| a.as_os_str() == b.as_os_str());
        forms
    }
}

impl Disk for RealDisk<'_> {
    fn resolve(&self, path: &Path) -> Resolved {
        let Found { real, snag, metadata: found } = self.find(path);
        let device = found.as_ref().is_some_and(|found| !found.is_file() && !found.is_dir());
        let mut resolved = Resolved {
            real,
            exists: found.is_some(),
            snag: snag.or(device.then_some(Snag::Device)),
        };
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
        self.seen.protected.get_or_init(|| {
            let mut protected = Protected { paths: self.both_forms(self.home), folders: vec![] };
            protected.paths.extend(BINARY.clone());
            for governed in &self.governed {
                let folders = self.both_forms(&governed.folder);
                for path in governed
                    .catalog
                    .all_files()
                    .iter()
                    .flat_map(|file| folders.iter().map(move |folder| folder.join(file)))
                {
                    protected.paths.extend(path.is_symlink().then(|| self.find(&path).real));
                    protected.paths.push(path);
                }
                protected.folders.extend(folders);
            }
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
        self.find(path).metadata.is_some_and(|found| found.is_dir())
    }

    fn holds_flag_like_name(&self, folder: &Path) -> bool {
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .any(|entry| entry.file_name().as_encoded_bytes().starts_with(b"-"))
    }
}
