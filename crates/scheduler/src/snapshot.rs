//! The scheduler's view of a cluster, which can be forked and changed. The names are those of kube-scheduler's cache
//! (k8s.io/kubernetes/pkg/scheduler/backend/cache).

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, OnceLock};

use podfate_cluster::{Cluster, NODE};
use podfate_data::{ObjectKey, Selector, Text, Value};

use crate::daemons::Daemons;
use crate::demand::{self, HostPort};
use crate::devices::{Allocation, Claim, Inventory, Topology, Usage, View};
use crate::nodes::{NodeId, Nodes};
use crate::pods::{BoundPods, PodId, PodInfo};
use crate::set::NodeSet;
use crate::storage::supply::Supply;
use crate::storage::{CLAIM, CSI_NODE, claim_name, class_of, csi_volume, shared_disk};
use crate::term::{Namespace, Term};

/// A cluster's nodes and bound pods, indexed once and shared by every snapshot.
pub struct Index {
    nodes: Arc<NodeIndex>,
    inventory: OnceLock<Inventory>,
    pods: BoundPods,
    daemons: OnceLock<Daemons>,
}

/// The part of the index that is rebuilt when nodes are added.
struct NodeIndex {
    nodes: Nodes,
    supply: OnceLock<Supply>,
    topology: OnceLock<Topology>,
    attached: OnceLock<Vec<BTreeMap<Text, Driver>>>,
}

/// A CSI driver that can attach only so many volumes to a node.
pub(crate) struct Driver {
    pub(crate) limit: i64,
    /// The volumes of bound pods, with their users.
    pub(crate) volumes: BTreeMap<Text, Vec<PodId>>,
}

impl Index {
    /// Indexes the cluster.
    pub fn new(cluster: &Cluster) -> Index {
        let nodes = NodeIndex::new(cluster.all(&NODE));
        Index {
            pods: BoundPods::new(cluster, &nodes.nodes),
            nodes,
            inventory: OnceLock::new(),
            daemons: OnceLock::new(),
        }
    }

    /// The pods that are bound to a node, even those that a snapshot forgets.
    pub(crate) fn pods_on(&self, node: NodeId) -> &[PodId] {
        self.pods.on_node.get(node).map_or(&[], Vec::as_slice)
    }
}

impl NodeIndex {
    fn new(objects: &[Value]) -> Arc<NodeIndex> {
        Arc::new(NodeIndex {
            nodes: Nodes::new(objects),
            supply: OnceLock::new(),
            topology: OnceLock::new(),
            attached: OnceLock::new(),
        })
    }
}

/// A pod that is ready to be assumed on any node, as often as wanted.
pub(crate) struct Incoming {
    pub(crate) pod: Value,
    pub(crate) namespace: Namespace,
    /// Its requests, and whatever else a filter counts for each node.
    pub(crate) takes: Arc<[(Text, i64)]>,
    pub(crate) ports: Vec<HostPort>,
    pub(crate) anti_affinity: Vec<Term>,
    /// The claims that its replicas share.
    pub(crate) claims: Vec<Text>,
    /// For each private claim that takes an existing volume, the candidates with their nodes, smallest first.
    pub(crate) volumes: Vec<Vec<(Text, NodeSet)>>,
    /// Its resource claims.
    pub(crate) devices: Option<Arc<[Claim]>>,
}

#[derive(Clone)]
struct Assumed {
    info: PodInfo,
    like: Arc<Incoming>,
    volumes: Vec<Text>,
    allocations: Vec<Arc<Allocation>>,
}

/// What a snapshot has forgotten and assumed, apart from its cluster.
pub struct Changes {
    forgotten: Vec<PodId>,
    assumed: Vec<Assumed>,
}

/// Changes over the shared index, so a fork costs only what was changed.
#[derive(Clone)]
pub struct Snapshot<'a> {
    pub(crate) cluster: &'a Cluster,
    pub(crate) index: &'a Index,
    grown: Option<Arc<NodeIndex>>,
    /// Sorted.
    forgotten: Vec<PodId>,
    assumed: Vec<Assumed>,
    /// How many of `assumed` it started with.
    inherited: usize,
    /// Made on first use, and again once pods are forgotten.
    usage: OnceLock<Arc<Usage>>,
}

