//! Real clusters. Everything here reads, or asks for a dry run.

pub mod backend;
mod client;
mod connect;
pub(crate) mod discovery;
mod dry_run;
mod fetch;
pub mod forward;
pub(crate) mod list;
mod lookups;
mod pod_security;
mod reply;
mod server_flags;

pub use client::{Answer, Call, Client};
pub use connect::Flags;
pub(crate) use connect::parse_duration;
pub use discovery::{Discovery, escaped};
pub use dry_run::DryRunner;
pub use fetch::{Need, fetch};
pub use lookups::kinds_looked_up;
