//! Keyed digests, which stand in the log for what it may not hold.

use std::fmt;

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::Sha256;

/// The name of some bytes. It is hex in JSON, and its own bytes in a binary format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub [u8; 16]);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return Deserialize::deserialize(deserializer).map(Self);
        }
        let text = String::deserialize(deserializer)?;
        hex::FromHex::from_hex(text).map(Self).map_err(serde::de::Error::custom)
    }
}

/// Makes digests that tell whether a value changed, and that nobody without the key can test guesses against.
#[derive(Clone)]
pub struct Digester(Hmac<Sha256>);

impl Digester {
    pub fn new(key: &[u8; 32]) -> Self {
        let mut block = [0; 64];
        block[..32].copy_from_slice(key);
        Self(Hmac::new(&block.into()))
    }

    pub fn digest(&self, bytes: impl AsRef<[u8]>) -> String {
        self.name(bytes.as_ref()).to_string()
    }

    /// The same digest, not spelled out.
    pub fn name(&self, bytes: &[u8]) -> Digest {
        let whole = self.0.clone().chain_update(bytes).finalize().into_bytes();
        Digest(std::array::from_fn(|at| whole[at]))
    }
}
