//! What a mutator may change in an update of a pod. Anything else would make the server refuse that update.

use podfate_data::Value;
use podfate_data::pod::{APPARMOR_PREFIX, SECCOMP_POD, SECCOMP_PREFIX};

/// The starts of the annotations that cannot change.
const FIXED_ANNOTATIONS: [&str; 4] = [APPARMOR_PREFIX, SECCOMP_PREFIX, SECCOMP_POD, "kubernetes.io/config.mirror"];

/// `pod` with those changes towards `wanted` that an update of `old` may make.
pub(super) fn permitted(pod: &Value, wanted: &Value, old: &Value, subresource: &str) -> Value {
    let mut result = pod.clone();
    match subresource {
        "" => {
            take_metadata(&mut result, wanted);
            take_spec(result.entry("spec"), &wanted["spec"]);
        }
        "ephemeralcontainers" => {
            let list = "ephemeralContainers";
            for container in result.entry("spec").items_of_mut(list) {
                let is_new = namesake(container, &old["spec"][list]).is_none();
                if let Some(changed) = namesake(container, &wanted["spec"][list]).filter(|_| is_new) {
                    *container = changed.clone();
                }
            }
        }
        _ => {}
    }
    result
}

fn namesake<'a>(container: &Value, list: &'a Value) -> Option<&'a Value> {
    list.items().iter().find(|other| other["name"] == container["name"])
}

fn take_metadata(pod: &mut Value, wanted: &Value) {
    let is_fixed = |key: &str| FIXED_ANNOTATIONS.iter().any(|start| key.starts_with(start));
    let free = wanted.annotations().entries().iter().filter(|(key, _)| !is_fixed(key));
    let fixed = pod.annotations().entries().iter().filter(|(key, _)| is_fixed(key));
    let annotations = Value::from(free.chain(fixed).cloned().collect::<podfate_data::Map>());
    for (field, value) in [("annotations", &annotations), ("labels", wanted.labels())] {
        if pod["metadata"][field].entries() != value.entries() {
            pod.entry("metadata").set(field, value);
        }
    }
}

fn take_spec(spec: &mut Value, wanted: &Value) {
    for list in ["initContainers", "containers"] {
        for container in spec.items_of_mut(list) {
            if let Some(image) = namesake(container, &wanted[list]).and_then(|changed| changed.get("image")) {
                container.set("image", image);
            }
        }
    }
    let (tolerations, more) = (spec["tolerations"].items(), wanted["tolerations"].items());
    if more.len() > tolerations.len() && tolerations.iter().all(|toleration| more.contains(toleration)) {
        spec.set("tolerations", &wanted["tolerations"]);
    }
}
