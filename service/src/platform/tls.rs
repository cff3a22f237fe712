//! The cryptography for connections to a model and to PostgreSQL.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;

/// The one that the embedding program has installed, else `ring`. That lacks post-quantum key
/// exchange, but the alternative would add minutes of C to every install.
#[allow(deprecated)]
pub(crate) fn provider() -> Arc<CryptoProvider> {
    CryptoProvider::get_default()
        .cloned()
        .unwrap_or_else(|| Arc::new(rustls::crypto::ring::default_provider()))
}
