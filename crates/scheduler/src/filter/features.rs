//! Filters from 1.35 on: NodeDeclaredFeatures (k8s.io/component-helpers/nodedeclaredfeatures/features), and pod groups.

use podfate_data::{Pointer, Value, pod};
use podfate_finding::{Finding, Id};
use podfate_registry::gates;

use crate::attempt::Attempt;
use crate::obstacle::Cause;

pub(super) fn declared(attempt: &mut Attempt) {
    let (nodes, spec, release) = (attempt.nodes, attempt.spec(), attempt.release());
    if !release.enabled(gates::NODE_DECLARED_FEATURES) {
        return;
    }
    let restarts_all = item_where(spec, "restartPolicyRules", |rule| rule["action"] == "RestartAllContainers");
    let has_mount_options = item_where(spec, "volumeMounts", |mount| !mount["bindMountOptions"].is_empty());
    let maps_users = release.since(36) && spec["hostNetwork"].is_true() && spec["hostUsers"].is_false();
    let needed = [
        ("RestartAllContainersOnContainerExits", restarts_all),
        ("UserNamespacesHostNetworkSupport", maps_users.then(|| "/spec/hostUsers".into())),
        ("VolumeBindMountOptions", has_mount_options),
    ];
    for (feature, path) in needed.into_iter().filter_map(|(feature, path)| Some((feature, path?))) {
        let lacks = |node: usize| nodes.objects[node]["status"]["declaredFeatures"].strs().all(|it| it != feature);
        attempt.rule_out(nodes.all.filter(lacks), path, Cause::UndeclaredFeature(feature));
    }
}

/// The first item of a container's `list` that meets `test`.
fn item_where(spec: &Value, list: &str, test: impl Fn(&Value) -> bool) -> Option<Pointer> {
    pod::containers(spec).find_map(|container| {
        Some(container.pointer().key(list).index(container.fields[list].items().iter().position(&test)?))
    })
}

/// The GangScheduling plugin holds a pod until enough of its group can be placed.
pub(super) fn pod_group(attempt: &mut Attempt) {
    let (spec, is_on) = (attempt.spec(), attempt.release().enabled(gates::GENERIC_WORKLOAD));
    for (field, key) in [("schedulingGroup", "podGroupName"), ("workloadRef", "name")] {
        let Some(name) = spec[field][key].as_str().filter(|_| is_on) else { continue };
        let message = format!("placement depends on the pod group {name}, which podfate does not model");
        let gap = Finding::gap(Id::PlacementUnknown, message).by(name).at(Pointer::new("/spec").key(field), "");
        let gap = gap.help(format!("Pass --assume-pass {name} to go by the filters alone."));
        attempt.notes.push(gap.waived_by(name, format!("the pod group {name} lets the pod be placed")));
    }
}
