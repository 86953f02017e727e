//! Bounds that need only the sums of what the earlier pods take.

use podfate_finding::Id;

use super::footprint::PodShape;
use super::{Neighbours, Pool, Room};
use crate::capacity::{Need, Rule, total};
use crate::nodes::NodeId;
use crate::replicas::Limit;

/// The pods that may take room from one shape.
struct Rivals<'r> {
    neighbours: &'r Neighbours<'r>,
    shape: &'r PodShape,
    pods: i64,
    /// What they take in all of each of the shape's needs.
    takes: Vec<i64>,
    /// For each need, an amount that divides what any of them or the shape itself takes.
    grains: Vec<i64>,
    /// The sum of their dominant shares.
    share: f64,
}

fn limit(need: &Need) -> Limit {
    Limit { id: Id::ReplicasDoNotFit, set: 0, why: need.why.clone(), path: need.path.clone() }
}

/// Each size in which the pods of `pools` take `need`, with their number.
fn sizes<'p>(pools: &'p [&Pool], need: &'p Need) -> impl Iterator<Item = (i64, i64)> {
    pools.iter().filter_map(|pool| pool.takes.get(&need.name)).flatten().map(|(each, pods)| (*each, *pods))
}

fn demand(pools: &[&Pool], need: &Need) -> i64 {
    total(sizes(pools, need).map(|(each, pods)| each.saturating_mul(pods)))
}

fn common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

/// How much of `need` others must take on `node`, in multiples of `grain`, to leave too little for one pod.
fn cost_to_fill(need: &Need, node: NodeId, pinned: i64, grain: i64) -> i64 {
    let spare = need.free[node].saturating_sub(pinned).saturating_sub(need.each);
    (spare / grain).saturating_add(1).saturating_mul(grain)
}

/// A DaemonSet's pod needs room on each of its nodes.
pub(super) fn of_daemon(neighbours: &Neighbours, shape: &PodShape) -> Room {
    let lacks = |need: &&Need| {
        let pinned = neighbours.pinned.on(&need.name);
        shape.nodes.iter().any(|node| need.room(node, pinned(node)) == 0)
    };
    shape.needs.iter().find(lacks).map_or(Room::Enough, |need| Room::Lacking(limit(need)))
}

/// How many fewer pods of `shape` its nodes hold at worst, for the earlier pods that can land in any domain.
pub(super) fn places_lost(neighbours: &Neighbours, shape: &PodShape) -> i64 {
    let is_stray = |pool: &&Pool| !pool.has_domains && pool.nodes.intersects(&shape.nodes);
    let pools: Vec<_> = neighbours.pools.iter().filter(is_stray).collect();
    let pinned = |need: &Need, node| neighbours.pinned.on(&need.name)(node).max(0);
    let rooms = Vec::from_iter(shape.nodes.iter().map(|node| {
        let room = |taken: &dyn Fn(&Need) -> i64| shape.needs.iter().map(|need| need.room(node, taken(need))).min();
        (node, room(&|_| 0).unwrap_or(0), room(&|need| pinned(need, node)).unwrap_or(0))
    }));
    let through = |need: &Need| {
        let all = demand(&pools, need);
        let is_scarce =
            rooms.iter().any(|(node, _, room)| need.room(*node, all.saturating_add(pinned(need, *node))) < *room);
        let places = |(each, pods): (i64, i64)| ((each - 1) / need.each.max(1) + 1).saturating_mul(pods);
        if is_scarce { total(sizes(&pools, need).map(places)) } else { 0 }
    };
    total(rooms.iter().map(|(_, alone, left)| alone - left).chain(shape.needs.iter().map(through)))
}

