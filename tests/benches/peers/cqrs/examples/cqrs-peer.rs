//! Times cqrs-es with sqlite-es: single durable appends, and the rebuild of one long stream.

use std::convert::Infallible;
use std::error::Error;
use std::path::Path;
use std::time::Instant;

use cqrs_es::event_sink::EventSink;
use cqrs_es::persist::PersistedEventStore;
use cqrs_es::{Aggregate, DomainEvent, EventStore};
use serde::{Deserialize, Serialize};
use sqlite_es::{SqliteEventRepository, sqlite_cqrs};
use sqlx::SqlitePool;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};

type Fallible<T> = Result<T, Box<dyn Error>>;

/// Makes an event about 300 bytes of JSON.
const TEXT_BYTES: usize = 280;
const REBUILDS: usize = 5;

/// The table from sqlite-es's own migration, which the crate does not export.
const SCHEMA: &str = "CREATE TABLE events (
    aggregate_type text NOT NULL,
    aggregate_id text NOT NULL,
    sequence integer CHECK (sequence >= 0) NOT NULL,
    event_type text NOT NULL,
    event_version text NOT NULL,
    payload text NOT NULL,
    metadata text NOT NULL,
    PRIMARY KEY (aggregate_type, aggregate_id, sequence)
) STRICT";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Noted {
    n: usize,
    text: String,
}

impl DomainEvent for Noted {
    fn event_type(&self) -> String {
        "Noted".into()
    }

    fn event_version(&self) -> String {
        "1".into()
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Tally {
    text_bytes: usize,
}

impl Aggregate for Tally {
    const TYPE: &'static str = "Tally";
    /// How many events to write in one commit.
    type Command = usize;
    type Event = Noted;
    type Error = Infallible;
    type Services = ();

    async fn handle(
        &mut self,
        count: usize,
        _: &(),
        sink: &EventSink<Self>,
    ) -> Result<(), Infallible> {
        for n in 0..count {
            sink.write(Noted { n, text: "x".repeat(TEXT_BYTES) }, self).await;
        }
        Ok(())
    }

    fn apply(&mut self, event: Noted) {
        self.text_bytes += event.text.len();
    }
}

async fn open(path: &Path) -> Fallible<SqlitePool> {
    let options = SqliteConnectOptions::new()
        .filename(path)
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full);
    // With one connection, the one checked is the one used. A local file needs no ping before each use.
    let pool = SqlitePoolOptions::new()
        .max_connections(1)
        .test_before_acquire(false)
        .connect_with(options)
        .await?;
    sqlx::query(SCHEMA).execute(&pool).await?;
    Ok(pool)
}

async fn check_durable(pool: &SqlitePool) -> Fallible<()> {
    let journal: String = sqlx::query_scalar("PRAGMA journal_mode").fetch_one(pool).await?;
    let synchronous: i64 = sqlx::query_scalar("PRAGMA synchronous").fetch_one(pool).await?;
    if journal != "wal" || synchronous != 2 {
        return Err(format!(
            "expected wal and synchronous=2 (FULL), got {journal} and {synchronous}"
        )
        .into());
    }
    Ok(())
}

async fn appends_per_second(folder: &Path, appends: usize) -> Fallible<f64> {
    let pool = open(&folder.join("appends.db")).await?;
    let cqrs = sqlite_cqrs::<Tally>(pool.clone(), Vec::new(), ());
    let start = Instant::now();
    for n in 0..appends {
        // Every command reloads its stream, so each gets a new one. Ascending ids keep index writes cheap.
        cqrs.execute(&format!("{n:010}"), 1).await?;
    }
    let seconds = start.elapsed().as_secs_f64();
    check_durable(&pool).await?;
    let stored: i64 = sqlx::query_scalar("SELECT count(*) FROM events").fetch_one(&pool).await?;
    if usize::try_from(stored)? != appends {
        return Err(format!("stored {stored} of {appends} events").into());
    }
    pool.close().await;
    Ok(appends as f64 / seconds)
}

async fn rebuild_ms(folder: &Path, events: usize) -> Fallible<f64> {
    let pool = open(&folder.join("rebuild.db")).await?;
    sqlite_cqrs::<Tally>(pool.clone(), Vec::new(), ()).execute("long", events).await?;
    let store =
        PersistedEventStore::<_, Tally>::new_event_store(SqliteEventRepository::new(pool.clone()));
    let mut times = [0.0; REBUILDS];
    for time in &mut times {
        let start = Instant::now();
        let tally = store.load_aggregate("long").await?.aggregate;
        *time = start.elapsed().as_secs_f64() * 1000.0;
        if tally.text_bytes != events * TEXT_BYTES {
            return Err("the rebuild did not fold every event".into());
        }
    }
    pool.close().await;
    times.sort_by(f64::total_cmp);
    Ok(times[REBUILDS / 2])
}

// One caller gains nothing from worker threads.
#[tokio::main(flavor = "current_thread")]
async fn main() -> Fallible<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [folder, appends, events] = args.as_slice() else {
        return Err("usage: cqrs-peer FOLDER APPENDS EVENTS".into());
    };
    let (folder, appends, events) = (Path::new(folder), appends.parse()?, events.parse()?);
    if appends == 0 || events == 0 {
        return Err("APPENDS and EVENTS must be at least 1".into());
    }
    if folder.read_dir()?.next().is_some() {
        return Err("FOLDER must be empty".into());
    }
    let rate = appends_per_second(folder, appends).await?;
    let rebuild = rebuild_ms(folder, events).await?;
    println!(r#"{{"appends_per_second": {rate:.1}, "rebuild_ms": {rebuild:.3}}}"#);
    Ok(())
}
