//! What the API server does to an object between mutating admission and validation (`BeforeCreate` and `BeforeUpdate`,
//! k8s.io/apiserver/pkg/registry/rest/create.go and update.go).

pub mod gated;
pub mod pod;
mod profiles;
mod usage;

use std::collections::HashSet;

use podfate_data::{Gvk, ServerVersion, Value};

use crate::{change, kinds, walk};

/// Resets what a client may not set, drops the fields of features that are off, and adds what the API server derives.
///
/// `old` is the stored object of an update. `metadata.uid` and `metadata.name` must be set already.
/// Returns the warnings that the API server sends at this point, whether or not the object then proves valid.
pub fn prepare(gvk: &Gvk, object: &mut Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    system_metadata(object.entry("metadata"), old.map(|old| &old["metadata"]));
    let mut warnings = Vec::from_iter(drop_repeated_owners(object));
    let strategy = kinds::strategy(gvk);
    if let Some(route) = strategy.template {
        gated::drop_from_pod(object, old, route, release);
    }
    warnings.extend((strategy.prepare)(object, old, release));
    if !strategy.generation.is_empty() {
        count_generation(object, old, strategy.generation);
    }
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

/// Drops duplicate owner references, and returns a warning if there were any (`dedupOwnerReferencesAndAddWarning`,
/// k8s.io/apiserver/pkg/endpoints/handlers/rest.go).
fn drop_repeated_owners(object: &mut Value) -> Option<String> {
    object["metadata"]["ownerReferences"].items().get(1)?;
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

/// Only the `status` subresource writes a status: a create gets `initial`, and an update keeps the stored one.
pub fn reset_status(object: &mut Value, old: Option<&Value>, initial: Value) {
    walk::assign(object, "status", old.map_or(&initial, |old| &old["status"]));
}

/// `metadata.generation` starts at 1, and rises with each update that changes a field at one of `routes`.
pub fn count_generation(object: &mut Value, old: Option<&Value>, routes: &[&str]) {
    let Some(old) = old else { return object.entry("metadata").set("generation", 1) };
    if routes.iter().any(|route| !change::is_same(walk::get(old, route), walk::get(object, route))) {
        object.entry("metadata").set("generation", old["metadata"]["generation"].int().saturating_add(1));
    }
}
