//! GPUs and other devices.

use podfate_data::pod::{self, Container};
use podfate_data::{Pointer, Quantity, Value};
use podfate_finding::{Finding, Id, Severity};

use super::launch::{Launch, Need, Start, path_parts};
use super::node::{GKE_SHARING, NVIDIA_SHARING, Node};

const GPUS: [&str; 2] = ["nvidia.com/gpu", "amd.com/gpu"];
/// The size of a pod's own `/dev/shm` (`defaultShmSize`, containerd's internal/cri/server/podsandbox/helpers_linux.go).
const DEFAULT_SHM: i64 = 64 << 20;

pub(super) fn check(launch: &mut Launch) {
    for container in pod::containers(launch.spec()) {
        let limits = container.fields["resources"]["limits"].entries().iter();
        for (resource, amount) in limits.filter(|(name, _)| podfate_registry::is_extended_resource(name)) {
            let count = Quantity::of(amount).map_or(0, Quantity::units);
            let path = || container.pointer().key("resources").key("limits").key(resource);
            if count > 0 && !launch.spec()["nodeName"].is_empty() {
                unlisted(launch, resource, path());
            }
            if count > 1 && resource.starts_with("nvidia.com/") && launch.site.shares_gpus() {
                shared(launch, resource, count, path());
            }
            if count > 1 && GPUS.contains(&resource.as_str()) {
                shared_memory(launch, &container, count, path());
                topology(launch, resource, count, path());
            }
        }
    }
}

/// The kubelet ignores a request for an extended resource that its Node does not list
/// (`removeMissingExtendedResources`, pkg/kubelet/lifecycle/predicate.go).
fn unlisted(launch: &mut Launch, resource: &str, path: Pointer) {
    let ask = |node: &Node| match &node.object["status"]["allocatable"] {
        listed if listed.is_empty() || listed.has(resource) => Start::Works,
        _ => Start::Risks(Id::DeviceUnavailable, format!("the node lists no {resource}, so the pod runs without any")),
    };
    launch.require(Need::new(format!("it has {resource}"), path), ask, |_, _| {
        "Drop nodeName, so that the scheduler finds a node that has it, or repair the node's device plugin.".into()
    });
}

/// NVIDIA's device plugin gives a container one share at most under MPS, and under time-slicing if
/// `failRequestsGreaterThanOne` is set (`ValidateRequest`, internal/rm/rm.go). GKE's does under time-sharing.
fn shared(launch: &mut Launch, resource: &str, count: i64, path: Pointer) {
    let ask = |node: &Node| {
        let labels = node.object.labels();
        // A plugin that renames its shares leaves the plain name to whole GPUs.
        let is_share = resource.ends_with(".shared")
            || labels[&*format!("{resource}.replicas")]
                .str()
                .parse()
                .map_or(resource == GPUS[0], |shares: u32| shares > 1)
                && !node.object["status"]["allocatable"].has(&format!("{resource}.shared"));
        let refusal =
            || format!("request for '{resource}: {count}' too large: maximum request size for shared resources is 1");
        match (labels[NVIDIA_SHARING].str(), labels[GKE_SHARING].str()) {
            (_, "time-sharing") if resource == GPUS[0] => Start::Fails(Id::DeviceUnavailable, refusal()),
            ("mps", _) if is_share => Start::Fails(Id::DeviceUnavailable, refusal()),
            ("time-slicing", _) if is_share => Start::Risks(
                Id::DeviceUnavailable,
                format!(
                    "{count} of {resource} may be time slices of one GPU, and the device plugin may be set to refuse them"
                ),
            ),
            _ => Start::Works,
        }
    };
    launch.require(Need::new("its GPUs are not shared", path), ask, |_, _| {
        "Ask for one, or keep the pod on nodes that do not share their GPUs.".into()
    });
}

/// NCCL and PyTorch's workers exchange data through `/dev/shm`.
fn shared_memory(launch: &mut Launch, container: &Container, count: i64, path: Pointer) {
    let spec = launch.spec();
    let covers = |mount: &&Value| matches!(path_parts(mount["mountPath"].str())[..], ["dev"] | ["dev", "shm"]);
    let is_small = match container.fields["volumeMounts"].items().iter().rfind(covers) {
        None => !spec["hostIPC"].is_true(),
        Some(mount) => spec["volumes"].items().iter().any(|volume| {
            let size = Quantity::of(&volume["emptyDir"]["sizeLimit"]);
            volume["name"] == mount["name"] && size.is_some_and(|size| (1..=DEFAULT_SHM).contains(&size.units()))
        }),
    };
    if is_small {
        let message = format!(
            "the container {} has {count} GPUs and at most 64Mi of /dev/shm, which is often too little for NCCL",
            container.name()
        );
        let help = "Mount an emptyDir with medium: Memory at /dev/shm.";
        launch.findings.push(Finding::warning(Id::SharedMemorySmall, message).at(path, "").help(help));
    }
}

/// Under two policies the kubelet rejects a pod whose devices it cannot align on NUMA nodes
/// (pkg/kubelet/cm/topologymanager). No object shows which devices are free on which of them.
fn topology(launch: &mut Launch, resource: &str, count: i64, path: Pointer) {
    let ask = |node: &Node| match node.facts.kubelet.topology_manager_policy.as_deref() {
        _ if node.facts.kubelet.numa_nodes == Some(1) => Start::Works,
        Some(policy @ ("restricted" | "single-numa-node")) => Start::Risks(
            Id::DeviceUnavailable,
            format!("the topology manager's policy {policy} rejects it unless {count} of {resource} can be aligned"),
        ),
        Some(_) => Start::Works,
        None => Start::Unknown,
    };
    let (earlier, statement) = (launch.findings.len(), format!("the topology manager admits {count} of {resource}"));
    let help = "podfate does not model NUMA alignment. If the devices fit, pass --assume-pass topology-manager.";
    launch.require_fact(Need::new(&statement, path), ask, help);
    for finding in launch.findings[earlier..].iter_mut().filter(|finding| finding.severity == Severity::Warning) {
        *finding = Finding { is_gap: true, ..finding.clone() }.waived_by("topology-manager", &statement);
    }
}
