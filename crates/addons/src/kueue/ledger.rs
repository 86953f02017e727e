//! Quota arithmetic on the tree, with the changes of one what-if (pkg/cache/scheduler/resource_node.go).

use std::collections::{BTreeMap, BTreeSet};

use podfate_data::Text;
use podfate_workload::Domains;

use super::demand::Amounts;
use super::tree::{Account, HolderId, NodeId, Slot, Tree};

/// What pods take of one leaf of a flavor's topology.
#[derive(Clone)]
pub(super) struct Placed {
    pub(super) flavor: Text,
    pub(super) leaf: usize,
    pub(super) amounts: Amounts,
    /// As [`Admission::margin`](podfate_workload::Admission::margin).
    pub(super) margin: Option<i64>,
}

#[derive(Clone)]
pub(super) struct Ledger<'a> {
    pub(super) tree: &'a Tree,
    /// Whether all admitted Workloads have ended. What does not fit then never does.
    pub(super) is_vacant: bool,
    /// The usage that differs from the tree's.
    used: BTreeMap<(NodeId, Slot), i128>,
    gone: BTreeSet<HolderId>,
    /// The pods that this what-if has placed in topologies.
    pub(super) placed: Vec<Placed>,
    /// Those of the earlier inputs, and of the manifest's other objects.
    pub(super) booked: Vec<&'a Domains>,
}

impl<'a> Ledger<'a> {
    pub(super) fn today(tree: &'a Tree) -> Ledger<'a> {
        let (used, gone, placed, booked) = Default::default();
        Ledger { tree, is_vacant: false, used, gone, placed, booked }
    }

    pub(super) fn vacant(tree: &'a Tree) -> Ledger<'a> {
        Ledger { is_vacant: true, ..Ledger::today(tree) }
    }

    pub(super) fn account(&self, node: NodeId, slot: Slot) -> Account {
        let account = self.tree.nodes[node].accounts.get(&slot).copied().unwrap_or_default();
        let used = self.used.get(&(node, slot)).copied().unwrap_or(if self.is_vacant { 0 } else { account.used });
        Account { used, ..account }
    }

    /// Adds to the usage of `queue`, or with a negative amount takes from it. Its cohorts see what exceeds the quota that
    /// it keeps.
    pub(super) fn charge(&mut self, queue: NodeId, slot: Slot, mut amount: i128) {
        for node in self.tree.path(queue) {
            let account = self.account(node, slot);
            self.used.insert((node, slot), account.used + amount);
            let pooled = |used: i128| (used - account.kept()).max(0);
            amount = pooled(account.used + amount) - pooled(account.used);
        }
    }

    pub(super) fn holds(&self, holder: HolderId) -> bool {
        !self.is_vacant && !self.gone.contains(&holder)
    }

    pub(super) fn evict(&mut self, holder: HolderId) {
        if !self.is_vacant && self.gone.insert(holder) {
            self.charge_holder(holder, -1);
        }
    }

    pub(super) fn readmit(&mut self, holder: HolderId) {
        if self.gone.remove(&holder) {
            self.charge_holder(holder, 1);
        }
    }

    fn charge_holder(&mut self, holder: HolderId, sign: i128) {
        let holder = &self.tree.holders[holder];
        holder.usage.iter().for_each(|(slot, amount)| self.charge(holder.queue, *slot, sign * amount));
    }

    /// The admitted Workloads of `queue` that use one of `slots`.
    pub(super) fn holders(&self, queue: NodeId, slots: &[Slot]) -> impl Iterator<Item = HolderId> {
        let uses = move |id: &HolderId| self.tree.holders[*id].usage.iter().any(|(slot, _)| slots.contains(slot));
        self.tree.nodes[queue].holders.iter().copied().filter(move |id| self.holds(*id) && uses(id))
    }

    /// What `node` can take now, by borrowing too.
    pub(super) fn available(&self, node: NodeId, slot: Slot) -> i128 {
        // On the way up: the quota that the nodes so far keep, and the tightest of their borrowing limits.
        let (mut kept, mut most) = (0, i128::MAX);
        for node in self.tree.path(node) {
            let account = self.account(node, slot);
            let room = match self.tree.nodes[node].parent {
                None => Some(account.quota - account.used),
                Some(_) => {
                    kept += free_of_kept(&account);
                    account.borrowing_limit.map(|limit| account.quota + limit - account.used.max(account.kept()))
                }
            };
            most = room.map_or(most, |room| most.min(kept + room));
        }
        most.max(0)
    }

    /// What `node` could take if nobody used anything.
    pub(super) fn capacity(&self, node: NodeId, slot: Slot) -> i128 {
        Ledger::vacant(self.tree).available(node, slot)
    }

    /// Whether `node` would borrow with `amount` more.
    pub(super) fn borrows(&self, node: NodeId, slot: Slot, amount: i128) -> bool {
        let account = self.account(node, slot);
        account.used + amount > account.quota
    }

    /// The lowest of `queue` and its cohorts whose quota has room for `amount` more.
    pub(super) fn lender(&self, queue: NodeId, slot: Slot, mut amount: i128) -> Option<NodeId> {
        self.tree.path(queue).find(|node| {
            let has_room = !self.borrows(*node, slot, amount);
            amount = (amount - free_of_kept(&self.account(*node, slot))).max(0);
            has_room
        })
    }

    /// How far up `queue` must go to find room for `amount` more; zero if it does not borrow.
    pub(super) fn borrowing_height(&self, queue: NodeId, slot: Slot, amount: i128) -> usize {
        let lender = self.lender(queue, slot, amount).or_else(|| self.tree.path(queue).last());
        lender.map_or(0, |lender| self.tree.nodes[lender].height)
    }
}

/// The unused part of the quota that an account does not lend.
pub(super) fn free_of_kept(account: &Account) -> i128 {
    (account.kept() - account.used).max(0)
}
