//! What the API server adds to a new pod (`podStrategy.PrepareForCreate`, pkg/registry/core/pod/strategy.go).

use podfate_data::{ServerVersion, Value, map};

use super::profiles;
use crate::{gates, qos_class, walk};

const AFFINITY_TERMS: [&str; 4] = [
    "affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.*",
    "affinity.podAffinity.preferredDuringSchedulingIgnoredDuringExecution.*.podAffinityTerm",
    "affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.*",
    "affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution.*.podAffinityTerm",
];

/// Returns warnings. `stated_class` is the `status.qosClass` that the client sent, which is kept from 1.29.
pub fn create(pod: &mut Value, stated_class: &str, release: &ServerVersion) -> Vec<String> {
    let class =
        if release.since(29) && !stated_class.is_empty() { stated_class } else { qos_class(&pod["spec"], release) };
    pod.entry("status").set("qosClass", class);
    if pod["spec"].has("schedulingGates") {
        pod.entry("status").entry("conditions").push(map! {
            "type" => "PodScheduled",
            "status" => "False",
            "reason" => "SchedulingGated",
            "message" => "Scheduling is blocked due to non-empty scheduling gates",
        });
    }
    let labels = pod.labels().clone();
    let mut merge = |term: &mut Value| merge_label_keys(term, &labels);
    if pod["spec"].has("affinity") && release.enabled(gates::MATCH_LABEL_KEYS_IN_POD_AFFINITY) {
        AFFINITY_TERMS.iter().for_each(|route| walk::change(pod.entry("spec"), route, &mut merge));
    }
    if release.enabled(gates::MATCH_LABEL_KEYS_IN_POD_TOPOLOGY_SPREAD_SELECTOR_MERGE) {
        walk::change(pod, "spec.topologySpreadConstraints.*", &mut merge);
    }
    if release.before(27) {
        profiles::copy_seccomp(pod, release);
    }
    if release.enabled(gates::APPARMOR_FIELDS) { profiles::copy_apparmor(pod, release) } else { Vec::new() }
}

/// Adds a term's `matchLabelKeys` and `mismatchLabelKeys`, with the pod's own values, to its label selector
/// (`applyMatchLabelKeysAndMismatchLabelKeys`).
fn merge_label_keys(term: &mut Value, labels: &Value) {
    if !term.has("labelSelector") {
        return;
    }
    for (list, operator) in [("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")] {
        for key in term[list].clone().strs().filter(|key| labels.has(key)) {
            let requirement = map! { "key" => key, "operator" => operator, "values" => vec![labels[key].clone()] };
            term.entry("labelSelector").entry("matchExpressions").push(requirement);
        }
    }
}
