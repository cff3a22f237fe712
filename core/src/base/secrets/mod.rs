//! What counts as a secret, and the only ways in which text or a trace of one enters the log.

mod digest;
mod masker;
mod names;
mod patterns;

pub use digest::{Digest, Digester};
pub use masker::{MASK, Masked, Masker, is_abridged, is_cut};
pub use names::{collect_secrets, is_secret_key};
