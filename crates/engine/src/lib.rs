//! What a cluster does with a manifest. The engine is pure: it knows no file, socket, clock or colour.
//!
//! [`judge`] follows a manifest through an [`Engine`], which is prepared once for a cluster.

pub mod apparmor;
mod engine;
mod expectation;
pub mod fate;
pub mod fix;
pub mod kubelet;
mod pipeline;

pub use engine::{Engine, Options, kinds};
pub use expectation::Expectation;
pub use pipeline::judge;

pub use podfate_addons as models;
pub use podfate_admission::{matching, patch, request, stage, webhook};
pub use podfate_cluster::{self as cluster, Cluster, User};
pub use podfate_finding::{Finding, Id, Place, Remedy, Severity};
