//! What the nodes that autoscalers add for several workloads take of their pools' limits. A later workload's pods first
//! use the room that is left on the earlier ones' nodes.

use std::collections::HashMap;
use std::sync::Arc;

use podfate_cluster::PoolUse;
use podfate_data::resources::{self, ResourceList};
use podfate_data::{Quantity, Selector, Text, Value};

use super::NewNode;
use crate::nodes::untolerated;

/// The room of at most so many nodes is kept apart, which bounds the work for each workload.
const MOST_SPARES: usize = 32;

/// Identical pods on one new node.
#[derive(Clone, Debug)]
pub(super) struct Guests {
    pub(super) pod: Value,
    pub(super) each: ResourceList,
    pub(super) count: i64,
    /// Whether nothing but their requests decides which pods can share a node with them.
    pub(super) are_plain: bool,
}

/// What a new node has left.
#[derive(Clone)]
struct Spare {
    template: Value,
    free: ResourceList,
    has_plain_guests: bool,
}

/// The new nodes so far.
#[derive(Clone, Default)]
pub struct Growth {
    spent: Arc<PoolUse>,
    /// The part of that which was counted for each workload, though they might share nodes of unknown size.
    doubtful: PoolUse,
    spares: Vec<Spare>,
    /// The sum of what is left on the nodes of which it is not known how full each is.
    scattered: ResourceList,
}

fn less(list: &mut ResourceList, each: &ResourceList, count: i64) {
    for (resource, amount) in each {
        list.entry(resource.clone()).and_modify(|left| *left = (*left - amount.times(count)).max(Quantity::ZERO));
    }
}

fn holds(free: &ResourceList, each: &ResourceList) -> i64 {
    let room = |(resource, amount): (&Text, &Quantity)| {
        free.get(resource).map_or(0, |left| left.nanos()).checked_div(amount.nanos())
    };
    each.iter().filter_map(room).min().map_or(0, |room| room.try_into().unwrap_or(i64::MAX))
}

impl Spare {
    /// How many of the pods it takes at most.
    fn room_for(&self, guests: &Guests) -> i64 {
        let spec = &guests.pod["spec"];
        let repels = |taint: &Value| taint["effect"] != "PreferNoSchedule" && untolerated(spec, taint);
        let suits = || {
            !self.template["spec"]["taints"].items().iter().any(repels)
                && Selector::from_labels(&spec["nodeSelector"]).matches(self.template.labels())
        };
        Some(holds(&self.free, &guests.each)).filter(|room| *room > 0 && suits()).unwrap_or(0)
    }
}

impl Growth {
    /// What the nodes count against their pools' limits.
    pub fn spent(&self) -> Arc<PoolUse> {
        self.spent.clone()
    }

    /// The same with the pods of one workload, which by itself needs `nodes`.
    #[must_use]
    pub fn with(&self, nodes: &[NewNode]) -> Growth {
        let (mut growth, mut added) = (self.clone(), Vec::new());
        // The last node is the emptiest, and so the first that is not needed.
        for node in nodes.iter().rev() {
            let mut free = resources::list(&node.object["status"]["allocatable"]);
            let (mut is_needed, mut is_known) = (node.guests.is_empty(), true);
            for guests in &node.guests {
                let (moved, is_sure) = growth.move_to_spares(node, guests);
                less(&mut free, &guests.each, guests.count - moved);
                (is_needed, is_known) = (is_needed || moved < guests.count, is_known && is_sure);
            }
            if !is_needed {
                continue;
            }
            let pool = (node.autoscaler, node.pool.clone());
            resources::add(growth.doubtful.entry(pool.clone()).or_default(), &node.overhead);
            resources::add(Arc::make_mut(&mut growth.spent).entry(pool).or_default(), &node.charge);
            let has_plain_guests = node.guests.iter().all(|guests| guests.are_plain);
            match is_known {
                true => added.push(Spare { template: node.template.clone(), free, has_plain_guests }),
                false => resources::add(&mut growth.scattered, &free),
            }
        }
        growth.spares.extend(added.into_iter().rev());
        let surplus = growth.spares.len().saturating_sub(MOST_SPARES);
        growth.spares.drain(..surplus).for_each(|spare| resources::add(&mut growth.scattered, &spare.free));
        growth
    }

    /// Returns how many of the `guests` of `node` surely find room on earlier nodes, and whether no more may.
    fn move_to_spares(&mut self, node: &NewNode, guests: &Guests) -> (i64, bool) {
        let mut roomy: Vec<_> = self.spares.extract_if(.., |spare| spare.room_for(guests) > 0).collect();
        // The filters have passed them on a node of this template.
        let is_alike = |spare: &Spare| guests.are_plain && spare.has_plain_guests && spare.template == node.template;
        let (is_sure, mut left) = (roomy.iter().all(is_alike), guests.count);
        for spare in roomy.iter_mut().filter(|spare| is_alike(spare)) {
            let here = spare.room_for(guests).min(left);
            less(&mut spare.free, &guests.each, here);
            left -= here;
        }
        let had_choice = roomy.len() > 1 && roomy.iter().any(|spare| spare.room_for(guests) > 0);
        if is_sure && !had_choice {
            self.spares.append(&mut roomy);
        }
        roomy.iter().for_each(|spare| resources::add(&mut self.scattered, &spare.free));
        (guests.count - left, is_sure && holds(&self.scattered, &guests.each) == 0 || left == 0)
    }

    /// The first of `nodes`, which were worked out with all of the limits left, whose pool is beyond a limit.
    pub fn overdrawn<'n>(&self, nodes: &'n [NewNode]) -> Option<&'n NewNode> {
        nodes.iter().find(|node| self.is_over(node, &HashMap::new()))
    }

    fn is_over(&self, node: &NewNode, spared: &PoolUse) -> bool {
        let pool = (node.autoscaler, node.pool.clone());
        node.headroom.iter().any(|(resource, left)| {
            let of = |all: &PoolUse| all.get(&pool).and_then(|list| list.get(resource)).copied();
            of(&self.spent).is_some_and(|spent| spent - of(spared).unwrap_or_default() > *left)
        })
    }

    /// Whether a workload that by itself needs `nodes` may yet get by, if the limits leave no further node for `pending`
    /// of its pods.
    pub fn may_hold(&self, nodes: &[NewNode], pending: i64) -> bool {
        let mut sorts: Vec<&Guests> = Vec::new();
        for guests in nodes.iter().flat_map(|node| &node.guests) {
            if sorts.iter().all(|known| known.pod != guests.pod) {
                sorts.push(guests);
            }
        }
        let rooms = sorts.into_iter().flat_map(|guests| {
            self.spares.iter().map(|spare| spare.room_for(guests)).chain([holds(&self.scattered, &guests.each)])
        });
        if rooms.fold(0, i64::saturating_add) >= pending {
            return true;
        }
        let after = self.with(nodes);
        nodes.iter().all(|node| !after.is_over(node, &self.doubtful))
    }
}
