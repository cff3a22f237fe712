//! The home's files other than the log: the digest key and the writers' lock.

use std::ffi::OsStr;
use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use assent_core::base::Digester;
use assent_core::{Code, Error};

use super::fault;

pub(crate) const LOG: &str = "log.db";
pub(crate) const CONTENTS: &str = "contents.db";
pub(crate) const INDEX: &str = "index.db";
pub(crate) const KEY: &str = "digest.key";
pub(crate) const KEY_BYTES: usize = 32;
const LOCK: &str = "lock";

/// Part of every staged file's name. A sweep removes nothing without it.
pub(crate) const STAGED: &str = ".assent-staged-";

pub(crate) struct Home {
    pub(crate) path: PathBuf,
    pub(crate) digester: Digester,
    /// Held by whichever process is deciding or writing. Its content lists that process's staged files.
    lock: File,
}

pub(crate) fn create_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub(crate) fn open_lock(path: &Path) -> io::Result<File> {
    File::options().read(true).append(true).create(true).mode(0o600).open(path)
}

impl Home {
    pub(crate) fn open(path: PathBuf) -> Result<Self, Error> {
        let failed = fault::io("use the home", &path);
        create_folder(&path).map_err(&failed)?;
        let lock = open_lock(&path.join(LOCK)).map_err(&failed)?;
        let key_path = path.join(KEY);
        if !key_path.exists() {
            lock.lock().map_err(&failed)?;
            create_key(&key_path).map_err(&failed)?;
            lock.unlock().map_err(&failed)?;
        }
        Self::with_lock(path.clone(), lock)
    }

    /// No writer gets in for as long as it is open.
    #[cfg(feature = "hosts")]
    pub(crate) fn open_read_only(path: PathBuf) -> Result<Self, Error> {
        let failed = fault::io("read the home", &path);
        let lock = File::open(path.join(LOCK)).map_err(&failed)?;
        lock.lock_shared().map_err(&failed)?;
        Self::with_lock(path.clone(), lock)
    }

    fn with_lock(path: PathBuf, lock: File) -> Result<Self, Error> {
        let key_path = path.join(KEY);
        let key = std::fs::read(&key_path).map_err(fault::io("use the home", &path))?;
        let Ok(key) = key.try_into() else {
            let hint = "delete it; Assent makes a new one, and then records each secret and unknown key as changed";
            return Err(Error::new(Code::BadFile, format!("{} is damaged", key_path.display()))
                .with_hint(hint));
        };
        Ok(Self { path, digester: Digester::new(&key), lock })
    }

    pub(crate) fn lock(&self) -> Result<(), Error> {
        self.lock.lock().map_err(|error| fault::io("lock", &self.path)(error))
    }

    pub(crate) fn unlock(&self) -> Result<(), Error> {
        self.lock.unlock().map_err(|error| fault::io("unlock", &self.path)(error))
    }

    /// Notes a file that is about to be staged, so that the lock's next holder can remove it after a crash.
    pub(crate) fn note_staged(&self, staged: &Path) -> io::Result<()> {
        (&self.lock).write_all(&[staged.as_os_str().as_bytes(), b"\0"].concat())
    }

    pub(crate) fn has_staged(&self) -> bool {
        self.lock.metadata().is_ok_and(|lock| lock.len() > 0)
    }

    /// Removes the noted files that are still there. Needs the lock.
    pub(crate) fn sweep(&self) -> io::Result<()> {
        let mut noted = vec![0; self.lock.metadata()?.len() as usize];
        if noted.is_empty() {
            return Ok(());
        }
        self.lock.read_exact_at(&mut noted, 0)?;
        let paths = noted.split(|&byte| byte == 0).map(|path| Path::new(OsStr::from_bytes(path)));
        for path in paths.filter(|path| is_staged(path)) {
            // Usually it has been renamed. If it cannot be removed, that must not stop all later work.
            let _ = std::fs::remove_file(path);
        }
        self.lock.set_len(0)
    }
}

fn is_staged(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains(STAGED))
}

fn create_key(path: &Path) -> io::Result<()> {
    if path.exists() {
        return Ok(());
    }
    let mut key = [0; KEY_BYTES];
    let draft = path.with_extension("new");
    getrandom::fill(&mut key).map_err(io::Error::other)?;
    let mut file =
        File::options().write(true).create(true).truncate(true).mode(0o600).open(&draft)?;
    file.write_all(&key)?;
    file.sync_all()?;
    std::fs::rename(draft, path)
}
