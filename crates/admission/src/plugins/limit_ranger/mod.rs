//! LimitRanger: default resources (`mergePodResourceRequirements`, plugin/pkg/admission/limitranger/admission.go).

mod bounds;

use podfate_data::{GroupKind, Map, Value};

use super::plugin::{Plugin, new_pods};
use crate::stage::{Notes, Outcome, Request};

pub(super) const PLUGIN: Plugin =
    Plugin::on("LimitRanger").mutating(new_pods, fill_in).validating(is_bounded, bounds::check);

const LIMIT_RANGE: GroupKind = GroupKind::new("", "LimitRange");

fn is_bounded(request: &Request) -> bool {
    let leaving = request.old.is_some_and(|old| old["metadata"].has("deletionTimestamp"));
    request.creates_pod() || request.is("", "PersistentVolumeClaim") && !leaving
}

fn ranges<'a>(request: &Request<'a>) -> &'a [Value] {
    request.cluster.list(&LIMIT_RANGE, &request.namespace)
}

fn fill_in(request: &Request, pod: &mut Value, _: &mut Notes) -> Outcome {
    for range in ranges(request) {
        let sides = [("request", defaults(range, "defaultRequest")), ("limit", defaults(range, "default"))];
        let mut done = Vec::new();
        for (list, noun) in [("containers", "container"), ("initContainers", "init container")] {
            for container in pod.entry("spec").items_of_mut(list) {
                for (side, defaults) in &sides {
                    let names = fill_side(container, &format!("{side}s"), defaults);
                    if !names.is_empty() {
                        done.push(format!("{} {side} for {noun} {}", names.join(", "), container["name"].str()));
                    }
                }
            }
        }
        if !done.is_empty() {
            let record = format!("LimitRanger plugin set: {}", done.join("; "));
            pod.entry("metadata").entry("annotations").set("kubernetes.io/limit-ranger", record);
        }
    }
    Ok(())
}

/// Of several defaults for one resource in a range, the last wins.
fn defaults(range: &Value, field: &str) -> Map {
    let items = range["spec"]["limits"].items().iter().filter(|item| item["type"] == "Container");
    items.flat_map(|item| item[field].entries().iter().cloned()).collect()
}

/// Returns the resources that it set.
fn fill_side<'a>(container: &mut Value, side: &str, defaults: &'a Map) -> Vec<&'a str> {
    let mut names = Vec::new();
    for (name, amount) in defaults.entries() {
        if !container["resources"][side].has(name) {
            container.entry("resources").entry(side).set(name, amount);
            names.push(name.as_str());
        }
    }
    names
}
