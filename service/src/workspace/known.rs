//! What the last scan found in each folder, so that the next reads only what has changed.

use std::collections::HashMap;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use assent_core::Error;
use assent_core::base::{Digest, FilePath};
use assent_core::files::{Entry, Objects, Tree, encode};
use serde::{Deserialize, Serialize};

use super::ContentStore;
use super::folder::Stamp;

/// Two changes within one tick of a file system's clock look like one. Linux ticks every 10 ms at the slowest.
const FINE_TICK: Duration = Duration::from_millis(50);
/// For a file system that keeps only whole seconds.
const COARSE_TICK: Duration = Duration::from_secs(2);

/// One folder. A stamp is kept only if any later change would alter it.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Listing {
    /// While this holds, the folder has the same names.
    pub(super) stamp: Option<Stamp>,
    /// In the order of their names.
    pub(super) entries: Vec<KnownEntry>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct KnownEntry {
    pub(super) name: FilePath,
    /// While this holds, the file or the link need not be read.
    pub(super) stamp: Option<Stamp>,
    pub(super) entry: Entry,
}

impl Listing {
    pub(super) fn find(&self, name: &FilePath) -> Option<&KnownEntry> {
        let at = self.entries.binary_search_by(|known| known.name.cmp(name)).ok()?;
        self.entries.get(at)
    }
}

/// The listings of one root, for one scan.
pub(super) struct KnownFolders<'a> {
    store: &'a ContentStore,
    root: Digest,
    /// The rows that the scan has not come to yet.
    unvisited: Mutex<HashMap<Vec<u8>, Vec<u8>>>,
    began: Duration,
}

impl<'a> KnownFolders<'a> {
    pub(super) fn load(store: &'a ContentStore, root: &Path) -> Result<Self, Error> {
        let root = store.digest_of(root.as_os_str().as_bytes());
        let unvisited = Mutex::new(store.folders(root)?);
        let began = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Ok(Self { store, root, unvisited, began })
    }

    /// Of those that the scan has not come to yet.
    pub(super) fn folder_count(&self) -> usize {
        self.unvisited.lock().unwrap_or_else(PoisonError::into_inner).len()
    }

    /// A folder's tree and listing. A row that cannot be decoded only costs a reading of the folder.
    pub(super) fn visit(&self, path: &FilePath) -> Option<(Digest, Listing)> {
        let mut unvisited = self.unvisited.lock().unwrap_or_else(PoisonError::into_inner);
        let row = unvisited.remove(path.as_bytes())?;
        drop(unvisited);
        postcard::from_bytes(&row).ok()
    }

    /// The stamp, unless its file changed so lately that another change might not show.
    pub(super) fn settled(&self, stamp: Stamp) -> Option<Stamp> {
        let changed = Duration::from_nanos(stamp.changed_nanos.try_into().ok()?);
        let tick = if changed.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
        if changed + tick < self.began { Some(stamp) } else { None }
    }

    /// Stores a folder's listing and its tree, and gives the tree.
    pub(super) fn save(&self, path: &FilePath, listing: &Listing) -> Result<Digest, Error> {
        let entries = listing.entries.iter();
        let tree: Tree = entries.map(|known| (known.name.clone(), known.entry)).collect();
        let tree = self.store.put(&encode(&tree)?)?;
        self.store.put_folder(self.root, path, tree, &encode(&(tree, listing))?)?;
        Ok(tree)
    }

    /// After a whole scan, these folders are gone or are no longer covered.
    pub(super) fn forget_unvisited(self) -> Result<(), Error> {
        let unvisited = self.unvisited.into_inner().unwrap_or_else(PoisonError::into_inner);
        unvisited.keys().try_for_each(|path| self.store.remove_folder(self.root, path))
    }
}
