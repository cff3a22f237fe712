//! Reading a covered root into the content store. A file whose stamp is as it was is not read again.

use std::io;
use std::num::NonZero;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::Instant;

use assent_core::base::{Digest, FilePath};
use assent_core::files::{Entry, Files, Node, Objects, store_files};
use assent_core::model::Omission;
use assent_core::{Code, Error};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use rustix::fs::FileType;

use super::coverage::is_git_folder;
use super::folder::{Folder, Stamp, is_absence};
use super::known::{KnownEntry, KnownFolders, Listing};
use super::{ContentStore, Coverage};
use crate::platform::fault;

/// Each thread holds one file in memory, whole and compressed.
const MOST_THREADS: usize = 4;
/// Starting threads takes as long as examining this many names.
const MOST_NAMES_ALONE: usize = 256;
/// Each level holds a folder open, and takes stack.
const DEEPEST: usize = 128;
const STACK: usize = 64 << 20;

#[derive(Clone, Copy)]
pub(crate) struct ScanLimits {
    pub(crate) file_bytes: u64,
    pub(crate) store_bytes: u64,
    /// After this it reads nothing more. What it had read is kept, so the next scan goes on from there.
    pub(crate) deadline: Option<Instant>,
}

pub(crate) struct Scanned {
    pub(crate) tree: Digest,
    pub(crate) ran_out_of_time: bool,
    /// Some file found no room, and had not been refused before.
    pub(crate) ran_out_of_room: bool,
}

/// A root that is not there is empty. The store is left to be committed.
pub(crate) fn scan(
    store: &ContentStore,
    root: &Path,
    coverage: &Coverage,
    limits: ScanLimits,
) -> Result<Scanned, Error> {
    let known = KnownFolders::load(store, root)?;
    let scanner = Scanner {
        store,
        coverage,
        names_met: AtomicUsize::new(known.folder_count()),
        threads: OnceLock::new(),
        known,
        limits,
        room: AtomicU64::new(limits.store_bytes.saturating_sub(store.size()?)),
        ran_out_of_time: AtomicBool::new(false),
        ran_out_of_room: AtomicBool::new(false),
    };
    let tree = match scanner.root(root) {
        Ok(tree) => tree,
        Err(Failure::Disk(error)) if is_absence(&error) => store_files(store, &Files::new())?,
        Err(Failure::Disk(error)) => return Err(fault::io("read", root)(error)),
        Err(Failure::GitFolder) => {
            return Err(Error::new(
                Code::InvalidValue,
                "it is a git repository with no working files",
            ));
        }
        Err(Failure::Store(error)) => return Err(error),
    };
    let ran_out_of_time = scanner.ran_out_of_time.into_inner();
    if !ran_out_of_time {
        scanner.known.forget_unvisited()?;
    }
    Ok(Scanned { tree, ran_out_of_time, ran_out_of_room: scanner.ran_out_of_room.into_inner() })
}

fn start_threads() -> Option<ThreadPool> {
    let count = std::thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS);
    ThreadPoolBuilder::new().num_threads(count).stack_size(STACK).build().ok()
}

/// A failure of the store ends the scan. Any other leaves one path uncovered.
enum Failure {
    Disk(io::Error),
    Store(Error),
    /// Only its names show that a folder is git's own.
    GitFolder,
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Disk(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Store(error)
    }
}

struct Scanner<'a> {
    store: &'a ContentStore,
    coverage: &'a Coverage,
    known: KnownFolders<'a>,
    limits: ScanLimits,
    /// The names in the folders so far, and one for each folder that the last scan found.
    names_met: AtomicUsize,
    /// `None` if the system would start none.
    threads: OnceLock<Option<ThreadPool>>,
    /// What is left of the store's limit.
    room: AtomicU64,
    ran_out_of_time: AtomicBool,
    ran_out_of_room: AtomicBool,
}

/// A folder that is being scanned.
#[derive(Clone, Copy)]
struct Within<'a> {
    folder: &'a Folder,
    path: &'a FilePath,
    depth: usize,
}

/// One name in it.
#[derive(Clone, Copy)]
struct Found<'a> {
    within: Within<'a>,
    name: &'a FilePath,
    stamp: Stamp,
    /// What the last scan found under this name.
    before: Option<&'a KnownEntry>,
}

