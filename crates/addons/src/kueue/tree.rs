//! The cluster's ClusterQueues and cohorts, with their quotas and the Workloads that hold them. It is built once.

use std::collections::HashMap;

use podfate_cluster::Cluster;
use podfate_data::{ObjectKey, Quantity, Text, Value, resources};
use podfate_finding::{Finding, Id, Place};

use super::demand::amount;
use super::names::{CLUSTER_QUEUE, COHORT, FLAVOR, KUEUE, LOCAL_QUEUE, WORKLOAD, has_condition, is_stopped};
use super::queues;

/// A ClusterQueue or cohort, by its position in [`Tree::nodes`].
pub(super) type NodeId = usize;
/// One resource of one flavor, by its position in [`Tree::slots`].
pub(super) type Slot = usize;
/// An admitted Workload, by its position in [`Tree::holders`].
pub(super) type HolderId = usize;

#[derive(Default)]
pub(super) struct Tree {
    pub(super) nodes: Vec<Node>,
    /// Each slot's flavor and resource.
    pub(super) slots: Vec<(Text, Text)>,
    pub(super) holders: Vec<Holder>,
    /// The admitted Workloads whose pods are not all ready.
    pub(super) unready: Vec<HolderId>,
    /// Whether all admitted Workloads were given. If not, only a ClusterQueue's status shows some of its usage.
    pub(super) knows_workloads: bool,
    slot_ids: HashMap<(Text, Text), Slot>,
    queues: HashMap<Text, NodeId>,
    /// The admitted Workloads, by the namespace, kind and name of each owner.
    owned: HashMap<(Text, Text, Text), Vec<HolderId>>,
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
    /// Why a ClusterQueue admits nothing, and the gaps in what is known of that.
    pub(super) inactivity: Vec<Finding>,
    pub(super) accounts: HashMap<Slot, Account>,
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

/// A Workload that holds quota.
pub(super) struct Holder {
    pub(super) workload: Value,
    pub(super) queue: NodeId,
    pub(super) usage: Vec<(Slot, i128)>,
    pub(super) priority: i64,
    pub(super) is_evicted: bool,
    /// When it got its quota, in RFC 3339.
    pub(super) since: Text,
}

impl Node {
    /// An inactive ClusterQueue still lends, and its Workloads cannot be preempted.
    pub(super) fn is_inactive(&self) -> bool {
        self.inactivity.iter().any(Finding::is_blocker)
    }
}

impl Account {
    /// The quota that it does not lend.
    pub(super) fn kept(&self) -> i128 {
        self.lending_limit.map_or(0, |limit| (self.quota - limit).max(0))
    }
}

impl Holder {
    pub(super) fn name(&self) -> String {
        format!("{}/{}", self.workload.namespace(), self.workload.name())
    }
}

impl Tree {
    pub(super) fn of(cluster: &Cluster) -> Tree {
        let mut tree = Tree { knows_workloads: cluster.knows_all(&WORKLOAD), ..Tree::default() };
        let mut cohorts = HashMap::new();
        for object in cluster.all(&COHORT).iter().chain(cluster.all(&CLUSTER_QUEUE)) {
            let node = tree.node(cluster, object);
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
        cluster.all(&WORKLOAD).iter().for_each(|workload| tree.add_workload(cluster, workload));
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
        self.slot_ids.get(&(flavor.clone(), resource.clone())).copied()
    }

    /// The admitted Workloads of `owner`.
    pub(super) fn owned_by(&self, owner: &Value) -> &[HolderId] {
        let key = (owner.namespace().into(), owner["kind"].text(), owner.name().into());
        self.owned.get(&key).map(Vec::as_slice).unwrap_or_default()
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

    fn intern(&mut self, flavor: Text, resource: Text) -> Slot {
        *self.slot_ids.entry((flavor, resource)).or_insert_with_key(|key| {
            self.slots.push(key.clone());
            self.slots.len() - 1
        })
    }

    fn node(&mut self, cluster: &Cluster, object: &Value) -> Node {
        let is_cohort = object["kind"] == "Cohort";
        let mut inactivity = if is_cohort { Vec::new() } else { queues::inactivity(cluster, object) };
        // What a server has stored has passed Kueue's webhook.
        if !cluster.settings().observed || cluster.is_input(&ObjectKey::of(object)) {
            inactivity.extend(queues::faults(object, cluster.release()).into_iter().map(|fault| {
                let message = format!("{} {} is malformed: {}", object["kind"].str(), object.name(), fault.plain());
                Finding::error(Id::QueueBroken, message).by(KUEUE).placed(Place::of(object, fault.path, ""))
            }));
        }
        let mut node =
            Node { name: object.name().into(), object: object.clone(), is_cohort, inactivity, ..Node::default() };
        for group in object["spec"]["resourceGroups"].items() {
            let (covered, mut flavors) = (Vec::from_iter(group["coveredResources"].strs().map(Text::from)), Vec::new());
            for quotas in group["flavors"].items() {
                let name = quotas["name"].text();
                for given in quotas["resources"].items() {
                    let field = |field: &str| Some(amount(given["name"].str(), Quantity::of(&given[field])?).max(0));
                    let (borrowing_limit, lending_limit) = (field("borrowingLimit"), field("lendingLimit"));
                    let account =
                        Account { quota: field("nominalQuota").unwrap_or(0), borrowing_limit, lending_limit, used: 0 };
                    node.accounts.insert(self.intern(name.clone(), given["name"].text()), account);
                }
                let slots = covered.iter().map(|resource| self.intern(name.clone(), resource.clone())).collect();
                flavors.push(Offer {
                    flavor: cluster.get(&FLAVOR, "", &name).present().unwrap_or_default(),
                    name,
                    slots,
                });
            }
            node.groups.push(Group { covered, flavors });
        }
        node
    }

    fn add_workload(&mut self, cluster: &Cluster, workload: &Value) {
        let (spec, status) = (&workload["spec"], &workload["status"]);
        if has_condition(workload, "Finished") {
            return;
        }
        if status["admission"].is_empty() {
            let local = cluster.get(&LOCAL_QUEUE, workload.namespace(), spec["queueName"].str()).present();
            let local = local.filter(|local| !is_stopped(local) && !spec["active"].is_false());
            if let Some(queue) = local.and_then(|local| self.cluster_queue(local["spec"]["clusterQueue"].str())) {
                self.nodes[queue].waiting.push(workload.clone());
            }
            return;
        }
        let Some(queue) = self.cluster_queue(status["admission"]["clusterQueue"].str()) else { return };
        let mut usage = Vec::new();
        for set in status["admission"]["podSetAssignments"].items() {
            let count_in = |list: &Value| list.items().iter().find(|it| it["name"] == set["name"])?["count"].as_int();
            let wanted = count_in(&spec["podSets"]);
            let admitted = set["count"].as_int().or(wanted).unwrap_or(1).max(1);
            // Pods that have succeeded, and that no others follow, give their quota back.
            let left =
                wanted.zip(count_in(&status["reclaimablePods"])).map(|(all, done)| all.saturating_sub(done).max(0));
            for (resource, quantity) in resources::list(&set["resourceUsage"]) {
                let all = amount(&resource, quantity).max(0);
                let held =
                    left.filter(|left| *left < admitted).map(|left| all / i128::from(admitted) * i128::from(left));
                usage.push((self.intern(set["flavors"][resource.as_str()].text(), resource), held.unwrap_or(all)));
            }
        }
        let id = self.holders.len();
        for (slot, held) in &usage {
            self.nodes[queue].accounts.entry(*slot).or_default().used += held;
        }
        for owner in workload["metadata"]["ownerReferences"].items() {
            let key = (workload.namespace().into(), owner["kind"].text(), owner["name"].text());
            self.owned.entry(key).or_default().push(id);
        }
        self.nodes[queue].holders.push(id);
        self.unready.extend((!has_condition(workload, "PodsReady")).then_some(id));
        let reserved = status["conditions"].items().iter().find(|condition| condition["type"] == "QuotaReserved");
        self.holders.push(Holder {
            workload: workload.clone(),
            queue,
            usage,
            priority: spec["priority"].int(),
            is_evicted: has_condition(workload, "Evicted"),
            since: reserved.map(|condition| condition["lastTransitionTime"].text()).unwrap_or_default(),
        });
    }

    /// Raises the queue's usage to what its status reports, and returns whether that is more than its Workloads hold.
    fn take_usage_from_status(&mut self, id: NodeId) -> bool {
        let (reserved, mut is_more) = (self.nodes[id].object["status"]["flavorsReservation"].clone(), false);
        for flavor in reserved.items() {
            for resource in flavor["resources"].items() {
                let total = Quantity::of(&resource["total"]).map_or(0, |total| amount(resource["name"].str(), total));
                let slot = self.intern(flavor["name"].text(), resource["name"].text());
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
