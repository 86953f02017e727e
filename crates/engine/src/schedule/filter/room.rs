//! Filters on what the bound pods leave: host ports and resources.

use podfate_data::{Quantity, QuantityFormat};

use crate::schedule::attempt::Attempt;
use crate::schedule::demand::{self, PODS};
use crate::schedule::obstacle::Cause;
use crate::schedule::set::NodeSet;
use crate::{Finding, Id};

pub(super) fn ports(attempt: &mut Attempt) {
    let residents = attempt.residents;
    for (port, path) in demand::host_ports(attempt.spec(), attempt.release()) {
        let held = residents.ports.get(&port.number).into_iter().flatten();
        let holders = held.filter(|(other, id)| port.clashes_with(other) && attempt.counts(*id));
        let nodes = NodeSet::of(attempt.nodes.len(), holders.map(|(_, id)| residents.all[*id].node));
        attempt.rule_out(nodes, path, Cause::PortTaken(port));
    }
}

pub(super) fn resources(attempt: &mut Attempt) {
    let nodes = attempt.nodes;
    let place = (PODS.into(), Quantity::whole(1, QuantityFormat::Decimal));
    let mut unsized_nodes = false;
    for (resource, wanted) in std::iter::once(place).chain(demand::requests(attempt.pod, attempt.release())) {
        let (free, count) = (attempt.free(&resource), demand::count(&resource, wanted));
        let short = NodeSet::below(&free, count);
        // A node written by hand may have no status.
        let known = if attempt.cluster.settings().complete { short.clone() } else { short.and(&nodes.sized) };
        unsized_nodes |= known != short;
        let path = if resource == PODS { "/spec".into() } else { demand::largest_request(attempt.spec(), &resource) };
        attempt.rule_out(known, path, Cause::Short { resource, wanted });
    }
    if unsized_nodes {
        attempt.notes.push(Finding::note(Id::Assumed, "nodes with no status.allocatable have room"));
    }
}
