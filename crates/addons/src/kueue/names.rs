//! Kueue's kinds, labels and annotations.

use podfate_data::{GroupKind, Pointer, Value};

/// The actor of Kueue's findings, and its name for `--assume-pass`.
pub(super) const KUEUE: &str = "Kueue";
pub(super) const GROUP: &str = "kueue.x-k8s.io";

pub(super) const ADMISSION_CHECK: GroupKind = GroupKind::new(GROUP, "AdmissionCheck");
pub(super) const CLUSTER_QUEUE: GroupKind = GroupKind::new(GROUP, "ClusterQueue");
pub(super) const COHORT: GroupKind = GroupKind::new(GROUP, "Cohort");
pub(super) const FLAVOR: GroupKind = GroupKind::new(GROUP, "ResourceFlavor");
pub(super) const LOCAL_QUEUE: GroupKind = GroupKind::new(GROUP, "LocalQueue");
pub(super) const TOPOLOGY: GroupKind = GroupKind::new(GROUP, "Topology");
pub(super) const WORKLOAD: GroupKind = GroupKind::new(GROUP, "Workload");
pub(super) const WORKLOAD_PRIORITY_CLASS: GroupKind = GroupKind::new(GROUP, "WorkloadPriorityClass");

pub(super) const QUEUE_NAME: &str = "kueue.x-k8s.io/queue-name";
pub(super) const PRIORITY_CLASS: &str = "kueue.x-k8s.io/priority-class";
pub(super) const MANAGED: &str = "kueue.x-k8s.io/managed";
pub(super) const POD_SET: &str = "kueue.x-k8s.io/podset";
pub(super) const LOCAL_QUEUE_NAME: &str = "kueue.x-k8s.io/local-queue-name";
pub(super) const CLUSTER_QUEUE_NAME: &str = "kueue.x-k8s.io/cluster-queue-name";
pub(super) const MAX_EXEC_TIME: &str = "kueue.x-k8s.io/max-exec-time-seconds";
pub(super) const PREBUILT: &str = "kueue.x-k8s.io/prebuilt-workload-name";
pub(super) const POD_GROUP: &str = "kueue.x-k8s.io/pod-group-name";
pub(super) const POD_GROUP_SIZE: &str = "kueue.x-k8s.io/pod-group-total-count";
pub(super) const ROLE_HASH: &str = "kueue.x-k8s.io/role-hash";
pub(super) const SUSPENDING_PARENT: &str = "kueue.x-k8s.io/pod-suspending-parent";
pub(super) const MIN_PARALLELISM: &str = "kueue.x-k8s.io/job-min-parallelism";
pub(super) const COMPLETIONS_EQUAL_PARALLELISM: &str = "kueue.x-k8s.io/job-completions-equal-parallelism";
pub(super) const GATED_BY: &str = "kueue.x-k8s.io/admission-gated-by";
/// Both an annotation and a scheduling gate.
pub(super) const ELASTIC: &str = "kueue.x-k8s.io/elastic-job";
pub(super) const ADMISSION_GATE: &str = "kueue.x-k8s.io/admission";
pub(super) const TOPOLOGY_GATE: &str = "kueue.x-k8s.io/topology";

pub(super) const REQUIRED_TOPOLOGY: &str = "kueue.x-k8s.io/podset-required-topology";
pub(super) const PREFERRED_TOPOLOGY: &str = "kueue.x-k8s.io/podset-preferred-topology";
pub(super) const UNCONSTRAINED_TOPOLOGY: &str = "kueue.x-k8s.io/podset-unconstrained-topology";
pub(super) const SLICE_TOPOLOGY: &str = "kueue.x-k8s.io/podset-slice-required-topology";
pub(super) const SLICE_SIZE: &str = "kueue.x-k8s.io/podset-slice-size";
pub(super) const SLICE_CONSTRAINTS: &str = "kueue.x-k8s.io/podset-slice-required-topology-constraints";
pub(super) const POD_SET_GROUP: &str = "kueue.x-k8s.io/podset-group-name";

pub(super) const MULTI_KUEUE: &str = "kueue.x-k8s.io/multikueue";

/// The place of a label or annotation. It becomes a [`Pointer`] only if something is reported there.
#[derive(Clone, Copy)]
pub(super) struct KeyPath {
    map: &'static str,
    key: &'static str,
}

impl KeyPath {
    /// The value at this place in `object`.
    pub(super) fn of(self, object: &Value) -> &Value {
        &object["metadata"][self.map][self.key]
    }
}

impl From<KeyPath> for Pointer {
    fn from(path: KeyPath) -> Pointer {
        Pointer::new("/metadata").key(path.map).key(path.key)
    }
}

pub(super) fn label_path(key: &'static str) -> KeyPath {
    KeyPath { map: "labels", key }
}

pub(super) fn annotation_path(key: &'static str) -> KeyPath {
    KeyPath { map: "annotations", key }
}

/// A name that Kueue takes from an annotation, or else from the label with the same key; and its path.
pub(super) fn identifier<'a>(object: &'a Value, key: &'static str) -> (&'a Value, KeyPath) {
    match &object.annotations()[key] {
        name if !name.is_empty() => (name, annotation_path(key)),
        _ => (&object.labels()[key], label_path(key)),
    }
}

/// Go's `strconv.ParseBool`.
pub(super) fn boolean(text: &str) -> Option<bool> {
    let is_true = matches!(text, "1" | "t" | "T" | "true" | "TRUE" | "True");
    (is_true || matches!(text, "0" | "f" | "F" | "false" | "FALSE" | "False")).then_some(is_true)
}

/// Whether the object's status has the condition `kind`, and it is true.
pub(super) fn has_condition(object: &Value, kind: &str) -> bool {
    object["status"]["conditions"].items().iter().any(|it| it["type"] == kind && it["status"] == "True")
}

/// Whether a ClusterQueue or LocalQueue is stopped.
pub(super) fn is_stopped(queue: &Value) -> bool {
    matches!(queue["spec"]["stopPolicy"].str(), "Hold" | "HoldAndDrain")
}
