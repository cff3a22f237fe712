//! Empty folders that stand in for missing paths while a command runs, as only what exists can be mounted on.
//!
//! Removing one would unmount it for every other command, so each holds a shared lock on it, and
//! the last removes it. One that a killed command leaves is known by its mode, and goes with the next.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::scratch::is_own;
use crate::platform::disk::entries_of;

const STICKY: u32 = 0o1000;
const WRITABLE_BY_ALL: u32 = 0o002;

#[derive(Default)]
pub(super) struct Placeholders {
    held: Vec<(PathBuf, File)>,
    files: Vec<PathBuf>,
}

impl Placeholders {
    /// Sees to it that a folder exists, with those above it.
    pub(super) fn make(&mut self, path: &Path, mode: u32) -> io::Result<()> {
        let wanted = path.ancestors().take_while(|above| !above.exists() || has_mark(above));
        for folder in wanted.collect::<Vec<_>>().into_iter().rev() {
            if !self.held.iter().any(|(held, _)| held == folder) {
                self.held.push((folder.to_owned(), hold(folder, mode)?));
            }
        }
        Ok(())
    }

    /// Makes a file that only this command has a use for. One that is there already is an error.
    pub(super) fn make_file(&mut self, path: &Path) -> io::Result<()> {
        File::create_new(path)?;
        self.files.push(path.to_owned());
        Ok(())
    }
}

/// Whether nothing is there, or only a placeholder.
pub(super) fn is_missing(path: &Path) -> bool {
    path.symlink_metadata().is_err()
        || has_mark(path) && entries_of(path).all(|entry| is_missing(&entry.path()))
}

fn has_mark(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| {
        found.is_dir() && is_own(&found) && found.mode() & (STICKY | WRITABLE_BY_ALL) == STICKY
    })
}

/// Another command may remove the folder at any step before the lock is had.
fn hold(folder: &Path, mode: u32) -> io::Result<File> {
    loop {
        match DirBuilder::new().mode(STICKY | mode).create(folder) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
        let opened = match File::open(folder) {
            Err(error) if error.kind() == ErrorKind::NotFound && !folder.is_symlink() => continue,
            opened => opened?,
        };
        opened.lock_shared()?;
        if is_still_at(&opened, folder)? {
            return Ok(opened);
        }
    }
}

fn is_still_at(opened: &File, path: &Path) -> io::Result<bool> {
    let inode = opened.metadata()?.ino();
    Ok(path.metadata().is_ok_and(|found| found.ino() == inode))
}

impl Drop for Placeholders {
    fn drop(&mut self) {
        for file in self.files.iter().filter(|it| it.metadata().is_ok_and(|it| it.len() == 0)) {
            let _ = fs::remove_file(file);
        }
        for (folder, opened) in self.held.iter().rev() {
            let _ = release(folder, opened);
        }
    }
}

/// One that has been given files is a folder like any other from then on.
fn release(folder: &Path, opened: &File) -> io::Result<()> {
    opened.unlock()?;
    opened.try_lock()?;
    if !is_still_at(opened, folder)? || !has_mark(folder) {
        return Ok(());
    }
    if is_missing(folder) {
        return fs::remove_dir(folder);
    }
    opened.set_permissions(Permissions::from_mode(opened.metadata()?.mode() & !STICKY))
}
