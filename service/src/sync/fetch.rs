//! Reading from the server: which logs it has, and one of them whole.

use std::borrow::Cow;
use std::pin::pin;

use assent_core::{Code, Error};
use assent_store::Record;
use serde::Serialize;
use tokio_postgres::Row;
use tokio_stream::StreamExt;

use super::Server;
use super::server::fault as remote;
use crate::log::{Import, Verified};
use crate::platform::fault;
use crate::platform::options::Options;

/// A log that the server has a copy of.
#[derive(Clone, Debug, Serialize)]
pub struct RemoteLog {
    /// Its id.
    pub log: String,
    /// The role that sends it.
    pub owner: String,
    /// The host's name and the home, as the sender gives them.
    pub machine: String,
    /// How many events the server holds.
    pub held: u64,
    /// How many more there were when the sender was last heard from.
    pub lag: u64,
    /// When that was, in RFC 3339.
    pub heard_at: String,
}

impl Server {
    /// The logs, by role and machine.
    pub async fn list(&self) -> Result<Vec<RemoteLog>, Error> {
        let query = r#"SELECT log, owner, machine, held, lag, to_char(heard_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')
                       FROM assent_lag ORDER BY owner, machine, heard_at"#;
        let remote_log = |row: &Row| {
            Ok(RemoteLog {
                log: row.try_get(0)?,
                owner: row.try_get(1)?,
                machine: row.try_get(2)?,
                held: row.try_get::<_, i64>(3)? as u64,
                lag: row.try_get::<_, i64>(4)? as u64,
                heard_at: row.try_get(5)?,
            })
        };
        let rows = self.client.query(query, &[]).await.map_err(remote)?;
        rows.iter().map(remote_log).collect::<Result<_, _>>().map_err(remote)
    }

    /// Copies a log into an empty home, for inspection, checking each link. At a bad one it is an error,
    /// but the home keeps what came before: else whoever can append could spoil the whole copy.
    pub async fn pull(
        &self,
        log: &str,
        options: &Options,
        progress: impl Fn(u64),
    ) -> Result<Verified, Error> {
        let mut import = Import::begin(options)?;
        let query = "SELECT seq, id, at, session, actor, kind, v, data, request, hash FROM assent_events WHERE log = $1 ORDER BY seq";
        let mut rows = pin!(self.client.query_raw(query, [log]).await.map_err(remote)?);
        let mut damage = None;
        while let Some(row) = rows.try_next().await.map_err(remote)? {
            let seq = import.length() + 1;
            // A log's id is that of its first event.
            let record = record(&row).filter(|record| seq > 1 || record.id == log);
            match record.map(|record| import.append(&record)) {
                Some(Ok(())) => {}
                None | Some(Err(assent_store::Error::Damaged { .. })) => {
                    damage = Some(seq);
                    break;
                }
                Some(Err(error)) => return Err(fault::store(error)),
            }
            progress(seq);
        }
        let bad = |seq: u64| {
            Error::new(
                Code::DamagedLog,
                format!("the server's copy of {log} is damaged at event {seq}"),
            )
            .with_hint(format!("the {} events before it hold, and are in this home", seq - 1))
        };
        if import.length() == 0 {
            return Err(bad(1).with_hint("nothing was copied"));
        }
        let verified = import.finish()?;
        match damage {
            Some(seq) => Err(bad(seq)),
            None => Ok(verified),
        }
    }
}

fn record(row: &Row) -> Option<Record<'_>> {
    let text = |column| row.try_get(column).ok().map(Cow::Borrowed);
    Some(Record {
        seq: row.try_get::<_, i64>(0).ok()?.try_into().ok()?,
        id: text(1)?,
        at: text(2)?,
        session: text(3),
        actor: text(4)?,
        kind: text(5)?,
        v: row.try_get::<_, i64>(6).ok()?.try_into().ok()?,
        data: str::from_utf8(row.try_get(7).ok()?).ok()?.into(),
        request: text(8),
        hash: row.try_get::<_, &[u8]>(9).ok()?.try_into().ok()?,
    })
}
