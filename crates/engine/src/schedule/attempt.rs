//! One pod against every node.

use std::collections::BTreeSet;

use podfate_data::{Pointer, Release, Text, Value};

use super::nodes::Nodes;
use super::obstacle::{Cause, Halt, Obstacle};
use super::residents::{Resident, Residents};
use super::set::NodeSet;
use super::term::Namespace;
use super::{Index, Request, filter};
use crate::{Cluster, Finding};

/// The filters' findings. Unlike the scheduler, every filter is asked about every node.
pub(super) struct Attempt<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) nodes: &'a Nodes,
    pub(super) residents: &'a Residents,
    pub(super) pod: &'a Value,
    pub(super) namespace: Namespace,
    /// The claims that the pod's controller has just made.
    pub(super) claims: &'a [Value],
    /// The residents that do not count, in order.
    left_out: Vec<usize>,
    /// In the scheduler's order.
    pub(super) obstacles: Vec<Obstacle>,
    /// In the scheduler's order; it reports the first.
    pub(super) halts: Vec<Halt>,
    /// The only nodes that some of the scheduler's plugins let it look at.
    pub(super) shortlists: Vec<Shortlist>,
    pub(super) spreads: Vec<filter::Spread<'a>>,
    /// What had to be assumed.
    pub(super) notes: Vec<Finding>,
}

/// The nodes that a plugin names in advance. They need not exist.
pub(super) struct Shortlist {
    pub(super) plugin: &'static str,
    pub(super) names: BTreeSet<Text>,
}

impl<'a> Attempt<'a> {
    pub(super) fn run(cluster: &'a Cluster, index: &'a Index, request: &Request<'a>, pod: &'a Value) -> Attempt<'a> {
        let mut left_out: Vec<usize> = request.leave_out.iter().flat_map(|key| index.residents.of(key)).collect();
        left_out.sort_unstable();
        left_out.dedup();
        let mut attempt = Attempt {
            cluster,
            nodes: &index.nodes,
            residents: &index.residents,
            pod,
            namespace: Namespace::of(cluster, pod.namespace()),
            claims: request.claims,
            left_out,
            obstacles: Vec::new(),
            halts: Vec::new(),
            shortlists: Vec::new(),
            spreads: Vec::new(),
            notes: Vec::new(),
        };
        filter::run_all(&mut attempt, index);
        attempt
    }

    pub(super) fn spec(&self) -> &'a Value {
        &self.pod["spec"]
    }

    pub(super) fn release(&self) -> &'a Release {
        self.cluster.release()
    }

    pub(super) fn counts(&self, resident: usize) -> bool {
        self.left_out.binary_search(&resident).is_err()
    }

    /// Those of `ids` that count.
    pub(super) fn present(&self, ids: &[usize]) -> impl Iterator<Item = &'a Resident> {
        ids.iter().filter(|id| self.counts(**id)).map(|id| &self.residents.all[*id])
    }

    /// What each node has left of a resource.
    pub(super) fn free(&self, resource: &str) -> Vec<i64> {
        let mut free = self.residents.free.get(resource).cloned().unwrap_or_else(|| vec![0; self.nodes.len()]);
        for resident in self.left_out.iter().map(|id| &self.residents.all[*id]) {
            free[resident.node] = free[resident.node].saturating_add(resident.request(resource));
        }
        free
    }

    pub(super) fn rule_out(&mut self, nodes: NodeSet, path: impl Into<Pointer>, cause: Cause) {
        if !nodes.is_empty() {
            self.obstacles.push(Obstacle { cause, nodes, path: path.into() });
        }
    }

    /// The nodes that no obstacle for which `matters` holds rules out.
    pub(super) fn clear_of(&self, matters: impl Fn(&Cause) -> bool) -> NodeSet {
        let obstacles = self.obstacles.iter().filter(|obstacle| matters(&obstacle.cause));
        obstacles.fold(self.nodes.all.clone(), |nodes, obstacle| nodes.without(&obstacle.nodes))
    }

    /// The nodes that would fit if other pods left.
    pub(super) fn within_reach(&self) -> NodeSet {
        self.obstacles.iter().fold(self.nodes.all.clone(), |nodes, obstacle| match &obstacle.cause {
            Cause::Short { resource, wanted } => {
                nodes.without(&obstacle.nodes.filter(self.residents.too_small_for(resource, *wanted)))
            }
            cause if cause.yields_to_eviction() => nodes,
            _ => nodes.without(&obstacle.nodes),
        })
    }

    /// The names that are on every shortlist, if there is one.
    pub(super) fn shortlist(&self) -> Option<BTreeSet<Text>> {
        self.shortlists.iter().map(|list| list.names.clone()).reduce(|a, b| &a & &b)
    }

    /// The nodes that the scheduler looks at.
    pub(super) fn considered(&self) -> NodeSet {
        self.shortlist()
            .map_or_else(|| self.nodes.all.clone(), |names| self.nodes.named(names.iter().map(Text::as_str)))
    }

    /// A shortlisted node that does not exist, on which older schedulers give up.
    pub(super) fn fatally_absent_node(&self) -> Option<Text> {
        let names = self.shortlist().filter(|_| self.release().before(30))?;
        names.into_iter().find(|name| self.nodes.position(name).is_none())
    }

    /// The nodes that fit.
    pub(super) fn fitting(&self) -> NodeSet {
        if !self.halts.is_empty() || self.fatally_absent_node().is_some() {
            return self.nodes.none();
        }
        self.clear_of(|_| true).and(&self.considered())
    }

    /// The obstacles that rule out one of `nodes`.
    pub(super) fn against(&self, nodes: &NodeSet) -> impl Iterator<Item = &Obstacle> {
        self.obstacles.iter().filter(|obstacle| obstacle.nodes.intersects(nodes))
    }
}
