//! LeaderWorkerSet (sigs.k8s.io/lws, pkg/controllers).

use podfate_data::Value;
use podfate_workload::{Reconciled, template};

use super::{Operator, labelled, replicas};

pub(super) const OPERATOR: Operator = Operator { kinds: &[("leaderworkerset.x-k8s.io", "LeaderWorkerSet")], reconcile };

const CREATOR: &str = "system:serviceaccount:kube-system:statefulset-controller";

/// Each of `replicas` groups has `size` pods. Its leader is made from the workers' template unless it has its own.
fn reconcile(set: &Value) -> Reconciled {
    let groups = replicas(&set["spec"]);
    let workers =
        |group: &Value| group["size"].as_int().unwrap_or(1).saturating_sub(group.has("leaderTemplate").into());
    let children = [
        template::pods(set, "/spec/leaderWorkerTemplate/leaderTemplate", CREATOR, |_| groups),
        template::pods(set, "/spec/leaderWorkerTemplate/workerTemplate", CREATOR, |group| {
            groups.saturating_mul(workers(group))
        }),
    ];
    Reconciled { pod_labels: labelled("leaderworkerset.sigs.k8s.io/name", set), ..children.concat().into() }
}
