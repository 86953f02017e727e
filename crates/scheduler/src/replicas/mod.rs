//! How many pods of a workload find a node.
//!
//! podfate does not score nodes, so one packing that works proves little. The answer is the fewest and the most pods
//! that land, over every order and every choice among the nodes that fit. Arithmetic settles most workloads in one pass
//! over the nodes; the rest are searched, within a limit.

mod attachment;
mod bounds;
mod crowding;
#[cfg(test)]
mod device_tests;
mod devices;
mod gangs;
pub(crate) mod group;
mod least;
mod packing;
mod search;
mod spread;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use podfate_cluster::PodSet;
use podfate_data::{Pointer, Text};
use podfate_finding::Id;

use self::group::Group;
pub use self::search::Budget;
use crate::attempt::Attempt;
use crate::capacity::total;
use crate::filter;
use crate::pods::PodId;
use crate::set::NodeSet;
use crate::snapshot::Snapshot;
use crate::term::Term;

/// How many of the pods land.
pub struct Fit<'a> {
    /// So many land in every order.
    pub least: i64,
    /// No order lands more.
    pub most: i64,
    /// What stops the others, unless all land in every order.
    pub limit: Option<Limit>,
    /// The cluster once no further pod fits: at its best if no order lands all, and else at its worst.
    pub packing: Option<Packing<'a>>,
}

/// What stops a further pod.
#[derive(Clone, Debug)]
pub struct Limit {
    /// The id for a finding.
    pub id: Id,
    /// The position of the pod's set.
    pub set: usize,
    /// The cause, as a clause.
    pub why: String,
    /// The pod's field that runs into it.
    pub path: Pointer,
}

/// A cluster with some of the pods on it.
pub struct Packing<'a> {
    /// The cluster.
    pub snapshot: Snapshot<'a>,
    /// The pods that are left, each with the position of its set.
    pub left: Vec<(usize, PodSet)>,
}

/// How many pods of `sets` land on `snapshot`. Unless `may_search`, the bounds may lie further apart than need be.
pub fn fit<'a>(snapshot: &Snapshot<'a>, sets: &[PodSet], may_search: bool) -> Fit<'a> {
    let groups = Group::all(snapshot, sets);
    let wanted = total(groups.iter().map(|group| group.count));
    let mut fit = bounds::of(&groups);
    gangs::narrow(&groups, &mut fit);
    devices::allow_for_luck(&groups, &mut fit);
    if fit.least < wanted {
        match &groups[..] {
            [only] if only.is_simple() => fit.packing = Some(packing::of(only, snapshot, fit.most < wanted)),
            _ if may_search => search::refine(snapshot, &groups, &mut fit, &mut Budget::default()),
            _ => {}
        }
    }
    attachment::confine(&groups, &mut fit);
    fit.limit.take_if(|_| fit.least >= wanted);
    fit
}

/// One step of a rollout: how many pods of `set` land in the luckiest order or in the unluckiest, and what stops the next.
/// The unluckiest is searched for only if arithmetic does not get beyond the pods that are `ready` already.
pub fn room_for(
    snapshot: &Snapshot,
    set: &PodSet,
    (ready, is_lucky): (i64, bool),
    budget: &mut Budget,
) -> (i64, Limit) {
    let groups = Group::all(snapshot, std::slice::from_ref(set));
    let mut found = bounds::of(&groups);
    devices::allow_for_luck(&groups, &mut found);
    let is_exact = groups.iter().all(Group::is_simple) || found.least == found.most;
    if !is_exact && (is_lucky || found.least <= ready) {
        search::refine(snapshot, &groups, &mut found, budget);
    }
    attachment::confine(&groups, &mut found);
    let room = if is_lucky { found.most } else { found.least };
    // What stops the unluckiest order early is not what stops the luckiest in the end.
    let next = (room <= ready && room < found.most).then(|| [PodSet { count: room + 1, ..set.clone() }]);
    let early = next.and_then(|next| fit(snapshot, &next, false).limit);
    // Something stops the next pod, even where no single rule is to blame.
    let (id, why) = (Id::ReplicasDoNotFit, "the old pods keep the next one off the nodes".into());
    (room, early.or(found.limit).unwrap_or(Limit { id, set: 0, why, path: "/spec".into() }))
}

/// How many pods of `set` each node holds, if none lands on any other.
pub fn room_by_node(snapshot: &Snapshot, set: &PodSet) -> Vec<i64> {
    let group = Group::all(snapshot, std::slice::from_ref(set)).pop();
    group.map_or_else(|| vec![0; snapshot.nodes().len()], |group| group.room)
}

/// The topology keys by which the pod's affinities and spreads span several nodes.
pub fn topology_keys(snapshot: &Snapshot, set: &PodSet) -> BTreeSet<Text> {
    let (pod, release) = (&set.pod, snapshot.cluster.release());
    let affinities = ["podAffinity", "podAntiAffinity"].into_iter().flat_map(|kind| Term::required(pod, kind, release));
    let wide = affinities.filter(|term| !snapshot.nodes().domains(&term.topology_key).are_single_nodes());
    wide.chain(Term::spreads(pod, release).into_iter().map(|(.., term)| term)).map(|term| term.topology_key).collect()
}

/// Whether a spread of the set's pods counts the pod `other`.
pub fn is_spread_with(snapshot: &Snapshot, set: &PodSet, other: PodId) -> bool {
    let mut selectors =
        Term::spreads(&set.pod, snapshot.cluster.release()).into_iter().filter_map(|(.., term)| term.selector);
    selectors.any(|selector| selector.matches(snapshot.pod(other).pod.labels()))
}

/// Whether the pods' affinity is to each other, so that the first to land chooses among several domains for all.
pub fn chooses_domain(snapshot: &Snapshot, set: &PodSet) -> bool {
    let attempt = filter::run(snapshot, set);
    let mut own = attempt.rules.iter().filter(|rule| rule.path == Term::path("podAffinity"));
    own.any(|rule| BTreeSet::from_iter(attempt.within_reach().iter().filter_map(|node| rule.domain_of[node])).len() > 1)
}

/// `snapshot` with as many pods of `set` on it as fit, in one order that the filters allow.
pub fn pack<'a>(snapshot: &Snapshot<'a>, set: &PodSet) -> Snapshot<'a> {
    let groups = Group::all(snapshot, std::slice::from_ref(set));
    groups.first().map_or_else(|| snapshot.fork(), |group| packing::of(group, snapshot, true).snapshot)
}

/// A node that fits holds one pod, so a workload with no more pods than that has room, unless they keep each other off.
pub(crate) fn surely_held(attempt: &Attempt, fitting: &NodeSet) -> i64 {
    let spec = attempt.spec();
    let is_held = |name| attempt.snapshot.claim_users(&attempt.namespace.name, name).next().is_some();
    let interacts =
        ["podAffinity", "podAntiAffinity"].iter().any(|kind| spec["affinity"][*kind].has(crate::term::REQUIRED))
            || spec["topologySpreadConstraints"].items().iter().any(|it| it["whenUnsatisfiable"] == "DoNotSchedule")
            || attempt.is_irregular
            || !attempt.rules.is_empty()
            || attempt.ties.iter().any(|(.., is_private)| !is_private);
    let held = match fitting.len() {
        _ if attempt.ties.iter().any(|(_, name, ..)| is_held(name)) => 0,
        nodes if interacts => nodes.min(1) as i64,
        nodes => nodes as i64,
    };
    held.min(devices::surely_served(attempt, fitting))
}
