//! Cached state: named bytes that stand for the log up to some record, and that anyone may delete.

use rusqlite::params;
use sha2::{Digest, Sha256};

use crate::chain::Head;
use crate::error::Error;
use crate::log::{Log, position};

const TABLE: &str = "
DROP TABLE IF EXISTS cache;
CREATE TABLE cache (
    name TEXT PRIMARY KEY, seq INTEGER, seal BLOB,
    rank INTEGER, workspace TEXT, covered_root TEXT, is_open INTEGER, running_under TEXT, waits INTEGER,
    body BLOB
);
CREATE INDEX cache_by_workspace ON cache (workspace, rank) WHERE workspace IS NOT NULL;
CREATE INDEX cache_open ON cache (workspace, rank) WHERE is_open;
CREATE INDEX cache_by_covered_root ON cache (covered_root, rank) WHERE covered_root IS NOT NULL;
CREATE INDEX cache_running ON cache (running_under, rank) WHERE running_under IS NOT NULL;
CREATE INDEX cache_waiting ON cache (rank) WHERE waits;
";

#[derive(Debug)]
pub struct CacheEntry {
    pub name: String,
    pub body: String,
    pub listing: Listing,
}

/// What an entry can be found by, beside its name. The default is found by nothing.
#[derive(Debug, Default)]
pub struct Listing {
    /// The higher comes first.
    pub rank: u64,
    pub workspace: Option<String>,
    pub covered_root: Option<String>,
    pub is_open: bool,
    pub running_under: Option<String>,
    pub waits: bool,
}

/// Which entries to find. Each is served by an index.
#[derive(Clone, Copy, Debug)]
pub enum Lookup<'a> {
    Prefix(&'a str),
    InWorkspace(&'a str),
    OpenInWorkspace(&'a str),
    Covering(&'a str),
    RunningUnder(&'a str),
    Waiting,
}

impl<'a> Lookup<'a> {
    /// Whether it would find this entry.
    pub fn finds(self, name: &str, listing: &Listing) -> bool {
        let is = |field: &Option<String>, text| field.as_deref() == Some(text);
        match self {
            Self::Prefix(prefix) => name.starts_with(prefix),
            Self::InWorkspace(folder) => is(&listing.workspace, folder),
            Self::OpenInWorkspace(folder) => listing.is_open && is(&listing.workspace, folder),
            Self::Covering(folder) => is(&listing.covered_root, folder),
            Self::RunningUnder(root) => is(&listing.running_under, root),
            Self::Waiting => listing.waits,
        }
    }

    fn condition(self) -> (&'static str, &'a str) {
        match self {
            Self::Prefix(prefix) => ("name >= ?1 AND name < ?1 || '~'", prefix),
            Self::InWorkspace(folder) => ("workspace = ?1", folder),
            Self::OpenInWorkspace(folder) => ("is_open AND workspace = ?1", folder),
            Self::Covering(folder) => ("covered_root = ?1", folder),
            Self::RunningUnder(root) => ("running_under = ?1", root),
            Self::Waiting => ("waits", ""),
        }
    }
}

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

    /// Up to `limit` names, by rank. `None` if the table cannot be read.
    pub fn cached_names(&self, lookup: Lookup<'_>, limit: usize) -> Option<Vec<String>> {
        let (condition, text) = lookup.condition();
        let sql = format!("SELECT name FROM cache WHERE {condition} ORDER BY rank DESC LIMIT ?2");
        let mut select = self.db.prepare_cached(&sql).ok()?;
        let names = select.query_map(params![text, position(limit as u64)], |row| row.get(0));
        names.ok()?.collect::<Result<_, _>>().ok()
    }

    /// The position of one entry, and how many others there are.
    pub fn cache_extent(&self, name: &str) -> Option<(u64, usize)> {
        let sql = "SELECT seq, (SELECT count(*) FROM cache) - 1 FROM cache WHERE name = ?";
        let (seq, others): (i64, i64) =
            self.db.prepare_cached(sql).ok()?.query_row([name], |row| row.try_into()).ok()?;
        Some((seq as u64, others as usize))
    }

    /// Leaves an empty table, within the open transaction.
    pub fn clear_cache(&self) -> Result<(), Error> {
        Ok(self.db.execute_batch(TABLE)?)
    }

    /// Stores entries within the open transaction.
    pub fn cache(&self, version: &str, head: &Head, entries: &[CacheEntry]) -> Result<(), Error> {
        const STORE: &str = "REPLACE INTO cache
            (name, seq, seal, rank, workspace, covered_root, is_open, running_under, waits, body)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        // The table may be missing, or have another version's shape.
        if self.db.prepare_cached(STORE).is_err() {
            self.clear_cache()?;
        }
        let mut store = self.db.prepare_cached(STORE)?;
        for CacheEntry { name, body, listing } in entries {
            let Listing { rank, workspace, covered_root, is_open, running_under, waits } = listing;
            let body = body.as_bytes();
            let (seq, seal) = (position(head.seq), seal(version, name, head, body));
            let rank = position(*rank);
            store.execute(params![
                name,
                seq,
                seal,
                rank,
                workspace,
                covered_root,
                is_open,
                running_under,
                waits,
                body
            ])?;
        }
        Ok(())
    }
}
