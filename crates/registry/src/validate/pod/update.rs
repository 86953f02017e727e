//! What an update may change in a pod's spec (`ValidatePodUpdate`, pkg/apis/core/validation/validation.go).

use std::collections::{HashMap, HashSet};

use podfate_data::{Edit, ServerVersion, Value};

use crate::field::Field;
use crate::walk::{self, REQUIRED};
use crate::{Problem, change, gates, qos_class};

const LASTING_CONTAINERS: [&str; 2] = ["containers", "initContainers"];

/// The changes to a pod's spec that no update may make, with paths from the top of the pod.
pub fn forbidden_pod_changes(new: &Value, old: &Value, release: &ServerVersion) -> Vec<Edit> {
    let (mut fixed, old) = (new["spec"].clone(), &old["spec"]);
    if fixed == *old {
        return Vec::new();
    }
    undo_allowed_changes(&mut fixed, old, release);
    let as_pod = |spec: &Value| podfate_data::map! { "spec" => spec };
    change::changes(&as_pod(old), &as_pod(&fixed))
}

/// Whether a plain update may resize a pod, as it could before the `resize` subresource.
fn resizes_by_update(release: &ServerVersion) -> bool {
    release.before(32) && release.enabled(gates::IN_PLACE_POD_VERTICAL_SCALING)
}

fn is_gated(spec: &Value, release: &ServerVersion) -> bool {
    spec.has("schedulingGates") && release.since(27)
}

fn undo_allowed_changes(spec: &mut Value, old: &Value, release: &ServerVersion) {
    for list in LASTING_CONTAINERS {
        if spec[list].items().len() != old[list].items().len() {
            continue;
        }
        for (container, former) in spec.items_of_mut(list).iter_mut().zip(old[list].items()) {
            walk::assign(container, "image", &former["image"]);
            if list == "containers" && resizes_by_update(release) {
                undo_resize(container.entry("resources"), &former["resources"]);
            }
        }
    }
    for name in ["activeDeadlineSeconds", "schedulingGates", "tolerations"] {
        walk::assign(spec, name, &old[name]);
    }
    const GRACE: &str = "terminationGracePeriodSeconds";
    if old[GRACE].int() < 0 && spec[GRACE].int() == 1 {
        spec.set(GRACE, &old[GRACE]);
    }
    if is_gated(old, release) {
        walk::assign(spec, "nodeSelector", &old["nodeSelector"]);
        if spec["affinity"]["nodeAffinity"] != old["affinity"]["nodeAffinity"] {
            walk::assign_below(spec, old, "affinity", "nodeAffinity");
        }
    }
}

fn undo_resize(resources: &mut Value, old: &Value) {
    for side in ["limits", "requests"] {
        ["cpu", "memory"].iter().for_each(|name| walk::assign_below(resources, old, side, name));
    }
}

pub fn update(pod: &Field, old: &Value) {
    let (spec, old_spec, release) = (pod.at("spec"), &old["spec"], pod.release());
    for list in LASTING_CONTAINERS {
        if spec[list].items().len() != old_spec[list].items().len() {
            return spec.classed(Problem::Immutable, || {
                spec.at(list).forbidden("pod updates may not add or remove containers")
            });
        }
    }
    let errors = spec.error_count();
    spec.classed(Problem::Immutable, || {
        deadline(&spec.at("activeDeadlineSeconds"), &old_spec["activeDeadlineSeconds"])
    });
    if spec.error_count() > errors && spec.has("activeDeadlineSeconds") || *spec.value == *old_spec {
        return;
    }
    spec.classed(Problem::Immutable, || {
        tolerations(&spec.at("tolerations"), &old_spec["tolerations"]);
        scheduling_gates(&spec.at("schedulingGates"), &old_spec["schedulingGates"]);
        let class = old["status"]["qosClass"].as_str().unwrap_or_else(|| qos_class(old_spec, release));
        if pod.since(27) && pod.before(32) && class != qos_class(&spec, release) {
            spec.shown_as("metadata").invalid_as(class, "Pod QoS is immutable");
        }
        if is_gated(old_spec, release) {
            narrowed_placement(&spec, old_spec);
        }
    });
    if !forbidden_pod_changes(pod, old, release).is_empty() {
        spec.classed(Problem::PodUpdateForbidden, || spec.forbidden(refusal(release)));
    }
}

