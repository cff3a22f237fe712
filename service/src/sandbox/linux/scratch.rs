//! Folders that a confined command may fill, and removing them whatever it did to their permissions.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::platform::disk::entries_of;
use crate::platform::options::variable;

/// How the name of a folder for build output starts.
pub(super) const OUTPUT: &str = "assent-output-";
const KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);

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

/// Makes a session's folder for build output, or finds it again. It is among other users' folders.
pub(super) fn take_output_folder(path: &Path) -> io::Result<()> {
    match DirBuilder::new().mode(0o700).create(path) {
        Ok(()) => remove_unused_output_beside(path),
        Err(_) if is_own_folder(path) => File::open(path)?.set_modified(SystemTime::now())?,
        Err(error) => return Err(error),
    }
    Ok(())
}

fn remove_unused_output_beside(path: &Path) {
    for entry in path.parent().into_iter().flat_map(entries_of) {
        let is_output = entry.file_name().to_string_lossy().starts_with(OUTPUT);
        if is_output && is_own_folder(&entry.path()) && is_unused(&entry.path()) {
            let _ = remove(&entry.path());
        }
    }
}

/// For a folder that every use touches.
pub(super) fn is_unused(folder: &Path) -> bool {
    let last_used = folder.metadata().and_then(|found| found.modified());
    last_used.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR))
}

fn is_own_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir() && is_own(&found))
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
