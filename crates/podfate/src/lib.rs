//! Everything around the engine: reading, webhook calls, reports, and the commands.
//!
//! [`check::Checker`] is `podfate check` as a library.

mod apparmor;
pub mod check;
pub mod cli;
pub mod config;
mod doctor;
mod explain;
mod fix;
mod help;
pub mod input;
pub mod live;
mod net;
pub mod node;
pub mod output;
mod probe;
pub mod report;
pub mod save;
mod scan;
pub mod scene;
pub mod sensitive;
mod serve;
pub mod snapshot;
pub mod suite;
pub mod webhooks;
