//! Folders that a confined command may fill, and removing them whatever it did to their permissions.

use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::platform::disk::entries_of;
use crate::platform::options::variable;

/// A new private folder, which goes when this is dropped.
pub(super) struct Folder(PathBuf);

impl Folder {
    pub(super) fn new_in(parent: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix("assent-tmp-").permissions(Permissions::from_mode(0o700));
        Ok(Self(builder.tempdir_in(parent)?.keep()))
    }

    /// In the first temporary folder that can be written. A host's sandbox may leave only the last.
    pub(super) fn temporary() -> io::Result<Self> {
        let in_folder = |parent: &Path| Self::new_in(&parent.canonicalize()?);
        in_folder(Path::new("/tmp"))
            .or_else(|error| in_folder(&variable("TMPDIR").ok_or(error)?))
            .or_else(|_| in_folder(Path::new("/dev/shm")))
    }

    pub(super) fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = remove(&self.0);
    }
}

/// Makes a folder in one that all users share, unless it is there and this user's.
pub(super) fn make_private(path: &Path) -> io::Result<()> {
    match DirBuilder::new().mode(0o700).create(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            let found = path.symlink_metadata()?;
            if found.is_dir() && is_own(&found) { Ok(()) } else { Err(error) }
        }
        made => made,
    }
}

pub(super) fn is_own(file: &fs::Metadata) -> bool {
    file.uid() == rustix::process::geteuid().as_raw()
}

/// Follows no link.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    if !path.symlink_metadata()?.is_dir() {
        return fs::remove_file(path);
    }
    fs::remove_dir_all(path).or_else(|_| {
        open_up(path)?;
        fs::remove_dir_all(path)
    })
}

fn open_up(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(0o700))?;
    for entry in entries_of(folder) {
        if entry.file_type()?.is_dir() {
            open_up(&entry.path())?;
        }
    }
    Ok(())
}
