//! KubeRay (github.com/ray-project/kuberay, ray-operator/controllers/ray).

use podfate_data::Value;
use podfate_workload::{Reconciled, template};

use super::Operator;

pub(super) const OPERATOR: Operator =
    Operator { kinds: &[("ray.io", "RayCluster"), ("ray.io", "RayJob"), ("ray.io", "RayService")], reconcile };

const CREATOR: &str = "system:serviceaccount:default:kuberay-operator";

fn reconcile(object: &Value) -> Reconciled {
    let cluster = match object["kind"].str() {
        "RayJob" => "/spec/rayClusterSpec",
        "RayService" => "/spec/rayClusterConfig",
        _ => "/spec",
    };
    let head = template::pods(object, &format!("{cluster}/headGroupSpec/template"), CREATOR, |_| 1);
    [head, template::pods(object, &format!("{cluster}/workerGroupSpecs/*/template"), CREATOR, workers)].concat().into()
}

/// `GetWorkerGroupDesiredReplicas`, utils/util.go.
fn workers(group: &Value) -> i64 {
    let replicas = group["replicas"].int().min(group["maxReplicas"].as_int().unwrap_or(i64::MAX));
    replicas.max(group["minReplicas"].int()).saturating_mul(group["numOfHosts"].as_int().unwrap_or(1))
}
