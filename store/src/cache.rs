//! Cached state: bytes that stand for the log up to some record, and that anyone may delete.

use rusqlite::params;
use sha2::{Digest, Sha256};

use crate::{Error, Head, Log};

/// Ties cached bytes to their version and to one chain, so that a stale or damaged entry is a miss.
fn seal(version: &str, head: &Head, body: &[u8]) -> [u8; 32] {
    Sha256::new_with_prefix(head.hash).chain_update(version).chain_update(body).finalize().into()
}

impl Log {
    /// What [`Log::cache`] stored under this version, if it is whole and belongs to this chain.
    pub fn cached(&self, version: &str) -> Option<(Head, Vec<u8>)> {
        let (seq, sealed, body): (i64, [u8; 32], Vec<u8>) = self
            .db
            .query_row("SELECT seq, seal, body FROM cache", [], |row| row.try_into())
            .ok()?;
        let head = self.get(seq as u64).ok()??.head();
        (seal(version, &head, &body) == sealed).then_some((head, body))
    }

    /// Replaces the cached state, within the open transaction.
    pub fn cache(&self, version: &str, head: &Head, body: &[u8]) -> Result<(), Error> {
        self.db.execute_batch(
            "CREATE TABLE IF NOT EXISTS cache (seq, seal, body); DELETE FROM cache;",
        )?;
        let row = params![head.seq as i64, seal(version, head, body), body];
        self.db.execute("INSERT INTO cache VALUES (?, ?, ?)", row)?;
        Ok(())
    }
}
