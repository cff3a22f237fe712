//! Replacing one file atomically, keeping its links, mode and owner.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use assent_core::{Code, Error};

use crate::fault;
use crate::home::{self, Home};
use crate::options::Options;
use crate::targets::read_file;

const LOCK_PATIENCE: Duration = Duration::from_secs(5);

/// A file's next content, synced to disk beside it.
pub(super) struct Staged {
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
    pub(super) fn new(
        home: &Home,
        options: &Options,
        path: &Path,
        old: Option<Vec<u8>>,
        new: Option<&str>,
    ) -> Result<Self, Error> {
        let failed = fault::io("write", path);
        let real = soft_canonicalize::soft_canonicalize(path).map_err(&failed)?;
        let existing = old.as_ref().map(|_| fs::metadata(&real)).transpose().map_err(&failed)?;
        let nearest_folder = real.ancestors().skip(1).find(|folder| folder.exists());
        if let Some(locked) =
            nearest_folder.into_iter().chain([&*real]).find(|path| is_read_only(path))
        {
            return Err(Error::new(
                Code::Io,
                format!("cannot write {}: {} is read-only", path.display(), locked.display()),
            )
            .with_hint("make it writable, then try again; nothing was changed"));
        }
        if existing.as_ref().is_some_and(|file| file.nlink() > 1) {
            return Err(Error::new(
                Code::BadFile,
                format!(
                    "{} has other hard links, which a safe write would part from it",
                    path.display()
                ),
            )
            .with_hint("use a symbolic link instead, or make the change in an editor"));
        }
        let stage = |text: &str| {
            let name = real.file_name().unwrap_or_default().to_string_lossy();
            let staged = real.with_file_name(format!(
                ".{name}{}{}",
                home::STAGED,
                uuid::Uuid::new_v4().simple()
            ));
            home::create_folder(folder_of(&real))?;
            home.note_staged(&staged)?;
            options.step("stage")?;
            let mut file =
                File::options().write(true).create_new(true).mode(0o600).open(&staged)?;
            options.step("fill")?;
            file.write_all(text.as_bytes())?;
            if let Some(existing) = &existing {
                fchown(&file, Some(existing.uid()), Some(existing.gid()))?;
                file.set_permissions(existing.permissions())?;
            }
            file.sync_all().map(|()| staged)
        };
        Ok(Self { staged: new.map(stage).transpose().map_err(failed)?, real, old })
    }

    /// Renames the new content into place. False if the file has changed since it was read.
    pub(super) fn swap(self, options: &Options) -> Result<bool, Error> {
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

/// Takes the `<file>.lock` that the program's own writers take. In a read-only folder they cannot write either.
pub(super) fn lock_beside(path: &Path) -> Result<Option<File>, Error> {
    let (folder, path) = (folder_of(path), path.with_added_extension("lock"));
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
