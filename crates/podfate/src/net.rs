//! What every use of the network shares. Nothing here starts before that first use.

use std::sync::OnceLock;

use anyhow::anyhow;
use tokio::runtime::{Builder, Runtime};

/// The runtime. Any thread but its own may block on it.
pub(crate) fn runtime() -> anyhow::Result<&'static Runtime> {
    static RUNTIME: OnceLock<std::io::Result<Runtime>> = OnceLock::new();
    let started = RUNTIME.get_or_init(|| Builder::new_multi_thread().enable_all().build());
    started.as_ref().map_err(|error| anyhow!("cannot start networking: {error}"))
}

/// The cryptography of every TLS connection.
#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but it builds without CMake and links statically"
)]
pub(crate) fn crypto() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}
