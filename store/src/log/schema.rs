//! The file's tables and format number, and making a new file.

use std::fs::File;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

use rusqlite::Connection;

use crate::error::Error;

const FORMAT: u32 = 1;

// The trigger on INSERT also stops `INSERT OR REPLACE`, which fires no trigger on DELETE.
const TABLES: &str = "
CREATE TABLE events (
    seq     INTEGER PRIMARY KEY,
    id      TEXT NOT NULL,
    at      TEXT NOT NULL,
    session TEXT,
    actor   TEXT NOT NULL,
    kind    TEXT NOT NULL,
    v       INTEGER NOT NULL,
    data    TEXT NOT NULL,
    request TEXT,
    hash    BLOB NOT NULL
);
CREATE INDEX events_by_request ON events (request) WHERE request IS NOT NULL;
CREATE TRIGGER events_no_update BEFORE UPDATE ON events
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER events_no_delete BEFORE DELETE ON events
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER events_no_replace BEFORE INSERT ON events
    WHEN EXISTS (SELECT 1 FROM events WHERE seq = NEW.seq)
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
";

pub(super) fn check(db: &Connection) -> Result<(), Error> {
    match db.pragma_query_value(None, "user_version", |row| row.get(0))? {
        FORMAT => Ok(()),
        0 => Err(Error::Damaged { seq: 1, why: "the file is not an Assent log" }),
        found => Err(Error::NewerFormat { found, known: FORMAT }),
    }
}

/// Builds an empty log beside `path` and renames it into place, so that nobody meets half a schema.
/// The folder's lock keeps racing creators apart: SQLite's busy timeout does not cover the switch to WAL.
pub(super) fn create(path: &Path) -> Result<(), Error> {
    let folder = File::open(path.parent().unwrap_or(Path::new(".")))?;
    folder.lock()?;
    if path.exists() {
        return Ok(());
    }
    set_stray_wal_aside(path)?;
    let draft = path.with_extension("new");
    File::options().write(true).create(true).truncate(true).mode(0o600).open(&draft)?;
    let db = Connection::open(&draft)?;
    db.execute_batch(&format!(
        "PRAGMA journal_mode = MEMORY; BEGIN; {TABLES} PRAGMA user_version = {FORMAT}; COMMIT;
         PRAGMA journal_mode = WAL;"
    ))?;
    db.close().map_err(|(_, error)| error)?;
    std::fs::rename(draft, path)?;
    Ok(folder.sync_all()?)
}

/// The end of a log that was moved aside must neither be lost nor be read into a new one.
fn set_stray_wal_aside(path: &Path) -> std::io::Result<()> {
    let mut wal = path.as_os_str().to_owned();
    wal.push("-wal");
    let Ok(stray) = std::fs::metadata(&wal) else { return Ok(()) };
    std::fs::rename(&wal, Path::new(&wal).with_added_extension(format!("left-{}", stray.mtime())))
}
