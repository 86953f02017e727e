//! The kinds that the scheduler reads.

use podfate_cluster::Role::{Capacity, PodPart};
use podfate_cluster::{KindInfo, has_claims};
use podfate_finding::Phase;

use crate::devices::GROUP as DEVICES;

const PLACEMENT: &[Phase] = &[Phase::Scheduler];
const STORAGE: &str = "storage.k8s.io";
const NODE_STATUS: &[&str] =
    &["allocatable", "capacity", "conditions", "declaredFeatures", "features", "nodeInfo", "runtimeHandlers"];

/// This crate's rows in the table of kinds.
pub static KINDS: &[KindInfo] = &[
    KindInfo::cluster("", "Node", Capacity, PLACEMENT).with_status(NODE_STATUS),
    KindInfo::namespaced("", "Pod", Capacity, PLACEMENT).with_status(&[
        "allocatedResources",
        "conditions",
        "initContainerStatuses",
        "resize",
        "resources",
        "containerStatuses",
        "nominatedNodeName",
        "phase",
        "qosClass",
        "startTime",
    ]),
    KindInfo::cluster("", "PersistentVolume", Capacity, PLACEMENT).only_for(has_claims).with_status(&["phase"]),
    KindInfo::namespaced("", "PersistentVolumeClaim", PodPart, PLACEMENT).only_for(has_claims).with_status(&["*"]),
    KindInfo::cluster(STORAGE, "CSIDriver", Capacity, PLACEMENT).only_for(has_claims),
    KindInfo::cluster(STORAGE, "CSINode", Capacity, PLACEMENT).only_for(has_claims),
    KindInfo::namespaced(STORAGE, "CSIStorageCapacity", Capacity, PLACEMENT).only_for(has_claims),
    // Here budgets change only who is preempted, so no verdict is unknown without them. A drain asks for itself.
    KindInfo::namespaced("policy", "PodDisruptionBudget", Capacity, &[]).with_status(&[
        "disruptedPods",
        "disruptionsAllowed",
        "expectedPods",
    ]),
    // Where one of these is not known, the filter leaves a gap for each claim that depends on it.
    KindInfo::cluster(DEVICES, "DeviceClass", Capacity, &[]),
    KindInfo::cluster(DEVICES, "DeviceTaintRule", Capacity, &[]),
    KindInfo::namespaced(DEVICES, "ResourceClaim", Capacity, &[]).with_status(&["allocation", "reservedFor"]),
    KindInfo::namespaced(DEVICES, "ResourceClaimTemplate", PodPart, &[]),
    KindInfo::cluster(DEVICES, "ResourceSlice", Capacity, &[]),
];
