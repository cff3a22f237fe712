//! A row for each session. Every search gives the rows' bodies.

use rusqlite::params;

use super::{Index, IndexError};
use crate::log::position;

/// What a session is found by, and all else that is kept of it.
#[derive(Clone, Copy, Debug)]
pub struct SessionRow<'a> {
    pub id: &'a str,
    pub started: u64,
    pub family: u64,
    pub workspace: &'a str,
    pub body: &'a str,
}

impl Index {
    pub fn put_session(&self, row: SessionRow<'_>) -> Result<(), IndexError> {
        let SessionRow { id, started, family, workspace, body } = row;
        let values = params![position(started), id, position(family), workspace, body];
        self.write("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?)", values)
    }

    /// A whole id is a prefix too.
    pub fn sessions_with_prefix(&self, prefix: &str) -> Result<Vec<String>, IndexError> {
        self.all("SELECT body FROM sessions WHERE id >= ?1 AND id < ?1 || '~'", [prefix])
    }

    /// Oldest first.
    pub fn family(&self, family: u64) -> Result<Vec<String>, IndexError> {
        self.all("SELECT body FROM sessions WHERE family = ? ORDER BY started", [position(family)])
    }

    /// Up to `limit` of the roots that had started by a position, newest first.
    pub fn roots(&self, through: u64, limit: u32) -> Result<Vec<String>, IndexError> {
        self.all(
            "SELECT body FROM sessions NOT INDEXED WHERE family = started AND started <= ?
             ORDER BY started DESC LIMIT ?",
            params![position(through), limit],
        )
    }

    /// The newest of those that works in a folder.
    pub fn root_in(&self, workspace: &str, through: u64) -> Result<Option<String>, IndexError> {
        self.one(
            "SELECT body FROM sessions WHERE family = started AND workspace = ? AND started <= ?
             ORDER BY started DESC LIMIT 1",
            params![workspace, position(through)],
        )
    }
}
