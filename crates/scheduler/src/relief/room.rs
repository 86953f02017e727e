//! Places identical pods one after another. Where a pod affects only its own node, arithmetic replaces the filters.

use podfate_cluster::PodSet;
use podfate_data::Text;

use crate::attempt::Attempt;
use crate::capacity::{Rule, Shape};
use crate::nodes::NodeId;
use crate::pods::PodInfo;
use crate::snapshot::Snapshot;
use crate::term::Term;
use crate::{demand, filter};

/// The work after which podfate gives up, counted in nodes and pods examined: a few seconds.
const MOST_EFFORT: usize = 200_000_000;

/// The work that was done for one workload.
#[derive(Clone, Copy, Default)]
pub(super) struct Effort(usize);

impl Effort {
    pub(super) fn is_spent(self) -> bool {
        self.0 > MOST_EFFORT
    }

    pub(super) fn add(&mut self, looks: usize) {
        self.0 += looks;
    }

    /// Runs the filters.
    pub(super) fn attempt<'a>(&mut self, snapshot: &'a Snapshot<'a>, set: &'a PodSet) -> Attempt<'a> {
        self.add(400 + 2 * snapshot.nodes().len() + 5 * snapshot.assumed_pods().len());
        let attempt = filter::run(snapshot, set);
        self.add(attempt.devices.as_ref().map_or(0, |devices| devices.work));
        attempt
    }
}

/// What each node has left of one thing, and what a pod takes of it.
struct Column {
    free: Vec<i64>,
    each: i64,
}

/// What the nodes have left for one sort of pod.
pub(super) struct Room {
    resources: Vec<(Text, Column)>,
    /// Host ports, and limits on the pods of a node.
    others: Vec<Column>,
    /// Whether the columns capture every effect of a pod that lands or leaves.
    pub(super) is_exact: bool,
}

impl Room {
    pub(super) fn of(attempt: &Attempt) -> Room {
        let (nodes, pod, release) = (attempt.nodes, attempt.pod, attempt.release());
        let resource = |(resource, each): (Text, i64)| {
            let mut free = attempt.snapshot.free(&resource);
            nodes.all.without(&nodes.sized).iter().for_each(|node| free[node] = i64::MAX);
            (resource, Column { free, each })
        };
        let cap = |rule: &Rule| match &rule.shape {
            Shape::Caps(caps) if rule.is_per_node() => {
                let free = rule.domain_of.iter().map(|domain| domain.map_or(i64::MAX, |domain| caps[domain]));
                Some(Column { free: free.collect(), each: 1 })
            }
            _ => None,
        };
        let mut others: Vec<_> = attempt.rules.iter().filter_map(cap).collect();
        let is_local = |term: &Term| nodes.domains(&term.topology_key).are_single_nodes();
        let is_exact = others.len() == attempt.rules.len()
            && !attempt.is_irregular
            && attempt.devices.is_none()
            && attempt.needs.iter().all(|need| !need.path.is_within(&"/spec/volumes".into()))
            && Term::spreads(pod, release).is_empty()
            && Term::required(pod, "podAffinity", release).is_empty()
            && Term::required(pod, "podAntiAffinity", release).iter().all(is_local);
        others.extend(attempt.needs.iter().map(|need| Column { free: need.free.clone(), each: need.each }));
        if !demand::host_ports(attempt.spec(), release).is_empty() {
            others.push(Column { free: vec![1; nodes.len()], each: 1 });
        }
        Room { resources: demand::counts(pod, release).into_iter().map(resource).collect(), others, is_exact }
    }

    /// How many of the pods a node that fits one holds, at most.
    pub(super) fn on(&self, node: NodeId) -> i64 {
        let columns = self.resources.iter().map(|(_, column)| column).chain(&self.others);
        columns.map(|column| column.free[node] / column.each.max(1)).min().unwrap_or(1).max(1)
    }

    /// Whether a node lacks something other than resources for a further pod.
    pub(super) fn is_closed(&self, node: NodeId) -> bool {
        self.others.iter().any(|column| column.free[node] < column.each)
    }

    /// What a node has left of each resource with one more pod on it. A negative figure is a shortage.
    pub(super) fn spare(&self, node: NodeId) -> Vec<i64> {
        self.resources.iter().map(|(_, column)| column.free[node].saturating_sub(column.each)).collect()
    }

    /// What another pod holds of the same resources.
    pub(super) fn held_by<'a>(&'a self, other: &'a PodInfo) -> impl Iterator<Item = i64> {
        self.resources.iter().map(|(resource, _)| other.request(resource))
    }

    pub(super) fn release(&mut self, other: &PodInfo) {
        for (resource, column) in &mut self.resources {
            column.free[other.node] = column.free[other.node].saturating_add(other.request(resource));
        }
    }

    pub(super) fn take(&mut self, node: NodeId) {
        for column in self.resources.iter_mut().map(|(_, column)| column).chain(&mut self.others) {
            column.free[node] = column.free[node].saturating_sub(column.each);
        }
    }
}

/// Puts up to `count` pods on the first nodes that fit, and returns the node of each.
pub(super) fn fill(snapshot: &mut Snapshot, set: &PodSet, count: i64, effort: &mut Effort) -> Vec<NodeId> {
    let attempt = effort.attempt(snapshot, set);
    let (room, fitting, incoming) = (Room::of(&attempt), attempt.fitting(), attempt.incoming());
    let count = usize::try_from(count).unwrap_or(0);
    if room.is_exact {
        let places = fitting.iter().flat_map(|node| (0..room.on(node)).map(move |_| node));
        let landed: Vec<_> = places.take(count).collect();
        landed.iter().for_each(|node| snapshot.assume(&incoming, *node));
        return landed;
    }
    let (mut landed, mut next) = (Vec::new(), fitting.iter().next());
    while let Some(node) = next.filter(|_| landed.len() < count && !effort.is_spent()) {
        snapshot.assume(&incoming, node);
        landed.push(node);
        next = effort.attempt(snapshot, set).fitting().iter().next();
    }
    landed
}
