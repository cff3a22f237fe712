//! The home's content store, with each object under its keyed digest. Many threads may share it.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use assent_core::base::{Digest, Digester, FilePath};
use assent_core::decide::Title;
use assent_core::files::Objects;
use assent_core::{Code, Error};
use assent_store::{Compressed, Contents, ContentsError};

use crate::platform::home::{self, Home};
use crate::platform::options::Options;

/// A person may delete its file at any time, so one that is kept for later must be [checked](Self::is_current) then.
/// What it writes is lost unless it is committed.
pub(crate) struct ContentStore {
    contents: Mutex<Contents>,
    digester: Digester,
    options: Options,
    path: PathBuf,
    /// The device and the inode of the file that it has open.
    identity: Option<(u64, u64)>,
}

fn identity_of(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

fn failure(path: &Path, error: &ContentsError) -> Error {
    let hint = "check the free space. If the file is damaged, delete it: only the titles and the undo of files are lost";
    Error::new(Code::Io, format!("cannot use {}: {error}", path.display())).with_hint(hint)
}

impl ContentStore {
    pub(crate) fn open(home: &Home, options: &Options) -> Result<Self, Error> {
        let path = home.path.join(home::CONTENTS);
        // Taken first, so that a file which is replaced meanwhile is not taken for the open one.
        let identity = identity_of(&path);
        let contents = Contents::open(&path).map_err(|error| failure(&path, &error))?;
        let (digester, options) = (home.digester.clone(), options.clone());
        Ok(Self { contents: Mutex::new(contents), digester, options, path, identity })
    }

    /// Whether its file is still the home's.
    pub(crate) fn is_current(&self) -> bool {
        self.identity.is_some() && self.identity == identity_of(&self.path)
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&Contents) -> Result<T, ContentsError>,
    ) -> Result<T, Error> {
        let contents = self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        work(&contents).map_err(|error| failure(&self.path, &error))
    }

    /// Must come before the event that names what was stored.
    pub(crate) fn commit(&self) -> Result<(), Error> {
        self.with(|contents| {
            if contents.has_uncommitted() {
                self.options.step("store")?;
            }
            contents.commit()
        })
    }

    /// The room that it takes on disk.
    pub(crate) fn size(&self) -> Result<u64, Error> {
        self.with(Contents::size)
    }

    pub(crate) fn keep_only(&self, kept: &HashSet<Digest>) -> Result<(), Error> {
        self.with(|contents| contents.keep_only(&kept.iter().map(|digest| digest.0).collect()))
    }

    pub(crate) fn put_title(&self, title: &Title) -> Result<(), Error> {
        self.with(|contents| contents.put_title(title.digest.0, title.text.as_str()))
    }

    pub(crate) fn title(&self, digest: Digest) -> Result<Option<String>, Error> {
        self.with(|contents| contents.title(digest.0))
    }

    pub(crate) fn remove_titles(&self) -> Result<(), Error> {
        self.with(Contents::remove_titles)
    }

    pub(super) fn digest_of(&self, bytes: &[u8]) -> Digest {
        self.digester.name(bytes)
    }

    /// `None` if the bytes are new, and `take_room` refuses their compressed size.
    pub(super) fn put_if_room(
        &self,
        bytes: &[u8],
        take_room: impl FnOnce(u64) -> bool,
    ) -> Result<Option<Digest>, Error> {
        let digest = self.digest_of(bytes);
        if self.stored_size(digest)?.is_none() {
            let body = self.compress(bytes)?;
            if !take_room(body.size()) {
                return Ok(None);
            }
            self.with(|contents| contents.put(digest.0, &body))?;
        }
        Ok(Some(digest))
    }

    fn compress(&self, bytes: &[u8]) -> Result<Compressed, Error> {
        Compressed::new(bytes).map_err(|error| failure(&self.path, &error))
    }

    /// The rows of a root's folders, by their paths.
    pub(super) fn folders(&self, root: Digest) -> Result<HashMap<Vec<u8>, Vec<u8>>, Error> {
        self.with(|contents| contents.folders(root.0))
    }

    pub(super) fn put_folder(
        &self,
        root: Digest,
        path: &FilePath,
        tree: Digest,
        row: &[u8],
    ) -> Result<(), Error> {
        self.with(|contents| contents.put_folder(root.0, path.as_bytes(), tree.0, row))
    }

    pub(super) fn remove_folder(&self, root: Digest, path: &[u8]) -> Result<(), Error> {
        self.with(|contents| contents.remove_folder(root.0, path))
    }
}

impl Objects for ContentStore {
    fn get(&self, digest: Digest) -> Result<Option<Vec<u8>>, Error> {
        self.with(|contents| contents.get(digest.0))
    }

    fn stored_size(&self, digest: Digest) -> Result<Option<u64>, Error> {
        self.with(|contents| contents.size_of(digest.0))
    }

    fn put(&self, bytes: &[u8]) -> Result<Digest, Error> {
        let digest = self.digest_of(bytes);
        let body = self.compress(bytes)?;
        self.with(|contents| contents.put(digest.0, &body))?;
        Ok(digest)
    }
}
