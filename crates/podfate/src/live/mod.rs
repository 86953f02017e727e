//! Real clusters.

mod client;
mod connect;

pub use client::{Answer, Call, Client};
pub use connect::Flags;
