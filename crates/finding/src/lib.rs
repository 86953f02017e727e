//! What podfate says of a workload: findings, the evidence that they give, and the verdict that follows.

mod evidence;
mod finding;
mod id;
mod waiver;
mod webhook_fault;
mod words;

pub use evidence::{ByPhase, Evidence, Phase, Verdict, verdict};
pub use finding::{Finding, Place, Remedy, Severity, Waiver, drop_repeats};
pub use id::Id;
pub use waiver::AssumePass;
pub use webhook_fault::Fault;
pub use words::{ASK_LIVE, GIVE_CLUSTER, counted, some_of};
