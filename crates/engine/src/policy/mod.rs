//! Validating and mutating admission policies.

mod conditions;

pub use conditions::Conditions;

use crate::Cluster;
use crate::cluster::Prepared;

pub(crate) fn prepare(_cluster: &Cluster) -> Prepared {
    Prepared::default()
}
