//! The ResourceClaims that are made from a pod's templates count against quotas too. A pod whose claim is refused
//! stays pending (k8s.io/kubernetes/pkg/controller/resourceclaim).

use podfate_admission::plugins::quota::{Budget, charges};
use podfate_data::{GroupKind, map};

use super::requests::{Level, Requests};
use crate::fate::Fate;

const TEMPLATE: GroupKind = GroupKind::new("resource.k8s.io", "ResourceClaimTemplate");

/// How many of `count` copies of the pod at `level` get all their claims.
pub(super) fn admit(requests: &Requests, level: &Level, mut count: i64, budget: &mut Budget, fate: &mut Fate) -> i64 {
    let (engine, pod) = (requests.engine, &level.trace.object);
    // The claims of a workload that runs are in the quota's status already.
    if requests.question.old.is_some() || engine.has_already(&requests.subject) {
        return count;
    }
    for entry in pod["spec"]["resourceClaims"].items() {
        let template = engine.get(&TEMPLATE, pod.namespace(), entry["resourceClaimTemplateName"].str()).present();
        let Some(template) = template.filter(|_| count > 0) else { continue };
        let claim = map! {
            "apiVersion" => &template["apiVersion"],
            "kind" => "ResourceClaim",
            "metadata" => map! { "name" => template.name(), "namespace" => pod.namespace() },
            "spec" => &template["spec"]["spec"],
        };
        let charges = charges(engine, engine.state(), &claim, count, None);
        if let Some((fitting, mut finding)) = budget.take(&charges, &format!("claims from {}", template.name())) {
            if level.child().is_some_and(|child| child.takes_turns) && fitting > 0 {
                finding.soften();
            } else if level.trace.uncertain {
                finding.doubt();
            }
            requests.report_all(fate, level.phase(), level, [finding]);
            count = fitting;
        }
        fate.charges.extend(charges);
    }
    count
}
