//! One placement of a group's pods that every filter allows.

use super::Packing;
use super::group::Group;
use crate::capacity::{Rule, Shape, total};
use crate::filter;
use crate::nodes::NodeId;
use crate::snapshot::Snapshot;

/// Bounds the memory of a packing, where a node claims room for billions. Kubelets run 110 pods by default.
const MOST_ON_A_NODE: i64 = 1000;

/// Places pods until all have landed or none fits. For `is_lucky`, see [`Rule::shares`].
pub(super) fn of<'s>(group: &Group, snapshot: &Snapshot<'s>, is_lucky: bool) -> Packing<'s> {
    let rule = group.rules.first();
    let shares = rule.map_or(vec![i64::MAX], |rule| rule.shares(rule.by_domain(&group.room), is_lucky));
    // The shares of a spread are even only once they are all taken.
    let is_uneven = rule.is_some_and(|rule| matches!(rule.shape, Shape::Spread { .. }))
        && total(shares.iter().copied()) > group.count;
    let mut snapshot = snapshot.fork();
    let left = match group.is_simple() && !is_uneven {
        true => node_by_node(group, &mut snapshot, shares),
        false => pod_by_pod(group, &mut snapshot),
    };
    Packing { snapshot, left: Vec::from_iter(group.rest(left)) }
}

/// Fills the nodes in their order, up to the `shares` of the only rule. Returns how many pods are left.
fn node_by_node(group: &Group, snapshot: &mut Snapshot, mut shares: Vec<i64>) -> i64 {
    let (rule, incoming, mut left) = (group.rules.first(), group.attempt.incoming(), group.count);
    for node in group.usable.iter() {
        let share = &mut shares[rule.map_or(0, |rule| entry(rule, node))];
        let here = group.room[node].min(*share).min(left);
        (0..here.min(MOST_ON_A_NODE)).for_each(|_| snapshot.assume(&incoming, node));
        (*share, left) = (*share - here, left - here);
    }
    left
}

/// Puts each pod where its rules leave most room, the narrowest first. Returns how many pods are left.
fn pod_by_pod(group: &Group, snapshot: &mut Snapshot) -> i64 {
    let mut room: Vec<_> = group.room.iter().map(|room| MOST_ON_A_NODE.min(*room)).collect();
    let mut tallies: Vec<_> = group.rules.iter().map(|rule| Tally::of(rule, &group.room)).collect();
    tallies.sort_by_key(|tally| (!matches!(tally.rule.shape, Shape::Together), std::cmp::Reverse(tally.rule.domains)));
    let incoming = group.attempt.incoming();
    for placed in 0..group.count {
        let fitting = group.attempt.is_irregular.then(|| filter::run(snapshot, group.set).fitting());
        let ceilings: Vec<_> = tallies.iter().map(Tally::ceiling).collect();
        let is_allowed = |node: &NodeId| {
            room[*node] > 0 && tallies.iter().zip(&ceilings).all(|(tally, ceiling)| tally.at(*node) < *ceiling)
        };
        let load = |node: NodeId| tallies.iter().map(move |tally| tally.at(node));
        let allowed = fitting.as_ref().unwrap_or(&group.usable).iter().filter(is_allowed);
        let Some(node) = allowed.min_by(|a, b| load(*a).cmp(load(*b))) else { return group.count - placed };
        snapshot.assume(&incoming, node);
        room[node] -= 1;
        tallies.iter_mut().for_each(|tally| tally.add(node));
    }
    0
}

/// The node's entry of [`Rule::by_domain`].
fn entry(rule: &Rule, node: NodeId) -> usize {
    rule.domain_of[node].unwrap_or(rule.domains)
}

/// Where a rule stands as pods land.
struct Tally<'r> {
    rule: &'r Rule,
    /// For a spread, the pods in each domain. For any other rule, how far each is over its share: below zero, it has room.
    pods: Vec<i64>,
}

impl<'r> Tally<'r> {
    fn of(rule: &'r Rule, room: &[i64]) -> Tally<'r> {
        let pods = match &rule.shape {
            Shape::Spread { counts, .. } => counts.iter().map(|pods| pods.unwrap_or(0)).chain([0]).collect(),
            Shape::Caps(caps) => caps.iter().map(|cap| -cap).chain([-i64::MAX]).collect(),
            Shape::Together => rule.by_domain(room).iter().take(rule.domains).map(|room| -room).chain([0]).collect(),
        };
        Tally { rule, pods }
    }

    fn add(&mut self, node: NodeId) {
        let (own, pods) = (entry(self.rule, node), self.at(node));
        if matches!(self.rule.shape, Shape::Together) {
            self.pods.fill(0);
        }
        self.pods[own] = pods + 1;
    }

    fn at(&self, node: NodeId) -> i64 {
        self.pods[entry(self.rule, node)]
    }

    /// A domain takes a further pod while it is below this.
    fn ceiling(&self) -> i64 {
        let Shape::Spread { counts, max_skew, lacks_domains } = &self.rule.shape else { return 0 };
        let pods = counts.iter().zip(&self.pods).filter_map(|(takes_part, pods)| takes_part.map(|_| *pods));
        pods.min().filter(|_| !lacks_domains).unwrap_or(0).saturating_add(*max_skew)
    }
}
