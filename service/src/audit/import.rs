//! Filling an empty home with a copy of a log.

use std::path::PathBuf;

use assent_core::{Code, Error};
use assent_store::{Head, Log};

use super::Verified;
use crate::options::Options;
use crate::{fault, home};

/// An open transaction, which is rolled back unless it is finished.
pub(crate) struct Import {
    pub(crate) log: Log,
    /// The last record that the caller has checked and appended.
    pub(crate) head: Head,
    // Fields are dropped in order, so the log is closed first.
    made: Made,
}

/// An empty log left behind would pass for one that verifies.
struct Made(Option<PathBuf>);

impl Drop for Made {
    fn drop(&mut self) {
        drop(self.0.as_ref().map(std::fs::remove_file));
    }
}

impl Import {
    pub(crate) fn begin(options: &Options) -> Result<Self, Error> {
        let folder = options.home_path()?;
        home::create_folder(&folder).map_err(fault::io("use the home", &folder))?;
        let path = folder.join(home::LOG);
        let fresh = !path.exists();
        let log = Log::open(&path).map_err(fault::store)?;
        log.begin().map_err(fault::store)?;
        if log.head().map_err(fault::store)?.seq > 0 {
            return Err(Error::new(
                Code::Conflict,
                format!("{} already has a log", folder.display()),
            )
            .with_hint("name an empty folder with --home"));
        }
        Ok(Self { log, head: Head::default(), made: Made(fresh.then_some(path)) })
    }

    pub(crate) fn finish(mut self) -> Result<Verified, Error> {
        self.log.mark_imported().and_then(|()| self.log.commit()).map_err(fault::store)?;
        self.made.0 = None;
        Ok(Verified { length: self.head.seq, head: hex::encode(self.head.hash) })
    }
}
