//! Sending what is new, once the server's copy has been found to be the start of this log.

use std::ops::ControlFlow::{Break, Continue};
use std::path::PathBuf;
use std::pin::pin;
use std::time::{Duration, Instant};

use assent_core::{Code, Error};
use assent_store::{Head, Record};
use serde::Serialize;
use tokio_postgres::Transaction;
use tokio_postgres::binary_copy::BinaryCopyInWriter;
use tokio_postgres::types::Type;

use super::Server;
use super::server::fault as remote;
use crate::log::Audit;
use crate::platform::fault;
use crate::platform::options::Options;

/// One transaction's worth: the most that an interruption can cost.
const BATCH_BYTES: usize = 8 << 20;
/// Read at a time, so that the local log is never held open while the network is waited for.
const CHUNK_BYTES: usize = 64 << 10;

/// An edit that leaves the hashes alone shows only when the chain is checked from its start.
const RECHECK_EVERY: Duration = Duration::from_secs(3600);
/// A laptop that sleeps in mid-batch must not keep its log locked, nor wait for a lock in silence.
const PATIENCE: &str = "SET LOCAL lock_timeout = '1min'; SET LOCAL tcp_keepalives_idle = 30; SET LOCAL tcp_keepalives_interval = 10;
                        SET LOCAL idle_in_transaction_session_timeout = '10min'";

/// Sends one home's log.
pub struct Sender {
    home: PathBuf,
    machine: String,
    /// How far the local chain has been checked, and the server holds it.
    agreed: Head,
    checked_at: Instant,
}

/// Where things stand after one or more batches.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Sent {
    /// The log's id.
    pub log: String,
    /// How many events this process added.
    pub sent: u64,
    /// How many the server holds.
    pub held: u64,
    /// The log that came from this home before, if this one is new to the server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaces: Option<String>,
}

impl Sender {
    /// A sender that has checked nothing yet.
    pub fn new(options: &Options) -> Result<Self, Error> {
        let home = options.home_path()?;
        let real = soft_canonicalize::soft_canonicalize(&home).map_err(fault::io("find", &home))?;
        let machine = format!("{}:{}", whoami::hostname().unwrap_or_default(), real.display());
        Ok(Self { home, machine, agreed: Head::default(), checked_at: Instant::now() })
    }

    /// Opened anew each time, since the file may have been replaced.
    fn open(&self) -> Result<(Audit, String), Error> {
        let audit = Audit::open_at(&self.home)?;
        if audit.log.is_imported().map_err(fault::store)? {
            return Err(Error::new(
                Code::Denied,
                "this home holds a copy of a log, for inspection",
            )
            .with_hint("only the home that a log grows in sends it"));
        }
        let Some(first) = audit.log.get(1).map_err(fault::store)? else {
            audit.verify()?;
            return Err(Error::new(Code::UnknownEvent, "the log has no event yet")
                .with_hint("`assent session start` begins one"));
        };
        Ok((audit, first.id.into()))
    }

    /// The log's id and length, if there is one to send.
    pub fn local(&self) -> Option<(String, u64)> {
        self.open().ok().and_then(|(audit, log)| Some((log, audit.length().ok()?.0)))
    }

    /// Whether the log is other than it was when the server last held all of it.
    pub fn has_news(&self) -> bool {
        self.open().ok().and_then(|(audit, _)| audit.log.head().ok()) != Some(self.agreed)
    }

    /// Sends all that the log held at the start. `progress` hears how many events the server holds, and of how many.
    pub async fn send(
        &mut self,
        server: &mut Server,
        progress: impl Fn(u64, u64),
    ) -> Result<Sent, Error> {
        let (audit, log) = self.open()?;
        if self.checked_at.elapsed() > RECHECK_EVERY {
            self.agreed = Head::default();
            self.checked_at = Instant::now();
        }
        let goal = audit.length()?.0;
        let mut sent = Sent { log, ..Sent::default() };
        loop {
            self.batch(server, &audit, &mut sent).await?;
            progress(sent.held, goal);
            if sent.held >= goal.min(audit.length()?.0) {
                return Ok(sent);
            }
        }
    }

    async fn batch(
        &mut self,
        server: &mut Server,
        audit: &Audit,
        sent: &mut Sent,
    ) -> Result<(), Error> {
        let log = &sent.log;
        let transaction = server.begin().await.map_err(remote)?;
        transaction.batch_execute(PATIENCE).await.map_err(remote)?;
        let announced = transaction
            .query_one(
                "SELECT held, earlier FROM assent_announce($1, $2, $3)",
                &[log, &self.machine, &(audit.length()?.0 as i64)],
            )
            .await
            .map_err(remote)?;
        let held = announced.try_get::<_, i64>(0).map_err(remote)? as u64;
        let start = self.witness(&transaction, audit, log, held).await?;
        let head = copy(&transaction, audit, log, start).await?;
        transaction.commit().await.map_err(remote)?;
        self.agreed = head;
        sent.held = head.seq;
        sent.sent += head.seq - held;
        sent.replaces = sent.replaces.take().or(announced.try_get(1).map_err(remote)?);
        Ok(())
    }

