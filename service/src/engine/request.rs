//! Request ids, by which a repeated request gets the events of the first time.

use assent_core::base::Digester;
use assent_core::model::LoggedEvent;
use assent_core::{Code, Error};
use assent_store::Log;
use sha2::{Digest, Sha256};

use crate::log::decode;
use crate::platform::fault;

/// A request id, and the content that it came with.
pub(crate) struct Request {
    pub(super) id: String,
    pub(super) content: String,
}

impl Request {
    /// What the log keeps of it: a digest of its id, a dot, and a keyed digest of its content.
    pub(super) fn fingerprint(&self, digester: &Digester) -> String {
        let id = hex::encode(&Sha256::digest(&self.id)[..16]);
        format!("{id}.{}", digester.digest(&self.content))
    }
}

/// `None` if the id is new.
pub(super) fn earlier_events(
    log: &Log,
    fingerprint: &str,
) -> Result<Option<Vec<LoggedEvent>>, Error> {
    let id = fingerprint.split_once('.').map_or(fingerprint, |(id, _)| id);
    let records = log.by_request(id).map_err(fault::store)?;
    if records.is_empty() {
        return Ok(None);
    }
    if records.iter().any(|record| record.request.as_deref() != Some(fingerprint)) {
        let message = "that request_id was already used for other content";
        return Err(Error::new(Code::RequestReused, message)
            .with_hint("give each request an id of its own"));
    }
    records.iter().map(decode).collect::<Result<_, _>>().map(Some)
}
