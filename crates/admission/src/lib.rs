//! One request's way through kube-apiserver: authorization, decoding, admission plugins, policies and webhooks.
//!
//! [`request::submit`] follows a request through an [`ApiServer`]. Upstream files are named by their path in
//! kubernetes/kubernetes, or below `apiserver/` for those of k8s.io/apiserver/pkg.

mod authorization;
mod client;
mod kinds;
pub mod matching;
pub mod order;
pub mod patch;
mod plugin_settings;
pub mod plugins;
pub mod policy;
pub mod rbac;
pub mod request;
mod server;
pub mod stage;
#[cfg(test)]
mod testing;
pub mod webhook;

pub use client::{DryRun, LiveServer, Submission};
pub use kinds::KINDS;
pub use order::ORDER;
pub use plugin_settings::PluginSettings;
pub use server::{ApiServer, Flags};
