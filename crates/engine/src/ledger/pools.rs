//! The limits of autoscalers' pools. Each input is judged alone with all of them left.

use podfate_finding::{Finding, Id, Phase};

use super::{Entry, Ledger, lacks_room};
use crate::engine::Engine;
use crate::fate::Fate;
use crate::pipeline::ORDER;

impl Ledger<'_> {
    /// Brings the fate in line with the nodes that earlier inputs have added, and books its own if its `pods_stay`.
    pub(super) fn share_pools(&mut self, entry: &mut Entry, pods_stay: bool, judge: &impl Fn(&Engine) -> Fate) {
        let nodes = &entry.fate.taken.new_nodes;
        if nodes.is_empty() {
            return;
        }
        let mut grown = self.growth.with(nodes);
        if let Some((autoscaler, pool)) = grown.overdrawn(nodes).map(|node| (node.autoscaler, node.pool.clone())) {
            let limited = self.again(&entry.fate, true, &|engine: &Engine| {
                let mut engine = engine.clone();
                engine.overlay_mut().pool_use = self.growth.spent();
                judge(&engine)
            });
            let pending = limited.replicas.and_then(|it| Some(it.admitted - it.placed?)).unwrap_or(1);
            if lacks_room(&limited) && !lacks_room(&entry.fate) && self.growth.may_hold(nodes, pending) {
                let message = format!(
                    "the inputs before it take the pool {pool} to its limits, so it fits only if their new nodes have \
                     room for it"
                );
                let help = format!("Raise the limits. To take the best case, pass --assume-pass {ORDER}.");
                let gap = Finding::gap(Id::NewNodes, message).by(autoscaler).help(help);
                let gap = gap.waived_by(ORDER, "the pods land in an order in which they all fit");
                entry.fate.replicas.iter_mut().for_each(|replicas| replicas.placed = None);
                entry.fate.report(Phase::Scheduler, self.engine.assume_pass().apply(gap));
            } else {
                grown = self.growth.with(&limited.taken.new_nodes);
                entry.fate = limited;
            }
        }
        if pods_stay {
            self.growth = grown;
        }
    }
}
