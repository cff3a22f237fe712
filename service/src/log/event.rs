//! An event as programs read it.

use assent_core::base::harmless;
use assent_core::model::LoggedEvent;
use assent_core::{Error, Seq};
use assent_projections::state::{StoredEvent, decode};
use assent_projections::views::describe;
use assent_store::Record;
use serde::Serialize;
use serde_json::Value;

/// An event as it is stored. Its fields are text, so that one from a newer version can still be read.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "rpc", derive(schemars::JsonSchema))]
pub struct Event {
    /// Its position, from 1.
    pub seq: Seq,
    /// Its UUID.
    pub id: String,
    /// When it was recorded, in RFC 3339 and UTC.
    pub at: String,
    /// The session that it belongs to.
    pub session: Option<String>,
    /// Who caused it and through which door, as in `person:cli`.
    pub actor: String,
    /// What happened, as in `mode_changed`.
    pub kind: String,
    /// The version of `data`.
    pub v: u32,
    /// The details.
    pub data: Value,
    /// Digests of the request's id and content, if it had an id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    /// Its link in the chain, in hex.
    pub hash: String,
}

impl Event {
    pub(super) fn from_record(record: &Record<'_>) -> Self {
        Self {
            seq: Seq(record.seq),
            id: record.id.to_string(),
            at: record.at.to_string(),
            session: record.session.as_deref().map(Into::into),
            actor: record.actor.to_string(),
            kind: record.kind.to_string(),
            v: record.v,
            data: serde_json::from_str(&record.data)
                .unwrap_or_else(|_| record.data.as_ref().into()),
            request: record.request.as_deref().map(Into::into),
            hash: hex::encode(record.hash),
        }
    }

    /// What happened, in one line that is harmless to print. Its wording may change.
    pub fn summary(&self) -> String {
        let line = match self.decoded() {
            Ok(logged) => describe(&logged).summary,
            Err(error) => format!("({error})"),
        };
        harmless(&line).replace('\n', "\\n")
    }

    #[doc(hidden)]
    pub fn decoded(&self) -> Result<LoggedEvent, Error> {
        let Self { seq, at, session, actor, kind, v, .. } = self;
        let data = &self.data.to_string();
        decode(StoredEvent { seq: *seq, at, session: session.as_deref(), actor, kind, v: *v, data })
    }
}
