//! Kubeflow's training jobs (github.com/kubeflow/training-operator, pkg/controller.v1; github.com/kubeflow/mpi-operator).

use podfate_data::Value;
use podfate_workload::{Reconciled, template};

use super::{Operator, replicas};

const GROUP: &str = "kubeflow.org";

pub(super) const OPERATOR: Operator =
    Operator { kinds: &[(GROUP, "MPIJob"), (GROUP, "PyTorchJob"), (GROUP, "TFJob"), (GROUP, "XGBoostJob")], reconcile };

fn reconcile(job: &Value) -> Reconciled {
    let (framework, account) = match job["kind"].str() {
        "MPIJob" => ("mpi", "mpi-operator:mpi-operator"),
        "PyTorchJob" => ("pytorch", "kubeflow:training-operator"),
        "TFJob" => ("tf", "kubeflow:training-operator"),
        _ => ("xgb", "kubeflow:training-operator"),
    };
    let pattern = format!("/spec/{framework}ReplicaSpecs/*/template");
    let mut children = template::pods(job, &pattern, &format!("system:serviceaccount:{account}"), replicas);
    // An elastic job starts with fewer workers than it asks for.
    children.iter_mut().for_each(|child| child.takes_turns = job["spec"].has("elasticPolicy"));
    children.into()
}
