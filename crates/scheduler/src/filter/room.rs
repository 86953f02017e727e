//! Filters on what the bound pods leave: NodePorts and NodeResourcesFit
//! (k8s.io/kubernetes/pkg/scheduler/framework/plugins).

use podfate_cluster::{NODE, key};
use podfate_data::{Quantity, QuantityFormat};
use podfate_finding::Finding;

use super::resource_claims::is_bound;
use crate::attempt::Attempt;
use crate::demand::{self, PODS};
use crate::devices;
use crate::obstacle::Cause;
use crate::set::NodeSet;

pub(super) fn ports(attempt: &mut Attempt) {
    for (port, path) in demand::host_ports(attempt.spec(), attempt.release()) {
        let nodes = NodeSet::of(attempt.nodes.len(), attempt.snapshot.port_holders(&port).map(|holder| holder.node));
        attempt.rule_out(nodes, path, Cause::PortTaken(port));
    }
}

pub(super) fn resources(attempt: &mut Attempt) {
    let nodes = attempt.nodes;
    let place = (PODS.into(), Quantity::whole(1, QuantityFormat::Decimal));
    let mut unsized_nodes = false;
    // Only the scheduler turns an extended resource into a claim.
    let is_scheduled = attempt.spec()["nodeName"].is_empty() || is_bound(attempt);
    for (resource, wanted) in std::iter::once(place).chain(demand::requests(attempt.pod, attempt.release())) {
        let (free, count) = (attempt.snapshot.free(&resource), demand::count(&resource, wanted));
        let backing = devices::backing(attempt.cluster, nodes, &resource).filter(|_| is_scheduled);
        let short = NodeSet::below(&free, count).without(&backing.map(|it| it.nodes).unwrap_or_default());
        // A node written by hand may have no status.
        let known = if attempt.cluster.settings().complete { short.clone() } else { short.and(&nodes.sized) };
        unsized_nodes |= known != short;
        let path = if resource == PODS { "/spec".into() } else { demand::largest_request(attempt.spec(), &resource) };
        attempt.rule_out(known, path, Cause::Short { resource, wanted });
    }
    if unsized_nodes {
        attempt.notes.push(Finding::assumption(key(&NODE, "", ""), "nodes with no status.allocatable have room"));
    }
}
