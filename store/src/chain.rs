//! Records and their hashes. This is the one place that links a record into the chain or checks a link.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

use crate::error::Error;

/// One row of the `events` table, borrowed from SQLite while a scan runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record<'a> {
    pub seq: u64,
    pub id: Cow<'a, str>,
    pub at: Cow<'a, str>,
    pub session: Option<Cow<'a, str>>,
    pub actor: Cow<'a, str>,
    pub kind: Cow<'a, str>,
    pub v: u32,
    pub data: Cow<'a, str>,
    pub request: Option<Cow<'a, str>>,
    pub hash: [u8; 32],
}

/// Where a chain ends. The default is the empty log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Head {
    pub seq: u64,
    pub hash: [u8; 32],
}

impl Head {
    /// Makes `record` the next link, by giving it its position and hash.
    pub fn extend(&mut self, record: &mut Record<'_>) {
        record.seq = self.seq + 1;
        record.hash = record.hash_after(&self.hash);
        *self = record.head();
    }

    /// Moves on to `record` if it is the next link.
    pub(crate) fn follow(&mut self, record: &Record<'_>) -> Result<(), Error> {
        let seq = self.seq + 1;
        if record.seq != seq {
            return Err(Error::Damaged { seq, why: "it is missing or out of order" });
        }
        if record.hash != record.hash_after(&self.hash) {
            return Err(Error::Damaged { seq, why: "its hash does not match its content" });
        }
        *self = record.head();
        Ok(())
    }
}

impl<'a> Record<'a> {
    pub fn head(&self) -> Head {
        Head { seq: self.seq, hash: self.hash }
    }

    pub fn to_owned(&self) -> Record<'static> {
        let own = |text: &str| Cow::Owned(text.to_owned());
        Record {
            seq: self.seq,
            id: own(&self.id),
            at: own(&self.at),
            session: self.session.as_deref().map(own),
            actor: own(&self.actor),
            kind: own(&self.kind),
            v: self.v,
            data: own(&self.data),
            request: self.request.as_deref().map(own),
            hash: self.hash,
        }
    }

    fn hash_after(&self, previous: &[u8; 32]) -> [u8; 32] {
        let seq = self.seq.to_be_bytes();
        let v = self.v.to_be_bytes();
        let columns = [
            Some(&seq[..]),
            Some(self.id.as_bytes()),
            Some(self.at.as_bytes()),
            self.session.as_deref().map(str::as_bytes),
            Some(self.actor.as_bytes()),
            Some(self.kind.as_bytes()),
            Some(&v[..]),
            Some(self.data.as_bytes()),
            self.request.as_deref().map(str::as_bytes),
        ];
        let mut hasher = Sha256::new_with_prefix(previous);
        for column in columns {
            // SQLite holds no value of 4 GiB, so the highest length is free to stand for NULL.
            hasher.update(column.map_or(u32::MAX, |bytes| bytes.len() as u32).to_be_bytes());
            hasher.update(column.unwrap_or_default());
        }
        hasher.finalize().into()
    }
}