/// Whether `shape`, one of a workload's `shapes` that fit alone, lands wherever the pods of `pools` have.
pub(super) fn surely_fits(neighbours: &Neighbours, pools: &[&Pool], shapes: &[PodShape], shape: &PodShape) -> bool {
    let pools: Vec<_> = pools.iter().copied().filter(|pool| pool.nodes.intersects(&shape.nodes)).collect();
    let (has_devices, has_volumes) = (shape.incoming.devices.is_some(), !shape.incoming.volumes.is_empty());
    if pools.iter().any(|pool| pool.has_devices && has_devices || pool.has_volumes && has_volumes) {
        return false;
    }
    let siblings = || shapes.iter().filter(|other| !std::ptr::eq(*other, shape));
    let takes = shape.needs.iter().map(|need| {
        let of_sibling = |other: &PodShape| {
            let each = other.shared_needs().iter().find(|it| it.name == need.name).map_or(0, |it| it.each);
            each.saturating_mul(other.set.count)
        };
        demand(&pools, need).saturating_add(total(siblings().map(of_sibling)))
    });
    let pods = total(pools.iter().map(|pool| pool.pods).chain(siblings().map(|other| other.set.count)));
    let grains = shape.needs.iter().map(|need| {
        let of_siblings =
            siblings().flat_map(PodShape::shared_needs).filter(|it| it.name == need.name).map(|it| it.each);
        sizes(&pools, need).map(|(each, _)| each).chain(of_siblings).fold(need.each, common_divisor).max(1)
    });
    let of_siblings = siblings().map(|other| neighbours.dominant_share(other) * other.set.count as f64);
    let share = pools.iter().map(|pool| pool.share).chain(of_siblings).sum();
    let rivals = Rivals { neighbours, shape, pods, takes: takes.collect(), grains: grains.collect(), share };
    let nodes: Vec<_> = shape.nodes.iter().collect();
    if rivals.leave_all(&nodes) {
        return true;
    }
    if !shape.is_regular {
        return false;
    }
    // A rule over single nodes is met where each pod has a node to itself, and any other where each domain holds all.
    let rules = if shape.needed > 1 { &shape.rules[..] } else { &[] };
    let is_spread_over_nodes = |rule: &Rule| rule.is_per_node() && rule.is_spread();
    let are_apart = rules.iter().any(is_spread_over_nodes);
    let holds_in_each_domain = |rule: &Rule| {
        let mut domains = vec![Vec::new(); rule.domains + 1];
        nodes.iter().for_each(|node| domains[rule.domain_of[*node].unwrap_or(rule.domains)].push(*node));
        domains.iter().all(|nodes| nodes.is_empty() || rivals.leave_room(nodes, are_apart))
    };
    rivals.leave_room(&nodes, are_apart)
        && rules.iter().filter(|it| !is_spread_over_nodes(it)).all(holds_in_each_domain)
}

