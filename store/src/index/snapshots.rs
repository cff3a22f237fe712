//! Folded state at regular positions, so that any other is a short fold away.
//!
//! A snapshot has all but the sessions. A session is stored again only where it has changed.

use rusqlite::{OptionalExtension, params};

use super::{Index, IndexError, head_of};
use crate::chain::Head;
use crate::contents::compress;
use crate::log::position;

impl Index {
    /// `latest_time` is the greatest of any record so far, as a clock can be set back.
    pub fn put_snapshot(&self, head: Head, latest_time: i64, body: &str) -> Result<(), IndexError> {
        let values =
            params![position(head.seq), head.hash, latest_time, compress(body.as_bytes())?];
        self.write("REPLACE INTO snapshots VALUES (?, ?, ?, ?)", values)
    }

    /// The last one at or before a position.
    pub fn snapshot(&self, seq: u64) -> Result<Option<(Head, Vec<u8>)>, IndexError> {
        let sql = "SELECT seq, hash, body FROM snapshots WHERE seq <= ? ORDER BY seq DESC LIMIT 1";
        let read = |row: &rusqlite::Row<'_>| Ok((head_of(row)?, row.get::<_, Vec<u8>>(2)?));
        match self.db.prepare_cached(sql)?.query_row([position(seq)], read).optional()? {
            Some((head, body)) => Ok(Some((head, zstd::decode_all(&body[..])?))),
            None => Ok(None),
        }
    }

    /// A position up to which no record is later than `time`.
    pub fn position_before(&self, time: i64) -> Result<u64, IndexError> {
        let sql = "SELECT seq FROM snapshots WHERE latest_time <= ?
                   ORDER BY latest_time DESC, seq DESC LIMIT 1";
        Ok(self.one(sql, [time])?.map_or(0, i64::unsigned_abs))
    }

    pub fn put_session_snapshot(&self, id: &str, seq: u64, body: &str) -> Result<(), IndexError> {
        let values = params![id, position(seq), compress(body.as_bytes())?];
        self.write("REPLACE INTO session_snapshots VALUES (?, ?, ?)", values)
    }

    /// A session as it was at the snapshot at `seq`, if it had started.
    pub fn session_snapshot(&self, id: &str, seq: u64) -> Result<Option<Vec<u8>>, IndexError> {
        let sql = "SELECT body FROM session_snapshots WHERE id = ? AND seq <= ? ORDER BY seq DESC LIMIT 1";
        let body: Option<Vec<u8>> = self.one(sql, params![id, position(seq)])?;
        Ok(body.map(|body| zstd::decode_all(&body[..])).transpose()?)
    }
}
