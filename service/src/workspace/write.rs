//! Making a plan's writes beneath a root, never through a link.
//!
//! ```text
//!  unlock folders ▸ remove ▸ make folders ▸ stage files ▸ sync ▸ rename them ▸ set modes ▸ sync
//! ```
//!
//! Each step looks at its path first. One that is as the plan found it is written, one that is as
//! the plan wants it is done, and any other is left alone. So after a crash the same writes are
//! simply made again.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use assent_core::base::{Digest, FilePath};
use assent_core::decide::Unwritten;
use assent_core::files::{Files, Node, Objects, PathChange};
use assent_core::model::Omission;
use rustix::fs::{self, AtFlags, FileType, OFlags};

use super::ContentStore;
use super::folder::{Folder, as_mode, is_absence};
use crate::platform::home::{self, Home};
use crate::platform::options::Options;

/// What a folder's owner needs to write in it.
const OWNER_MAY_WRITE: u32 = 0o700;

/// It needs the home's lock, whose next holder removes what a crash left staged.
pub(crate) struct FileWriter<'a> {
    pub(crate) home: &'a Home,
    pub(crate) options: &'a Options,
    pub(crate) store: &'a ContentStore,
    pub(crate) root: &'a Path,
}

/// A write whose new file or link waits beside its path, under this name.
type Staged<'a> = (&'a PathChange, FilePath);

