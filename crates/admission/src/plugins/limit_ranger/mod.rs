//! LimitRanger: default resources (`mergePodResourceRequirements`, plugin/pkg/admission/limitranger/admission.go).

mod bounds;

use podfate_data::pod::containers;
use podfate_data::{GroupKind, Map, Pointer, Quantity, Value};
use podfate_finding::{Finding, Place};

use super::plugin::{Plugin, new_pods};
use crate::order;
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

fn fill_in(request: &Request, pod: &mut Value, notes: &mut Notes) -> Outcome {
    let ranges = ranges(request);
    if let Some(gap) = (ranges.len() > 1).then(|| conflict(ranges, pod)).flatten() {
        notes.add(gap);
    }
    for range in ranges {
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

/// The gap for a resource that a container leaves out and that two ranges default differently: the first to come wins.
fn conflict(ranges: &[Value], pod: &Value) -> Option<Finding> {
    [("requests", "defaultRequest"), ("limits", "default")].into_iter().find_map(|(side, field)| {
        let offers: Vec<_> = ranges.iter().map(|range| (range, defaults(range, field))).collect();
        let mut amounts = offers.iter().flat_map(|(range, own)| own.entries().iter().map(move |entry| (*range, entry)));
        amounts.find_map(|(second, (name, amount))| {
            let (first, usual) = offers.iter().find_map(|(range, own)| Some((*range, own.get(name)?)))?;
            let differs = Quantity::of(usual) != Quantity::of(amount);
            let container = containers(&pod["spec"]).find(|it| differs && !it.fields["resources"][side].has(name))?;
            let (one, other, usual, amount) = (first.name(), second.name(), usual.str(), amount.str());
            let fact = format!("the LimitRanges {one} and {other} default {side}.{name} to {usual} and {amount}");
            let place = |range| Place::of(range, Pointer::new("/spec/limits"), "");
            let gap = order::gap(&fact, "State it in the container, or make the ranges agree.");
            let path = container.pointer().key("resources").key(side).key(name);
            Some(gap.at(path, "").related(place(first)).related(place(second)))
        })
    })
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