/// The error's message. The API server appends a diff of its Go structs, which podfate leaves out.
fn refusal(release: &ServerVersion) -> String {
    let (comma, or) = if release.since(27) { (",", ",") } else { (", ", " or ") };
    let resize = if resizes_by_update(release) { ",`spec.containers[*].resources` (for CPU/memory only)" } else { "" };
    format!(
        "pod updates may not change fields other than `spec.containers[*].image`{comma}`spec.initContainers[*].image`\
         {comma}`spec.activeDeadlineSeconds`{comma}`spec.tolerations` (only additions to existing tolerations){or}\
         `spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative){resize}"
    )
}

fn deadline(deadline: &Field, old: &Value) {
    match (deadline.as_int(), old.as_int()) {
        (Some(new), _) if !(0..=i32::MAX.into()).contains(&new) => deadline.within(0..=i32::MAX.into()),
        (Some(new), Some(old)) => deadline.invalid_if(new > old, "must be less than or equal to previous value"),
        (None, Some(_)) => deadline.invalid_optional("must not update from a positive integer to nil value"),
        (_, None) => {}
    }
}

fn tolerations(tolerations: &Field, old: &Value) {
    let identity = |toleration: &Value| ["key", "operator", "value", "effect"].map(|name| toleration[name].text());
    let kept: HashSet<_> = tolerations.items().iter().map(identity).collect();
    let lost = old.items().iter().any(|toleration| !kept.contains(&identity(toleration)));
    tolerations.forbidden_if(lost, "existing toleration can not be modified except its tolerationSeconds");
}

fn scheduling_gates(gates: &Field, old: &Value) {
    let former: HashSet<&str> = old.items().iter().map(|gate| gate["name"].str()).collect();
    let last: HashMap<&str, usize> = gates.items().iter().map(|gate| gate["name"].str()).zip(0..).collect();
    for (index, gate) in gates.each().enumerate() {
        let name = gate["name"].str();
        let added = !former.contains(name) && last.get(name) == Some(&index);
        gate.at("name")
            .forbidden_if(added, format_args!("only deletion is allowed, but found new scheduling gate '{name}'"));
    }
}

/// While a pod has scheduling gates, its node selector and node affinity may be narrowed, but never widened
/// (`validateNodeSelectorMutation` and `validateNodeAffinityMutation`).
fn narrowed_placement(spec: &Field, old: &Value) {
    let selector = spec.at("nodeSelector");
    if old["nodeSelector"].entries().iter().any(|(key, value)| selector[key.as_str()] != *value) {
        selector.invalid_structure("only additions to spec.nodeSelector are allowed (no mutations or deletions)");
    }
    let old_terms = old["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"].items();
    let nodes = spec.down("affinity.nodeAffinity");
    let required = nodes.at(REQUIRED);
    let terms = required.at("nodeSelectorTerms");
    if !old_terms.is_empty() && old_terms.len() != terms.items().len() {
        return terms.invalid_structure("no additions/deletions to non-empty NodeSelectorTerms list are allowed");
    }
    for (term, old) in terms.each().zip(old_terms) {
        let extends = |list: &&str| term[*list].items().starts_with(old[*list].items());
        // An empty term selects no node, so anything added to it widens it.
        let narrower =
            if old.is_empty() { term.is_empty() } else { ["matchExpressions", "matchFields"].iter().all(extends) };
        term.invalid_if(!narrower, "only additions are allowed (no mutations or deletions)");
    }
}
