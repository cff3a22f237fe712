use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, params};

use crate::{Error, Head, Record, schema};

const SELECT: &str = "SELECT seq, id, at, session, actor, kind, v, data, request, hash FROM events";

/// One connection to a log that many processes may share.
#[derive(Debug)]
pub struct Log {
    pub(crate) db: Connection,
}

/// Which records a scan visits. The default is all of them.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub after: u64,
    pub through: Option<u64>,
    pub session: Option<String>,
    pub kind: Option<String>,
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

    /// Ends the transaction, unless SQLite already did after a fault.
    pub fn roll_back(&self) -> Result<(), Error> {
        if self.db.is_autocommit() { Ok(()) } else { self.run("ROLLBACK") }
    }

    fn run(&self, sql: &str) -> Result<(), Error> {
        self.db.prepare_cached(sql)?.execute([])?;
        Ok(())
    }

    /// Stores a record that [`Head::extend`] or [`Head::follow`] has linked.
    pub fn append(&self, r: &Record<'_>) -> Result<(), Error> {
        self.db
            .prepare_cached("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
            .execute(params![
                r.seq as i64,
                r.id,
                r.at,
                r.session,
                r.actor,
                r.kind,
                r.v,
                r.data,
                r.request,
                r.hash
            ])?;
        Ok(())
    }

    /// Visits the matching records in order, in constant memory.
    pub fn scan<E: From<Error>>(
        &self,
        filter: &Filter,
        visit: impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, E>,
    ) -> Result<(), E> {
        let position = |seq: u64| i64::try_from(seq).unwrap_or(i64::MAX);
        let (after, through) = (position(filter.after), filter.through.map_or(i64::MAX, position));
        let clause = "WHERE seq > ?1 AND seq <= ?2 AND (?3 IS NULL OR session = ?3)
                      AND (?4 IS NULL OR kind = ?4) ORDER BY seq";
        self.select(clause, params![after, through, filter.session, filter.kind], visit)
    }

    pub fn get(&self, seq: u64) -> Result<Option<Record<'static>>, Error> {
        Ok(self.collect("WHERE seq = ?", [i64::try_from(seq).unwrap_or(0)])?.pop())
    }

    /// The last record's position, whatever state that record is in.
    pub fn length(&self) -> Result<u64, Error> {
        Ok(self
            .db
            .query_row("SELECT coalesce(max(seq), 0) FROM events", [], |row| row.get::<_, i64>(0))?
            .max(0) as u64)
    }

    /// Marks the log as a copy, within the open transaction.
    pub fn mark_imported(&self) -> Result<(), Error> {
        Ok(self.db.execute_batch("CREATE TABLE imported (note)")?)
    }

    pub fn is_imported(&self) -> Result<bool, Error> {
        Ok(self.db.table_exists(None, "imported")?)
    }

    /// The last record's position and hash, unchecked.
    pub fn head(&self) -> Result<Head, Error> {
        Ok(self
            .collect("ORDER BY seq DESC LIMIT 1", [])?
            .first()
            .map(Record::head)
            .unwrap_or_default())
    }

    /// The records whose `request` starts with `prefix`, in order.
    pub fn by_request(&self, prefix: &str) -> Result<Vec<Record<'static>>, Error> {
        let clause =
            "INDEXED BY events_by_request WHERE request >= ?1 AND request < ?1 || '~' ORDER BY seq";
        self.collect(clause, [prefix])
    }

    fn collect(
        &self,
        clause: &str,
        params: impl rusqlite::Params,
    ) -> Result<Vec<Record<'static>>, Error> {
        let mut records = Vec::new();
        self.select::<Error>(clause, params, |record| {
            records.push(record.to_owned());
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(records)
    }

    fn select<E: From<Error>>(
        &self,
        clause: &str,
        params: impl rusqlite::Params,
        mut visit: impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, E>,
    ) -> Result<(), E> {
        let mut statement =
            self.db.prepare_cached(&format!("{SELECT} {clause}")).map_err(Error::from)?;
        let mut rows = statement.query(params).map_err(Error::from)?;
        while let Some(row) = rows.next().map_err(Error::from)? {
            if visit(&Record::from_row(row)?)?.is_break() {
                break;
            }
        }
        Ok(())
    }
}
