//! Hiding paths, and keeping others from being written, replaced or made, in a layout that has its folders.
//!
//! ```text
//! A guarded path in a writable folder               is guarded by
//! .git/config, which exists                         a read-only mount
//! .mcp.json or .claude/…, where neither exists      a placeholder, with a read-only mount on that
//! .claude/settings.json, missing or a link          freezing `.claude`: a folder of that name would stop its program
//! .codex/…, where `.codex` is a file                a read-only mount on that file
//! ```
//!
//! A link directly in the project or the home folder cannot be guarded, but what it leads to is.

use std::io::{self, ErrorKind};
use std::path::Path;

use assent_core::gate::Confinement;
use assent_core::model::Workspace;

use super::layout::{Access, Layout};
use super::placeholders::is_missing;
use super::scratch;
use crate::platform::disk::entries_of;

impl Layout {
    /// Assent's binary runs inside, and holds no secret, so it is not hidden but only guarded.
    pub(super) fn add_guards(&mut self, confinement: &Confinement) -> io::Result<()> {
        let binary = std::env::current_exe()?;
        for path in &confinement.unwritable {
            self.guard(path, &confinement.workspace)?;
        }
        for path in confinement.hidden.iter().filter(|path| **path != binary) {
            if path.is_symlink() || !path.exists() {
                self.guard(path, &confinement.workspace)?;
            } else if self.access_at(path) != Access::Hidden {
                self.close(path, Access::Hidden);
            }
        }
        if matches!(self.access_at(&binary), Access::Writable | Access::Overlaid(_)) {
            self.close(&binary, Access::ReadOnly);
        }
        Ok(())
    }

    fn guard(&mut self, path: &Path, workspace: &Workspace) -> io::Result<()> {
        if self.access_at(path) != Access::Writable {
            let is_writable_within =
                |inner: &Path, access| inner.starts_with(path) && access == Access::Writable;
            self.access.retain(|inner, access| !is_writable_within(inner, *access));
            return Ok(());
        }
        let highest_missing = path.ancestors().take_while(|above| is_missing(above)).last();
        let top = highest_missing.unwrap_or(path);
        let Some(parent) = top.parent() else { return Ok(()) };
        if highest_missing.is_none() && !path.is_symlink() {
            self.close(path, Access::ReadOnly);
        } else if !parent.is_dir() {
            self.close(parent, Access::ReadOnly);
        } else if top == path && is_file_in_folder_of_its_own(path, workspace) {
            self.freeze(parent);
        } else if highest_missing.is_some() {
            // Only the folder that is the host's own: the command may have a use for `.github`.
            match path.parent() {
                Some(folder) if top != path && path.extension().is_some() => {
                    self.reserve(folder)?
                }
                _ => self.reserve(path)?,
            }
        }
        Ok(())
    }

    /// Nothing can be added to the folder, or replaced in it. What is in it stays as writable as it was.
    fn freeze(&mut self, folder: &Path) {
        for entry in entries_of(folder).map(|entry| entry.path()) {
            if !entry.is_symlink() && !is_missing(&entry) {
                self.access.entry(entry).or_insert(Access::Writable);
            }
        }
        self.pin_folders_above(folder);
        self.set(folder, Access::ReadOnly);
    }

    fn reserve(&mut self, path: &Path) -> io::Result<()> {
        match self.placeholders.make(path, 0o755) {
            Ok(()) => self.close(path, Access::Reserved),
            // Then the command cannot make it either.
            Err(error) if is_closed_to_user(&error, path) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Gives all beneath a path one access, but leaves hidden what is hidden.
    fn close(&mut self, path: &Path, access: Access) {
        self.pin_folders_above(path);
        let stays_hidden = |earlier| earlier == Access::Hidden && access != Access::Hidden;
        self.access.retain(|inner, earlier| !inner.starts_with(path) || stays_hidden(*earlier));
        self.access.entry(path.to_owned()).or_insert(access);
    }

    /// Each path that is listed becomes a mount, and a mount cannot be renamed.
    /// Otherwise a guarded file's folder could be moved aside, and made anew.
    fn pin_folders_above(&mut self, path: &Path) {
        for above in path.ancestors().skip(1) {
            if self.access_at(above) == Access::Writable {
                self.set(above, Access::Writable);
            }
        }
    }
}

/// By its name. The project and the home folder get new files all the time, so neither can be frozen.
fn is_file_in_folder_of_its_own(path: &Path, workspace: &Workspace) -> bool {
    let never_frozen =
        [Some(&*workspace.path), Some(workspace.covered_root()), workspace.user_home.as_deref()];
    path.extension().is_some() && !never_frozen.contains(&path.parent())
}

fn is_closed_to_user(error: &io::Error, path: &Path) -> bool {
    let parent = path.parent().and_then(|parent| parent.metadata().ok());
    let could_chmod = parent.is_some_and(|parent| scratch::is_own(&parent));
    error.kind() == ErrorKind::ReadOnlyFilesystem
        || error.kind() == ErrorKind::PermissionDenied && !could_chmod
}
