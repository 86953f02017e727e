//! The kinds that keep pods running.

use podfate_cluster::KindInfo;
use podfate_cluster::Role::Workload;

/// This crate's rows in the table of kinds.
pub static KINDS: &[KindInfo] = &[
    KindInfo::namespaced("", "ReplicationController", Workload, &[]),
    KindInfo::namespaced("apps", "DaemonSet", Workload, &[]),
    KindInfo::namespaced("apps", "Deployment", Workload, &[]),
    KindInfo::namespaced("apps", "ReplicaSet", Workload, &[]),
    KindInfo::namespaced("apps", "StatefulSet", Workload, &[]),
    KindInfo::namespaced("batch", "CronJob", Workload, &[]),
    KindInfo::namespaced("batch", "Job", Workload, &[]).with_status(&["conditions"]),
];
