//! Telling from a file's metadata that it need not be read again.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Some file systems keep times this coarsely, so two changes within it may look like one.
const COARSEST_CLOCK: Duration = Duration::from_secs(2);

/// It has the time of change: unlike that of modification, no program can set it back.
#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    device: u64,
    inode: u64,
    size: u64,
    changed_secs: i64,
    changed_nanos: i64,
}

/// Some paths as they were. `None` is absent.
#[derive(PartialEq)]
pub(super) struct Stamps(Vec<(PathBuf, Option<Stamp>)>);

fn stamp(path: &Path) -> io::Result<Option<Stamp>> {
    match std::fs::metadata(path) {
        Ok(file) => Ok(Some(Stamp {
            device: file.dev(),
            inode: file.ino(),
            size: file.size(),
            changed_secs: file.ctime(),
            changed_nanos: file.ctime_nsec(),
        })),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

impl Stamps {
    /// `None` if any changed too lately to be sure that another change would show.
    pub(super) fn take(paths: &[PathBuf]) -> Option<Self> {
        let now = SystemTime::UNIX_EPOCH.elapsed().ok()?;
        let settled_secs = now.checked_sub(COARSEST_CLOCK)?.as_secs() as i64;
        let mut stamps = Vec::new();
        for path in paths {
            let stamp = stamp(path).ok()?;
            if stamp.is_some_and(|stamp| stamp.changed_secs >= settled_secs) {
                return None;
            }
            stamps.push((path.clone(), stamp));
        }
        Some(Self(stamps))
    }

    pub(super) fn still_hold(&self) -> bool {
        self.0.iter().all(|(path, then)| stamp(path).is_ok_and(|now| now == *then))
    }
}
