//! TaintNodesByCondition taints a new node as not ready (`addNotReadyTaint`,
//! plugin/pkg/admission/nodetaint/admission.go). PodTopologyLabels copies a node's zone and region to its pod (`Admit`,
//! podtopologylabels/admission.go).

use podfate_cluster::NODE;
use podfate_data::{Value, map};
use podfate_registry::gates;

use super::plugin::{Plugin, creates};
use crate::stage::{Notes, Outcome, Request};

pub(super) const TAINT_BY_CONDITION: Plugin =
    Plugin::on("TaintNodesByCondition").mutating(|request| creates(request, "", "Node"), taint_not_ready);

pub(super) const TOPOLOGY_LABELS: Plugin = Plugin::on("PodTopologyLabels").since(33).mutating(
    |request| request.creates_pod() && request.cluster.release().enabled(gates::POD_TOPOLOGY_LABELS_ADMISSION),
    copy_topology,
);

fn taint_not_ready(_: &Request, node: &mut Value, _: &mut Notes) -> Outcome {
    let taint = map! { "key" => "node.kubernetes.io/not-ready", "effect" => "NoSchedule" };
    if !node["spec"]["taints"].items().iter().any(|own| own["key"] == taint["key"] && own["effect"] == taint["effect"])
    {
        node.entry("spec").entry("taints").push(taint);
    }
    Ok(())
}

fn copy_topology(request: &Request, pod: &mut Value, _: &mut Notes) -> Outcome {
    let Some(name) = pod["spec"]["nodeName"].as_str() else { return Ok(()) };
    let node = request.cluster.get(&NODE, "", name).present().unwrap_or_default();
    for key in ["topology.kubernetes.io/zone", "topology.kubernetes.io/region"] {
        if let Some(value) = node.labels().get(key) {
            pod.entry("metadata").entry("labels").set(key, value);
        }
    }
    Ok(())
}
