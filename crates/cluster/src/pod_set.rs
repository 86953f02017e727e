//! The contract between controllers, queues and the scheduler. Kueue has the same word for it.

use podfate_data::{Text, Value};

/// Pods that are all like one.
#[derive(Clone, Debug, Default)]
pub struct PodSet {
    /// The first of them, as the API server stores it.
    pub pod: Value,
    /// How many there are.
    pub count: i64,
    /// The claims that the controller makes for that pod. Every other pod gets the like for itself.
    pub claims: Vec<Value>,
    /// The nodes that are to have one each, where the controller chooses them. `pod` is tied to the first.
    pub nodes: Vec<Text>,
}

impl PodSet {
    /// `count` pods that may land anywhere, and have no claims of their own.
    pub fn of(pod: Value, count: i64) -> PodSet {
        PodSet { pod, count, ..PodSet::default() }
    }
}
