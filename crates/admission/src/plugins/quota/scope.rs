//! Which objects a quota's scopes select.

use podfate_data::{Requirement, Value, map};
use podfate_registry::gates;

use super::usage::{Counted, Meter};

/// Whether `object` is in all of the quota's scopes.
pub(super) fn covers(quota: &Value, object: &Value, meter: &Meter) -> bool {
    all(quota).all(|scope| holds(&scope, object, meter))
}

/// A quota's scopes, each as an expression.
pub(super) fn all(quota: &Value) -> impl Iterator<Item = Value> {
    let spec = &quota["spec"];
    let plain = spec["scopes"].items().iter().map(|name| map! { "scopeName" => name, "operator" => "Exists" });
    plain.chain(spec["scopeSelector"]["matchExpressions"].items().iter().cloned())
}

/// A scope that is meant for another kind holds nothing.
pub(super) fn holds(scope: &Value, object: &Value, meter: &Meter) -> bool {
    match meter.counted {
        Counted::Pod => holds_pod(scope, &object["spec"], meter),
        Counted::Claim => holds_claim(scope, object, meter),
        _ => false,
    }
}

pub(super) fn is_terminating(spec: &Value) -> bool {
    spec["activeDeadlineSeconds"].as_int().is_some_and(|seconds| seconds >= 0)
}

fn holds_pod(scope: &Value, spec: &Value, meter: &Meter) -> bool {
    let is_best_effort = || podfate_registry::qos_class(spec, meter.release) == "BestEffort";
    match scope["scopeName"].str() {
        "Terminating" => is_terminating(spec),
        "NotTerminating" => !is_terminating(spec),
        "BestEffort" => is_best_effort(),
        "NotBestEffort" => !is_best_effort(),
        "PriorityClass" => selects(scope, &[&spec["priorityClassName"]]),
        "CrossNamespacePodAffinity" => looks_at_other_namespaces(&spec["affinity"]),
        _ => false,
    }
}

fn holds_claim(scope: &Value, claim: &Value, meter: &Meter) -> bool {
    let classes = [
        &claim["spec"]["volumeAttributesClassName"],
        &claim["status"]["currentVolumeAttributesClassName"],
        &claim["status"]["modifyVolumeStatus"]["targetVolumeAttributesClassName"],
    ];
    let supported = meter.release.since(33) && meter.release.enabled(gates::VOLUME_ATTRIBUTES_CLASS);
    supported && scope["scopeName"] == "VolumeAttributesClass" && selects(scope, &classes)
}

/// Whether the scope accepts one of the classes that are set, or accepts having none.
fn selects(scope: &Value, classes: &[&Value]) -> bool {
    let Ok(requirement) = Requirement::from_expression(scope) else { return false };
    let mut named = classes.iter().map(|class| class.str()).filter(|name| !name.is_empty()).peekable();
    if named.peek().is_none() { requirement.accepts(None) } else { named.any(|name| requirement.accepts(Some(name))) }
}

fn looks_at_other_namespaces(affinity: &Value) -> bool {
    ["podAffinity", "podAntiAffinity"].into_iter().any(|kind| {
        let required = affinity[kind]["requiredDuringSchedulingIgnoredDuringExecution"].items().iter();
        let preferred = affinity[kind]["preferredDuringSchedulingIgnoredDuringExecution"].items().iter();
        let mut terms = required.chain(preferred.map(|weighted| &weighted["podAffinityTerm"]));
        terms.any(|term| !term["namespaces"].is_empty() || term.has("namespaceSelector"))
    })
}
