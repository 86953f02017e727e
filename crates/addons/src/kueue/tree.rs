//! The cluster's ClusterQueues and cohorts, with their quotas and the Workloads that hold them. It is built once.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::OnceLock;

use podfate_cluster::Cluster;
use podfate_data::{ObjectKey, Quantity, Text, Value};
use podfate_finding::{Finding, Id, Place};

use super::demand::amount;
use super::names::{CLUSTER_QUEUE, COHORT, FLAVOR, KUEUE, WORKLOAD};
use super::queues;
pub(super) use super::slots::Slot;
use super::slots::Slots;
use super::workloads::{self, Admitted, Batch, Holder, Owner};

/// A ClusterQueue or cohort, by its position in [`Tree::nodes`].
pub(super) type NodeId = usize;
/// An admitted Workload, by its position in [`Tree::holders`].
pub(super) type HolderId = usize;

pub(super) struct Tree {
    pub(super) nodes: Vec<Node>,
    pub(super) slots: Slots,
    pub(super) holders: Vec<Holder>,
    /// The admitted Workloads whose pods are not all ready.
    pub(super) unready: Vec<HolderId>,
    /// Whether all admitted Workloads were given. If not, only a ClusterQueue's status shows some of its usage.
    pub(super) knows_workloads: bool,
    /// Whether a Workload waits in any StrictFIFO queue.
    pub(super) has_strict_line: bool,
    cluster: Cluster,
    queues: HashMap<Text, NodeId>,
    /// The admitted Workloads of each owner.
    owned: HashMap<Owner, Vec<HolderId>>,
    /// The owners of the Workloads that wait.
    waiters: HashSet<Owner>,
}

/// A ClusterQueue or a cohort.
#[derive(Default)]
pub(super) struct Node {
    pub(super) name: Text,
    /// Null for a cohort that exists only because queues name it.
    pub(super) object: Value,
    pub(super) is_cohort: bool,
    pub(super) parent: Option<NodeId>,
    pub(super) children: Vec<NodeId>,
    /// How many levels of cohorts it is above its deepest ClusterQueue.
    pub(super) height: usize,
    /// Whether its cohorts form a circle. Then it has no `parent`.
    pub(super) is_circular: bool,
    inactivity: OnceLock<Vec<Finding>>,
    pub(super) accounts: BTreeMap<Slot, Account>,
    pub(super) groups: Vec<Group>,
    pub(super) holders: Vec<HolderId>,
    /// The Workloads that wait in it.
    pub(super) waiting: Vec<Value>,
}

/// One node's quota and usage in one slot (`resourceNode`, pkg/cache/scheduler).
#[derive(Clone, Copy, Default)]
pub(super) struct Account {
    /// Its own nominal quota, and what its children lend.
    pub(super) quota: i128,
    pub(super) borrowing_limit: Option<i128>,
    pub(super) lending_limit: Option<i128>,
    /// A cohort counts only what its children use beyond the quota that they keep.
    pub(super) used: i128,
}

/// One of a ClusterQueue's `resourceGroups`.
pub(super) struct Group {
    pub(super) covered: Vec<Text>,
    pub(super) flavors: Vec<Offer>,
}

/// One flavor in a resource group.
pub(super) struct Offer {
    pub(super) name: Text,
    /// The ResourceFlavor; null if it was not given.
    pub(super) flavor: Value,
    /// The slot of each covered resource.
    pub(super) slots: Vec<Slot>,
}

impl Account {
    /// The quota that it does not lend.
    pub(super) fn kept(&self) -> i128 {
        self.lending_limit.map_or(0, |limit| (self.quota - limit).max(0))
    }
}

