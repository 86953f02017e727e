//! Which Workloads Kueue evicts to admit another (pkg/scheduler/preemption).

use std::cmp::Reverse;

use podfate_data::Value;

use super::ledger::{Ledger, free_of_kept};
use super::tree::{HolderId, NodeId, Slot, Tree};

/// A Workload that does not fit.
pub(super) struct Preemptor<'a> {
    pub(super) queue: NodeId,
    pub(super) priority: i64,
    /// All the quota that it needs.
    pub(super) needs: &'a [(Slot, i128)],
    /// The slots in which it is short.
    pub(super) short: &'a [Slot],
    /// Whether its pods fit their topologies.
    pub(super) is_placed: &'a dyn Fn(&Ledger) -> bool,
}

/// Why a Workload may be evicted, in the order in which Kueue takes them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ground {
    /// It borrows quota to which the preemptor has the better right.
    Reclaim,
    /// It borrows, and so would the preemptor.
    Cohort,
    /// It is in the same ClusterQueue.
    Queue,
}

struct Candidate {
    holder: HolderId,
    ground: Ground,
    /// The lowest cohort above both it and the preemptor.
    common: NodeId,
    /// Whether it may be evicted for a preemptor that then borrows.
    yields_to_borrower: bool,
}

/// Among equals, the lowest priority goes first, and then the latest admitted (`CandidatesOrdering`).
pub(super) fn rank(tree: &Tree, holder: HolderId) -> (i64, Reverse<&str>, &str) {
    let holder = &tree.holders[holder];
    (holder.priority, Reverse(holder.since()), holder.workload["metadata"]["uid"].str())
}

/// Whether a ClusterQueue may preempt in its cohort in order to borrow.
pub(super) fn preempts_to_borrow(queue: &Value) -> bool {
    queue["spec"]["preemption"]["borrowWithinCohort"]["policy"] == "LowerPriority"
}

/// Whether a ClusterQueue's policy `withinClusterQueue` or `reclaimWithinCohort` is other than `Never`.
pub(super) fn has_policy(queue: &Value, policy: &str) -> bool {
    !matches!(queue["spec"]["preemption"][policy].str(), "" | "Never")
}

impl Preemptor<'_> {
    /// The Workloads of `queue` that the preemptor's policies let it evict. It is newer than all of them.
    pub(super) fn eligible(&self, ledger: &Ledger, queue: NodeId) -> Vec<HolderId> {
        let (tree, own) = (ledger.tree, &ledger.tree.nodes[self.queue].object);
        let policy = if queue == self.queue { "withinClusterQueue" } else { "reclaimWithinCohort" };
        if !has_policy(own, policy) || tree.is_inactive(queue) {
            return Vec::new();
        }
        let takes_any = own["spec"]["preemption"][policy] == "Any";
        ledger.holders(queue, self.short).filter(|id| takes_any || tree.holders[*id].priority < self.priority).collect()
    }

    /// Whether `node` uses more than its quota of something that the preemptor lacks.
    pub(super) fn is_borrower(&self, ledger: &Ledger, node: NodeId) -> bool {
        self.short.iter().any(|slot| ledger.borrows(node, *slot, 0))
    }

    pub(super) fn fits(&self, ledger: &Ledger, may_borrow: bool) -> bool {
        let has_room = |(slot, amount): &(Slot, i128)| {
            (may_borrow || !ledger.borrows(self.queue, *slot, *amount))
                && *amount <= ledger.available(self.queue, *slot)
        };
        self.needs.iter().all(has_room) && (self.is_placed)(ledger)
    }

    /// The `evicted`, without those that can stay after all. `ledger` is without all of them.
    pub(super) fn spared(&self, mut ledger: Ledger, mut evicted: Vec<HolderId>, may_borrow: bool) -> Vec<HolderId> {
        for index in (0..evicted.len().saturating_sub(1)).rev() {
            ledger.readmit(evicted[index]);
            match self.fits(&ledger, may_borrow) {
                true => _ = evicted.swap_remove(index),
                false => ledger.evict(evicted[index]),
            }
        }
        evicted
    }

    /// The victims without Fair Sharing; none if eviction does not help (`classicalPreemptions`).
    pub(super) fn victims(&self, ledger: &Ledger) -> Vec<HolderId> {
        let candidates = self.candidates(ledger);
        let has = |ground: Ground| candidates.iter().any(|candidate| candidate.ground == ground);
        let is_under_nominal = self.short.iter().all(|slot| !ledger.borrows(self.queue, *slot, 1));
        let borrowing: &[bool] = match preempts_to_borrow(&ledger.tree.nodes[self.queue].object) {
            _ if !has(Ground::Reclaim) && !has(Ground::Cohort) => &[true],
            false if !is_under_nominal => &[true],
            false if !has(Ground::Reclaim) => &[false, true],
            _ => &[true, false],
        };
        borrowing.iter().find_map(|may_borrow| self.evict(ledger.clone(), &candidates, *may_borrow)).unwrap_or_default()
    }

    fn evict(&self, mut ledger: Ledger, candidates: &[Candidate], may_borrow: bool) -> Option<Vec<HolderId>> {
        let (tree, mut evicted) = (ledger.tree, Vec::new());
        for candidate in candidates.iter().filter(|candidate| !may_borrow || candidate.yields_to_borrower) {
            // Earlier evictions may have brought its queue, or a cohort between, back within its quota.
            let mut between = tree.path(tree.holders[candidate.holder].queue).take_while(|it| *it != candidate.common);
            if between.all(|node| self.is_borrower(&ledger, node)) {
                ledger.evict(candidate.holder);
                evicted.push(candidate.holder);
                if self.fits(&ledger, may_borrow) {
                    return Some(self.spared(ledger, evicted, may_borrow));
                }
            }
        }
        None
    }

    fn candidates(&self, ledger: &Ledger) -> Vec<Candidate> {
        let (tree, own) = (ledger.tree, &ledger.tree.nodes[self.queue].object);
        let in_queue =
            |holder| Candidate { holder, ground: Ground::Queue, common: self.queue, yields_to_borrower: true };
        let mut candidates = Vec::from_iter(self.eligible(ledger, self.queue).into_iter().map(in_queue));
        let threshold = own["spec"]["preemption"]["borrowWithinCohort"]["maxPriorityThreshold"].as_int();
        let is_outranked = |priority: i64| {
            preempts_to_borrow(own) && priority < self.priority && threshold.is_none_or(|most| priority <= most)
        };
        let (mut left, mut has_right) = (self.needs.to_vec(), false);
        for below in tree.path(self.queue).filter(|_| has_policy(own, "reclaimWithinCohort")) {
            let Some(common) = tree.nodes[below].parent else { break };
            has_right |= left.iter().all(|(slot, amount)| !ledger.borrows(below, *slot, *amount));
            for (slot, amount) in &mut left {
                *amount = (*amount - free_of_kept(&ledger.account(below, *slot))).max(0);
            }
            let borrowers = tree.queues_below(common, |node| node != below && self.is_borrower(ledger, node));
            candidates.extend(borrowers.into_iter().flat_map(|queue| self.eligible(ledger, queue)).map(|holder| {
                Candidate {
                    holder,
                    ground: if has_right { Ground::Reclaim } else { Ground::Cohort },
                    common,
                    yields_to_borrower: has_right || is_outranked(tree.holders[holder].priority),
                }
            }));
        }
        candidates.sort_by_cached_key(|it| (!tree.holders[it.holder].is_evicted, it.ground, rank(tree, it.holder)));
        candidates
    }
}
