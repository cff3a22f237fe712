//! The content store: compressed objects under their digests, in a SQLite file beside the log.
//!
//! It also has a row for each folder, with what the last look found there, and the titles of turns
//! and sessions. Deleting the file harms nothing in the log.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, OptionalExtension, params};

const FORMAT: u32 = 1;
const COMPRESSION_LEVEL: i32 = 1;

// `size` is in the index, so that asking about an object reads none of it.
const TABLES: &str = "
CREATE TABLE IF NOT EXISTS objects (id BLOB NOT NULL, size INTEGER NOT NULL, body BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS objects_by_id ON objects (id, size);
CREATE TABLE IF NOT EXISTS folders (
    root BLOB NOT NULL,
    path BLOB NOT NULL,
    tree BLOB NOT NULL,
    body BLOB NOT NULL,
    UNIQUE (root, path)
);
";

// It is made with the first title, so a store that has none may lack it.
const TITLES: &str = "CREATE TABLE IF NOT EXISTS titles (id BLOB PRIMARY KEY, text TEXT NOT NULL)";

/// A keyed digest.
pub type ObjectId = [u8; 16];

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ContentsError {
    #[error("it has format {0}, and this version reads format {FORMAT}")]
    NewerFormat(u32),
    #[error(transparent)]
    Sql(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// An object as it is stored. Making one needs no connection, so many threads may.
#[derive(Debug)]
pub struct Compressed(Vec<u8>);

impl Compressed {
    pub fn new(bytes: &[u8]) -> Result<Self, ContentsError> {
        Ok(Self(compress(bytes)?))
    }

    pub fn size(&self) -> u64 {
        self.0.len() as u64
    }
}

pub(crate) fn compress(bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut compressor = zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?;
    compressor.include_checksum(true)?;
    compressor.compress(bytes)
}

/// One connection. What it writes is lost unless it is committed.
#[derive(Debug)]
pub struct Contents {
    db: Connection,
}

impl Contents {
    /// Creates the file if there is none.
    pub fn open(path: &Path) -> Result<Self, ContentsError> {
        if !path.exists() {
            File::options().append(true).create(true).mode(0o600).open(path)?;
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let db = Connection::open_with_flags(path, flags)?;
        db.busy_timeout(Duration::from_secs(20))?;
        db.execute_batch(
            "PRAGMA fullfsync = ON; PRAGMA secure_delete = FAST; PRAGMA cache_size = -8000;",
        )?;
        match db.pragma_query_value(None, "user_version", |row| row.get(0))? {
            FORMAT => {}
            // With `auto_vacuum`, what is pruned goes back to the disk.
            0 => db.execute_batch(&format!(
                "PRAGMA auto_vacuum = FULL; BEGIN IMMEDIATE; {TABLES} PRAGMA user_version = {FORMAT}; COMMIT;"
            ))?,
            newer => return Err(ContentsError::NewerFormat(newer)),
        }
        Ok(Self { db })
    }

    pub fn has_uncommitted(&self) -> bool {
        !self.db.is_autocommit()
    }

    /// Returns once all that was written is synced to disk.
    pub fn commit(&self) -> Result<(), ContentsError> {
        if self.has_uncommitted() {
            self.db.execute_batch("COMMIT")?;
        }
        Ok(())
    }

    fn write(&self, sql: &str, values: impl rusqlite::Params) -> Result<(), ContentsError> {
        if !self.has_uncommitted() {
            self.db.execute_batch("BEGIN IMMEDIATE")?;
        }
        self.db.prepare_cached(sql)?.execute(values)?;
        Ok(())
    }

    pub fn get(&self, id: ObjectId) -> Result<Option<Vec<u8>>, ContentsError> {
        let mut select = self.db.prepare_cached("SELECT body FROM objects WHERE id = ?")?;
        let body: Option<Vec<u8>> = select.query_row([id], |row| row.get(0)).optional()?;
        Ok(body.map(|body| zstd::decode_all(&body[..])).transpose()?)
    }

    /// The room that an object takes, if it is there.
    pub fn size_of(&self, id: ObjectId) -> Result<Option<u64>, ContentsError> {
        let mut select = self.db.prepare_cached("SELECT size FROM objects WHERE id = ?")?;
        Ok(select.query_row([id], |row| row.get(0)).optional()?.map(i64::unsigned_abs))
    }

    /// An object that is there already stays as it is.
    pub fn put(&self, id: ObjectId, body: &Compressed) -> Result<(), ContentsError> {
        if self.size_of(id)?.is_some() {
            return Ok(());
        }
        self.write("INSERT INTO objects VALUES (?, ?, ?)", params![id, body.size() as i64, body.0])
    }

    /// The size of the file.
    pub fn size(&self) -> Result<u64, ContentsError> {
        let pragma = |sql| self.db.prepare_cached(sql)?.query_row([], |row| row.get::<_, i64>(0));
        Ok((pragma("PRAGMA page_count")? * pragma("PRAGMA page_size")?).unsigned_abs())
    }

    /// A root's rows, by their folders' paths.
    pub fn folders(&self, root: ObjectId) -> Result<HashMap<Vec<u8>, Vec<u8>>, ContentsError> {
        let mut select = self.db.prepare_cached("SELECT path, body FROM folders WHERE root = ?")?;
        let rows = select.query_map([root], |row| row.try_into())?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// The row lasts no longer than the object `tree`, which must lead to all that the row names.
    pub fn put_folder(
        &self,
        root: ObjectId,
        path: &[u8],
        tree: ObjectId,
        body: &[u8],
    ) -> Result<(), ContentsError> {
        self.write("REPLACE INTO folders VALUES (?, ?, ?, ?)", params![root, path, tree, body])
    }

    pub fn remove_folder(&self, root: ObjectId, path: &[u8]) -> Result<(), ContentsError> {
        self.write("DELETE FROM folders WHERE root = ? AND path = ?", params![root, path])
    }

    pub fn put_title(&self, id: ObjectId, text: &str) -> Result<(), ContentsError> {
        self.write(TITLES, [])?;
        self.write("INSERT OR IGNORE INTO titles VALUES (?, ?)", params![id, text])
    }

    pub fn title(&self, id: ObjectId) -> Result<Option<String>, ContentsError> {
        if !self.db.table_exists(None, "titles")? {
            return Ok(None);
        }
        let mut select = self.db.prepare_cached("SELECT text FROM titles WHERE id = ?")?;
        Ok(select.query_row([id], |row| row.get(0)).optional()?)
    }

    /// Their bytes are overwritten.
    pub fn remove_titles(&self) -> Result<(), ContentsError> {
        self.db.execute_batch("PRAGMA secure_delete = ON")?;
        self.write("DROP TABLE IF EXISTS titles", [])
    }

    /// Removes every other object. The titles stay.
    pub fn keep_only(&self, kept: &HashSet<ObjectId>) -> Result<(), ContentsError> {
        let mut select =
            self.db.prepare("SELECT rowid, id FROM objects INDEXED BY objects_by_id")?;
        let rows = select.query_map([], |row| row.try_into())?;
        let mut objects: Vec<(i64, ObjectId)> = rows.collect::<Result<_, _>>()?;
        objects.retain(|(_, id)| !kept.contains(id));
        objects.sort();
        for (row, _) in objects {
            self.write("DELETE FROM objects WHERE rowid = ?", [row])?;
        }
        self.write("DELETE FROM folders WHERE tree NOT IN (SELECT id FROM objects)", [])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scratch_store() -> (tempfile::TempDir, Contents) {
        let folder = tempfile::tempdir().unwrap();
        let contents = Contents::open(&folder.path().join("contents.db")).unwrap();
        (folder, contents)
    }

    #[test]
    fn what_was_not_committed_is_not_there_later() {
        let (folder, contents) = scratch_store();
        contents.put([1; 16], &Compressed::new(b"kept").unwrap()).unwrap();
        contents.commit().unwrap();
        contents.put([2; 16], &Compressed::new(b"lost").unwrap()).unwrap();
        drop(contents);
        let contents = Contents::open(&folder.path().join("contents.db")).unwrap();
        assert_eq!(contents.get([1; 16]).unwrap().unwrap(), b"kept");
        assert_eq!(contents.get([2; 16]).unwrap(), None);
    }

    #[test]
    fn a_folders_row_goes_with_its_tree() {
        let (_folder, contents) = scratch_store();
        for (id, path) in [([1; 16], b"a"), ([2; 16], b"b")] {
            contents.put(id, &Compressed::new(path).unwrap()).unwrap();
            contents.put_folder([0; 16], path, id, b"row").unwrap();
        }
        contents.keep_only(&HashSet::from([[2; 16]])).unwrap();
        assert_eq!(Vec::from_iter(contents.folders([0; 16]).unwrap().into_keys()), [b"b"]);
    }

    #[test]
    fn a_damaged_object_is_an_error_and_never_other_bytes() {
        let (_folder, contents) = scratch_store();
        let mut body = Compressed::new(b"too short to be compressed").unwrap();
        body.0[12] ^= 1;
        contents.put([1; 16], &body).unwrap();
        assert!(contents.get([1; 16]).is_err());
    }
}
