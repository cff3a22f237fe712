//! Telling from a file's metadata that it need not be read again.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Some file systems keep times this coarsely, so two changes within it may look like one.
const COARSEST_CLOCK: Duration = Duration::from_secs(2);

/// Device, inode, size and change time. Unlike the time of modification, no program can set that back.
type Stamp = (u64, u64, u64, i64, i64);

/// Some paths as they were. `None` is absent.
#[derive(PartialEq)]
pub(crate) struct Stamps(Vec<(PathBuf, Option<Stamp>)>);

fn stamp(path: &Path) -> Result<Option<Stamp>, std::io::Error> {
    match std::fs::metadata(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        found => found.map(|file| {
            Some((file.dev(), file.ino(), file.size(), file.ctime(), file.ctime_nsec()))
        }),
    }
}

impl Stamps {
    /// `None` if any changed too lately to be sure that another change would show.
    pub(crate) fn take(paths: &[PathBuf]) -> Option<Self> {
        let settled = SystemTime::now()
            .checked_sub(COARSEST_CLOCK)?
            .duration_since(SystemTime::UNIX_EPOCH)
            .ok()?
            .as_secs() as i64;
        let one = |path: &PathBuf| {
            let stamp = stamp(path)
                .ok()
                .filter(|stamp| stamp.is_none_or(|(.., changed, _)| changed < settled))?;
            Some((path.clone(), stamp))
        };
        paths.iter().map(one).collect::<Option<_>>().map(Self)
    }

    pub(crate) fn hold(&self) -> bool {
        self.0.iter().all(|(path, then)| stamp(path).is_ok_and(|now| now == *then))
    }
}
