//! The records' positions by family and kind, and how each call ended.

use std::ops::RangeInclusive;

use rusqlite::params;

use super::{Index, IndexError};
use crate::log::position;

impl Index {
    /// A record may be in several families.
    pub fn add_to_family(&self, family: u64, kind: u8, seq: u64) -> Result<(), IndexError> {
        let values = params![position(family), kind, position(seq)];
        self.write("INSERT OR IGNORE INTO events VALUES (?, ?, ?)", values)
    }

    /// Where the records of one kind are, in one family or in any. They are in no particular order.
    pub fn positions(
        &self,
        family: Option<u64>,
        kind: u8,
        within: &RangeInclusive<u64>,
    ) -> Result<Vec<u64>, IndexError> {
        let (first, last) = (position(*within.start()), position(*within.end()));
        let found: Vec<i64> = match family {
            Some(family) => self.all(
                "SELECT seq FROM events WHERE family = ? AND kind = ? AND seq BETWEEN ? AND ?",
                params![position(family), kind, first, last],
            )?,
            None => self.all(
                "SELECT seq FROM events WHERE kind = ? AND seq BETWEEN ? AND ?",
                params![kind, first, last],
            )?,
        };
        Ok(found.into_iter().map(i64::unsigned_abs).collect())
    }

    /// A later ending of the same call takes the earlier one's place.
    pub fn put_ending(&self, call: u64, ending: &str) -> Result<(), IndexError> {
        self.write("REPLACE INTO endings VALUES (?, ?)", params![position(call), ending])
    }

    pub fn ending(&self, call: u64) -> Result<Option<String>, IndexError> {
        self.one("SELECT ending FROM endings WHERE call = ?", [position(call)])
    }
}