    /// The link at which the server's copy ends, if the local chain leads to it.
    async fn witness(
        &self,
        server: &Transaction<'_>,
        audit: &Audit,
        log: &str,
        held: u64,
    ) -> Result<Head, Error> {
        let is_still_agreed =
            self.agreed.seq <= held && link_at(audit, self.agreed.seq)? == Some(self.agreed);
        let mut head = if is_still_agreed { self.agreed } else { Head::default() };
        let checked = audit.scan_chain(&mut head, Some(held), |_| Ok(Continue(())));
        let same = last_shared_event(server, audit, log, head.seq).await?;
        let differs = same + 1;
        let how = match checked {
            Ok(()) if same == held => return Ok(head),
            _ if same < head.seq => "it was rewritten, or rolled back and used again".into(),
            Ok(()) => format!("it was rolled back, and ends at event {same}"),
            Err(error) if error.code() == Code::Io => return Err(error),
            Err(damage) => damage.to_string(),
        };
        Err(Error::new(
            Code::DamagedLog,
            format!("this log parts from the server's copy at event {differs} of {held}: {how}"),
        )
        .with_hint(format!(
            "the server's copy is as it was; `assent --home EMPTY_FOLDER sync --pull {log}` fetches it. To carry on, put back the true log.db, or move it and any log.db-wal aside so that a new log starts"
        )))
    }
}

fn link_at(audit: &Audit, seq: u64) -> Result<Option<Head>, Error> {
    Ok(audit.log.get(seq).map_err(fault::store)?.map(|record| record.head()))
}

/// Each hash covers all before it, so the logs agree up to some event and at none after it.
/// Usually that is `through`, which is tried first.
async fn last_shared_event(
    server: &Transaction<'_>,
    audit: &Audit,
    log: &str,
    through: u64,
) -> Result<u64, Error> {
    let mut same = 0;
    let mut differs = through + 1;
    let mut next = through;
    while next > same {
        let row = server.query_one("SELECT assent_hash($1, $2)", &[&log, &(next as i64)]).await;
        let theirs: Option<Vec<u8>> = row.and_then(|row| row.try_get(0)).map_err(remote)?;
        if theirs == link_at(audit, next)?.map(|link| link.hash.into()) {
            same = next;
        } else {
            differs = next;
        }
        next = same.midpoint(differs);
    }
    Ok(same)
}

/// Sends a batch of the records after `head`, and gives the last one's link.
async fn copy(
    server: &Transaction<'_>,
    audit: &Audit,
    log: &str,
    mut head: Head,
) -> Result<Head, Error> {
    let mut records = chunk(audit, &mut head)?;
    if records.is_empty() {
        return Ok(head);
    }
    let statement = "COPY assent_events (log, seq, id, at, session, actor, kind, v, data, request, hash) FROM STDIN BINARY";
    let text = &Type::TEXT;
    let number = &Type::INT8;
    let bytes = &Type::BYTEA;
    let types =
        [text, number, text, text, text, text, text, number, bytes, text, bytes].map(Type::clone);
    let sink = server.copy_in(statement).await.map_err(remote)?;
    let mut writer = pin!(BinaryCopyInWriter::new(sink, &types));
    let mut size = 0;
    while !records.is_empty() {
        for record in records.drain(..) {
            size += weight(&record);
            let Record { seq, id, at, session, actor, kind, v, data, request, hash } = &record;
            let seq = *seq as i64;
            let v = i64::from(*v);
            let data = data.as_bytes();
            writer
                .as_mut()
                .write(&[&log, &seq, id, at, session, actor, kind, &v, &data, request, &&hash[..]])
                .await
                .map_err(remote)?;
        }
        // Damage is reported by the next batch, which finds it first.
        if size < BATCH_BYTES {
            records = chunk(audit, &mut head).unwrap_or_default();
        }
    }
    writer.finish().await.map_err(remote)?;
    Ok(head)
}

fn weight(record: &Record<'_>) -> usize {
    record.data.len() + size_of::<Record<'_>>()
}

/// The checked records after `head`, which moves to the last of them. Damage is an error only if it comes first.
fn chunk(audit: &Audit, head: &mut Head) -> Result<Vec<Record<'static>>, Error> {
    let mut records = Vec::new();
    let mut size = 0;
    let scanned = audit.scan_chain(head, None, |record| {
        size += weight(record);
        records.push(record.to_owned());
        Ok(if size < CHUNK_BYTES { Continue(()) } else { Break(()) })
    });
    if records.is_empty() { scanned.map(|()| records) } else { Ok(records) }
}
