//! What the server does to an object between the mutators and validation.

mod claim;
mod gated;
mod job;
mod pod;
mod profiles;

use std::collections::HashSet;

use podfate_data::{Gvk, Release, Value, map};

use crate::kind::Kind;
use crate::walk;

/// The annotation in which a DaemonSet counts the changes to its template.
pub const TEMPLATE_GENERATION: &str = "deprecated.daemonset.template.generation";

/// Resets what a client may not set, drops the fields of features that are off, and adds what the server derives.
///
/// `old` is the stored object of an update. `metadata.uid` and `metadata.name` must be set already.
/// Returns the warnings that the server sends at this point, whether or not the object then proves valid.
pub fn prepare(gvk: &Gvk, object: &mut Value, old: Option<&Value>, release: &Release) -> Vec<String> {
    system_metadata(object.entry("metadata"), old.map(|old| &old["metadata"]));
    let mut warnings = Vec::from_iter(drop_repeated_owners(object));
    let Some(kind) = Kind::of(gvk) else {
        if gvk.is("", "Namespace") {
            namespace(object, old);
        }
        return warnings;
    };
    gated::drop_disabled(kind, object, old, release);
    let stated_class = object["status"]["qosClass"].text();
    match old {
        Some(old) => walk::assign(object, "status", &old["status"]),
        None => walk::assign(object, "status", &first_status(kind)),
    }

    match kind {
        Kind::Pod if old.is_none() => warnings.extend(pod::create(object, &stated_class, release)),
        Kind::Job => job::prepare(object, old, release),
        Kind::DaemonSet => template_generation(object, old),
        Kind::Claim => claim::data_sources(object.entry("spec"), old.map(|old| &old["spec"]), release),
        _ => {}
    }
    generation(kind, object, old, release);
    warnings
}

fn system_metadata(metadata: &mut Value, old: Option<&Value>) {
    let Some(old) = old else {
        metadata.remove("deletionTimestamp");
        metadata.remove("deletionGracePeriodSeconds");
        return;
    };
    walk::assign(metadata, "generation", &old["generation"]);
    for key in ["creationTimestamp", "deletionTimestamp"].into_iter().filter(|key| old.has(key)) {
        metadata.set(key, &old[key]);
    }
    for key in ["uid", "deletionGracePeriodSeconds"].into_iter().filter(|key| old.has(key)) {
        metadata.set_default(key, &old[key]);
    }
}

/// Returns a warning if there was one to drop.
fn drop_repeated_owners(object: &mut Value) -> Option<String> {
    let mut seen = HashSet::new();
    let owners = object["metadata"]["ownerReferences"].items().iter().cloned();
    let (kept, repeats): (Vec<_>, Vec<_>) = owners.partition(|owner| seen.insert(owner.to_string()));
    if repeats.is_empty() {
        return None;
    }
    object.entry("metadata").set("ownerReferences", kept);
    Some(format!(
        ".metadata.ownerReferences contains duplicate entries; API server dedups owner references in 1.20+, and may \
         reject such requests as early as 1.24; please fix your requests; duplicate UID(s) observed: {}",
        repeats.iter().map(|owner| owner["uid"].str()).collect::<Vec<_>>().join(", ")
    ))
}

fn first_status(kind: Kind) -> Value {
    match kind {
        Kind::PodTemplate => Value::Null,
        Kind::Pod | Kind::Claim => map! { "phase" => "Pending" },
        Kind::ReplicationController | Kind::ReplicaSet => map! { "replicas" => 0 },
        Kind::StatefulSet => map! { "replicas" => 0, "availableReplicas" => 0 },
        Kind::DaemonSet => map! {
            "currentNumberScheduled" => 0, "numberMisscheduled" => 0, "desiredNumberScheduled" => 0, "numberReady" => 0,
        },
        _ => map! {},
    }
}

fn generation(kind: Kind, object: &mut Value, old: Option<&Value>, release: &Release) {
    if kind == Kind::Claim || kind == Kind::Pod && release.before(33) {
        return;
    }
    let Some(old) = old else { return object.entry("metadata").set("generation", 1) };
    let content = if kind == Kind::PodTemplate { "template" } else { "spec" };
    // A Deployment's annotations count, since its controller copies them to its ReplicaSets.
    if object[content] != old[content] || kind == Kind::Deployment && object.annotations() != old.annotations() {
        object.entry("metadata").set("generation", old["metadata"]["generation"].int().saturating_add(1));
    }
}

fn template_generation(object: &mut Value, old: Option<&Value>) {
    let stated = |object: &Value| object.annotations()[TEMPLATE_GENERATION].str().parse::<i64>().unwrap_or_default();
    let generation = match old {
        None => stated(object).max(1),
        Some(old) => stated(old).saturating_add((object["spec"]["template"] != old["spec"]["template"]).into()),
    };
    object.entry("metadata").entry("annotations").set(TEMPLATE_GENERATION, generation.to_string());
}

fn namespace(namespace: &mut Value, old: Option<&Value>) {
    if let Some(old) = old {
        walk::assign(namespace.entry("spec"), "finalizers", &old["spec"]["finalizers"]);
        return walk::assign(namespace, "status", &old["status"]);
    }
    namespace.set("status", map! { "phase" => "Active" });
    let name = namespace["metadata"]["name"].text();
    namespace.entry("metadata").entry("labels").set("kubernetes.io/metadata.name", name);
    if !namespace["spec"]["finalizers"].strs().any(|finalizer| finalizer == "kubernetes") {
        namespace.entry("spec").entry("finalizers").push("kubernetes");
    }
}
