//! Argo Rollouts (github.com/argoproj/argo-rollouts v1.9: rollout/sync.go, and utils/replicaset/canary.go). A canary
//! without traffic routing replaces its pods as a Deployment does, which `Rollout::of` follows.

use podfate_admission::plugins::quota;
use podfate_cluster::generated;
use podfate_data::{Selector, Value, resources};
use podfate_finding::{Finding, Id};
use podfate_workload::child::set_label;
use podfate_workload::{Child, Context, Reconciled, Rollout, Surge, template};

use super::{Operator, replicas};

pub(super) const OPERATOR: Operator = Operator { kinds: &[("argoproj.io", "Rollout")], reconcile, ..Operator::BARE };

fn reconcile(context: &Context, rollout: &Value, old: Option<&Value>) -> Reconciled {
    let (spec, creator) = (&rollout["spec"], "system:serviceaccount:kube-system:replicaset-controller");
    let pod_labels = Selector::from_value(&spec["selector"]).ok().filter(|labels| !labels.0.is_empty());
    let mut children = template::pods(rollout, "/spec/template", creator, replicas);
    let revision = generated::suffix(&[&spec["template"].to_string()], 10);
    children.iter_mut().for_each(|child| set_label(&mut child.object, "rollouts-pod-template-hash", revision.as_str()));
    let surge = beside_old(rollout).map(|(count, help)| {
        let needed: Vec<_> = children.iter().map(|child| Child { count, ..child.clone() }).collect();
        Surge { created: needed.clone(), needed, path: "/spec/strategy", help }
    });
    let size = |rollout: &Value| {
        ["limits", "requests"].map(|side| resources::of_pod(&rollout["spec"]["template"]["spec"], side))
    };
    let is_open = spec["strategy"]["canary"]["dynamicStableScale"].is_true()
        && old.is_some_and(|old| size(old) != size(rollout))
        && quota::are_in(context.cluster, rollout.namespace());
    let gap = is_open.then(|| {
        Finding::gap(Id::RolloutStuck, "the new pods differ in size, so a later step may not fit the quota")
            .at("/spec/strategy", "")
            .waived_by("Rollout", "each step of a Rollout fits the quota")
    });
    Reconciled { pod_labels, surge, findings: Vec::from_iter(gap), ..children.into() }
}

/// The most pods beyond `replicas` that must run at any step, and how to do with less room.
fn beside_old(rollout: &Value) -> Option<(i64, &'static str)> {
    let (strategy, count) = (&rollout["spec"]["strategy"], replicas(&rollout["spec"]).clamp(0, i32::MAX.into()));
    let (canary, steps) = (&strategy["canary"], strategy["canary"]["steps"].items());
    if strategy.has("blueGreen") {
        return Some((count, "Make room for a second set of pods, or use a canary with maxUnavailable: 1."));
    }
    if !canary.has("trafficRouting") {
        let may_surge = Rollout::of(rollout, count)?.surge > 0;
        let mut weights = steps.iter().filter_map(|step| step["setWeight"].as_int());
        return (may_surge && weights.any(|weight| takes_extra_pod(count, weight.clamp(0, 100))))
            .then_some((1, "A step's weight takes one more pod. Make room for it, or set maxSurge: 0."));
    }
    let whole = canary["trafficRouting"]["maxTrafficWeight"].as_int().unwrap_or(100).clamp(1, i32::MAX.into());
    let pods = |weight: i64| match (count * weight.clamp(0, whole) + whole - 1) / whole {
        0 => 0,
        pods => pods.max(canary["minPodsPerReplicaSet"].int()),
    };
    // The stable pods shrink only once the canary's run and have their traffic.
    let is_dynamic = canary["dynamicStableScale"].is_true();
    let (mut weight, mut pinned, mut most) = (0, None, 0);
    for step in steps {
        let stable = if is_dynamic { pods(whole - weight) } else { count };
        weight = step["setWeight"].as_int().unwrap_or(weight).clamp(0, whole);
        if let Some(scale) = step.get("setCanaryScale") {
            pinned = scale["replicas"].as_int().or(scale["weight"].as_int().map(pods));
        }
        most = most.max(pinned.unwrap_or(pods(weight)).saturating_add(stable) - count);
    }
    Some(match is_dynamic {
        true => {
            (most.max(pods(whole - weight)), "Make room for the canary's pods, or raise its weight in smaller steps.")
        }
        false => (most.max(count), "Make room for a second set of pods, or set dynamicStableScale."),
    })
}

/// Whether `count` and one more pods come closer to the canary's `weight` in percent than `count` do. The canary gets
/// some of them, and not all (`approximateWeightedCanaryStableReplicaCounts`).
fn takes_extra_pod(count: i64, weight: i64) -> bool {
    let (floor, ceiling) = (count * weight / 100, (count * weight + 99) / 100);
    let distance = |total: i64| {
        let canaries = [floor, ceiling].into_iter().filter(|canary| (1..total).contains(canary));
        canaries.map(|canary| (canary * 100 / total - weight).abs()).min().unwrap_or(i64::MAX)
    };
    (1..100).contains(&weight) && distance(count + 1) < distance(count)
}
