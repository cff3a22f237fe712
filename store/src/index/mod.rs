//! The index: a SQLite file beside the log that says where things are in it, and that anyone may delete.
//!
//! It is filled by whoever reads, so an append never pays for it. A *family* is a root session with
//! all beneath it, and is named by the position at which the root started.

mod events;
mod sessions;
mod snapshots;

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, OptionalExtension, params};

pub use sessions::SessionRow;

use crate::chain::Head;

/// Another reader may be indexing a long log for the first time.
const PATIENCE: Duration = Duration::from_secs(600);

const TABLES: &str = "
DROP TABLE IF EXISTS head;
CREATE TABLE head (version TEXT, seq INTEGER, hash BLOB);
DROP TABLE IF EXISTS events;
CREATE TABLE events (
    family INTEGER, kind INTEGER, seq INTEGER, PRIMARY KEY (family, kind, seq)
) WITHOUT ROWID;
CREATE INDEX events_by_kind ON events (kind, seq);
DROP TABLE IF EXISTS endings;
CREATE TABLE endings (call INTEGER PRIMARY KEY, ending TEXT);
DROP TABLE IF EXISTS sessions;
CREATE TABLE sessions (
    started INTEGER PRIMARY KEY, id TEXT UNIQUE, family INTEGER, workspace TEXT, body BLOB
);
CREATE INDEX sessions_by_family ON sessions (family);
CREATE INDEX roots_by_workspace ON sessions (workspace) WHERE family = started;
DROP TABLE IF EXISTS snapshots;
CREATE TABLE snapshots (seq INTEGER PRIMARY KEY, hash BLOB, latest_time INTEGER, body BLOB);
CREATE INDEX snapshots_by_time ON snapshots (latest_time);
DROP TABLE IF EXISTS session_snapshots;
CREATE TABLE session_snapshots (id TEXT, seq INTEGER, body BLOB, UNIQUE (id, seq));
";

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum IndexError {
    #[error(transparent)]
    Sql(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// One connection. What it writes is lost unless it is committed.
#[derive(Debug)]
pub struct Index {
    db: Connection,
}

impl Index {
    /// Creates the file if there is none.
    pub fn open(path: &Path) -> Result<Self, IndexError> {
        if !path.exists() {
            File::options().append(true).create(true).mode(0o600).open(path)?;
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let db = Connection::open_with_flags(path, flags)?;
        db.busy_timeout(PATIENCE)?;
        db.execute_batch("PRAGMA synchronous = NORMAL")?;
        Ok(Self { db })
    }

    /// One that lasts as long as this connection.
    pub fn temporary() -> Result<Self, IndexError> {
        Ok(Self { db: Connection::open("")? })
    }

    /// How far it reaches. `None` if it is new, or another version has filled it.
    pub fn head(&self, version: &str) -> Result<Option<Head>, IndexError> {
        if !self.db.table_exists(None, "head")? {
            return Ok(None);
        }
        let mut select = self.db.prepare_cached("SELECT seq, hash FROM head WHERE version = ?")?;
        Ok(select.query_row([version], head_of).optional()?)
    }

    /// Waits until no other reader is filling it.
    pub fn begin(&self) -> Result<(), IndexError> {
        Ok(self.db.execute_batch("BEGIN IMMEDIATE")?)
    }

    /// Makes it empty, within the open transaction.
    pub fn clear(&self) -> Result<(), IndexError> {
        Ok(self.db.execute_batch(TABLES)?)
    }

    /// Ends the transaction. The index now holds every record through `head`.
    pub fn commit(&self, version: &str, head: Head) -> Result<(), IndexError> {
        let values = params![version, head.seq as i64, head.hash];
        self.write("REPLACE INTO head (rowid, version, seq, hash) VALUES (1, ?, ?, ?)", values)?;
        Ok(self.db.execute_batch("COMMIT")?)
    }

    fn write(&self, sql: &str, values: impl rusqlite::Params) -> Result<(), IndexError> {
        self.db.prepare_cached(sql)?.execute(values)?;
        Ok(())
    }

    /// The first column of the first row.
    fn one<T: rusqlite::types::FromSql>(
        &self,
        sql: &str,
        values: impl rusqlite::Params,
    ) -> Result<Option<T>, IndexError> {
        Ok(self.db.prepare_cached(sql)?.query_row(values, |row| row.get(0)).optional()?)
    }

    /// The first column of every row.
    fn all<T: rusqlite::types::FromSql>(
        &self,
        sql: &str,
        values: impl rusqlite::Params,
    ) -> Result<Vec<T>, IndexError> {
        let mut select = self.db.prepare_cached(sql)?;
        let rows = select.query_map(values, |row| row.get(0))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}

fn head_of(row: &rusqlite::Row<'_>) -> rusqlite::Result<Head> {
    Ok(Head { seq: row.get::<_, i64>(0)?.unsigned_abs(), hash: row.get(1)? })
}
