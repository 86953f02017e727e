//! What `kubectl apply` and Helm send for a manifest whose earlier form is stored.

use podfate_cluster::User;
use podfate_data::{Value, map};

use super::submit;
use crate::client::Submission;
use crate::server::ApiServer;

/// `manifest` as the cluster holds it after creating it, whether or not it would admit it today.
pub fn as_created(server: &ApiServer, manifest: &Value, user: &User) -> Value {
    submit(server, Submission { authorize: false, is_rehearsal: true, ..Submission::create(manifest, user) }).object
}

/// The stored form of an applied `manifest`, with the status and cluster IP of `held`, its dump. A claim with no dump
/// is assumed to be bound, which the returned flag says.
pub fn as_stored(server: &ApiServer, manifest: &Value, held: Option<&Value>, user: &User) -> (Value, bool) {
    let mut object = as_created(server, &held.map_or_else(|| manifest.clone(), |held| as_scaled(manifest, held)), user);
    let is_presumed_bound = held.is_none() && object["kind"] == "PersistentVolumeClaim";
    if let Some(status) = held.and_then(|held| held.get("status")) {
        object.set("status", status);
    } else if is_presumed_bound {
        object.set("status", map! { "phase" => "Bound", "capacity" => &object["spec"]["resources"]["requests"] });
    }
    if let Some(address) = held.and_then(|held| held["spec"].get("clusterIP")) {
        object.entry("spec").set("clusterIP", address);
    }
    (object, is_presumed_bound)
}

/// A manifest that leaves `replicas` to an autoscaler keeps those of the `stored` object when it is applied.
pub fn as_scaled(manifest: &Value, stored: &Value) -> Value {
    let mut manifest = manifest.clone();
    if let Some(replicas) = stored["spec"].get("replicas").filter(|_| manifest["spec"].has("template")) {
        manifest.entry("spec").set_default("replicas", replicas);
    }
    manifest
}

/// `stored`, changed as the manifest has changed from `earlier` to `later`. What the cluster added stays.
pub fn merged(stored: &Value, earlier: &Value, later: &Value) -> Value {
    match (stored, later) {
        _ if earlier == later && !stored.is_null() => stored.clone(),
        (Value::Map(_), Value::Map(_)) => {
            let mut result = stored.clone();
            result.make_map().retain(|key, kept| match key.as_str() {
                key if later.has(key) || !earlier.has(key) => true,
                // Other clients add labels and annotations too, and theirs stay.
                key @ ("labels" | "annotations") => {
                    *kept = merged(kept, &earlier[key], &map! {});
                    !kept.is_empty()
                }
                _ => false,
            });
            for (key, value) in later.entries() {
                result.set(key, merged(&stored[key.as_str()], &earlier[key.as_str()], value));
            }
            result
        }
        (Value::List(_), Value::List(_)) if later.items().iter().all(|item| item.has("name")) => {
            let own = later.items().iter().map(|item| merged(namesake(stored, item), namesake(earlier, item), item));
            let is_added = |item: &&Value| namesake(earlier, item).is_null() && namesake(later, item).is_null();
            own.chain(stored.items().iter().filter(is_added).cloned()).collect()
        }
        _ => later.clone(),
    }
}

/// Mounts of one volume share its name, and differ by their paths.
fn namesake<'a>(list: &'a Value, item: &Value) -> &'a Value {
    let is_same = |other: &&Value| ["name", "mountPath"].iter().all(|key| other[*key] == item[*key]);
    list.items().iter().find(is_same).unwrap_or(Value::null())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::object;

    #[test]
    fn the_manifests_changes_are_made_and_the_clusters_stay() {
        let stored =
            object("{uid: u, gone: 1, containers: [{name: a, image: '1', pull: Always}, {name: b}, {name: proxy}]}");
        let earlier = object("{gone: 1, containers: [{name: a, image: '1'}, {name: b}]}");
        let later = object("{new: 1, containers: [{name: a, image: '2'}]}");
        let wanted = object("{uid: u, new: 1, containers: [{name: a, image: '2', pull: Always}, {name: proxy}]}");
        assert_eq!(merged(&stored, &earlier, &later), wanted);
    }
}