impl<'a> Snapshot<'a> {
    /// The cluster as it stands. `index` must be its own.
    pub fn new(cluster: &'a Cluster, index: &'a Index) -> Snapshot<'a> {
        Snapshot {
            cluster,
            index,
            grown: None,
            forgotten: Vec::new(),
            assumed: Vec::new(),
            inherited: 0,
            usage: OnceLock::new(),
        }
    }

    /// The cluster after `changes`, which come from a snapshot of the same index that has added no node.
    pub fn after(cluster: &'a Cluster, index: &'a Index, Changes { forgotten, assumed }: &Changes) -> Snapshot<'a> {
        let (forgotten, inherited, assumed) = (forgotten.clone(), assumed.len(), assumed.clone());
        Snapshot { forgotten, assumed, inherited, ..Snapshot::new(cluster, index) }
    }

    /// What it has forgotten and assumed.
    pub fn changes(&self) -> Changes {
        Changes { forgotten: self.forgotten.clone(), assumed: self.assumed.clone() }
    }

    /// A copy, whose changes leave this one alone.
    #[must_use]
    pub fn fork(&self) -> Snapshot<'a> {
        self.clone()
    }

    /// Puts a pod on a node, whether or not it fits.
    pub(crate) fn assume(&mut self, like: &Arc<Incoming>, node: NodeId) {
        let mut volumes = Vec::new();
        if !like.volumes.is_empty() {
            let taken = self.taken_volumes();
            for candidates in &like.volumes {
                let is_free = |(name, reach): &&(Text, NodeSet)| {
                    reach.contains(node) && !taken.contains(name.as_str()) && !volumes.contains(name)
                };
                let found = candidates.iter().find(is_free);
                volumes.extend(found.map(|(name, _)| name.clone()));
            }
        }
        let allocations =
            like.devices.as_ref().and_then(|claims| self.devices().allocate(claims, node)).unwrap_or_default();
        if let Some((usage, inventory)) = self.usage.get_mut().zip(self.index.inventory.get()) {
            allocations.iter().for_each(|allocation| Arc::make_mut(usage).assume(inventory, allocation));
        }
        let (pod, requests) = (like.pod.clone(), like.takes.clone());
        let info = PodInfo { priority: pod["spec"]["priority"].int(), pod, node, requests };
        self.assumed.push(Assumed { info, like: like.clone(), volumes, allocations });
    }

    /// Takes pods away.
    pub fn forget(&mut self, pods: impl IntoIterator<Item = PodId>) {
        self.forgotten.extend(pods);
        self.forgotten.sort();
        self.forgotten.dedup();
        self.usage.take();
    }

    /// Takes away the nominated pods that hold no room against `pod`: those of lower priority (`addGENominatedPods`,
    /// k8s.io/kubernetes/pkg/scheduler/framework/runtime/framework.go), and all if it skips the scheduler.
    pub fn forget_nominees_below(&mut self, pod: &Value) {
        let (spec, pods) = (&pod["spec"], &self.index.pods);
        let yields = |id: &PodId| !spec["nodeName"].is_empty() || pods.all[*id].priority < spec["priority"].int();
        self.forget(pods.nominated.iter().copied().filter(yields));
    }

    /// Adds empty nodes, and returns them. Those that were there keep their ids.
    pub(crate) fn add_nodes(&mut self, added: &[Value]) -> NodeSet {
        let before = self.nodes().len();
        self.grown = Some(NodeIndex::new(&[&self.nodes().objects, added].concat()));
        NodeSet::of(self.nodes().len(), before..self.nodes().len())
    }

    fn node_index(&self) -> &NodeIndex {
        self.grown.as_ref().unwrap_or(&self.index.nodes)
    }

    /// Its nodes.
    pub fn nodes(&self) -> &Nodes {
        &self.node_index().nodes
    }

    /// The bound pod with this key, or the bound pods of the workload with this key.
    pub fn pods_of(&self, key: &ObjectKey) -> Vec<PodId> {
        self.index.pods.of(key)
    }

    /// The bound pods in a namespace whose labels match.
    pub fn pods_matching(&self, namespace: &str, selector: &Selector) -> Vec<PodId> {
        let (selector, namespaces) = (Some(selector.clone()), vec![namespace.into()]);
        let term = Term { selector, namespaces, namespace_selector: None, topology_key: Text::default() };
        self.index.pods.picked_by(&term).flat_map(|(_, group)| &group.members).map(|(id, _)| *id).collect()
    }

    /// The pods that it has assumed, but for those that it started with.
    pub fn assumed_pods(&self) -> std::ops::Range<PodId> {
        self.index.pods.all.len() + self.inherited..self.index.pods.all.len() + self.assumed.len()
    }

    /// A pod, even a forgotten one.
    pub fn pod(&self, id: PodId) -> &PodInfo {
        let bound = &self.index.pods.all;
        bound.get(id).unwrap_or_else(|| &self.assumed[id - bound.len()].info)
    }

    /// Whether the pod with this id takes what `pod` would take from a node.
    pub fn has_demand_of(&self, id: PodId, pod: &Value) -> bool {
        *self.pod(id).requests == *demand::counts(pod, self.cluster.release())
    }

    /// Whether the pod is one of the cluster's, and not forgotten.
    pub(crate) fn is_bound(&self, id: PodId) -> bool {
        id < self.index.pods.all.len() && self.counts(id)
    }

    pub(crate) fn counts(&self, id: PodId) -> bool {
        self.forgotten.binary_search(&id).is_err()
    }

    /// Those of the bound pods `ids` that are not forgotten.
    fn present<'s>(&'s self, ids: impl IntoIterator<Item = &'s PodId>) -> impl Iterator<Item = &'s PodInfo> {
        ids.into_iter().filter(|id| self.counts(**id)).map(|id| self.pod(*id))
    }

    fn assumed(&self) -> impl Iterator<Item = &Assumed> {
        (self.index.pods.all.len()..).zip(&self.assumed).filter(|(id, _)| self.counts(*id)).map(|(_, assumed)| assumed)
    }

    fn assumed_where(&self, test: impl Fn(&Incoming) -> bool) -> impl Iterator<Item = &PodInfo> {
        self.assumed().filter(move |assumed| test(&assumed.like)).map(|assumed| &assumed.info)
    }

    /// The bound pods on a node.
    pub(crate) fn bound_to(&self, node: NodeId) -> impl Iterator<Item = PodId> {
        self.index.pods_on(node).iter().copied().filter(|id| self.counts(*id))
    }

    pub(crate) fn daemons(&self) -> &Daemons {
        self.index.daemons.get_or_init(|| Daemons::of(self.cluster))
    }

    pub(crate) fn lowest_priority(&self) -> Option<i64> {
        self.index.pods.lowest_priority
    }

    /// What each node has left of a resource.
    pub(crate) fn free(&self, resource: &str) -> Vec<i64> {
        let mut free = self.nodes().allocatable(resource);
        let requested = self.index.pods.requested.get(resource).into_iter().flatten();
        free.iter_mut().zip(requested).for_each(|(free, taken)| *free = free.saturating_sub(*taken));
        for info in self.forgotten.iter().filter_map(|id| self.index.pods.all.get(*id)) {
            free[info.node] = free[info.node].saturating_add(info.request(resource));
        }
        for Assumed { info, .. } in self.assumed() {
            free[info.node] = free[info.node].saturating_sub(info.request(resource));
        }
        free
    }

    /// What the assumed pods take on each node of something that only a filter counts.
    pub(crate) fn taken_by_assumed(&self, name: &str) -> Vec<i64> {
        let mut taken = vec![0; self.nodes().len()];
        self.assumed().for_each(|Assumed { info, .. }| taken[info.node] += info.request(name));
        taken
    }

    /// The PersistentVolumes that the claims of assumed pods have taken.
    pub(crate) fn taken_volumes(&self) -> HashSet<&str> {
        self.assumed().flat_map(|assumed| &assumed.volumes).map(Text::as_str).collect()
    }

    /// The pods whose host ports clash with `port`.
    pub(crate) fn port_holders(&self, port: &HostPort) -> impl Iterator<Item = &PodInfo> {
        let held = self.index.pods.ports.get(&port.number).into_iter().flatten();
        let bound = self.present(held.filter(|(other, _)| port.clashes_with(other)).map(|(_, id)| id));
        bound.chain(self.assumed_where(|like| like.ports.iter().any(|other| port.clashes_with(other))))
    }

    pub(crate) fn claim_users(&self, namespace: &Text, claim: &Text) -> impl Iterator<Item = &PodInfo> {
        let bound = self.index.pods.claims.get(&(namespace.clone(), claim.clone())).into_iter().flatten();
        self.present(bound)
            .chain(self.assumed_where(|like| like.namespace.name == *namespace && like.claims.contains(claim)))
    }

    /// The pods that mount a network disk directly.
    pub(crate) fn disk_users(&self) -> impl Iterator<Item = &PodInfo> {
        let has_disk = |like: &Incoming| like.pod["spec"]["volumes"].items().iter().any(|it| shared_disk(it).is_some());
        self.present(&self.index.pods.disk_users).chain(self.assumed_where(has_disk))
    }

    /// The node of each pod that matches all of `terms`. Terminating pods count unless `only_staying`.
    pub(crate) fn hosts<'s>(&'s self, terms: &'s [Term], only_staying: bool) -> impl Iterator<Item = NodeId> {
        let groups = terms.first().into_iter().flat_map(|first| self.index.pods.picked_by(first));
        let groups = groups.filter(move |(namespace, group)| {
            !(only_staying && group.is_terminating)
                && terms[1..].iter().all(|term| term.picks(namespace, &group.labels))
        });
        let bound = groups.flat_map(|(_, group)| &group.members).filter(|(id, _)| self.counts(*id));
        let is_picked = |like: &Incoming| {
            !terms.is_empty() && terms.iter().all(|term| term.picks(&like.namespace, like.pod.labels()))
        };
        bound.map(|(_, node)| *node).chain(self.assumed_where(is_picked).map(|info| info.node))
    }

    /// The anti-affinity terms that match a pod with these labels, each with the pods that have it.
    pub(crate) fn repelling(&self, namespace: &Namespace, labels: &Value) -> Vec<(&Term, Vec<&PodInfo>)> {
        let bound = self.index.pods.repelling(namespace, labels).into_iter();
        let mut found: Vec<(&Term, Vec<_>)> = bound.map(|(term, ids)| (term, self.present(ids).collect())).collect();
        for Assumed { info, like, .. } in self.assumed() {
            for term in like.anti_affinity.iter().filter(|term| term.picks(namespace, labels)) {
                match found.iter_mut().rfind(|(known, _)| std::ptr::eq(*known, term)) {
                    Some((_, holders)) => holders.push(info),
                    None => found.push((term, vec![info])),
                }
            }
        }
        found
    }

    /// The cluster's devices, and which are in use. Their index is built only when a pod with claims asks.
    pub(crate) fn devices(&self) -> View<'_> {
        let (inventory, nodes) =
            (self.index.inventory.get_or_init(|| Inventory::new(self.cluster, &self.index.pods)), self.nodes());
        let topology = self.node_index().topology.get_or_init(|| Topology::new(inventory, nodes));
        let usage = self.usage.get_or_init(|| {
            let mut usage = Usage::new(inventory, |pod| self.counts(pod));
            self.assumed().flat_map(|it| &it.allocations).for_each(|allocation| usage.assume(inventory, allocation));
            Arc::new(usage)
        });
        View { inventory, topology, usage, nodes, release: self.cluster.release() }
    }

    pub(crate) fn supply(&self) -> &Supply {
        self.node_index().supply.get_or_init(|| Supply::new(self.cluster, self.nodes()))
    }

    /// The CSI drivers of each node that have a limit.
    pub(crate) fn attached(&self) -> &[BTreeMap<Text, Driver>] {
        let (cluster, pods) = (self.cluster, &self.index.pods);
        let of_node = |(node, name): (NodeId, &Text)| {
            let object = cluster.get(&CSI_NODE, "", name).present().unwrap_or_default();
            let limited = |driver: &Value| {
                let limit = driver["allocatable"]["count"].as_int()?;
                Some((driver["name"].text(), Driver { limit, volumes: BTreeMap::new() }))
            };
            let mut drivers: BTreeMap<_, _> = object["spec"]["drivers"].items().iter().filter_map(limited).collect();
            for id in pods.on_node.get(node).filter(|_| !drivers.is_empty()).into_iter().flatten() {
                let pod = &pods.all[*id].pod;
                let names = pod["spec"]["volumes"].items().iter().filter_map(|volume| claim_name(pod, volume));
                let claims = names.filter_map(|name| cluster.get(&CLAIM, pod.namespace(), &name).present());
                for (driver, volume) in claims.filter_map(|claim| csi_volume(cluster, &claim, class_of(&claim))) {
                    drivers.entry(driver).and_modify(|driver| driver.volumes.entry(volume).or_default().push(*id));
                }
            }
            drivers
        };
        self.node_index().attached.get_or_init(|| self.nodes().names.iter().enumerate().map(of_node).collect())
    }
}
