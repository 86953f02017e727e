//! What a cluster does with a manifest. The engine is pure: it knows no file, socket, clock or colour.
//!
//! [`judge`] follows a manifest through an [`Engine`], which is prepared once for a cluster.

pub mod apparmor;
mod engine;
mod expectation;
pub mod fate;
pub mod fix;
pub mod kubelet;
pub mod ledger;
pub mod observed;
pub mod overview;
mod pipeline;
mod policy_order;
mod source;

pub use engine::{Engine, Options, Reach, kinds};
pub use expectation::Expectation;
pub use pipeline::land_together;
pub use source::{judge, judge_all};
