//! Preemption and scale-up, for pods that fit no node today. kube-scheduler preempts for them if it can; autoscalers
//! ignore a pod that has a nominated node, and add nodes for the others.

mod autoscaler;
mod budgets;
mod growth;
mod preemption;
mod room;
mod rounding;
mod scale_up;

use std::collections::BTreeMap;

use podfate_cluster::{PodSet, PoolUse};
use podfate_data::resources::ResourceList;
use podfate_data::{Text, Value};
use podfate_finding::{Finding, Id};

pub use self::autoscaler::{Autoscaler, NODE_COUNT, NodeTemplate, Offer, Pending, Pool};
pub use self::growth::Growth;
use self::growth::Guests;
use self::room::Effort;
use crate::demand;
use crate::nodes::NodeId;
use crate::pods::PodId;
use crate::set::NodeSet;
use crate::snapshot::Snapshot;

/// Room is made for at most so many pods of a set.
const MOST_PODS: i64 = 10_000;
/// The most nodes that Kubernetes supports in a cluster.
const MOST_NODES: usize = 5_000;

/// The preemptions and new nodes that a workload's pods need.
#[derive(Clone, Default)]
pub struct Relief {
    /// The pods that the scheduler evicts.
    pub victims: Vec<Victim>,
    /// Whether kube-scheduler might choose other victims.
    pub is_by_chance: bool,
    /// The nodes that autoscalers add, in the order of their ids.
    pub new_nodes: Vec<NewNode>,
    /// The nodes that the pods may get in these ways, by the position of their set.
    pub nodes: BTreeMap<usize, NodeSet>,
    /// What the new nodes count against their pools' limits, by autoscaler and pool.
    spent: PoolUse,
    effort: Effort,
}

/// A pod that is preempted.
#[derive(Clone)]
pub struct Victim {
    /// Its place in the snapshot.
    pub id: PodId,
    /// `namespace/name`.
    pub name: String,
    /// The name of its node.
    pub node: Text,
    /// The PodDisruptionBudget that its eviction violates.
    pub budget: Option<Text>,
}

/// A node that an autoscaler adds.
#[derive(Clone, Debug)]
pub struct NewNode {
    /// The autoscaler's name.
    pub autoscaler: &'static str,
    /// The pool's.
    pub pool: Text,
    /// The existing node that it is a copy of.
    pub like: Option<Text>,
    /// Its `status.allocatable` is what the DaemonSets leave.
    object: Value,
    /// The same before it has a name.
    template: Value,
    /// What the pool's limits left before the workload.
    headroom: ResourceList,
    /// What it counts against them.
    charge: ResourceList,
    /// The part of that which is not its pods', if its size is not known.
    overhead: ResourceList,
    guests: Vec<Guests>,
}

/// The pods of a set for which no room could be made.
pub struct Unplaced {
    /// How many they are.
    pub count: i64,
    /// A note for each pool that does not help, and a gap for whatever still might.
    pub findings: Vec<Finding>,
}

impl Relief {
    /// Whether the pods of `set` have any to preempt, or the cluster has an autoscaler.
    pub fn is_possible(snapshot: &Snapshot, autoscalers: &[Box<dyn Autoscaler>], set: &PodSet) -> bool {
        let pending = Pending { cluster: snapshot.cluster, pod: &set.pod, snapshot };
        preemption::may_preempt(snapshot, set) || autoscalers.iter().any(|it| !it.pools(&pending).is_empty())
    }

    /// Whether no pod is preempted, and no node is added.
    pub fn is_empty(&self) -> bool {
        self.victims.is_empty() && self.new_nodes.is_empty()
    }

    /// `snapshot`, which has no added nodes, without the victims and with the new nodes.
    pub fn applied_to<'a>(&self, snapshot: &Snapshot<'a>) -> Snapshot<'a> {
        let mut snapshot = snapshot.fork();
        snapshot.forget(self.victims.iter().map(|victim| victim.id));
        if !self.new_nodes.is_empty() {
            snapshot.add_nodes(&Vec::from_iter(self.new_nodes.iter().map(|node| node.object.clone())));
        }
        snapshot
    }

    /// Puts the pods of the set at `position` on `snapshot`, which has this relief applied: where there is room, else
    /// by preemption, else on new nodes.
    pub fn make_room(
        &mut self,
        snapshot: &mut Snapshot,
        autoscalers: &[Box<dyn Autoscaler>],
        (position, set): (usize, &PodSet),
    ) -> Unplaced {
        let (mut findings, wanted) = (Vec::new(), set.count.min(MOST_PODS));
        // No scheduler sees a pod that names its node.
        if !set.pod["spec"]["nodeName"].is_empty() {
            return Unplaced { count: set.count, findings };
        }
        let mut landed = room::fill(snapshot, set, wanted, &mut self.effort);
        let left = |landed: &[NodeId]| wanted - landed.len() as i64;
        let (preempted, mut possible) = preemption::anywhere(self, snapshot, set, left(&landed));
        landed.extend(preempted);
        if left(&landed) > 0 && !self.effort.is_spent() {
            landed.extend(scale_up::run(self, snapshot, autoscalers, (set, left(&landed)), &mut findings));
        }
        landed.iter().for_each(|node| possible.insert(*node));
        self.may_land(position, &possible);
        self.note_guests(snapshot, set, &landed);

        let count = set.count - landed.len() as i64;
        if count == 0 {
            findings.clear();
        } else if left(&landed) == 0 || self.effort.is_spent() || self.new_nodes.len() >= MOST_NODES {
            let message = format!(
                "podfate follows preemption and autoscalers for at most {MOST_PODS} pods and {MOST_NODES} new nodes, \
                 and for fewer if they keep each other off nodes"
            );
            findings = vec![Finding::gap(Id::PlacementUnknown, message).by("podfate").help("Check fewer replicas.")];
        }
        Unplaced { count, findings }
    }

    /// Preempts for the pods of a DaemonSet, each on its own node.
    pub fn make_room_on_each(&mut self, snapshot: &Snapshot, (position, set): (usize, &PodSet)) {
        let nodes = preemption::on_each(self, &mut self.applied_to(snapshot), set);
        self.may_land(position, &nodes);
    }

    /// Records which new nodes the pods of `set` have `landed` on.
    fn note_guests(&mut self, snapshot: &Snapshot, set: &PodSet, landed: &[NodeId]) {
        let (first, mut counts) =
            (snapshot.nodes().len().saturating_sub(self.new_nodes.len()), BTreeMap::<usize, i64>::new());
        landed.iter().filter_map(|node| node.checked_sub(first)).for_each(|new| *counts.entry(new).or_default() += 1);
        if counts.is_empty() {
            return;
        }
        let (pod, spec) = (&set.pod, &set.pod["spec"]);
        let pending = Pending { cluster: snapshot.cluster, pod, snapshot };
        let are_plain = pending.topology_keys().is_empty()
            && demand::host_ports(spec, snapshot.cluster.release()).is_empty()
            && !podfate_cluster::has_claims(pod);
        let each = pending.requests();
        for (new, count) in counts {
            let guests = Guests { pod: pod.clone(), each: each.clone(), count, are_plain };
            self.new_nodes.get_mut(new).into_iter().for_each(|node| node.guests.push(guests.clone()));
        }
    }

    fn may_land(&mut self, position: usize, nodes: &NodeSet) {
        let known = self.nodes.entry(position).or_default();
        *known = known.or(nodes);
    }
}
