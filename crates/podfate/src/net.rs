//! The one async runtime, started when something first uses the network.

use std::sync::OnceLock;

use anyhow::anyhow;
use tokio::runtime::{Builder, Runtime};

/// The runtime. Any thread but its own may block on it.
pub(crate) fn runtime() -> anyhow::Result<&'static Runtime> {
    static RUNTIME: OnceLock<std::io::Result<Runtime>> = OnceLock::new();
    let started = RUNTIME.get_or_init(|| Builder::new_multi_thread().enable_all().build());
    started.as_ref().map_err(|error| anyhow!("cannot start networking: {error}"))
}
