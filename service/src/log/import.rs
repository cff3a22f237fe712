//! Filling an empty home with a copy of a log.

use std::path::PathBuf;

use assent_core::{Code, Error};
use assent_store::{Head, Log, Record};

use super::Verified;
use crate::platform::options::Options;
use crate::platform::{fault, home};

/// An open transaction, which is rolled back unless it is finished.
pub(crate) struct Import {
    log: Log,
    head: Head,
    // Fields are dropped in order, so the log is closed first.
    new_file: RemovedOnDrop,
}

/// An empty log left behind would pass for one that verifies.
struct RemovedOnDrop(Option<PathBuf>);

impl Drop for RemovedOnDrop {
    fn drop(&mut self) {
        if let Some(path) = &self.0 {
            let _ = std::fs::remove_file(path);
        }
    }
}

impl Import {
    pub(crate) fn begin(options: &Options) -> Result<Self, Error> {
        let folder = options.home_path()?;
        home::create_folder(&folder).map_err(fault::io("use the home", &folder))?;
        let path = folder.join(home::LOG);
        let existed = path.exists();
        let log = Log::open(&path).map_err(fault::store)?;
        log.begin().map_err(fault::store)?;
        if log.head().map_err(fault::store)?.seq > 0 {
            return Err(Error::new(
                Code::Conflict,
                format!("{} already has a log", folder.display()),
            )
            .with_hint("name an empty folder with --home"));
        }
        let new_file = RemovedOnDrop(if existed { None } else { Some(path) });
        Ok(Self { log, head: Head::default(), new_file })
    }

    /// How many records it has taken.
    pub(crate) fn length(&self) -> u64 {
        self.head.seq
    }

    /// Takes a record if it is the next link. One that is not gives [`assent_store::Error::Damaged`].
    pub(crate) fn append(&mut self, record: &Record<'_>) -> Result<(), assent_store::Error> {
        self.log.append_copy(&mut self.head, record)
    }

    pub(crate) fn finish(mut self) -> Result<Verified, Error> {
        self.log.mark_imported().map_err(fault::store)?;
        self.log.commit().map_err(fault::store)?;
        self.new_file.0 = None;
        Ok(Verified::ending_at(self.head))
    }
}
