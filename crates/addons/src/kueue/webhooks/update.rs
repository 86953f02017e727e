//! What Kueue keeps an update from changing (`ValidateUpdate`, pkg/controller/jobs and jobframework).

use podfate_admission::stage::Request;
use podfate_data::{Pointer, Value, pod};

use super::defaults::{has_default_queue, is_elastic};
use crate::kueue::config::Config;
use crate::kueue::field::Fault;
use crate::kueue::integration::{Integration, Shape, is_held};
use crate::kueue::names::*;
use crate::kueue::pod_sets::{self, PodSet, or_one};

/// The fields of a pod spec, besides its containers' requests and ports, that decide its Workload (`SpecShape`).
const SHAPE: [&str; 8] = [
    "affinity",
    "nodeSelector",
    "overhead",
    "priority",
    "resourceClaims",
    "runtimeClassName",
    "tolerations",
    "topologySpreadConstraints",
];

pub(super) fn faults(
    config: &Config,
    request: &Request,
    integration: &Integration,
    (new, old): (&Value, &Value),
    faults: &mut Vec<Fault>,
) {
    let (shape, unchanged) = (integration.shape, |path: KeyPath| Fault::immutable(path, path.of(new), path.of(old)));
    let (queue, priority) = (&new.labels()[QUEUE_NAME], &new.labels()[PRIORITY_CLASS]);
    let is_serving = integration.gates_pods() && shape != Shape::Pod;
    let is_waiting = if is_serving { old["status"]["readyReplicas"].int() == 0 } else { integration.is_suspended(new) };
    if !is_waiting || is_serving && queue.is_empty() {
        faults.extend(unchanged(label_path(QUEUE_NAME)));
    }
    let why = match (old.labels()[PRIORITY_CLASS].is_empty(), priority.is_empty()) {
        (true, false) if !is_waiting => Some("WorkloadPriorityClass cannot be added to a non-suspended workload"),
        (false, true) => Some("WorkloadPriorityClass cannot be removed from a workload"),
        _ => None,
    };
    faults.extend(why.map(|why| Fault::invalid(label_path(PRIORITY_CLASS), priority.str(), why)));
    if gates(new).any(|gate| gates(old).all(|former| former != gate)) {
        let is_first = old.annotations()[GATED_BY].is_empty();
        let why = if is_first {
            "cannot add admission gate after creation"
        } else {
            "can only remove gates, not add new ones"
        };
        faults.push(Fault::forbidden(annotation_path(GATED_BY), why));
    }
    if is_serving {
        if shape != Shape::Deployment && is_held(config, request.cluster, new, request.owners) {
            group(integration, new, old, faults);
        }
        return;
    }
    if queue.is_empty() && !old.labels()[QUEUE_NAME].is_empty() && has_default_queue(request.cluster, new.namespace()) {
        faults.push(Fault::invalid(
            label_path(QUEUE_NAME),
            "",
            "queue-name must not be empty in namespace with default queue",
        ));
    }
    if !is_waiting && !is_elastic(config, old) {
        let ((name, path), (former, _)) = (identifier(new, PREBUILT), identifier(old, PREBUILT));
        faults.extend(Fault::immutable(path, name, former));
    }
    if !is_waiting || !integration.is_suspended(old) {
        faults.extend(unchanged(label_path(MAX_EXEC_TIME)));
    }
    if is_elastic(config, new) != is_elastic(config, old) {
        faults.push(Fault::invalid(annotation_path(ELASTIC), is_elastic(config, new), "field is immutable"));
    }
    let is_resized = or_one(&new["spec"]["parallelism"]) != or_one(&old["spec"]["parallelism"]);
    if shape == Shape::Job && is_resized && old.annotations().has(MIN_PARALLELISM) && !integration.is_suspended(old) {
        let why = "cannot change when partial admission is enabled and the job is not suspended";
        faults.push(Fault::forbidden("/spec/parallelism", why));
    }
    if let (former, path) = identifier(old, POD_GROUP)
        && shape == Shape::Pod
        && !former.is_empty()
    {
        faults.extend(Fault::immutable(path, identifier(new, POD_GROUP).0, former));
    }
}

fn gates(job: &Value) -> impl Iterator<Item = &str> {
    let list = job.annotations()[GATED_BY].as_str().into_iter();
    list.flat_map(|list| list.split(',')).map(str::trim).filter(|gate| !gate.is_empty())
}

fn unchanged(path: Pointer, new: &Value, old: &Value) -> Option<Fault> {
    let [new, old] = [new, old].map(|object| path.find(object).unwrap_or(Value::null()));
    Fault::immutable(path.clone(), new, old)
}

/// A StatefulSet's or LeaderWorkerSet's Workloads cannot follow a change of size or of what its pods ask for.
fn group(integration: &Integration, new: &Value, old: &Value, faults: &mut Vec<Fault>) {
    for set in pod_sets::of(integration, new) {
        faults.extend(shape_paths(&set).into_iter().filter_map(|path| unchanged(path, new, old)));
        for list in ["initContainers", "containers"] {
            let path = set.path_of("/spec").key(list);
            if path.find(old).map_or(0, |containers| containers.items().len()) > set.spec()[list].items().len() {
                faults.push(Fault::new(path, "Invalid value: field is immutable"));
            }
        }
    }
    let path = Pointer::new(if integration.shape == Shape::StatefulSet {
        "/spec/replicas"
    } else {
        "/spec/leaderWorkerTemplate/size"
    });
    let [size, former] = [new, old].map(|object| path.find(object).map_or(1, or_one));
    if size != former && size != 0 && former != 0 {
        faults.push(Fault::invalid(path, size, "field is immutable"));
    } else if former == 0 && size > 0 && old["status"]["replicas"].int() > 0 {
        faults.push(Fault::forbidden(path, "scaling down is still in progress"));
    }
}

fn shape_paths(set: &PodSet) -> Vec<Pointer> {
    let containers = pod::containers(set.spec()).map(|container| set.path.clone().join(&container.pointer()));
    let of_containers = containers.flat_map(|path| [path.clone().key("resources").key("requests"), path.key("ports")]);
    of_containers.chain(SHAPE.map(|field| set.path_of("/spec").key(field))).collect()
}
