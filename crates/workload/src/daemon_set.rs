//! DaemonSets (k8s.io/kubernetes/pkg/controller/daemon).

use podfate_cluster::NODE;
use podfate_data::{Text, Value, map};

use crate::child::{Child, Idle, pod_of, revision, set_label};
use crate::controller::Context;

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
/// Stands in the pod's affinity when no node is known.
const ANY_NODE: &str = "any-node";

/// The pod for the first node that should run one. `count` is how many nodes should.
pub(crate) fn pod(context: &Context, set: &Value) -> Child {
    let cluster = context.cluster;
    let mut pod = pod_of(set, &set["spec"]["template"]);
    set_label(&mut pod, "controller-revision-hash", revision(set));
    let generation = set.annotations()["deprecated.daemonset.template.generation"].as_str().unwrap_or("1");
    set_label(&mut pod, "pod-template-generation", generation);
    tolerate_conditions(pod.entry("spec"));

    let nodes = (context.suitable_nodes)(&pod["spec"]);
    let first = nodes.first();
    let pin = map! { "key" => "metadata.name", "operator" => "In", "values" => vec![Value::from(first.map_or(ANY_NODE, Text::as_str))] };
    let terms = vec![map! { "matchFields" => vec![pin] }];
    pod.entry("spec").entry("affinity").entry("nodeAffinity").set(REQUIRED, map! { "nodeSelectorTerms" => terms });

    let none = first.is_none() && (cluster.knows_all(&NODE) || !cluster.all(&NODE).is_empty());
    Child {
        count: i64::try_from(nodes.len().max(1)).unwrap_or(i64::MAX),
        nodes,
        min_available: Some(1),
        idle: Idle::when(none, "no node matches its selector, affinity and tolerations", "/spec/template/spec"),
        ..Child::new(pod, "daemon-set-controller", "/spec/template")
    }
}

/// The controller adds these tolerations so that its pods run on unhealthy and cordoned nodes (`CreatePodTemplate`,
/// k8s.io/kubernetes/pkg/controller/daemon/util/daemonset_util.go).
fn tolerate_conditions(spec: &mut Value) {
    let always = ["not-ready", "unreachable", "disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"];
    for condition in always.into_iter().chain(spec["hostNetwork"].is_true().then_some("network-unavailable")) {
        let effect = if matches!(condition, "not-ready" | "unreachable") { "NoExecute" } else { "NoSchedule" };
        let wanted =
            map! { "effect" => effect, "key" => format!("node.kubernetes.io/{condition}"), "operator" => "Exists" };
        let same = |given: &&mut Value| {
            ["effect", "key", "operator", "value"].iter().all(|field| given[*field] == wanted[*field])
        };
        let tolerations = spec.entry("tolerations");
        let replaced = tolerations.items_mut().iter_mut().filter(same).map(|given| *given = wanted.clone()).count();
        if replaced == 0 {
            tolerations.push(wanted);
        }
    }
}
