//! Emptying an overlay's upper folder after a command, but for build output that later ones can use.
//!
//! The upper folder has each file that the command wrote, and a device in place of each that it deleted.

use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use itertools::Itertools;

use super::layout::Keep;
use super::scratch;
use crate::platform::disk::entries_of;
use crate::workspace::Coverage;

/// Marks a folder that was deleted and made again, and so hides what the real one holds.
const OPAQUE: &str = "user.overlay.opaque";

/// Each path is where the command saw it.
#[derive(Default)]
pub(super) struct Swept {
    pub(super) discarded: Vec<PathBuf>,
    /// The build folders that the command wrote in.
    pub(super) kept: Vec<PathBuf>,
}

pub(super) fn sweep(
    lower: &Path,
    upper: &Path,
    keep: Keep,
    started: SystemTime,
) -> io::Result<Swept> {
    if keep == Keep::Everything {
        return Ok(Swept::default());
    }
    let coverage =
        if keep == Keep::BuildOutput { Some(Coverage::new(lower, &[], &[])) } else { None };
    let mut sweeper = Sweeper {
        lower,
        upper,
        coverage,
        started,
        has_changed_source: false,
        swept: Swept::default(),
    };
    sweeper.folder(Path::new(""))?;
    // What was built from a discarded edit would pass for a build of the real source.
    if sweeper.has_changed_source {
        scratch::remove(upper)?;
        sweeper.swept.discarded.append(&mut sweeper.swept.kept);
    }
    Ok(sweeper.swept)
}

struct Sweeper<'a> {
    lower: &'a Path,
    upper: &'a Path,
    /// Knows the build folders, if those are kept.
    coverage: Option<Coverage>,
    started: SystemTime,
    has_changed_source: bool,
    swept: Swept,
}

impl Sweeper<'_> {
    /// For a folder that is on both sides. It stays only if something in it does.
    fn folder(&mut self, path: &Path) -> io::Result<()> {
        let (real, written) = (self.lower.join(path), self.upper.join(path));
        let mode = real.metadata()?.mode();
        let has_other_mode = written.metadata()?.mode() != mode;
        fs::set_permissions(&written, Permissions::from_mode(0o700))?;
        let was_emptied = rustix::fs::removexattr(&written, OPAQUE).is_ok();
        if has_other_mode || was_emptied {
            self.swept.discarded.push(real);
            self.has_changed_source |= was_emptied;
        }
        for name in entries_of(&written).map(|entry| entry.file_name()).sorted() {
            self.entry(&path.join(name))?;
        }
        if path.as_os_str().is_empty() || fs::remove_dir(&written).is_err() {
            fs::set_permissions(&written, Permissions::from_mode(mode))?;
        }
        Ok(())
    }

    fn entry(&mut self, path: &Path) -> io::Result<()> {
        let (real_path, written_path) = (self.lower.join(path), self.upper.join(path));
        let (real, written) = (real_path.symlink_metadata().ok(), written_path.symlink_metadata()?);
        if written.is_dir() && real.as_ref().is_none_or(Metadata::is_dir) {
            if self.coverage.as_ref().is_some_and(|coverage| coverage.is_for_build_output(path)) {
                if has_changed_since(&written_path, self.started) {
                    self.swept.kept.push(real_path);
                }
                return Ok(());
            }
            if real.is_some() {
                return self.folder(path);
            }
        }
        // Git refreshes its index when it only reads.
        let is_no_change = path.ends_with(".git/index")
            || real.as_ref().is_some_and(|real| is_same_file(real, &written));
        if !is_no_change {
            self.has_changed_source |= real.is_some();
            self.swept.discarded.push(real_path);
        }
        scratch::remove(&written_path)
    }
}

/// Opening a file to write is enough to have it copied up.
fn is_same_file(real: &Metadata, written: &Metadata) -> bool {
    let facts = |file: &Metadata| (file.mode(), file.len(), file.modified().ok());
    facts(real) == facts(written)
}

fn changed_at(file: &Metadata) -> SystemTime {
    let since_epoch = std::time::Duration::new(file.ctime() as u64, file.ctime_nsec() as u32);
    SystemTime::UNIX_EPOCH + since_epoch
}

fn has_changed_since(path: &Path, time: SystemTime) -> bool {
    let Ok(found) = path.symlink_metadata() else { return false };
    changed_at(&found) >= time
        || found.is_dir() && entries_of(path).any(|entry| has_changed_since(&entry.path(), time))
}

/// Whether something that was kept stands in front of a real file that has changed since.
pub(super) fn is_outdated(real_path: &Path, kept_path: &Path) -> bool {
    let (Ok(real), Ok(kept)) = (real_path.symlink_metadata(), kept_path.symlink_metadata()) else {
        return false;
    };
    if !(real.is_dir() && kept.is_dir()) {
        return changed_at(&real) >= changed_at(&kept);
    }
    let is_opaque = rustix::fs::getxattr(kept_path, OPAQUE, &mut [0; 1]).is_ok();
    is_opaque
        || entries_of(kept_path)
            .any(|entry| is_outdated(&real_path.join(entry.file_name()), &entry.path()))
}
