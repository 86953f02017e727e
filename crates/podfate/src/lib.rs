//! Everything around the engine: reading, webhook calls, reports, and the commands.
//!
//! [`checker::Checker`] is `podfate check` as a library.

pub mod checker;
pub mod cli;
pub mod cluster_source;
mod commands;
pub mod config;
pub mod exit;
pub mod input;
pub mod live;
mod net;
pub mod output;
pub mod report;
pub mod save;
pub mod sensitive;
pub mod snapshot;
mod threads;
pub mod webhooks;
