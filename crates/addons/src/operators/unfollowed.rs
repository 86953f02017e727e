//! Custom resources that seem to make pods, and whose operators podfate does not know.

use podfate_data::{Gvk, Pointer, Value};
use podfate_finding::{Finding, Id};

/// Groups whose objects name images and nodes, and run nothing.
const INERT_GROUPS: [&str; 4] = ["gatekeeper.sh", "kyverno.io", "image.toolkit.fluxcd.io", "policy.sigstore.dev"];
/// Fields by which a resource tunes pods that its operator builds.
const POD_SETTINGS: [&str; 5] = ["hostNetwork", "podTemplate", "replicas", "securityContext", "tolerations"];

/// The gap that `object` leaves, if it is a custom resource that holds a container or the settings of a pod.
pub fn unfollowed(object: &Value) -> Option<Finding> {
    let kind = Gvk::of(object).group_kind();
    if podfate_schema::built_in(&kind).is_some() || INERT_GROUPS.iter().any(|group| kind.group.ends_with(group)) {
        return None;
    }
    let mut parts = object.entries().iter().filter(|(key, _)| !matches!(key.as_str(), "metadata" | "status"));
    let container = parts.find_map(|(key, part)| Some(Pointer::default().key(key).join(&container_in(key, part)?)));
    let tunes_pods =
        |holder: &Value| POD_SETTINGS.iter().any(|field| holder.has(field)) || holder["resources"].has("requests");
    let spec = &object["spec"];
    let is_tuned = tunes_pods(spec) || spec.entries().iter().any(|(_, part)| tunes_pods(part));
    let (path, kind) = (container.or_else(|| is_tuned.then(|| "/spec".into()))?, kind.kind);
    let gap =
        Finding::gap(Id::PodTemplateUnknown, format!("this {kind} seems to make pods, which podfate does not follow"))
            .at(path, "")
            .help(format!(
                "Name its pod template under [[pod-templates]] in podfate.toml, or pass --assume-pass {kind}."
            ));
    Some(gap.waived_by(kind.clone(), format!("the pods of a {kind} run")))
}

/// The first list of containers, or image, in the field `key`.
fn container_in(key: &str, value: &Value) -> Option<Pointer> {
    let is_container = |item: &Value| item.has("image") || item.has("name") && item.entries().len() > 2;
    let is_image = (matches!(key, "image" | "imageName") || key.ends_with("Image"))
        && (!value.str().is_empty() || value.has("repository"));
    if is_image || key == "containers" && value.items().iter().any(is_container) {
        return Some(Pointer::default());
    }
    // These hold any words at all.
    if matches!(key, "annotations" | "labels" | "matchLabels") {
        return None;
    }
    let mut items = value.items().iter().enumerate();
    let in_item = items.find_map(|(index, item)| Some(Pointer::default().index(index).join(&container_in("", item)?)));
    let mut fields = value.entries().iter();
    in_item
        .or_else(|| fields.find_map(|(key, inner)| Some(Pointer::default().key(key).join(&container_in(key, inner)?))))
}
