//! Faults of the disk and the log, as errors that say what to do next.

use std::path::Path;

use assent_core::{Code, Error};

pub(crate) fn io(doing: &str, path: &Path) -> impl Fn(std::io::Error) -> Error + use<> {
    let what = format!("cannot {doing} {}", path.display());
    move |error| {
        Error::new(Code::Io, format!("{what}: {error}"))
            .with_hint("check its permissions and the free space, then try again")
    }
}

pub(crate) fn store(error: assent_store::Error) -> Error {
    use assent_store::Error as Store;
    let (code, hint) = match error {
        Store::Damaged { .. } | Store::Corrupt(_) => (
            Code::DamagedLog,
            "`assent log`, `show --at` and `export` read up to the damage. To carry on, move log.db and any log.db-wal aside, and put back a copy or let a new log start; settings files stay as they are",
        ),
        Store::NewerFormat { .. } => (Code::DamagedLog, "upgrade Assent to use this home"),
        _ => (Code::Io, "check the home's permissions and the free space, then try again"),
    };
    Error::new(code, error.to_string()).with_hint(hint)
}

/// Lets one `?` serve a scan's own errors and the store's.
pub(crate) struct ScanError(pub(crate) Error);

impl From<assent_store::Error> for ScanError {
    fn from(error: assent_store::Error) -> Self {
        Self(store(error))
    }
}

impl From<Error> for ScanError {
    fn from(error: Error) -> Self {
        Self(error)
    }
}
