//! Argo Rollouts (github.com/argoproj/argo-rollouts, rollout/sync.go).

use podfate_data::{Selector, Value};
use podfate_workload::{Reconciled, template};

use super::{Operator, replicas};

pub(super) const OPERATOR: Operator = Operator { kinds: &[("argoproj.io", "Rollout")], reconcile };

fn reconcile(rollout: &Value) -> Reconciled {
    let creator = "system:serviceaccount:kube-system:replicaset-controller";
    let pod_labels = Selector::from_value(&rollout["spec"]["selector"]).ok().filter(|labels| !labels.0.is_empty());
    Reconciled { pod_labels, ..template::pods(rollout, "/spec/template", creator, replicas).into() }
}
