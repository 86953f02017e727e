//! Every ClusterQueue's quota and usage, for an overview.

use podfate_workload::Quota;

use super::demand::quantity;
use super::ledger::Ledger;
use super::names::KUEUE;
use super::tree::Tree;

pub(super) fn of(tree: &Tree) -> Vec<Quota> {
    let (ledger, mut quotas) = (Ledger::today(tree), Vec::new());
    for (id, node) in tree.nodes.iter().enumerate().filter(|(_, node)| !node.is_cohort) {
        for slot in node.groups.iter().flat_map(|group| &group.flavors).flat_map(|offer| &offer.slots) {
            let ((flavor, resource), account) = (tree.slots[*slot].clone(), ledger.account(id, *slot));
            let free = if tree.is_inactive(id) { 0 } else { ledger.available(id, *slot) };
            let [total, used, free] = [account.quota, account.used, free].map(|amount| quantity(&resource, amount));
            quotas.push(Quota { by: KUEUE.into(), queue: node.name.clone(), flavor, resource, total, used, free });
        }
    }
    quotas
}
