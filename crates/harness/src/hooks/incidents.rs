//! The webhooks behind the `incident-*` suites.

use podfate_data::{Value, map};

use super::reply::{Reply, add, containers, put};

const CLASSIFICATION: &str = "data.example.org/classification";

/// Round-trips the pod through a struct that has no `appArmorProfile`.
pub fn old_types(request: &Value) -> Reply {
    let losing = containers(request).filter(|(at, container)| {
        at.starts_with("/spec/containers/") && container["securityContext"].has("appArmorProfile")
    });
    Reply::patched(losing.map(|(at, _)| map! { "op" => "remove", "path" => at + "/securityContext/appArmorProfile" }))
}

/// Denies, with no message, a pod with a container that has no resource requests.
pub fn sgx(request: &Value) -> Reply {
    let containers = request["object"]["spec"]["containers"].items();
    Reply::Response(map! { "allowed" => containers.iter().all(|each| !each["resources"]["requests"].is_empty()) })
}

fn classification(request: &Value) -> &str {
    request["object"].labels()[CLASSIFICATION].as_str().unwrap_or("unclassified")
}

/// Labels the pods of protected notebooks.
pub fn pod_defaults(request: &Value) -> Reply {
    let is_protected = request["object"].labels()["notebook.example.org/protected-b"] == "true";
    Reply::patched(is_protected.then(|| put(request, "labels", CLASSIFICATION, "protected-b")))
}

/// Lets a pod onto the node pool of its classification.
pub fn tolerations(request: &Value) -> Reply {
    let toleration = map! {
        "key" => CLASSIFICATION, "operator" => "Equal", "value" => classification(request), "effect" => "NoSchedule",
    };
    Reply::patched([add("/spec/tolerations/-".into(), toleration)])
}

/// Refuses a disk of another classification than the pod's.
pub fn disks(request: &Value) -> Reply {
    let of_pod = classification(request);
    for volume in request["object"]["spec"]["volumes"].items() {
        let claim = volume["persistentVolumeClaim"]["claimName"].str();
        let of_disk = match claim {
            "" => continue,
            "workspace-protected" => "protected-b",
            "workspace-open" => "unclassified",
            _ => return Reply::HangUp,
        };
        if of_disk != of_pod {
            let message = format!("volume {claim} is {of_disk}, but the pod is {of_pod}");
            return Reply::denied(map! { "code" => 403, "message" => message });
        }
    }
    Reply::allowed()
}
