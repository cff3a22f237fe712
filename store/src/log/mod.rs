//! The SQLite file: opening it, its transactions, and appending.

mod read;
mod read_ahead;
mod schema;
mod subscribe;

use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, params};

pub use read::Filter;
pub use subscribe::subscribe;

use crate::chain::{Head, Record};
use crate::error::Error;

/// A position as SQLite holds it.
pub(crate) fn position(seq: u64) -> i64 {
    i64::try_from(seq).unwrap_or(i64::MAX)
}

/// One connection to a log that many processes may share.
#[derive(Debug)]
pub struct Log {
    pub(crate) db: Connection,
}

impl Log {
    /// Opens the log for appending, and creates it if there is none.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if !path.exists() {
            schema::create(path)?;
        }
        let log = Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        // `fullfsync` matters on macOS, where a plain fsync stops at the drive's cache.
        log.db.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;")?;
        Ok(log)
    }

    pub fn open_read_only(path: &Path) -> Result<Self, Error> {
        Self::connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
    }

    /// For a folder that cannot be written, where SQLite could not make its index of the write-ahead
    /// log. The caller must keep writers out.
    pub fn open_while_unchanging(path: &Path) -> Result<Self, Error> {
        if path.with_extension("db-wal").exists() {
            return Self::open_read_only(path);
        }
        let text =
            path.to_string_lossy().replace('%', "%25").replace('?', "%3f").replace('#', "%23");
        let access = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        Self::connect(Path::new(&format!("file:{text}?immutable=1")), access)
    }

    fn connect(path: &Path, access: OpenFlags) -> Result<Self, Error> {
        let db = Connection::open_with_flags(path, access | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        db.busy_timeout(Duration::from_secs(30))?;
        // Without this, SQLite reads nothing at all from a file that has lost its end.
        db.pragma_update(None, "writable_schema", access == OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        schema::check(&db)?;
        Ok(Self { db })
    }

    /// Skips the checkpoint on close, which costs three more syncs, for as long as the write-ahead log
    /// is short. What was committed is durable either way.
    pub fn close_lazily(&self) {
        let wal = self.db.path().and_then(|path| std::fs::metadata(format!("{path}-wal")).ok());
        let short = wal.is_some_and(|wal| wal.len() < 256 << 10);
        let _ = self.db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, short);
    }

    /// Takes the write lock at once: a deferred transaction fails when it meets another writer.
    pub fn begin(&self) -> Result<(), Error> {
        self.run("BEGIN IMMEDIATE")
    }

    /// Returns once the transaction is synced to disk.
    pub fn commit(&self) -> Result<(), Error> {
        self.run("COMMIT")
    }

    /// Whether it may see records that are not committed yet.
    pub fn is_in_transaction(&self) -> bool {
        !self.db.is_autocommit()
    }

    /// Ends the transaction, unless SQLite already did after a fault.
    pub fn roll_back(&self) -> Result<(), Error> {
        if self.is_in_transaction() { self.run("ROLLBACK") } else { Ok(()) }
    }

    fn run(&self, sql: &str) -> Result<(), Error> {
        self.db.prepare_cached(sql)?.execute([])?;
        Ok(())
    }

    /// Stores a record from elsewhere if it is the link after `head`, which then moves on to it.
    pub fn append_copy(&self, head: &mut Head, record: &Record<'_>) -> Result<(), Error> {
        head.follow(record)?;
        self.append(record)
    }

    /// Stores a record that [`Head::extend`] has linked.
    pub fn append(&self, record: &Record<'_>) -> Result<(), Error> {
        let Record { seq, id, at, session, actor, kind, v, data, request, hash } = record;
        self.db
            .prepare_cached("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
            .execute(params![*seq as i64, id, at, session, actor, kind, v, data, request, hash])?;
        Ok(())
    }

    /// Marks the log as a copy, within the open transaction.
    pub fn mark_imported(&self) -> Result<(), Error> {
        Ok(self.db.execute_batch("CREATE TABLE imported (note)")?)
    }

    pub fn is_imported(&self) -> Result<bool, Error> {
        Ok(self.db.table_exists(None, "imported")?)
    }
}
