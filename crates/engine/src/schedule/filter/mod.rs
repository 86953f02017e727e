//! The scheduler's filters.

mod affinity;
mod attach;
mod binding;
mod claims;
mod node;
mod room;
mod spread;
mod supply;

pub(super) use attach::{Attached, shared_disk};

pub(super) use claims::{CLAIM, claim_name, is_exclusive};
pub(super) use node::{suitable, untolerated};
pub(super) use spread::Spread;
pub(super) use supply::Supply;

use super::Index;
use super::attempt::Attempt;

/// The order is the scheduler's, and decides which reason its line gives for a node.
pub(super) fn run_all(attempt: &mut Attempt, index: &Index) {
    node::cordons(attempt);
    node::taints(attempt);
    node::labels(attempt);
    room::ports(attempt);
    room::resources(attempt);
    let claims = claims::resolve(attempt);
    attach::exclusive_use(attempt, &claims);
    attach::limits(attempt, &claims, &index.attached);
    binding::run(attempt, &claims, &index.supply);
    spread::run(attempt);
    affinity::run(attempt);
}