impl Scanner<'_> {
    fn root(&self, root: &Path) -> Result<Digest, Failure> {
        let folder = Folder::open_root(root)?;
        let stamp = folder.own_stamp()?;
        self.tree(Within { folder: &folder, path: &FilePath::default(), depth: 0 }, stamp)
    }

    /// Lists each of a folder's names: on this thread while the root seems small, and from then on with several.
    fn list_all<T: Sync>(
        &self,
        names: &[T],
        list: impl Fn(&T) -> Result<Option<KnownEntry>, Error> + Sync,
    ) -> Result<Vec<KnownEntry>, Error> {
        let entry_of = |name: &T| list(name).transpose();
        if self.names_met.fetch_add(names.len(), Relaxed) + names.len() > MOST_NAMES_ALONE
            && let Some(threads) = self.threads.get_or_init(start_threads)
        {
            return threads.install(|| names.par_iter().filter_map(entry_of).collect());
        }
        names.iter().filter_map(entry_of).collect()
    }

    fn tree(&self, within: Within<'_>, stamp: Stamp) -> Result<Digest, Failure> {
        let (tree_before, before) = self.known.visit(within.path).unzip();
        let before = before.unwrap_or_default();
        let entries = if before.stamp == Some(stamp) {
            self.list_all(&before.entries, |known| self.list(within, &known.name, Some(known)))?
        } else {
            let names = within.folder.names()?;
            if is_git_folder(&names) {
                return Err(Failure::GitFolder);
            }
            self.list_all(&names, |name| self.list(within, name, before.find(name)))?
        };
        let listing = Listing { stamp: self.known.settled(stamp), entries };
        match tree_before {
            Some(tree) if listing == before => Ok(tree),
            _ => Ok(self.known.save(within.path, &listing)?),
        }
    }

    /// `None` if it has gone since its folder was listed.
    fn list(
        &self,
        within: Within<'_>,
        name: &FilePath,
        before: Option<&KnownEntry>,
    ) -> Result<Option<KnownEntry>, Error> {
        let examined = match within.folder.stamp(name) {
            Ok(stamp) => self.examine(Found { within, name, stamp, before }),
            Err(error) => Err(error.into()),
        };
        let reason = match examined {
            Ok(known) => return Ok(Some(known)),
            Err(Failure::Disk(error)) if error.kind() == io::ErrorKind::NotFound => {
                return Ok(None);
            }
            Err(Failure::Disk(_)) => Omission::Unreadable,
            Err(Failure::GitFolder) => Omission::Git,
            Err(Failure::Store(error)) => return Err(error),
        };
        let entry = Node::uncovered(reason).into();
        Ok(Some(KnownEntry { name: name.clone(), stamp: None, entry }))
    }

    fn examine(&self, found: Found<'_>) -> Result<KnownEntry, Failure> {
        let Found { within, name, stamp, before } = found;
        let file_type = stamp.file_type();
        if let Some(reason) = self.coverage.omission(within.path, name, file_type.is_dir()) {
            return Ok(found.uncovered(reason));
        }
        if file_type.is_file() && stamp.size > self.limits.file_bytes {
            return Ok(found.uncovered(Omission::TooLarge));
        }
        if let Some(before) = before
            && before.stamp == Some(stamp)
        {
            return Ok(found.entry(before.entry, before.stamp));
        }
        if self.limits.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            self.ran_out_of_time.store(true, Relaxed);
            return Ok(match before {
                Some(before) => found.entry(before.entry, None),
                None => found.uncovered(Omission::OutOfTime),
            });
        }
        match file_type {
            FileType::Directory => self.folder(found),
            FileType::RegularFile => self.file(found),
            FileType::Symlink => {
                let target = self.store.put(&within.folder.read_link(name)?)?;
                Ok(found.entry(Node::Link { target }.into(), self.known.settled(stamp)))
            }
            _ => Ok(found.uncovered(Omission::Special)),
        }
    }

    /// Its stamp says nothing of what is deeper down, so none is kept here.
    fn folder(&self, found: Found<'_>) -> Result<KnownEntry, Failure> {
        let Found { within, name, stamp, .. } = found;
        if within.depth == DEEPEST {
            return Ok(found.uncovered(Omission::Unreadable));
        }
        let (folder, path) = (within.folder.open(name)?, within.path.join(name));
        let tree =
            self.tree(Within { folder: &folder, path: &path, depth: within.depth + 1 }, stamp)?;
        Ok(found.entry(Entry { node: Node::Folder { mode: stamp.mode() }, tree: Some(tree) }, None))
    }

    fn file(&self, found: Found<'_>) -> Result<KnownEntry, Failure> {
        let Found { within, name, stamp, before } = found;
        // A file that was covered may be in the store as it is. Any other is not read in vain.
        let was_covered = before.is_some_and(|before| before.entry.node.omission().is_none());
        if !was_covered && stamp.size > self.room.load(Relaxed) {
            return Ok(self.without_room(found));
        }
        let bytes = within.folder.read_file(name, self.limits.file_bytes)?;
        let size = bytes.len() as u64;
        if size > self.limits.file_bytes {
            return Ok(found.uncovered(Omission::TooLarge));
        }
        let Some(contents) = self.store.put_if_room(&bytes, |size| self.take_room(size))? else {
            return Ok(self.without_room(found));
        };
        let node = Node::File { contents, size, mode: stamp.mode() };
        Ok(found.entry(node.into(), self.known.settled(stamp)))
    }

    fn take_room(&self, size: u64) -> bool {
        self.room.fetch_update(Relaxed, Relaxed, |room| room.checked_sub(size)).is_ok()
    }

    fn without_room(&self, found: Found<'_>) -> KnownEntry {
        let known = found.uncovered(Omission::StoreFull);
        if found.before != Some(&known) {
            self.ran_out_of_room.store(true, Relaxed);
        }
        known
    }
}

impl Found<'_> {
    fn entry(self, entry: Entry, stamp: Option<Stamp>) -> KnownEntry {
        KnownEntry { name: self.name.clone(), stamp, entry }
    }

    /// A limit or a pattern may change, so why a path is left out is worked out at every scan.
    fn uncovered(self, reason: Omission) -> KnownEntry {
        let is_marked = self.stamp.file_type().is_file() && reason != Omission::Git;
        let mark = if is_marked { self.stamp.size ^ self.stamp.modified_nanos as u64 } else { 0 };
        self.entry(Node::Uncovered { reason, mark }.into(), None)
    }
}
