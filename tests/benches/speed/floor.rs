//! The floor: bare rusqlite with a hash chain, WAL and `synchronous=FULL`, and events of 300 bytes.

use std::collections::HashMap;
use std::path::Path;

use rusqlite::{Connection, Row, params};
use sha2::{Digest, Sha256};

pub(crate) struct Floor(Connection);

#[derive(serde::Deserialize)]
struct Data {
    action: String,
    verdict: String,
    rule: String,
    reason: String,
}

fn link(previous: &[u8], columns: [&str; 6]) -> [u8; 32] {
    let add = |hasher: Sha256, column: &str| {
        hasher.chain_update((column.len() as u32).to_be_bytes()).chain_update(column)
    };
    columns.into_iter().fold(Sha256::new_with_prefix(previous), add).finalize().into()
}

fn text<'a>(row: &'a Row<'_>, column: usize) -> &'a str {
    row.get_ref_unwrap(column).as_str().unwrap()
}

impl Floor {
    pub(crate) fn open(path: &Path) -> Self {
        let db = Connection::open(path).unwrap();
        db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
             CREATE TABLE IF NOT EXISTS events (seq INTEGER PRIMARY KEY, id, at, session, actor, kind, data, hash)",
        )
        .unwrap();
        Self(db)
    }

    /// Appends `count` events in one durable transaction.
    pub(crate) fn append(&self, count: u64) {
        let run = |sql| self.0.prepare_cached(sql).unwrap().execute([]).unwrap();
        run("BEGIN IMMEDIATE");
        let mut last =
            self.0.prepare_cached("SELECT hash FROM events ORDER BY seq DESC LIMIT 1").unwrap();
        let mut hash: [u8; 32] = last.query_row([], |row| row.get(0)).unwrap_or_default();
        let data = format!(
            r#"{{"action":"{}","verdict":"allow","rule":"within_bounds","reason":"{}"}}"#,
            "a".repeat(116),
            "r".repeat(118)
        );
        let id = uuid::Uuid::max().to_string();
        for _ in 0..count {
            let [id, at, session, actor, kind, data] =
                [&*id, "2026-01-01T00:00:00.000Z", &id, "model:rust", "action_checked", &data];
            hash = link(&hash, [id, at, session, actor, kind, data]);
            let mut insert = self
                .0
                .prepare_cached("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)")
                .unwrap();
            insert.execute(params![id, at, session, actor, kind, data, hash]).unwrap();
        }
        run("COMMIT");
    }

    fn scan(&self, mut visit: impl FnMut(&Row<'_>)) {
        let mut select = self
            .0
            .prepare("SELECT id, at, session, actor, kind, data, hash FROM events ORDER BY seq")
            .unwrap();
        let mut rows = select.query([]).unwrap();
        while let Some(row) = rows.next().unwrap() {
            visit(row);
        }
    }

    /// Decodes and folds every event, without checking the chain.
    pub(crate) fn rebuild(&self) {
        let mut state = HashMap::<String, usize>::new();
        self.scan(|row| {
            let Data { action, verdict, rule, reason } =
                serde_json::from_str(text(row, 5)).unwrap();
            *state.entry(text(row, 2).to_owned()).or_default() +=
                action.len() + verdict.len() + rule.len() + reason.len();
        });
        std::hint::black_box(state);
    }

    pub(crate) fn verify(&self) {
        let mut hash = [0; 32];
        self.scan(|row| {
            hash = link(&hash, std::array::from_fn(|column| text(row, column)));
            assert_eq!(hash, row.get_ref_unwrap(6).as_blob().unwrap());
        });
    }
}
