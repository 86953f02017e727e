//! Dynamic resource allocation: the devices that drivers publish, and which of them a pod's claims get on a node
//! (k8s.io/dynamic-resource-allocation/structured).
//!
//! The [`Inventory`] and the [`Topology`] are made on first use and never change. The [`Usage`] belongs to one snapshot.

mod allocator;
mod capacity;
mod claim;
mod extended;
mod gpus;
mod inventory;
mod order;
mod plan;
mod selector;
mod shortage;
mod topology;
mod usage;
mod view;

use podfate_cluster::Cluster;
use podfate_data::{Gate, GroupKind, Value};

pub(crate) use allocator::{Budget, Stop};
pub(crate) use claim::{Claim, MOST_CONSUMERS, Spec};
pub(crate) use extended::backing;
pub use gpus::{Count, is_gpu};
pub(crate) use inventory::Inventory;
pub(crate) use plan::{Domain, Part, Plan};
pub(crate) use selector::quoted;
pub(crate) use shortage::Shortage;
pub(crate) use topology::Topology;
pub(crate) use usage::{Allocation, Usage};
pub(crate) use view::View;

pub(crate) const GROUP: &str = "resource.k8s.io";
pub(crate) const CLAIM: GroupKind = GroupKind::new(GROUP, "ResourceClaim");
pub(crate) const CLASS: GroupKind = GroupKind::new(GROUP, "DeviceClass");
pub(crate) const SLICE: GroupKind = GroupKind::new(GROUP, "ResourceSlice");
pub(crate) const TAINT_RULE: GroupKind = GroupKind::new(GROUP, "DeviceTaintRule");
pub(crate) const TEMPLATE: GroupKind = GroupKind::new(GROUP, "ResourceClaimTemplate");

/// Whether the fields of `object` that `gate` guards count. The API server drops them while the gate is off, so an
/// object that it has stored with them shows that the gate is on.
fn honours(cluster: &Cluster, gate: Gate, object: &Value) -> bool {
    cluster.release().enabled(gate) || cluster.release().since(32) && object["metadata"].has("uid")
}
