//! Everything around the engine: reading, webhook calls, reports, and the commands.
//!
//! [`check::Checker`] is `podfate check` as a library.

mod apparmor;
pub mod check;
pub mod cli;
pub mod config;
mod explain;
pub mod input;
pub mod live;
mod net;
pub mod node;
pub mod output;
pub mod report;
pub mod save;
pub mod scene;
pub mod suite;
pub mod webhooks;
