//! The KAI Scheduler's webhooks on its pods (github.com/NVIDIA/KAI-Scheduler v0.13: pkg/admission).

use podfate_cluster::Lookup;
use podfate_data::{GroupKind, Value, resources};

use super::{Hook, Operator, Review, Wording};

pub(super) const OPERATOR: Operator = Operator {
    webhooks: &[
        Hook::defaulting(NAME, "/mutate--v1-pod", &[("", "Pod")], default),
        Hook::validating(NAME, "/validate--v1-pod", &[("", "Pod")], Wording::Aggregate, validate),
    ],
    marks: &["kai"],
    ..Operator::BARE
};

const NAME: &str = "admission.kai-scheduler.svc";
const RUNTIME_CLASS: GroupKind = GroupKind::new("node.k8s.io", "RuntimeClass");

fn default(review: &mut Review, pod: &mut Value) {
    let has_gpu = resources::of_pod(&pod["spec"], "limits").contains_key("nvidia.com/gpu");
    if review.old.is_some()
        || !has_gpu
        || pod["spec"]["schedulerName"] != "kai-scheduler"
        || pod["spec"].has("runtimeClassName")
    {
        return;
    }
    match review.cluster.get(&RUNTIME_CLASS, "", "nvidia") {
        Lookup::Absent => {
            review.depends_on("spec", "KAI", "its setting gpuPodRuntimeClassName, whose default is missing")
        }
        _ => pod.entry("spec").set("runtimeClassName", "nvidia"),
    }
}

fn validate(review: &mut Review, pod: &Value) {
    if ["gpu-fraction", "gpu-memory"].iter().any(|key| pod.annotations().has(key)) {
        review.depends_on("metadata.annotations", "KAI", "whether GPU sharing is on");
    }
}