impl FileWriter<'_> {
    /// `writes` are in the order of their paths, and `before` has the files that they were planned for.
    pub(crate) fn write(&self, before: &Files, writes: &[PathChange]) -> Unwritten {
        let mut unwritten = Unwritten::new();
        if let Err(error) = self.write_all(before, writes, &mut unwritten) {
            for write in writes {
                unwritten.entry(write.path.clone()).or_insert_with(|| error.to_string());
            }
        }
        unwritten
    }

    fn write_all(
        &self,
        before: &Files,
        writes: &[PathChange],
        unwritten: &mut Unwritten,
    ) -> io::Result<()> {
        let root = self.open_or_create_root()?;
        let modes = folder_modes(before, writes);
        for (path, &modes) in &modes {
            // If this fails, so does the write that needed it.
            let _ = self.unlock(&root, path, modes);
        }
        let removals = writes.iter().rev().filter(|write| needs_removal(write));
        each(removals, unwritten, |write| self.remove(&root, write));
        let folders = writes.iter().filter(|write| is_folder(write.after));
        each(folders, unwritten, |write| self.make_folder(&root, write));
        self.put_files(&root, writes, unwritten);
        for (path, &modes) in modes.iter().rev() {
            if let Err(error) = self.set_mode(&root, path, modes) {
                unwritten.entry(path.clone()).or_insert_with(|| error.to_string());
            }
        }
        // The files are written whatever happens now.
        let _ = self.sync(&root);
        Ok(())
    }

    fn open_or_create_root(&self) -> io::Result<Folder> {
        match Folder::open_root(self.root) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                std::fs::create_dir_all(self.root)?;
                Folder::open_root(self.root)
            }
            opened => opened,
        }
    }

    /// What is at a path now. A file is read only if its size is that of the write's `before` or
    /// `after`, since otherwise it can be neither.
    fn found_at(&self, root: &Folder, write: &PathChange) -> io::Result<Option<Node>> {
        let (above, name) = write.path.split();
        let opened =
            root.open_beneath(&above).and_then(|folder| Ok((folder.stamp(&name)?, folder)));
        let (stamp, folder) = match opened {
            Err(error) if is_absence(&error) => return Ok(None),
            opened => opened?,
        };
        let has_its_size =
            |node| matches!(node, Some(Node::File { size, .. }) if size == stamp.size);
        let digest = |bytes: Vec<u8>| self.store.digest_of(&bytes);
        Ok(Some(match stamp.file_type() {
            FileType::Directory => Node::Folder { mode: stamp.mode() },
            FileType::Symlink => Node::Link { target: digest(folder.read_link(&name)?) },
            FileType::RegularFile if has_its_size(write.before) || has_its_size(write.after) => {
                let contents = digest(folder.read_file(&name, stamp.size)?);
                Node::File { contents, size: stamp.size, mode: stamp.mode() }
            }
            _ => Node::uncovered(Omission::Special),
        }))
    }

    fn unlock(&self, root: &Folder, path: &FilePath, modes: FolderModes) -> io::Result<()> {
        let Some(locked) = modes.before.filter(|mode| mode & OWNER_MAY_WRITE != OWNER_MAY_WRITE)
        else {
            return Ok(());
        };
        let folder = root.open_beneath(path)?;
        if folder.own_stamp()?.mode() == locked {
            self.options.step("unlock")?;
            fs::fchmod(&folder, as_mode(locked | OWNER_MAY_WRITE))?;
        }
        Ok(())
    }

    fn remove(&self, root: &Folder, write: &PathChange) -> io::Result<()> {
        self.options.step("remove")?;
        let found = self.found_at(root, write)?;
        if found.is_none() || is_same(found, write.after) {
            return Ok(());
        }
        if !is_same(found, write.before) {
            return Err(changed_since());
        }
        let (above, name) = write.path.split();
        let flags = if is_folder(found) { AtFlags::REMOVEDIR } else { AtFlags::empty() };
        Ok(fs::unlinkat(root.open_beneath(&above)?, name.as_bytes(), flags)?)
    }

    /// It gets its own mode last.
    fn make_folder(&self, root: &Folder, write: &PathChange) -> io::Result<()> {
        self.options.step("folder")?;
        if is_folder(self.found_at(root, write)?) {
            return Ok(());
        }
        let (above, name) = write.path.split();
        Ok(fs::mkdirat(root.open_beneath(&above)?, name.as_bytes(), as_mode(OWNER_MAY_WRITE))?)
    }

    /// One sync serves all the files, and comes before any of them takes another's place.
    fn put_files(&self, root: &Folder, writes: &[PathChange], unwritten: &mut Unwritten) {
        let mut staged: Vec<Staged<'_>> = Vec::new();
        let files = writes.iter().filter(|write| write.after.is_some_and(|node| !node.is_folder()));
        each(files, unwritten, |write| {
            if self.found_at(root, write)? != write.after {
                staged.push((write, self.stage(root, write)?));
            }
            Ok(())
        });
        let synced = self.sync(root).map_err(|error| error.to_string());
        for (write, name) in staged {
            let renamed = synced
                .clone()
                .and_then(|()| self.rename(root, write, &name).map_err(|error| error.to_string()));
            if let Err(cause) = renamed {
                unwritten.insert(write.path.clone(), cause);
            }
        }
        // What is left staged must go while its folder is still unlocked. A later sweep tries again.
        let _ = self.home.sweep();
    }

    fn stage(&self, root: &Folder, write: &PathChange) -> io::Result<FilePath> {
        let (above, name) = write.path.split();
        let folder = root.open_beneath(&above)?;
        let staged = FilePath::new(format!("{}{}", home::STAGED, uuid::Uuid::new_v4().simple()));
        self.home.note_staged(&self.root.join(above.join(&staged).as_path()))?;
        self.options.step("stage")?;
        match write.after {
            Some(Node::File { contents, mode, .. }) => {
                let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
                let mut file =
                    File::from(fs::openat(&folder, staged.as_bytes(), flags, as_mode(0o600))?);
                self.options.step("fill")?;
                file.write_all(&self.bytes_of(contents)?)?;
                keep_owner(&file, &folder, &name);
                fs::fchmod(&file, as_mode(mode))?;
            }
            Some(Node::Link { target }) => {
                fs::symlinkat(self.bytes_of(target)?, &folder, staged.as_bytes())?
            }
            _ => return Err(io::Error::other("it is neither a file nor a link")),
        }
        Ok(staged)
    }

    fn bytes_of(&self, digest: Digest) -> io::Result<Vec<u8>> {
        let bytes = self.store.get(digest).map_err(io::Error::other)?;
        bytes.ok_or_else(|| io::Error::other(Omission::Pruned.explanation()))
    }

    fn rename(&self, root: &Folder, write: &PathChange, staged: &FilePath) -> io::Result<()> {
        self.options.step("rename")?;
        let expected = if needs_removal(write) { None } else { write.before };
        if self.found_at(root, write)? != expected {
            return Err(changed_since());
        }
        let (above, name) = write.path.split();
        let folder = root.open_beneath(&above)?;
        Ok(fs::renameat(&folder, staged.as_bytes(), &folder, name.as_bytes())?)
    }

    /// Gives a folder the mode that the plan has for it, or locks it again.
    fn set_mode(&self, root: &Folder, path: &FilePath, modes: FolderModes) -> io::Result<()> {
        let Some(wanted) = modes.after.or(modes.before) else { return Ok(()) };
        let folder = match root.open_beneath(path) {
            Err(error) if is_absence(&error) => return Ok(()),
            opened => opened?,
        };
        let mode = folder.own_stamp()?.mode();
        if mode != wanted && (modes.after.is_some() || mode == wanted | OWNER_MAY_WRITE) {
            self.options.step("mode")?;
            fs::fchmod(&folder, as_mode(wanted))?;
        }
        Ok(())
    }

    fn sync(&self, root: &Folder) -> io::Result<()> {
        self.options.step("sync")?;
        sync_file_system(root)
    }
}

