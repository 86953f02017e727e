//! What a cluster does with an object. The engine is pure: it knows no file, socket, clock or colour.
//!
//! [`fate::judge`] follows a manifest through a [`Cluster`]; [`request::submit`] follows one API request.

pub mod apparmor;
pub mod cluster;
pub mod controller;
pub mod fate;
mod finding;
pub mod fix;
mod generated;
mod id;
pub mod kubelet;
pub mod matching;
pub mod models;
pub mod patch;
pub mod plugins;
pub mod policy;
pub mod rbac;
pub mod request;
pub mod schedule;
pub mod stage;
#[cfg(test)]
mod testing;
mod user;
pub mod webhook;

pub use cluster::Cluster;
pub use finding::{Finding, Place, Remedy, Severity};
pub use id::Id;
pub use user::User;
