//! Whether a flavor's nodes suit a Workload's pod sets and have room for them, whatever the quota.

use std::collections::BTreeMap;

use super::ask::Ask;
use super::assignment::{Assigner, Assignment, Reason};
use super::ledger::{Ledger, Placed};
use super::topology::Pods;
use super::tree::Offer;
use super::{demand, flavor};

impl<'a> Assigner<'a> {
    /// Whether each flavor has a topology, so that pod sets use it without asking.
    fn implies_topology(&self) -> bool {
        let mut offers = self.node.groups.iter().flat_map(|group| &group.flavors).peekable();
        offers.peek().is_some() && offers.all(|offer| (self.layout)(offer).is_some())
    }

    /// Why a flavor of the resource group at `group` does not suit a pod set, whatever its quota.
    pub(super) fn objection(&self, ask: &Ask, group: usize, offer: &'a Offer) -> Option<Reason<'a>> {
        let takes_from_nodes = || {
            let own = podfate_data::resources::of_pod(ask.set.spec(), "requests");
            self.node.groups[group].covered.iter().any(|resource| own.contains_key(resource))
        };
        let by_topology = match ((self.layout)(offer), ask.topology.is_explicit) {
            (None, true) => takes_from_nodes().then_some(Reason::NoTopology(offer)),
            (Some(layout), true) => {
                let missing = ask.topology.levels().find(|level| !layout.levels.contains(level));
                missing.map(|level| Reason::NoLevel(offer, level.clone()))
            }
            (Some(_), false) => (!self.implies_topology()).then_some(Reason::OnlyTopology(offer)),
            (None, false) => None,
        };
        by_topology
            .or_else(|| flavor::untolerated(&offer.flavor, ask.set.spec()).map(|taint| Reason::Taint(offer, taint)))
            .or_else(|| (!flavor::is_selected(&offer.flavor, ask.set.spec())).then_some(Reason::Affinity(offer)))
    }

    /// Fits the pod sets that use a topology onto its nodes.
    pub(super) fn place(&self, ledger: &Ledger, result: &Assignment<'a>) -> Result<Vec<Placed>, (usize, Reason<'a>)> {
        let uses_topology =
            |set: &usize| result.counts[*set] > 0 && (self.asks[*set].topology.is_explicit || self.implies_topology());
        if !(0..self.asks.len()).any(|set| uses_topology(&set)) {
            return Ok(Vec::new());
        }
        let (before, mut ledger) = (ledger.placed.len(), ledger.clone());
        for sets in self.groups().into_iter().filter(|sets| sets.iter().any(uses_topology)) {
            let offers = sets.iter().flat_map(|set| result.flavors[*set].values().copied());
            let layouts =
                BTreeMap::from_iter(offers.filter_map(|offer| Some((&offer.name, (offer, (self.layout)(offer)?)))));
            let Some((offer, layout)) = layouts.values().next().filter(|_| layouts.len() == 1) else {
                return Err((sets[0], Reason::TopologyFlavors(layouts.len())));
            };
            if !(self.is_placed_now)(offer) {
                continue;
            }
            let each = Vec::from_iter(sets.iter().map(|set| demand::on_node(self.asks[*set].set.spec())));
            let pods = sets.iter().zip(&each).filter_map(|(set, each)| {
                let ask = &self.asks[*set];
                let suitable = ask.suitable.get(&offer.name)?.get_or_init(|| {
                    let mut spec = ask.set.spec().clone();
                    offer.flavor["spec"]["tolerations"]
                        .items()
                        .iter()
                        .for_each(|it| spec.entry("tolerations").push(it));
                    (self.suitable_nodes)(&spec).into_iter().collect()
                });
                Some(Pods { request: &ask.topology, count: result.counts[*set], each, suitable })
            });
            let largest = sets.iter().copied().max_by_key(|set| result.counts[*set]).unwrap_or(sets[0]);
            let no_room =
                |room| Reason::NoRoom { topology: layout.topology.clone(), room, count: result.counts[largest] };
            let placed = layout.place(&ledger, &Vec::from_iter(pods)).map_err(|room| (largest, no_room(room)))?;
            ledger.placed.extend(placed);
        }
        Ok(ledger.placed.split_off(before))
    }
}
