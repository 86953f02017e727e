//! The contract between the scheduler and the add-ons that add nodes.

use podfate_cluster::Cluster;
use podfate_data::resources::{self, ResourceList};
use podfate_data::{Quantity, QuantityFormat, Text, Value};

use crate::demand::{self, PODS};
use crate::snapshot::Snapshot;
use crate::term::Term;

/// The entry of [`Offer::Nodes::headroom`] of which every new node takes one.
pub const NODE_COUNT: &str = "nodes";

/// Something that adds nodes for pods that fit none.
pub trait Autoscaler: Send + Sync {
    /// Its name in findings, and for `--assume-pass`.
    fn name(&self) -> &'static str;

    /// Whether the cluster is given with pools, so that pods can be placed even if it has no node.
    fn shows_pools(&self, _: &Cluster) -> bool {
        false
    }

    /// What each of its pools offers these pods, in the order in which it tries them. Empty if it is not installed.
    fn pools(&self, pending: &Pending) -> Vec<Pool>;
}

/// A group of nodes that an autoscaler manages.
#[derive(Clone)]
pub struct Pool {
    /// Empty for pools that are not known.
    pub name: Text,
    /// What it has for the pods.
    pub offer: Offer,
}

/// What a pool has for some pods.
#[derive(Clone)]
pub enum Offer {
    /// Node templates, which still have to pass the scheduler's filters.
    Nodes {
        /// In the order in which they are tried.
        templates: Vec<NodeTemplate>,
        /// What its limits leave.
        headroom: ResourceList,
    },
    /// Nothing, for this reason.
    Nothing(String),
    /// The cluster's objects do not show what it would add, for this reason.
    Unknown(String),
}

/// A node that could be added.
#[derive(Clone)]
pub struct NodeTemplate {
    /// A Node with no name. It counts against limits with its `status.capacity`, and with what its pods request of a
    /// resource that is not listed there.
    pub node: Value,
    /// The existing node of the pool that it is a copy of.
    pub like: Option<Text>,
}

/// Identical pods that fit no node.
pub struct Pending<'a> {
    /// Their cluster.
    pub cluster: &'a Cluster,
    /// One of them.
    pub pod: &'a Value,
    pub(super) snapshot: &'a Snapshot<'a>,
}

impl Pending<'_> {
    /// What one of them takes from its node.
    pub fn requests(&self) -> ResourceList {
        self.requests_of(self.pod)
    }

    /// What DaemonSets and static pods take from a new node.
    pub fn overhead(&self, template: &NodeTemplate) -> ResourceList {
        let mut total = ResourceList::new();
        self.daemons(template).iter().for_each(|pod| resources::add(&mut total, &self.requests_of(pod)));
        total
    }

    /// The topology keys of their spread constraints, pod affinity and anti-affinity.
    pub fn topology_keys(&self) -> Vec<Text> {
        let release = self.cluster.release();
        let affinities = ["podAffinity", "podAntiAffinity"].map(|kind| Term::required(self.pod, kind, release));
        let spreads = Term::spreads(self.pod, release).into_iter().map(|(.., term)| term);
        let mut keys: Vec<_> = affinities.into_iter().flatten().chain(spreads).map(|term| term.topology_key).collect();
        keys.sort();
        keys.dedup();
        keys
    }

    /// The cluster's own nodes, by the name of the pool that their labels or names suggest.
    pub fn nodes_by_pool(&self) -> Vec<(Text, Vec<Value>)> {
        let today = Snapshot::new(self.cluster, self.snapshot.index);
        let nodes = today.nodes();
        let members = |set: &crate::set::NodeSet| set.iter().map(|node| nodes.objects[node].clone()).collect();
        nodes.pools.iter().map(|(name, set)| (name.clone(), members(set))).collect()
    }

    pub(super) fn daemons(&self, template: &NodeTemplate) -> Vec<Value> {
        let snapshot = self.snapshot;
        let model = template.like.as_ref().and_then(|name| snapshot.nodes().position(name));
        let pods = model.map(|node| snapshot.index.pods_on(node).iter().map(|id| &snapshot.pod(*id).pod).collect());
        snapshot.daemons().on(&template.node, pods)
    }

    fn requests_of(&self, pod: &Value) -> ResourceList {
        let mut requests = demand::requests(pod, self.cluster.release());
        requests.insert(PODS.into(), Quantity::whole(1, QuantityFormat::Decimal));
        requests
    }
}
