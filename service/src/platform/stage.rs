//! Replacing one file atomically, keeping its links, mode and owner.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use assent_core::catalog::{PROJECT_FILE, PROJECT_FOLDER};
use assent_core::{Code, Error};

use super::fault;
use super::home::{self, Home};
use super::options::Options;
use super::targets::read_file;

const LOCK_PATIENCE: Duration = Duration::from_secs(5);

/// A file's next content, synced to disk beside it.
pub(crate) struct Staged {
    /// The file, with its links resolved.
    real: PathBuf,
    /// `None` removes the file.
    staged: Option<PathBuf>,
    old: Option<Vec<u8>>,
}

/// Even root leaves alone what a person has made read-only.
fn is_read_only(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| found.permissions().readonly())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

impl Staged {
    /// `old` is what the file holds now. With no `new`, it is to be removed.
    pub(crate) fn new(
        home: &Home,
        options: &Options,
        path: &Path,
        old: Option<Vec<u8>>,
        new: Option<&str>,
    ) -> Result<Self, Error> {
        let failed = fault::io("write", path);
        let real = soft_canonicalize::soft_canonicalize(path).map_err(&failed)?;
        let existing =
            if old.is_some() { Some(fs::metadata(&real).map_err(&failed)?) } else { None };
        check_replaceable(path, &real, existing.as_ref())?;
        let staged = match new {
            Some(text) => {
                Some(write_beside(home, options, &real, existing.as_ref(), text).map_err(failed)?)
            }
            None => None,
        };
        Ok(Self { real, staged, old })
    }

    /// Renames the new content into place. False if the file has changed since it was read.
    pub(crate) fn swap(self, options: &Options) -> Result<bool, Error> {
        let swap = || {
            options.step("rename")?;
            if read_file(&self.real)? != self.old {
                return Ok(false);
            }
            match &self.staged {
                Some(staged) => fs::rename(staged, &self.real)?,
                None => fs::remove_file(&self.real)?,
            }
            // The file is written whatever happens now, and some file systems cannot sync a folder.
            let _ =
                options.step("sync").and_then(|()| File::open(folder_of(&self.real))?.sync_all());
            io::Result::Ok(true)
        };
        swap().map_err(fault::io("write", &self.real))
    }
}

fn check_replaceable(
    path: &Path,
    real: &Path,
    existing: Option<&fs::Metadata>,
) -> Result<(), Error> {
    let nearest_folder = real.ancestors().skip(1).find(|folder| folder.exists());
    if let Some(locked) = nearest_folder.into_iter().chain([real]).find(|path| is_read_only(path)) {
        let message = format!("cannot write {}: {} is read-only", path.display(), locked.display());
        return Err(Error::new(Code::Io, message)
            .with_hint("make it writable, then try again; nothing was changed"));
    }
    if existing.is_some_and(|file| file.nlink() > 1) {
        let path = path.display();
        let message = format!("{path} has other hard links, which a safe write would part from it");
        return Err(Error::new(Code::BadFile, message)
            .with_hint("use a symbolic link instead, or make the change in an editor"));
    }
    Ok(())
}

/// Writes and syncs a new file beside `real`, with the owner and mode of the one that is there.
fn write_beside(
    home: &Home,
    options: &Options,
    real: &Path,
    existing: Option<&fs::Metadata>,
    text: &str,
) -> io::Result<PathBuf> {
    let name = real.file_name().unwrap_or_default().to_string_lossy();
    let unique = uuid::Uuid::new_v4().simple();
    let staged = real.with_file_name(format!(".{name}{}{unique}", home::STAGED));
    // A project's file is for all who work in it. Any other may come to hold a secret.
    let is_projects = real.ends_with(Path::new(PROJECT_FOLDER).join(PROJECT_FILE))
        && !home.path.canonicalize().is_ok_and(|home| real.starts_with(home));
    if is_projects {
        fs::create_dir_all(folder_of(real))?;
    } else {
        home::create_folder(folder_of(real))?;
    }
    home.note_staged(&staged)?;
    options.step("stage")?;
    let mode = if is_projects && existing.is_none() { 0o666 } else { 0o600 };
    let mut file = File::options().write(true).create_new(true).mode(mode).open(&staged)?;
    options.step("fill")?;
    file.write_all(text.as_bytes())?;
    if let Some(existing) = existing {
        fchown(&file, Some(existing.uid()), Some(existing.gid()))?;
        file.set_permissions(existing.permissions())?;
    }
    file.sync_all()?;
    Ok(staged)
}

/// Takes the `<file>.lock` that the program's own writers take. In a read-only folder they cannot write either.
pub(crate) fn lock_beside(path: &Path) -> Result<Option<File>, Error> {
    let folder = folder_of(path);
    let path = path.with_added_extension("lock");
    if folder.ancestors().find(|folder| folder.exists()).is_some_and(is_read_only) {
        return Ok(None);
    }
    let failed = fault::io("lock", &path);
    let lock =
        home::create_folder(folder).and_then(|()| home::open_lock(&path)).map_err(&failed)?;
    let deadline = Instant::now() + LOCK_PATIENCE;
    loop {
        match lock.try_lock() {
            Ok(()) => return Ok(Some(lock)),
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                std::thread::sleep(Duration::from_millis(5))
            }
            Err(TryLockError::WouldBlock) => {
                return Err(Error::new(
                    Code::Conflict,
                    format!("another program holds {}", path.display()),
                )
                .with_hint("try again when it has finished; nothing was changed"));
            }
            Err(TryLockError::Error(error)) => return Err(failed(error)),
        }
    }
}
