//! Kubeflow's training jobs (github.com/kubeflow/training-operator, pkg/controller.v1; github.com/kubeflow/mpi-operator).

use podfate_data::Value;
use podfate_workload::child::set_label;
use podfate_workload::{Child, Reconciled, template};

use super::{Operator, copies, part, replicas, set_labels};

const GROUP: &str = "kubeflow.org";
const PREFIX: &str = "training.kubeflow.org";
const INDEX: &str = "training.kubeflow.org/replica-index";
const ROLE: &str = "training.kubeflow.org/job-role";

pub(super) const OPERATOR: Operator = Operator {
    kinds: &[(GROUP, "MPIJob"), (GROUP, "PyTorchJob"), (GROUP, "TFJob"), (GROUP, "XGBoostJob")],
    reconcile: |_, object, _| reconcile(object),
    ..Operator::BARE
};

fn reconcile(job: &Value) -> Reconciled {
    let (framework, account) = match job["kind"].str() {
        "MPIJob" => ("mpi", "mpi-operator:mpi-operator"),
        "PyTorchJob" => ("pytorch", "kubeflow:training-operator"),
        "TFJob" => ("tf", "kubeflow:training-operator"),
        _ => ("xgb", "kubeflow:training-operator"),
    };
    let pattern = format!("/spec/{framework}ReplicaSpecs/*/template");
    let children = template::pods(job, &pattern, &format!("system:serviceaccount:{account}"), replicas);
    let kind = |child: &Child| part(child).to_lowercase();
    let is_master = |kind: &str| matches!(kind, "chief" | "launcher" | "master");
    let has_master = children.iter().any(|child| is_master(&kind(child)));
    let is_of_mpi_operator = framework == "mpi" && job["apiVersion"] != "kubeflow.org/v1";
    let min_available = elastic_minimum(job, &children);
    let label = |child: &mut Child, index: i64| {
        child.min_available = min_available;
        let (kind, pod) = (kind(child), &mut child.object);
        set_labels(pod, PREFIX, &[("job-name", job.name())]);
        if kind != "launcher" {
            set_label(pod, INDEX, index.to_string());
        }
        if is_of_mpi_operator {
            return set_labels(pod, PREFIX, &[("operator-name", "mpi-operator"), ("job-role", &kind)]);
        }
        let operator = format!("{}-controller", job["kind"].str().to_lowercase());
        set_labels(pod, PREFIX, &[("operator-name", &operator), ("replica-type", &kind)]);
        // Where there is no master, the first worker has its role (`IsMasterRole`).
        if is_master(&kind) || !has_master && kind == "worker" && index == 0 {
            set_label(pod, ROLE, "master");
        }
    };
    let keys: &[&str] = if has_master || is_of_mpi_operator { &[INDEX] } else { &[INDEX, ROLE] };
    let mut reconciled = Reconciled::from(children);
    copies::number(&mut reconciled, keys, |child| child.count, label);
    reconciled
}

/// The pods with which an elastic job starts, its master among them. `minReplicas` defaults to `maxReplicas`, and that
/// to the number of workers (`setElasticPolicy`, pkg/apis/kubeflow.org/v1).
fn elastic_minimum(job: &Value, children: &[Child]) -> Option<i64> {
    let policy = job["spec"].get("elasticPolicy")?;
    let workers = || Some(children.iter().find(|child| part(child).eq_ignore_ascii_case("worker"))?.count);
    Some(policy["minReplicas"].as_int().or(policy["maxReplicas"].as_int()).or_else(workers)?.max(1))
}
