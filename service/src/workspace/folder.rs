//! An open folder, and what is in it by name. Nothing here follows a link.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

use assent_core::base::FilePath;
use rustix::fs::{self, AtFlags, Dir, FileType, Mode, OFlags, Stat};
use serde::{Deserialize, Serialize};

const FOLDER_FLAGS: OFlags =
    OFlags::RDONLY.union(OFlags::DIRECTORY).union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);
/// Without `NONBLOCK`, opening a pipe that has just taken a file's place would wait for ever.
const FILE_FLAGS: OFlags =
    OFlags::RDONLY.union(OFlags::NONBLOCK).union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);

const NANOS_A_SECOND: i128 = 1_000_000_000;

pub(super) struct Folder(OwnedFd);

/// What the kernel knows of a name. Any change to it changes this, unless the clock has not moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp {
    inode: u64,
    raw_mode: u32,
    pub(super) size: u64,
    pub(super) modified_nanos: i64,
    /// Unlike the time of modification, no program can set this back.
    pub(super) changed_nanos: i64,
}

impl Stamp {
    // The fields' types differ from one platform to another.
    #[allow(clippy::unnecessary_cast)]
    fn of(stat: &Stat) -> Self {
        let nanos = |secs: i128, nanos: i128| (secs * NANOS_A_SECOND + nanos) as i64;
        Self {
            inode: stat.st_ino as u64,
            raw_mode: stat.st_mode as u32,
            size: stat.st_size as u64,
            modified_nanos: nanos(stat.st_mtime.into(), stat.st_mtime_nsec.into()),
            changed_nanos: nanos(stat.st_ctime.into(), stat.st_ctime_nsec.into()),
        }
    }

    pub(super) fn file_type(&self) -> FileType {
        FileType::from_raw_mode(self.raw_mode as fs::RawMode)
    }

    /// A file's setuid and setgid bits are left out: an undo must not give them to another owner's copy.
    pub(super) fn mode(&self) -> u32 {
        self.raw_mode & if self.file_type() == FileType::Directory { 0o7777 } else { 0o777 }
    }
}

pub(super) fn as_mode(mode: u32) -> Mode {
    Mode::from_raw_mode(mode as fs::RawMode)
}

/// Whether an error only says that no such thing is there, or that it is not of the kind asked for.
pub(super) fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
        || error.raw_os_error() == Some(rustix::io::Errno::LOOP.raw_os_error())
}

impl Folder {
    /// `root` had no link in it when its session began.
    pub(super) fn open_root(root: &Path) -> io::Result<Self> {
        if soft_canonicalize::soft_canonicalize(root)? != root {
            return Err(io::Error::other("a link has replaced it, or a folder above it"));
        }
        Ok(Self(fs::open(root, FOLDER_FLAGS, Mode::empty())?))
    }

    pub(super) fn open(&self, name: &FilePath) -> io::Result<Self> {
        Ok(Self(fs::openat(self, name.as_bytes(), FOLDER_FLAGS, Mode::empty())?))
    }

    /// A folder at any depth beneath this one, or this one again.
    pub(super) fn open_beneath(&self, path: &FilePath) -> io::Result<Self> {
        let mut folder = Self(self.0.try_clone()?);
        for name in path.as_path() {
            folder = folder.open(&FilePath::from(Path::new(name)))?;
        }
        Ok(folder)
    }

    pub(super) fn own_stamp(&self) -> io::Result<Stamp> {
        Ok(Stamp::of(&fs::fstat(self)?))
    }

    pub(super) fn stamp(&self, name: &FilePath) -> io::Result<Stamp> {
        Ok(Stamp::of(&fs::statat(self, name.as_bytes(), AtFlags::SYMLINK_NOFOLLOW)?))
    }

    /// In order.
    pub(super) fn names(&self) -> io::Result<Vec<FilePath>> {
        let mut names = Vec::new();
        for entry in Dir::read_from(self)? {
            match entry?.file_name().to_bytes() {
                b"." | b".." => {}
                name => names.push(FilePath::new(name)),
            }
        }
        names.sort();
        names.dedup();
        Ok(names)
    }

    /// A regular file's bytes, up to one past `limit`.
    pub(super) fn read_file(&self, name: &FilePath, limit: u64) -> io::Result<Vec<u8>> {
        let file = File::from(fs::openat(self, name.as_bytes(), FILE_FLAGS, Mode::empty())?);
        let found = file.metadata()?;
        if !found.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut bytes = Vec::with_capacity(found.len().min(limit) as usize + 1);
        file.take(limit + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub(super) fn read_link(&self, name: &FilePath) -> io::Result<Vec<u8>> {
        Ok(fs::readlinkat(self, name.as_bytes(), Vec::new())?.into_bytes())
    }
}

impl AsFd for Folder {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
