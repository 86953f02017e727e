//! The ResourceClaims that are made from a pod's templates count against quotas too. A pod whose claim is refused
//! stays pending (k8s.io/kubernetes/pkg/controller/resourceclaim).

use podfate_admission::plugins::quota::{self, Charge};
use podfate_cluster::PodSet;
use podfate_data::{GroupKind, Value, map};

use crate::engine::Engine;

const TEMPLATE: GroupKind = GroupKind::new("resource.k8s.io", "ResourceClaimTemplate");

/// What the claims of `count` copies of `pod` take, once the `replaced` pods and their claims are gone.
pub(super) fn charges<'a>(
    engine: &Engine,
    pod: &Value,
    count: i64,
    replaced: impl IntoIterator<Item = &'a PodSet>,
) -> Vec<Charge> {
    // A workload that is made again has paid for its claims.
    if engine.settings().recreates || !pod["spec"].has("resourceClaims") {
        return Vec::new();
    }
    let old: Vec<_> = replaced.into_iter().flat_map(|set| of_each_claim(engine, &set.pod, set.count)).collect();
    Charge::summed(of_each_claim(engine, pod, count), &old)
}

fn of_each_claim(engine: &Engine, pod: &Value, count: i64) -> Vec<Charge> {
    let names = pod["spec"]["resourceClaims"].items().iter().map(|entry| entry["resourceClaimTemplateName"].str());
    let claim = |template: Value| {
        map! {
            "apiVersion" => &template["apiVersion"],
            "kind" => "ResourceClaim",
            "metadata" => map! { "name" => template.name(), "namespace" => pod.namespace() },
            "spec" => &template["spec"]["spec"],
        }
    };
    let claims = names.filter_map(|name| engine.get(&TEMPLATE, pod.namespace(), name).present()).map(claim);
    claims.flat_map(|claim| quota::charges(engine, engine.state(), &claim, count, None)).collect()
}
