//! Preemption under Fair Sharing: from the queue that borrows the largest share, while that is fair
//! (`fairPreemptions`, pkg/scheduler/preemption).

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap, VecDeque};

use podfate_data::{Quantity, Text, Value};

use super::ledger::Ledger;
use super::preemption::{Preemptor, rank};
use super::tree::{HolderId, NodeId};

/// The largest fraction that a node borrows of a resource that can be lent to it, divided by its weight.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Share {
    /// A borrower of weight zero has a larger share than any other.
    is_weightless: bool,
    fraction: f64,
}

/// The share of `node`, if it borrows (`dominantResourceShare`, pkg/cache/scheduler).
fn share(ledger: &Ledger, node: NodeId) -> Option<Share> {
    let tree = ledger.tree;
    let (parent, root) = (tree.nodes[node].parent?, tree.path(node).last()?);
    let mut by_resource = HashMap::<&Text, (i128, i128)>::new();
    for slot in tree.nodes[root].accounts.keys() {
        let (account, sums) = (ledger.account(node, *slot), by_resource.entry(&tree.slots[*slot].1).or_default());
        *sums = (sums.0 + (account.used - account.quota).max(0), sums.1 + ledger.capacity(parent, *slot));
    }
    let borrowed = by_resource.values().filter(|(borrowed, _)| *borrowed > 0);
    let fractions =
        borrowed.map(|(borrowed, lendable)| if *lendable > 0 { *borrowed as f64 / *lendable as f64 } else { 0.0 });
    let fraction = fractions.reduce(f64::max)?;
    let weight = Quantity::of(&tree.nodes[node].object["spec"]["fairSharing"]["weight"]);
    Some(match weight.map_or(1.0, |weight| weight.nanos() as f64 / 1e9) {
        weight if weight > 0.0 => Share { is_weightless: false, fraction: fraction / weight },
        _ => Share { is_weightless: fraction > 0.0, fraction },
    })
}

struct Search<'a, 'b> {
    preemptor: &'b Preemptor<'b>,
    /// It counts the preemptor as admitted.
    ledger: Ledger<'a>,
    /// The candidates that are left in each ClusterQueue, in order.
    candidates: BTreeMap<NodeId, VecDeque<HolderId>>,
    evicted: Vec<HolderId>,
}

/// The victims; none if eviction does not help. `settings` is the configuration's `fairSharing`.
pub(super) fn victims(preemptor: &Preemptor, ledger: &Ledger, settings: &Value) -> Vec<HolderId> {
    let (tree, own) = (ledger.tree, preemptor.queue);
    let queues = tree.queues_below(tree.path(own).last().unwrap_or(own), |_| true).into_iter();
    let in_order = |queue: NodeId| {
        let mut holders = preemptor.eligible(ledger, queue);
        holders.sort_by_cached_key(|holder| (!tree.holders[*holder].is_evicted, rank(tree, *holder)));
        (queue, holders.into())
    };
    let candidates =
        queues.filter(|queue| *queue == own || preemptor.is_borrower(ledger, *queue)).map(in_order).collect();
    let mut search = Search { preemptor, ledger: ledger.clone(), candidates, evicted: Vec::new() };
    preemptor.needs.iter().for_each(|(slot, amount)| search.ledger.charge(own, *slot, *amount));
    let strategies = &settings["preemptionStrategies"];
    let by_final_share = strategies[0] != "LessThanInitialShare";
    if search.first_pass(by_final_share) || strategies.items().len() != 1 && search.second_pass() {
        return preemptor.spared(search.without_preemptor(), search.evicted, true);
    }
    Vec::new()
}

impl<'a> Search<'a, '_> {
    /// Returns whether the preemptor fits. The candidates that the strategy protects are left for the second pass.
    fn first_pass(&mut self, by_final_share: bool) -> bool {
        let reclaims = !self.preemptor.is_borrower(&self.ledger, self.preemptor.queue);
        let mut protected = BTreeMap::<NodeId, VecDeque<HolderId>>::new();
        while let Some((queue, holder)) = self.next() {
            let is_fair = queue == self.preemptor.queue || reclaims || {
                let (ours, theirs) = self.rivals(queue);
                let (ours, before) = (self.share(ours), self.share(theirs));
                self.ledger.evict(holder);
                let after = self.share(theirs);
                self.ledger.readmit(holder);
                if by_final_share { ours <= after } else { ours < before }
            };
            if !is_fair {
                protected.entry(queue).or_default().push_back(holder);
            } else if self.evict(holder) {
                return true;
            }
        }
        self.candidates = protected;
        false
    }

    /// Takes at most one Workload from each queue whose share is larger than the preemptor's.
    fn second_pass(&mut self) -> bool {
        while let Some((queue, holder)) = self.next() {
            self.candidates.remove(&queue);
            let (ours, theirs) = self.rivals(queue);
            if self.share(ours) < self.share(theirs) && self.evict(holder) {
                return true;
            }
        }
        false
    }

    /// Evicts `holder`, and returns whether the preemptor then fits.
    fn evict(&mut self, holder: HolderId) -> bool {
        self.ledger.evict(holder);
        self.evicted.push(holder);
        self.preemptor.fits(&self.without_preemptor(), true)
    }

    fn without_preemptor(&self) -> Ledger<'a> {
        let mut ledger = self.ledger.clone();
        self.preemptor.needs.iter().for_each(|(slot, amount)| ledger.charge(self.preemptor.queue, *slot, -amount));
        ledger
    }

    fn share(&self, node: NodeId) -> Share {
        share(&self.ledger, node).unwrap_or_default()
    }

    /// The children of the lowest common cohort that hold the preemptor's queue and `queue`.
    fn rivals(&self, queue: NodeId) -> (NodeId, NodeId) {
        let [ours, theirs] = [self.preemptor.queue, queue].map(|node| Vec::from_iter(self.ledger.tree.path(node)));
        let mut downwards = ours.into_iter().rev().zip(theirs.into_iter().rev());
        downwards.find(|(ours, theirs)| ours != theirs).unwrap_or((queue, queue))
    }

    /// Takes the next candidate: from the root down, that of the child with the largest share. A node that does not
    /// borrow is passed over, unless the preemptor is in it.
    fn next(&mut self) -> Option<(NodeId, HolderId)> {
        let (tree, own) = (self.ledger.tree, self.preemptor.queue);
        let step = |node: NodeId| {
            let share = share(&self.ledger, node).or(tree.path(own).any(|it| it == node).then(Share::default))?;
            Some((share, tree.nodes[node].is_cohort, if tree.nodes[node].is_cohort { node } else { 0 }))
        };
        let ways = self.candidates.iter().filter_map(|(queue, holders)| {
            let way = Vec::from_iter(tree.path(*queue)).into_iter().rev().map(step).collect::<Option<Vec<_>>>()?;
            let first = *holders.front()?;
            Some((way, (!tree.holders[first].is_evicted, *queue == own, rank(tree, first)), *queue))
        });
        let (.., queue) =
            ways.max_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal).then_with(|| b.1.cmp(&a.1)))?;
        Some((queue, self.candidates.get_mut(&queue)?.pop_front()?))
    }
}
