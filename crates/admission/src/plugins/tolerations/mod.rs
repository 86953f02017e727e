//! DefaultTolerationSeconds and ExtendedResourceToleration (`Admit` in defaulttolerationseconds/admission.go and
//! extendedresourcetoleration/admission.go, plugin/pkg/admission).

mod annotation;
mod restriction;

use std::collections::BTreeSet;

use podfate_data::{Value, map};

use super::plugin::{Plugin, pods};
use crate::stage::{Notes, Outcome, Request};
pub(super) use restriction::PLUGIN as RESTRICTION;

pub(super) const DEFAULT_SECONDS: Plugin = Plugin::on("DefaultTolerationSeconds").mutating(pods, tolerate_outages);
pub(super) const EXTENDED_RESOURCES: Plugin =
    Plugin::off("ExtendedResourceToleration").mutating(pods, tolerate_devices);

/// Pods tolerate the not-ready and unreachable taints for 300 seconds, unless they have their own tolerations.
fn tolerate_outages(_: &Request, pod: &mut Value, _: &mut Notes) -> Outcome {
    // Each thread has its own, so that they do not contend for the reference counts.
    thread_local!(static DEFAULTS: [Value; 2] = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"].map(
        |key| map! { "effect" => "NoExecute", "key" => key, "operator" => "Exists", "tolerationSeconds" => 300 }
    ));
    for default in DEFAULTS.with(Clone::clone) {
        let covers = |own: &Value, field: &str| own[field].is_empty() || own[field] == default[field];
        if !pod["spec"]["tolerations"].items().iter().any(|own| covers(own, "key") && covers(own, "effect")) {
            pod.entry("spec").entry("tolerations").push(default);
        }
    }
    Ok(())
}

/// A pod that requests a device tolerates the taint of the same name.
fn tolerate_devices(_: &Request, pod: &mut Value, _: &mut Notes) -> Outcome {
    let containers = ["containers", "initContainers"].into_iter().flat_map(|list| pod["spec"][list].items());
    let requested = containers.flat_map(|container| container["resources"]["requests"].entries());
    let devices: BTreeSet<_> =
        requested.map(|(name, _)| name.clone()).filter(|name| podfate_registry::is_extended_resource(name)).collect();
    for device in devices {
        let wanted = map! { "key" => device, "operator" => "Exists", "effect" => "NoSchedule" };
        let is_same =
            |own: &&mut Value| ["key", "operator", "value", "effect"].iter().all(|field| own[*field] == wanted[*field]);
        let tolerations = pod.entry("spec").entry("tolerations");
        match tolerations.items_mut().iter_mut().find(is_same) {
            Some(own) => *own = wanted,
            None => tolerations.push(wanted),
        }
    }
    Ok(())
}

/// Adds `more` to a pod spec's tolerations, and drops each one that another covers.
pub(super) fn merge(spec: &mut Value, more: &[Value]) {
    let all: Vec<_> = spec["tolerations"].items().iter().chain(more).collect();
    let mut kept = Vec::<Value>::new();
    for (index, toleration) in all.iter().enumerate() {
        let later = all.iter().skip(index + 1).copied().filter(|later| later != toleration);
        if !kept.iter().chain(later).any(|other| covers(other, toleration)) {
            kept.push((*toleration).clone());
        }
    }
    if !kept.is_empty() {
        spec.set("tolerations", kept);
    }
}

/// Whether `wide` tolerates all that `narrow` does, for at least as long.
fn covers(wide: &Value, narrow: &Value) -> bool {
    let same = |field: &str| wide[field].str() == narrow[field].str();
    let exists = wide["operator"] == "Exists";
    let deadline = wide["tolerationSeconds"].as_int().filter(|_| wide["effect"] == "NoExecute");
    // kube-apiserver reads an empty operator as `Equal` in `wide` only.
    let equals = ["", "Equal"].contains(&wide["operator"].str()) && narrow["operator"] == "Equal" && same("value");
    wide == narrow
        || (same("key") || exists && wide["key"].is_empty())
            && (same("effect") || wide["effect"].is_empty())
            && deadline.is_none_or(|longest| narrow["tolerationSeconds"].as_int().is_some_and(|own| own <= longest))
            && (exists || equals)
}