impl Tree {
    pub(super) fn of(cluster: &Cluster, workloads: impl Iterator<Item = Batch>) -> Tree {
        let mut tree = Tree {
            nodes: Vec::new(),
            slots: Slots::default(),
            holders: Vec::with_capacity(cluster.all(&WORKLOAD).len()),
            unready: Vec::new(),
            knows_workloads: cluster.knows_all(&WORKLOAD),
            has_strict_line: false,
            cluster: cluster.clone(),
            queues: HashMap::with_capacity(cluster.all(&CLUSTER_QUEUE).len()),
            owned: HashMap::new(),
            waiters: HashSet::new(),
        };
        let mut cohorts = HashMap::new();
        for object in cluster.all(&COHORT).iter().chain(cluster.all(&CLUSTER_QUEUE)) {
            let node = tree.node(object);
            let names = if node.is_cohort { &mut cohorts } else { &mut tree.queues };
            names.insert(node.name.clone(), tree.nodes.len());
            tree.nodes.push(node);
        }
        for id in 0..tree.nodes.len() {
            let Some((name, _)) = queues::parent(&tree.nodes[id].object) else { continue };
            let parent = *cohorts.entry(name.clone()).or_insert_with(|| {
                tree.nodes.push(Node { name, is_cohort: true, ..Node::default() });
                tree.nodes.len() - 1
            });
            tree.nodes[id].parent = Some(parent);
            tree.nodes[parent].children.push(id);
        }
        workloads.for_each(|batch| tree.add_workloads(batch));
        for id in 0..tree.nodes.len() {
            // Files may hold only some namespaces' Workloads. A server lists all, and its status can lag behind them.
            if tree.take_usage_from_status(id) && !cluster.settings().observed {
                tree.knows_workloads = false;
            }
        }
        tree.pool_upwards();
        tree
    }

    pub(super) fn cluster_queue(&self, name: &str) -> Option<NodeId> {
        self.queues.get(name).copied()
    }

    pub(super) fn slot(&self, flavor: &Text, resource: &Text) -> Option<Slot> {
        self.slots.find(flavor, resource)
    }

    /// The admitted Workloads of `owner`.
    pub(super) fn owned_by(&self, owner: &Value) -> &[HolderId] {
        self.owned.get(&as_owner(owner)).map(Vec::as_slice).unwrap_or_default()
    }

    /// Whether a Workload of `owner` waits in a ClusterQueue.
    pub(super) fn has_waiting(&self, owner: &Value) -> bool {
        self.waiters.contains(&as_owner(owner))
    }

    /// Why a ClusterQueue admits nothing, and the gaps in what is known of that. Most runs ask about few queues.
    pub(super) fn inactivity(&self, node: NodeId) -> &[Finding] {
        let (Node { object, is_cohort, inactivity, .. }, cluster) = (&self.nodes[node], &self.cluster);
        inactivity.get_or_init(|| {
            let mut findings = if *is_cohort { Vec::new() } else { queues::inactivity(cluster, object) };
            // What a server has stored has passed Kueue's webhook.
            if !object.is_null() && (!cluster.settings().observed || cluster.is_input(&ObjectKey::of(object))) {
                findings.extend(queues::faults(object, cluster.release()).into_iter().map(|fault| {
                    let message = format!("{} {} is malformed: {}", object["kind"].str(), object.name(), fault.plain());
                    Finding::error(Id::QueueBroken, message).by(KUEUE).placed(Place::of(object, fault.path, ""))
                }));
            }
            findings
        })
    }

    /// An inactive ClusterQueue still lends, and its Workloads cannot be preempted.
    pub(super) fn is_inactive(&self, node: NodeId) -> bool {
        self.inactivity(node).iter().any(Finding::is_blocker)
    }

