//! KubeRay (github.com/ray-project/kuberay, ray-operator/controllers/ray).

use podfate_cluster::generated;
use podfate_data::{Pointer, Value};
use podfate_workload::{Idle, Reconciled, template};

use super::{Operator, copies, set_labels};

pub(super) const OPERATOR: Operator = Operator {
    kinds: &[("ray.io", "RayCluster"), ("ray.io", "RayJob"), ("ray.io", "RayService")],
    reconcile: |_, object, _| reconcile(object),
    ..Operator::BARE
};

const CREATOR: &str = "system:serviceaccount:default:kuberay-operator";
/// The labels that tell the hosts of a group apart.
const OF_EACH_HOST: [&str; 3] =
    ["ray.io/replica-host-index", "ray.io/worker-group-replica-index", "ray.io/worker-group-replica-name"];

fn reconcile(object: &Value) -> Reconciled {
    let cluster = match object["kind"].str() {
        "RayJob" => "/spec/rayClusterSpec",
        "RayService" => "/spec/rayClusterConfig",
        _ => "/spec",
    };
    let head = template::pods(object, &format!("{cluster}/headGroupSpec/template"), CREATOR, |_| 1);
    let groups = template::pods(object, &format!("{cluster}/workerGroupSpecs/*/template"), CREATOR, workers);
    let name = match object["kind"].str() {
        "RayCluster" => object.name().to_owned(),
        _ => format!("{}-{}", object.name(), generated::suffix(&[object.name()], 5)),
    };
    let mut reconciled = Reconciled::from([head, groups].concat());
    for child in &mut reconciled.children {
        let path = child.source.as_str().trim_end_matches("/template");
        let group = Pointer::new(path).find(object).unwrap_or(Value::null());
        match path.ends_with("headGroupSpec") {
            true => label(&mut child.object, &name, "head", "headgroup"),
            false => label(&mut child.object, &name, "worker", group["groupName"].str()),
        }
        let suspended = Idle::when(group["suspend"].is_true(), "this group is suspended", &format!("{path}/suspend"));
        child.idle = child.idle.take().or(suspended);
    }
    copies::set_aside(&mut reconciled, &OF_EACH_HOST);
    reconciled
}

/// `labelPod`, common/pod.go. A template can override all but the first three.
fn label(pod: &mut Value, cluster: &str, node_type: &str, group: &str) {
    set_labels(pod, "ray.io", &[("cluster", cluster), ("group", group), ("node-type", node_type)]);
    let identifier = format!("{cluster}-{node_type}");
    let identifier = &identifier[identifier.ceil_char_boundary(identifier.len().saturating_sub(63))..];
    let labels = pod.entry("metadata").entry("labels");
    labels.set_default("app.kubernetes.io/created-by", "kuberay-operator");
    labels.set_default("app.kubernetes.io/name", "kuberay");
    labels.set_default("ray.io/identifier", identifier.trim_start_matches(['-', '.']));
    labels.set_default("ray.io/is-ray-node", "yes");
}

/// `GetWorkerGroupDesiredReplicas`, utils/util.go.
fn workers(group: &Value) -> i64 {
    let replicas = group["replicas"].int().min(group["maxReplicas"].as_int().unwrap_or(i64::MAX));
    replicas.max(group["minReplicas"].int()).saturating_mul(group["numOfHosts"].as_int().unwrap_or(1))
}
