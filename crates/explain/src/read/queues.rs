//! Workloads that Kueue holds.

use podfate_finding::Id;

use super::{Message, Reader, reader};
use crate::reading::{Milestone, Reading};

/// By rank.
const CAUSES: &[(&str, &str)] = &[
    (
        "unavailable in ClusterQueue",
        "The ClusterQueue does not cover that resource. Add it to coveredResources, or drop the request.",
    ),
    ("unused quota", "Other workloads hold the quota. It starts when they end."),
    (
        "maximum capacity",
        "All its pods together need more than the queue can ever get. Ask for less, or raise the quota.",
    ),
    ("to fit", "The nodes of no domain in the flavor's topology have room for all its pods."),
    ("untolerated taint", "It does not tolerate the flavor's nodeTaints. Add the toleration."),
    ("node affinity", "It selects other labels than the flavors' nodeLabels."),
    ("TopologyAwareScheduling", "Its topology annotation and the flavor's topologyName must go together."),
    ("doesn't exist", "The label kueue.x-k8s.io/queue-name, or the LocalQueue, names a queue that does not exist."),
    ("is inactive", "The queue is stopped, or refers to a flavor or an admission check that is missing."),
    (
        "ClusterQueue selector",
        "The ClusterQueue's namespaceSelector leaves the namespace out. An absent one selects none.",
    ),
];

pub const READERS: &[Reader] = &[reader(
    &["assign flavors to pod set", "LocalQueue ", "ClusterQueue "],
    concat!(
        r"couldn't assign flavors to pod set|(Local|Cluster)Queue [a-z0-9.-]+ (doesn't exist|is inactive)",
        r"|workload namespace doesn't match ClusterQueue selector",
    ),
    held,
)];

fn held(message: &Message) -> Vec<Reading> {
    let reasons = message.sentence();
    let reading = match ["unused quota", "to fit"].iter().any(|sign| reasons.contains(sign)) {
        true => Reading::new(Id::QueueFull, "Kueue", "the workload waits in its queue"),
        false => Reading::new(Id::QueueNeverAdmits, "Kueue", "the workload's queue does not admit it"),
    };
    vec![reading.detail(&reasons).likely_by(&reasons, CAUSES).until(Milestone::Scheduled)]
}
