//! Extended resources that a DeviceClass serves (k8s.io/dynamic-resource-allocation/deviceclass/extendedresourcecache).

use podfate_cluster::Cluster;
use podfate_data::Value;
use podfate_registry::gates;

use super::{CLASS, SLICE};
use crate::nodes::Nodes;
use crate::set::NodeSet;

/// Every class also serves a resource of its own name under this prefix.
const IMPLICIT: &str = "deviceclass.resource.kubernetes.io/";

pub(crate) struct Backing {
    /// `None` where some class may serve the resource, and the classes are not known.
    pub(crate) class: Option<Value>,
    /// The nodes on which devices stand in for `status.allocatable`.
    pub(crate) nodes: NodeSet,
}

/// How devices serve `resource`, if they do or may.
pub(crate) fn backing(cluster: &Cluster, nodes: &Nodes, resource: &str) -> Option<Backing> {
    if !resource.contains('/') || !cluster.release().enabled(gates::DRA_EXTENDED_RESOURCE) {
        return None;
    }
    let serves = |class: &&Value| {
        class["spec"]["extendedResourceName"] == resource || resource.strip_prefix(IMPLICIT) == Some(class.name())
    };
    // The newest class wins, and then the first by name.
    let classes = cluster.all(&CLASS).iter().rev().filter(serves);
    let class = classes.max_by_key(|class| class["metadata"]["creationTimestamp"].str()).cloned();
    let shows_signs =
        resource.starts_with(IMPLICIT) || !cluster.all(&SLICE).is_empty() || cluster.unread(&CLASS).is_some();
    if class.is_none() && (cluster.knows_all(&CLASS) || !shows_signs) {
        return None;
    }
    let without = without_plugin(nodes, resource);
    // If a device plugin serves the resource on some nodes, DRA counts only when its class and slices are known.
    (class.is_some() && cluster.knows_all(&SLICE) || without == nodes.all).then_some(Backing { class, nodes: without })
}

pub(super) fn without_plugin(nodes: &Nodes, resource: &str) -> NodeSet {
    NodeSet::below(&nodes.allocatable(resource), 1)
}
