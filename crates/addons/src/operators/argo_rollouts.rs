//! Argo Rollouts (github.com/argoproj/argo-rollouts: rollout/sync.go, and utils/replicaset/canary.go).

use podfate_cluster::generated;
use podfate_data::{Selector, Value};
use podfate_workload::child::set_label;
use podfate_workload::{Child, Reconciled, Surge, share, template};

use super::{Operator, replicas};

pub(super) const OPERATOR: Operator =
    Operator { kinds: &[("argoproj.io", "Rollout")], reconcile: |_, object, _| reconcile(object), ..Operator::BARE };

fn reconcile(rollout: &Value) -> Reconciled {
    let (spec, creator) = (&rollout["spec"], "system:serviceaccount:kube-system:replicaset-controller");
    let pod_labels = Selector::from_value(&spec["selector"]).ok().filter(|labels| !labels.0.is_empty());
    let mut children = template::pods(rollout, "/spec/template", creator, replicas);
    let revision = generated::suffix(&[&spec["template"].to_string()], 10);
    children.iter_mut().for_each(|child| set_label(&mut child.object, "rollouts-pod-template-hash", revision.as_str()));
    let surge = beside_old(spec).map(|(count, help)| {
        let needed: Vec<_> = children.iter().map(|child| Child { count, ..child.clone() }).collect();
        Surge { created: needed.clone(), needed, path: "/spec/strategy", help }
    });
    Reconciled { pod_labels, surge, ..children.into() }
}

/// How many new pods must run before an old one ends, if any, and how to do with less room.
fn beside_old(spec: &Value) -> Option<(i64, &'static str)> {
    let (strategy, count) = (&spec["strategy"], replicas(spec));
    let canary = &strategy["canary"];
    if strategy.has("blueGreen") {
        return Some((count, "Make room for a second set of pods, or use a canary with maxUnavailable: 1."));
    }
    if canary.has("trafficRouting") {
        return Some(match canary["dynamicStableScale"].is_true() {
            true => (1, "Make room for the canary's pods."),
            false => (count, "Make room for a second set of pods, or set dynamicStableScale."),
        });
    }
    let usual = Value::from("25%");
    let amount = |field: &str, rounds_up| share(canary.get(field).unwrap_or(&usual), count, rounds_up);
    (amount("maxUnavailable", false) == 0 && amount("maxSurge", true) > 0)
        .then_some((1, "With maxSurge: 0 and maxUnavailable: 1 each old pod makes room first."))
}
