//! Whether a ResourceFlavor suits a pod (`checkFlavorForPodSets`, pkg/scheduler/flavorassigner).

use podfate_data::pod::tolerates;
use podfate_data::{Requirement, Value};

/// The first of the flavor's taints that neither the pod nor the flavor itself tolerates.
pub(super) fn untolerated<'a>(flavor: &'a Value, spec: &Value) -> Option<&'a Value> {
    let tolerations = || spec["tolerations"].items().iter().chain(flavor["spec"]["tolerations"].items());
    let mut taints = flavor["spec"]["nodeTaints"].items().iter().filter(|taint| taint["effect"] != "PreferNoSchedule");
    taints.find(|taint| !tolerations().any(|toleration| tolerates(toleration, taint)))
}

/// Whether the pod's node selector and required affinity accept the flavor's labels. Only those labels' keys count, and
/// a term with none of them accepts everything.
pub(super) fn is_selected(flavor: &Value, spec: &Value) -> bool {
    let labels = &flavor["spec"]["nodeLabels"];
    let accepts = |term: &Value| {
        let mut expressions = term["matchExpressions"].items().iter().filter(|it| labels.has(it["key"].str()));
        expressions.all(|expression| holds(expression, labels))
    };
    let affinity = &spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
    let terms = affinity["nodeSelectorTerms"].items();
    spec["nodeSelector"].entries().iter().all(|(key, value)| labels.get(key).is_none_or(|label| label == value))
        && (terms.is_empty() || terms.iter().any(accepts))
}

fn holds(expression: &Value, labels: &Value) -> bool {
    Requirement::from_expression(expression).is_ok_and(|requirement| requirement.matches(labels))
}
