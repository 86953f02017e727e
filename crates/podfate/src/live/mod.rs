//! Real clusters. Everything here reads, or asks for a dry run.

mod client;
mod connect;
pub(crate) mod discovery;
mod dry_run;
pub mod forward;
pub(crate) mod list;
mod lookups;
mod server_flags;
mod survey;

pub use client::{Answer, Call, Client};
pub use connect::Flags;
pub(crate) use connect::parse_duration;
pub use discovery::{Discovery, escaped};
pub use dry_run::DryRunner;
pub use lookups::kinds_looked_up;
pub use survey::{Need, survey};
