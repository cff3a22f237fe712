//! Cached state: named bytes that stand for the log up to some record, and that anyone may delete.

use rusqlite::params;
use sha2::{Digest, Sha256};

use crate::chain::Head;
use crate::error::Error;
use crate::log::Log;

/// Ties an entry to its name, its version and one chain, so that a foreign or damaged one is a miss.
fn seal(version: &str, name: &str, head: &Head, body: &[u8]) -> [u8; 32] {
    Sha256::new_with_prefix(head.hash)
        .chain_update(version)
        .chain_update(name)
        .chain_update(body)
        .finalize()
        .into()
}

impl Log {
    /// What [`Log::cache`] stored under this name and version, if it is whole and belongs to this chain.
    pub fn cached(&self, version: &str, name: &str) -> Option<(Head, Vec<u8>)> {
        let sql = "SELECT seq, hash, seal, body FROM cache JOIN events USING (seq) WHERE name = ?";
        let (seq, hash, sealed, body): (i64, [u8; 32], [u8; 32], Vec<u8>) =
            self.db.prepare_cached(sql).ok()?.query_row([name], |row| row.try_into()).ok()?;
        let head = Head { seq: seq as u64, hash };
        if seal(version, name, &head, &body) == sealed { Some((head, body)) } else { None }
    }

    pub fn cached_names(&self) -> Vec<String> {
        let names = || {
            self.db.prepare("SELECT name FROM cache")?.query_map([], |row| row.get(0))?.collect()
        };
        let names: rusqlite::Result<_> = names();
        names.unwrap_or_default()
    }

    /// Stores entries within the open transaction.
    pub fn cache(
        &self,
        version: &str,
        head: &Head,
        entries: &[(String, String)],
    ) -> Result<(), Error> {
        const STORE: &str = "INSERT INTO cache (name, seq, seal, body) VALUES (?1, ?2, ?3, ?4)
                             ON CONFLICT (name) DO UPDATE SET seq = ?2, seal = ?3, body = ?4";
        // The table may be missing, or have another version's shape.
        if self.db.prepare(STORE).is_err() {
            let recreate = "DROP TABLE IF EXISTS cache; CREATE TABLE cache (name TEXT PRIMARY KEY, seq \
        INTEGER, seal BLOB, body BLOB)";
            self.db.execute_batch(recreate)?;
        }
        let mut store = self.db.prepare_cached(STORE)?;
        for (name, body) in entries {
            store.execute(params![
                name,
                head.seq as i64,
                seal(version, name, head, body.as_bytes()),
                body.as_bytes()
            ])?;
        }
        Ok(())
    }
}
