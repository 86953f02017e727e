//! What an unbound claim can get: a volume that is free, or a new one from its class.

use std::collections::HashMap;

use podfate_cluster::Cluster;
use podfate_data::{GroupKind, Operator, Quantity, Requirement, Selector, Text, Value};

use super::attach::DRIVER;
use super::claim::{Claim, VOLUME, class_of};
use crate::nodes::Nodes;
use crate::set::NodeSet;

const CAPACITY: GroupKind = GroupKind::new("storage.k8s.io", "CSIStorageCapacity");

/// Storage by class.
#[derive(Default)]
pub(crate) struct Supply {
    /// Smallest first.
    volumes: HashMap<Text, Vec<Free>>,
    /// The largest volume that a driver can make for some nodes.
    space: HashMap<Text, Vec<(Quantity, NodeSet)>>,
}

struct Free {
    volume: Value,
    size: Option<Quantity>,
    reach: NodeSet,
}

impl Supply {
    pub(crate) fn new(cluster: &Cluster, nodes: &Nodes) -> Supply {
        let mut supply = Supply::default();
        let is_free = |volume: &&Value| {
            !matches!(volume["status"]["phase"].str(), "Bound" | "Released" | "Failed")
                && !volume["metadata"].has("deletionTimestamp")
        };
        for volume in cluster.all(&VOLUME).iter().filter(is_free) {
            let size = Quantity::of(&volume["spec"]["capacity"]["storage"]);
            let free = Free { volume: volume.clone(), size, reach: reach(nodes, volume) };
            supply.volumes.entry(class_of(volume).unwrap_or_default().into()).or_default().push(free);
        }
        supply.volumes.values_mut().for_each(|volumes| volumes.sort_by_key(|free| free.size));
        for capacity in cluster.all(&CAPACITY).iter().filter(|capacity| capacity.has("nodeTopology")) {
            let largest = Quantity::of(&capacity["maximumVolumeSize"]).or(Quantity::of(&capacity["capacity"]));
            let space = largest.map(|largest| (largest, nodes.meeting_expressions(&capacity["nodeTopology"])));
            supply.space.entry(capacity["storageClassName"].text()).or_default().extend(space);
        }
        supply
    }

    /// The volumes that could serve `claim`, each with its nodes. One that is pre-bound to it by `claimRef` excludes
    /// all others (`FindMatchingVolume`, k8s.io/component-helpers/storage/volume/pv_helpers.go).
    pub(crate) fn volumes_for(&self, claim: &Claim, class: Option<Text>) -> Vec<(&str, &NodeSet)> {
        let (wanted, size) = (&claim.object["spec"], size(claim));
        let selector = Selector::from_value(&wanted["selector"]).unwrap_or_default();
        let is_block = |spec: &Value| spec["volumeMode"] == "Block";
        let volumes = self.volumes.get(&class.unwrap_or_default()).into_iter().flatten();
        let usable = volumes.filter(|free| free.size >= size && is_block(&free.volume["spec"]) == is_block(wanted));
        let kept = usable.clone().find(|free| {
            let holder = &free.volume["spec"]["claimRef"];
            holder["name"] == claim.name.as_str()
                && holder["namespace"] == claim.object.namespace()
                && (holder["uid"].is_empty() || holder["uid"] == claim.object["metadata"]["uid"])
        });
        let matching = usable.filter(|free| {
            let spec = &free.volume["spec"];
            let has_modes = wanted["accessModes"].items().iter().all(|mode| spec["accessModes"].items().contains(mode));
            kept.is_none() && !spec.has("claimRef") && has_modes && selector.matches(free.volume.labels())
        });
        kept.into_iter().chain(matching).map(|free| (free.volume.name(), &free.reach)).collect()
    }

    /// The nodes for which the class's driver reports enough space; all, if it reports none.
    pub(crate) fn space_for(&self, cluster: &Cluster, nodes: &Nodes, claim: &Claim, class: &Value) -> NodeSet {
        let driver = cluster.get(&DRIVER, "", class["provisioner"].str()).present().unwrap_or_default();
        if !driver["spec"]["storageCapacity"].is_true() || !cluster.knows_all(&CAPACITY) {
            return nodes.all.clone();
        }
        let size = size(claim);
        let enough = self.space.get(class.name()).into_iter().flatten().filter(|(largest, _)| Some(*largest) >= size);
        enough.fold(nodes.none(), |found, (_, more)| found.or(more))
    }
}

pub(crate) fn size(claim: &Claim) -> Option<Quantity> {
    Quantity::of(&claim.object["spec"]["resources"]["requests"]["storage"])
}

/// The nodes that a volume's affinity allows. Only their labels are tested, so `matchFields` always holds.
pub(crate) fn reach(nodes: &Nodes, volume: &Value) -> NodeSet {
    match volume["spec"]["nodeAffinity"].get("required") {
        Some(required) => nodes.in_any_term(required, |term| nodes.meeting_expressions(term)),
        None => nodes.all.clone(),
    }
}

/// Whether the class makes volumes on demand.
pub(crate) fn provisions(class: &Value) -> bool {
    !matches!(class["provisioner"].str(), "" | "kubernetes.io/no-provisioner")
}

/// The nodes for which the class makes volumes.
pub(crate) fn provisioning_nodes(nodes: &Nodes, class: &Value) -> NodeSet {
    let requirement = |test: &Value| {
        let values = test["values"].items().iter().map(Value::text).collect();
        Requirement { key: test["key"].text(), operator: Operator::In, values }
    };
    let selector = |term: &Value| Selector(term["matchLabelExpressions"].items().iter().map(requirement).collect());
    match class["allowedTopologies"].items() {
        _ if !provisions(class) => nodes.none(),
        [] => nodes.all.clone(),
        terms => {
            let selectors = terms.iter().map(selector).filter(|selector| !selector.0.is_empty());
            selectors.fold(nodes.none(), |found, selector| found.or(&nodes.selected(&selector)))
        }
    }
}
