//! What controllers hand to queues and the scheduler. The name is Kueue's.

use podfate_data::{Text, Value};

/// A number of identical pods.
#[derive(Clone, Debug, Default)]
pub struct PodSet {
    /// The first of them, as the API server stores it.
    pub pod: Value,
    /// How many there are.
    pub count: i64,
    /// The PersistentVolumeClaims that the controller creates for `pod`. Each other pod gets its own copies.
    pub claims: Vec<Value>,
    /// What an operator creates for all of them to share: claims, ConfigMaps, Secrets and ServiceAccounts.
    pub shared: Vec<Value>,
    /// The nodes that get one pod each, as from a DaemonSet; `pod` is pinned to the first. Empty if the scheduler
    /// chooses.
    pub nodes: Vec<Text>,
}

impl PodSet {
    /// `count` pods that may land anywhere, and have no claims of their own.
    pub fn of(pod: Value, count: i64) -> PodSet {
        PodSet { pod, count, ..PodSet::default() }
    }
}
