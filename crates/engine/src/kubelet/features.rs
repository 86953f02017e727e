//! What a pod needs of the node's operating system and runtime, as far as the Node's status shows it.

use podfate_data::{Pointer, pod};
use podfate_finding::{Id, Remedy};

use super::launch::{Launch, Need, Start, items};
use super::node::Node;

const OS_LABEL: &str = "kubernetes.io/os";
const GIVE_NODES: &str = "Give the Nodes, with their status, in --cluster.";
const UPGRADE: &str = "It takes containerd 2.0 or CRI-O 1.31, and a handler that has the feature.";

/// The scheduler ignores `spec.os` and the pod's own OS label. The kubelet rejects a pod if either differs from the
/// node's (`Admit`, pkg/kubelet/lifecycle/predicate.go).
pub(super) fn operating_system(launch: &mut Launch) {
    let field = (&launch.spec()["os"]["name"], "/spec/os/name", "the OS field doesn't match node OS");
    let label = (
        &launch.pod.labels()[OS_LABEL],
        "/metadata/labels/kubernetes.io~1os",
        "the `kubernetes.io/os` label doesn't match node label",
    );
    for (wanted, path, why) in [field, label] {
        let Some(wanted) = wanted.as_str().filter(|_| !launch.names.is_empty()) else { continue };
        let ask = |node: &Node| {
            let reported = Some(node.info("operatingSystem")).filter(|name| !name.is_empty());
            match reported.or(node.object.labels()[OS_LABEL].as_str()) {
                Some(actual) if actual == wanted => Start::Works,
                Some(_) => Start::Fails(Id::NodeRejectsPod, format!("Failed to admit pod as {why}")),
                None => Start::Unknown,
            }
        };
        launch.require(Need::new(format!("it runs {wanted}"), path).settled_by(GIVE_NODES), ask, |_, _| {
            format!("The scheduler ignores this field. Set nodeSelector: {{{OS_LABEL}: {wanted}}}.")
        });
    }
}

pub(super) fn check(launch: &mut Launch) {
    let spec = launch.spec();
    if spec["securityContext"]["supplementalGroupsPolicy"] == "Strict" {
        strict_groups(launch);
    }
    // `GetOrCreateUserNamespaceMappings`, pkg/kubelet/userns/userns_manager.go.
    if spec["hostUsers"].is_false() {
        let words = "can't set `spec.hostUsers: false`, runtime does not support user namespaces";
        of_handler(launch, Need::new("the runtime has user namespaces", "/spec/hostUsers"), "userNamespaces", words);
    }
    // `resolveRecursiveReadOnly`, pkg/kubelet/kubelet_pods.go.
    for container in pod::containers(spec) {
        for (index, mount) in items(container.fields, "volumeMounts") {
            if mount["recursiveReadOnly"] == "Enabled" {
                let path = container.pointer().key("volumeMounts").index(index).key("recursiveReadOnly");
                let need = Need::new("the runtime has recursive read-only mounts", path);
                let words = format!(
                    "volume {} requested recursive read-only mode, but it is not supported by the runtime",
                    mount["name"]
                );
                of_handler(launch, need.cured_by(Remedy::Set("IfPossible".into())), "recursiveReadOnlyMounts", &words);
            }
        }
    }
}

/// From 1.33 the kubelet rejects the pod; before, it falls back to `Merge`
/// (`rejectPodAdmissionBasedOnSupplementalGroupsPolicy`, pkg/kubelet/lifecycle/predicate.go).
fn strict_groups(launch: &mut Launch) {
    let ask = |node: &Node| {
        let reported = node.object["status"]["features"]["supplementalGroupsPolicy"].as_bool();
        let words = || "SupplementalGroupsPolicy=Strict is not supported in this node".to_owned();
        match reported.or(node.runtime_is_before([2, 0], 31).map(|is_old| !is_old)) {
            Some(true) => Start::Works,
            Some(false) if node.minor() >= 33 => Start::Fails(Id::NodeFeatureMissing, words()),
            Some(false) => Start::Risks(Id::NodeFeatureMissing, words() + ", so the image's groups are merged in"),
            None => Start::Unknown,
        }
    };
    let need = Need::new("it has supplementalGroupsPolicy", "/spec/securityContext/supplementalGroupsPolicy");
    launch.require(need.settled_by(GIVE_NODES), ask, |_, _| {
        "It takes containerd 2.0 or CRI-O 1.31. Keep the pod on such nodes, or drop supplementalGroupsPolicy.".into()
    });
}

/// From 1.30 the kubelet goes by the handlers that the runtime reports, and an old runtime reports none.
fn of_handler(launch: &mut Launch, need: Need, feature: &str, words: &str) {
    let handler = launch.handler();
    let ask = |node: &Node| {
        let listed = node.object["status"]["runtimeHandlers"].items();
        let own = listed.iter().find(|listed| handler.as_deref() == Some(listed["name"].str()));
        let is_old = listed.is_empty() && node.minor() >= 30 && node.runtime_is_before([2, 0], 30) == Some(true);
        match own.and_then(|own| own["features"][feature].as_bool()) {
            Some(true) => Start::Works,
            None if !is_old => Start::Unknown,
            _ => Start::Fails(Id::NodeFeatureMissing, words.into()),
        }
    };
    launch.require(need.settled_by(GIVE_NODES), ask, |_, _| format!("{UPGRADE} Keep the pod on such nodes."));
}

/// An older runtime takes the mount of an image volume for one with an empty host path.
pub(super) fn image_volume(launch: &mut Launch, path: Pointer) {
    let ask = |node: &Node| match node.runtime_is_before([2, 1], 31) {
        Some(true) => Start::Fails(Id::NodeFeatureMissing, "the runtime cannot mount an image volume".into()),
        Some(false) => Start::Works,
        None => Start::Unknown,
    };
    let need = Need::new("the runtime mounts image volumes", path);
    launch.require(need.settled_by(GIVE_NODES), ask, |_, _| "It takes containerd 2.1 or CRI-O 1.31.".into());
}
