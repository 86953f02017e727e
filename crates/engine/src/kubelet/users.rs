//! The users and groups that containers run as.

use podfate_data::{Pointer, Value, pod};
use podfate_finding::{Finding, Id, some_of};

use super::launch::{Launch, Need, Start, effective, items};
use super::node::Node;

/// The default of the kubelet's `userNamespaces.idsPerPod`, and the least that it may be.
const IDS_PER_POD: i64 = 65536;
/// Docker's official images that name no user, and so start as root: their Dockerfiles have no `USER`, but for golang's
/// Nano Server tags.
const ROOT_IMAGES: [&str; 12] = [
    "alpine", "busybox", "debian", "golang", "httpd", "mysql", "nginx", "node", "postgres", "python", "redis", "ubuntu",
];

fn starts_as_root(image: &str) -> bool {
    let name = image.trim_start_matches("docker.io/").trim_start_matches("library/");
    !name.contains('/')
        && !name.contains("nanoserver")
        && name.split([':', '@']).next().is_some_and(|name| ROOT_IMAGES.contains(&name))
}

/// `verifyRunAsNonRoot`, pkg/kubelet/kuberuntime/security_context_others.go.
pub(super) fn non_root(launch: &mut Launch) {
    let spec = launch.spec();
    let mut by_image = Vec::new();
    for container in pod::containers(spec).filter(|container| effective(spec, container, "runAsNonRoot").0.is_true()) {
        let (user, path) = effective(spec, &container, "runAsUser");
        let image = container.fields["image"].str();
        if user.is_null() && starts_as_root(image) {
            // A node's mirror may serve another image under that name.
            let message = format!(
                "the container {} does not start if {image} is Docker's image, which runs as root",
                container.name()
            );
            let warning = Finding::warning(Id::RunAsNonRoot, message)
                .at(container.pointer().key("image"), "with runAsNonRoot: true");
            launch.findings.push(warning.help("Set runAsUser, or use an image with a numeric user other than 0."));
        } else if user.is_null() {
            by_image.push(image);
        } else if user.int() == 0 {
            let message = format!(
                "the container {} does not start: container's runAsUser breaks non-root policy",
                container.name()
            );
            let help = "Give it a user other than 0, or set runAsNonRoot: false on it.";
            launch
                .findings
                .push(Finding::error(Id::RunAsNonRoot, message).at(path(), "with runAsNonRoot: true").help(help));
        }
    }
    if !by_image.is_empty() && !launch.names.is_empty() {
        let message = format!("not checked that the image has a numeric user other than 0: {}", some_of(&by_image));
        launch.findings.push(Finding::note(Id::NotChecked, message));
    }
}

pub(super) fn check(launch: &mut Launch) {
    let spec = launch.spec();
    let context = &spec["securityContext"];
    if let Some(group) = context["runAsGroup"].as_int().filter(|_| context["runAsUser"].is_null()) {
        group_without_user(launch, group);
    }
    if !spec["hostUsers"].is_false() {
        return;
    }
    let place = || Pointer::new("/spec/securityContext");
    for field in ["runAsUser", "runAsGroup", "fsGroup"] {
        mapped(launch, &context[field], place().key(field));
        for container in pod::containers(spec) {
            let path = container.pointer().key("securityContext").key(field);
            mapped(launch, &container.fields["securityContext"][field], path);
        }
    }
    for (index, group) in items(context, "supplementalGroups") {
        mapped(launch, group, place().key("supplementalGroups").index(index));
    }
}

/// The sandbox gets the pod's own user and group, and containerd refuses a group alone (`GenerateUserString`,
/// internal/cri/util/util.go). For a container, the kubelet fills in the image's user.
fn group_without_user(launch: &mut Launch, group: i64) {
    let ask = |node: &Node| match node.runs_crio() {
        true => Start::Works,
        false => Start::Fails(Id::SandboxFails, format!("user group \"{group}\" is specified without user")),
    };
    launch.require(Need::new("the runtime takes a group alone", "/spec/securityContext/runAsGroup"), ask, |_, _| {
        "containerd needs a runAsUser beside the pod's runAsGroup. Add one, or move runAsGroup to the containers."
            .into()
    });
}

/// A pod's user namespace maps the IDs from 0 up (`createUserNs`, pkg/kubelet/userns/userns_manager.go).
pub(super) fn mapped(launch: &mut Launch, id: &Value, path: Pointer) {
    let Some(id) = id.as_int().filter(|id| *id >= IDS_PER_POD) else { return };
    let ask = |node: &Node| match node.facts.kubelet.ids_per_pod.unwrap_or(IDS_PER_POD) {
        count if id < count => Start::Works,
        count => Start::Fails(Id::SandboxFails, format!("the ID {id} is not among the {count} of its user namespace")),
    };
    launch.require(Need::new(format!("the ID {id} is mapped"), path), ask, |_, _| {
        "Use a lower ID. If the kubelet's userNamespaces.idsPerPod is raised, --node-facts shows that.".into()
    });
}
