//! Keyed digests, which stand in the log for what it may not hold.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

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
        hex::encode(&self.0.clone().chain_update(bytes).finalize().into_bytes()[..16])
    }
}