#[cfg(target_os = "linux")]
fn sync_file_system(folder: &Folder) -> io::Result<()> {
    Ok(fs::syncfs(folder)?)
}

#[cfg(not(target_os = "linux"))]
fn sync_file_system(_: &Folder) -> io::Result<()> {
    fs::sync();
    Ok(())
}

/// Takes one step for each write that has not failed yet.
fn each<'a>(
    writes: impl Iterator<Item = &'a PathChange>,
    unwritten: &mut Unwritten,
    mut step: impl FnMut(&'a PathChange) -> io::Result<()>,
) {
    for write in writes {
        if !unwritten.contains_key(&write.path)
            && let Err(error) = step(write)
        {
            unwritten.insert(write.path.clone(), error.to_string());
        }
    }
}

fn changed_since() -> io::Error {
    io::Error::other("something else has changed it in the meantime")
}

fn is_folder(node: Option<Node>) -> bool {
    node.is_some_and(Node::is_folder)
}

/// A folder's mode is not what makes it the same.
fn is_same(one: Option<Node>, other: Option<Node>) -> bool {
    one == other || is_folder(one) && is_folder(other)
}

/// A rename puts a file or a link in another's place, but not in a folder's, nor a folder in theirs.
fn needs_removal(write: &PathChange) -> bool {
    write.before.is_some()
        && (write.after.is_none() || is_folder(write.before) != is_folder(write.after))
}

/// Only root can give a file away. For anyone else the new file is their own, as after an editor's save.
fn keep_owner(file: &File, folder: &Folder, name: &FilePath) {
    if let Ok(old) = fs::statat(folder, name.as_bytes(), AtFlags::SYMLINK_NOFOLLOW) {
        let _ = std::os::unix::fs::fchown(file, Some(old.st_uid), Some(old.st_gid));
    }
}

#[derive(Clone, Copy)]
struct FolderModes {
    before: Option<u32>,
    /// `None` unless the plan gives it one.
    after: Option<u32>,
}

/// Of the folders that are written, or are written in.
fn folder_modes(before: &Files, writes: &[PathChange]) -> BTreeMap<FilePath, FolderModes> {
    let mode_of = |node: Option<Node>| match node {
        Some(Node::Folder { mode }) => Some(mode),
        _ => None,
    };
    let mut modes = BTreeMap::new();
    for write in writes {
        let (above, _) = write.path.split();
        let mode_above = mode_of(before.get(&above).copied());
        modes.entry(above).or_insert(FolderModes { before: mode_above, after: None });
        let own = FolderModes { before: mode_of(write.before), after: mode_of(write.after) };
        modes.insert(write.path.clone(), own);
    }
    modes
}
