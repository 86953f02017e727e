//! What controllers ask for once a workload is stored: the built-in ones, and the contracts that operators and queues
//! implement.

mod built_in;
pub mod child;
mod controller;
mod daemon_set;
mod job;
mod kinds;
mod missed_nodes;
mod queue;
mod replica_set;
mod rollout;
mod stateful_set;
pub mod template;

pub use built_in::{BuiltIn, current_pods};
pub use child::{Child, Idle, Origin};
pub use controller::{Context, Controller, Reconciled, Surge};
pub use kinds::KINDS;
pub use queue::{Admission, Candidate, Decision, Domains, Effect, Queue, Quota, Writes};
pub use rollout::{Rollout, share};
pub use stateful_set::{kept_pods, ordinal};
pub use template::TemplateRule;