    /// `node` and its cohorts, upwards.
    pub(super) fn path(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |node| self.nodes[*node].parent)
    }

    /// The ClusterQueues at or below `top`, without those at or below a node that `enters` refuses.
    pub(super) fn queues_below(&self, top: NodeId, enters: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
        let (mut open, mut queues) = (vec![top], Vec::new());
        while let Some(node) = open.pop() {
            open.extend(self.nodes[node].children.iter().copied().filter(|child| enters(*child)));
            queues.extend((!self.nodes[node].is_cohort).then_some(node));
        }
        queues
    }

    fn node(&mut self, object: &Value) -> Node {
        let is_cohort = object["kind"] == "Cohort";
        let mut node = Node { name: object.name().into(), object: object.clone(), is_cohort, ..Node::default() };
        for group in object["spec"]["resourceGroups"].items() {
            let (covered, mut flavors) = (Vec::from_iter(group["coveredResources"].strs().map(Text::from)), Vec::new());
            for quotas in group["flavors"].items() {
                let name = quotas["name"].text();
                for given in quotas["resources"].items() {
                    let field = |field: &str| Some(amount(given["name"].str(), Quantity::of(&given[field])?).max(0));
                    let (borrowing_limit, lending_limit) = (field("borrowingLimit"), field("lendingLimit"));
                    let account =
                        Account { quota: field("nominalQuota").unwrap_or(0), borrowing_limit, lending_limit, used: 0 };
                    node.accounts.insert(self.slots.intern(&name, given["name"].str()), account);
                }
                let slots = covered.iter().map(|resource| self.slots.intern(&name, resource)).collect();
                flavors.push(Offer {
                    flavor: self.cluster.get(&FLAVOR, "", &name).present().unwrap_or_default(),
                    name,
                    slots,
                });
            }
            node.groups.push(Group { covered, flavors });
        }
        node
    }

    fn add_workloads(&mut self, batch: Batch) {
        let slots = self.slots.adopt(&batch.slots);
        let mut last = None;
        for Admitted { mut holder, cluster_queue, owners, is_ready } in batch.admitted {
            // The Workloads of one namespace follow each other, and mostly share a queue.
            last = last.filter(|last: &NodeId| self.nodes[*last].name == cluster_queue);
            last = last.or_else(|| self.cluster_queue(&cluster_queue));
            let Some(queue) = last else { continue };
            let (id, node) = (self.holders.len(), &mut self.nodes[queue]);
            for (slot, held) in &mut holder.usage {
                *slot = slots[*slot];
                node.accounts.entry(*slot).or_default().used += *held;
            }
            node.holders.push(id);
            owners.into_iter().for_each(|owner| self.owned.entry(owner).or_default().push(id));
            self.unready.extend((!is_ready).then_some(id));
            self.holders.push(Holder { queue, ..holder });
        }
        for (name, workload) in batch.waiting {
            let Some(queue) = self.cluster_queue(&name) else { continue };
            self.has_strict_line |= self.nodes[queue].object["spec"]["queueingStrategy"] == "StrictFIFO";
            self.waiters.extend(workloads::owners(&workload));
            self.nodes[queue].waiting.push(workload);
        }
    }

    /// Raises the queue's usage to what its status reports, and returns whether that is more than its Workloads hold.
    fn take_usage_from_status(&mut self, id: NodeId) -> bool {
        let (reserved, mut is_more) = (self.nodes[id].object["status"]["flavorsReservation"].clone(), false);
        for flavor in reserved.items() {
            for resource in flavor["resources"].items() {
                let total = Quantity::of(&resource["total"]).map_or(0, |total| amount(resource["name"].str(), total));
                let slot = self.slots.intern(flavor["name"].str(), resource["name"].str());
                let account = self.nodes[id].accounts.entry(slot).or_default();
                is_more |= total > account.used;
                account.used = account.used.max(total);
            }
        }
        is_more
    }

    /// Gives each cohort what its children lend and use, from the leaves upwards. What is never reached is in a circle.
    fn pool_upwards(&mut self) {
        let mut missing = Vec::from_iter(self.nodes.iter().map(|node| node.children.len()));
        let mut order = Vec::from_iter((0..self.nodes.len()).filter(|id| missing[*id] == 0));
        let mut next = 0;
        while let Some(&id) = order.get(next) {
            next += 1;
            let Some(parent) = self.nodes[id].parent else { continue };
            for (slot, account) in self.nodes[id].accounts.clone() {
                let pooled = self.nodes[parent].accounts.entry(slot).or_default();
                pooled.quota += account.quota - account.kept();
                pooled.used += (account.used - account.kept()).max(0);
            }
            self.nodes[parent].height = self.nodes[parent].height.max(self.nodes[id].height + 1);
            missing[parent] -= 1;
            order.extend((missing[parent] == 0).then_some(parent));
        }
        self.nodes.iter_mut().zip(&missing).for_each(|(node, missing)| node.is_circular = *missing > 0);
        for id in order.into_iter().rev() {
            self.nodes[id].is_circular = self.nodes[id].parent.is_some_and(|parent| self.nodes[parent].is_circular);
        }
        for node in self.nodes.iter_mut().filter(|node| node.is_circular) {
            node.parent = None;
            node.children.clear();
        }
    }
}

fn as_owner(object: &Value) -> Owner {
    (object.namespace().into(), object["kind"].text(), object.name().into())
}
