//! What a pod set asks for in a ClusterQueue.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};

use podfate_data::Text;

use super::config::Config;
use super::demand::Amounts;
use super::pod_sets::PodSet;
use super::topology;
use super::tree::Node;

/// A pod set with what it asks for.
pub(super) struct Ask {
    /// With Kueue's defaults.
    pub(super) set: PodSet,
    /// What each pod takes of the queue.
    pub(super) each: Amounts,
    pub(super) topology: topology::Request,
    /// The nodes that suit it, with the tolerations of a flavor that has a topology.
    pub(super) suitable: BTreeMap<Text, OnceCell<HashSet<Text>>>,
}

impl Ask {
    pub(super) fn new(config: &Config, node: &Node, set: PodSet, mut each: Amounts) -> Ask {
        let offers = node.groups.iter().flat_map(|it| &it.flavors);
        if node.groups.iter().any(|group| group.covered.iter().any(|resource| resource == "pods")) {
            each.insert("pods".into(), 1);
        }
        let may_ask = !set.template.annotations().is_empty() && config.is_topology_aware();
        let topology = if may_ask { topology::Request::of(&set.template) } else { Default::default() };
        let with_topology = offers.filter(|offer| offer.flavor["spec"].has("topologyName"));
        Ask {
            set,
            each,
            topology,
            suitable: with_topology.map(|offer| (offer.name.clone(), OnceCell::new())).collect(),
        }
    }
}
