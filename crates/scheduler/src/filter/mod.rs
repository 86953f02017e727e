//! The scheduler's filters (k8s.io/kubernetes/pkg/scheduler/framework/plugins).

mod affinity;
mod attach;
mod binding;
mod claims;
mod devices;
mod features;
mod node;
mod resource_claims;
mod room;
mod spread;

use podfate_cluster::PodSet;

use crate::attempt::{Attempt, Shortlist};
use crate::obstacle::Cause;
use crate::snapshot::Snapshot;

/// Runs them for the first pod of `set`. The order is the scheduler's, and decides which reason it gives for a node.
pub(crate) fn run<'a>(snapshot: &'a Snapshot<'a>, set: &'a PodSet) -> Attempt<'a> {
    let mut attempt = Attempt::new(snapshot, set);
    node::cordons(&mut attempt);
    node::taints(&mut attempt);
    node::labels(&mut attempt);
    room::ports(&mut attempt);
    room::resources(&mut attempt);
    let claims = claims::resolve(&mut attempt);
    attach::exclusive_use(&mut attempt, &claims);
    attach::limits(&mut attempt, &claims);
    binding::run(&mut attempt, &claims);
    match set.pod["spec"]["nodeName"].str() {
        "" => {
            spread::run(&mut attempt);
            affinity::run(&mut attempt);
            devices::run(&mut attempt, &set.nodes);
            features::declared(&mut attempt);
            features::pod_group(&mut attempt);
        }
        name => as_kubelet(&mut attempt, name),
    }
    attempt
}

/// No scheduler sees a pod that names its node. The kubelet repeats a few of the filters
/// (`generalFilter`, k8s.io/kubernetes/pkg/kubelet/lifecycle/predicate.go).
fn as_kubelet(attempt: &mut Attempt, node: &str) {
    let object = attempt.cluster.get(&podfate_cluster::NODE, "", node).present().unwrap_or_default();
    attempt.obstacles.retain(|obstacle| match &obstacle.cause {
        // It ignores an extended resource that its Node does not list (`removeMissingExtendedResources`).
        Cause::Short { resource, .. } if resource.contains('/') => object["status"]["allocatable"].has(resource),
        Cause::Taint(taint) => taint["effect"] == "NoExecute",
        cause => matches!(cause, Cause::Labels(_) | Cause::PortTaken(_) | Cause::Short { .. }),
    });
    resource_claims::on_named_node(attempt);
    attempt.shortlists = vec![Shortlist { plugin: "NodeName", names: [node.into()].into() }];
}