impl Rivals<'_> {
    /// Whether each of `nodes` holds as many of the pods as it does alone, even with all rivals on it.
    fn leave_all(&self, nodes: &[NodeId]) -> bool {
        let needs = &self.shape.needs;
        let pinned: Vec<_> = needs.iter().map(|need| self.neighbours.pinned.on(&need.name)).collect();
        nodes.iter().all(|node| {
            let alone = needs.iter().map(|need| need.room(*node, 0)).fold(self.shape.set.count, i64::min);
            let mut rooms = needs.iter().zip(&self.takes).zip(&pinned);
            rooms.all(|((need, takes), pinned)| need.room(*node, takes.saturating_add(pinned(*node))) >= alone)
        })
    }

    /// Whether the last pod finds one of `nodes`. It does unless the rivals and its own replicas fill them all, each
    /// node in one need or another; they fill most by starting with those that have least to spare.
    fn leave_room(&self, nodes: &[NodeId], are_apart: bool) -> bool {
        let (needs, before) = (&self.shape.needs, self.shape.needed - 1);
        let pinned: Vec<_> = needs.iter().map(|need| self.neighbours.pinned.on(&need.name)).collect();
        let fits = |node: &NodeId| needs.iter().zip(&pinned).all(|(need, pinned)| need.room(*node, pinned(*node)) > 0);
        let open: Vec<_> = nodes.iter().copied().filter(fits).collect();
        if open.len() as i64 > self.pods.saturating_add(before) {
            return true;
        }
        let (mut filled, mut is_at_risk) = (if are_apart { before } else { 0 }, vec![are_apart; open.len()]);
        for (((need, takes), pinned), grain) in needs.iter().zip(&self.takes).zip(&pinned).zip(&self.grains) {
            let mut budget = takes.saturating_add(if are_apart { 0 } else { need.each.saturating_mul(before) });
            let mut costs = Vec::new();
            for (node, is_at_risk) in open.iter().zip(&mut is_at_risk).filter(|(node, _)| need.free[**node] < i64::MAX)
            {
                let cost = cost_to_fill(need, *node, pinned(*node), *grain);
                *is_at_risk |= cost <= budget;
                costs.extend((cost <= budget).then_some(cost));
            }
            costs.sort_unstable();
            let is_paid = |cost: &&i64| {
                budget = budget.saturating_sub(**cost);
                budget >= 0
            };
            filled = filled.saturating_add(costs.iter().take_while(is_paid).count() as i64);
        }
        filled < open.len() as i64 || is_at_risk.contains(&false) || self.leave_room_by_shares(&open, are_apart)
    }

    /// The same for the `open` nodes, where a pod counts only once: it fills a node by no more than its dominant share.
    fn leave_room_by_shares(&self, open: &[NodeId], mut are_apart: bool) -> bool {
        let (neighbours, before, mut scaled) = (self.neighbours, self.shape.needed - 1, Vec::new());
        for ((need, takes), grain) in self.shape.needs.iter().zip(&self.takes).zip(&self.grains) {
            match neighbours.scale_of(need) {
                Some(scale) => scaled.push((need, scale, *grain, neighbours.pinned.on(&need.name))),
                None if *takes > 0 => return false,
                // Only its own replicas take this, and each fills at most one node.
                None => are_apart = true,
            }
        }
        let cost = |node: &NodeId| {
            let costs = scaled
                .iter()
                .map(|(need, scale, grain, pinned)| cost_to_fill(need, *node, pinned(*node), *grain) as f64 / scale);
            costs.fold(f64::INFINITY, f64::min)
        };
        let mut costs: Vec<_> = open.iter().map(cost).collect();
        costs.sort_unstable_by(f64::total_cmp);
        let own = if are_apart { 0.0 } else { neighbours.dominant_share(self.shape) * before as f64 };
        // The margin covers rounding.
        let mut budget = (self.share + own) * (1.0 + 1e-9);
        let is_paid = |cost: &&f64| {
            budget -= **cost;
            budget >= 0.0
        };
        let filled = costs.iter().take_while(is_paid).count() as i64;
        filled.saturating_add(if are_apart { before } else { 0 }) < open.len() as i64
    }
}

/// The need of which all nodes together have too little for `shape` and the pods of `pools`, if there is one.
pub(super) fn never_fits(neighbours: &Neighbours, pools: &[&Pool], shape: &PodShape) -> Option<Limit> {
    let nodes = if neighbours.has_freed { &shape.reach } else { &shape.nodes };
    let confined: Vec<_> = pools.iter().copied().filter(|pool| pool.nodes.without(nodes).is_empty()).collect();
    let lacks = |need: &&Need| {
        let pinned = neighbours.pinned.on(&need.name);
        let left = |node: NodeId| match need.free[node] {
            i64::MAX => i64::MAX,
            free => free.saturating_sub(pinned(node)).max(0),
        };
        // A pod that is at least as large takes the place of one or more of these.
        let displaced =
            total(sizes(&confined, need).map(|(each, pods)| (each / need.each.max(1)).saturating_mul(pods)));
        let places = total(nodes.iter().map(|node| need.room(node, pinned(node))));
        let asked = demand(&confined, need).saturating_add(need.each.saturating_mul(shape.needed));
        places < displaced.saturating_add(shape.needed) || total(nodes.iter().map(left)) < asked
    };
    shape.shared_needs().iter().find(lacks).map(limit)
}
