//! Whether a pod starts on the nodes that it fits: the checks of the kubelet and of the container runtime.
//!
//! Paths that start with `pkg/` are in k8s.io/kubernetes.

mod config;
mod csi;
mod devices;
mod environment;
mod features;
mod host_path;
mod image;
mod launch;
mod layout;
mod limits;
mod mounts;
mod node;
mod profiles;
mod program;
mod runtime;
mod sandbox;
mod service_links;
mod sysctl;
mod users;
mod volumes;
mod written;

use podfate_cluster::{KindInfo, Role};
use podfate_data::Value;
use podfate_finding::Finding;
use podfate_scheduler::NodeNames;

pub use environment::left_out_value;
use launch::Launch;
pub(crate) use node::{Site, Survey};

const ACTOR: &str = "kubelet";
const PROFILES: &str = "security-profiles-operator.x-k8s.io";

/// Its rows of the table of kinds. The scheduler's rows cover Nodes and storage.
pub(crate) static KINDS: &[KindInfo] = &[
    KindInfo::namespaced("", "ConfigMap", Role::PodPart, &[]),
    KindInfo::namespaced("", "Secret", Role::PodPart, &[]),
    KindInfo::namespaced("", "Service", Role::PodPart, &[]),
    KindInfo::namespaced(PROFILES, "AppArmorProfile", Role::Capacity, &[]),
    KindInfo::namespaced(PROFILES, "SeccompProfile", Role::Capacity, &[]),
];

/// What stops `pod` on some of `nodes`, and what could not be checked. Their paths hold in the pod.
///
/// This runs for every pod, so a check looks at the nodes only once the pod has shown a need.
pub(crate) fn check(site: Site, pod: &Value, nodes: &NodeNames) -> Vec<Finding> {
    let launch = &mut Launch::new(site, pod, nodes);
    features::operating_system(launch);
    sysctl::check(launch);
    profiles::apparmor(launch);
    runtime::check(launch);
    config::check(launch);
    users::non_root(launch);
    profiles::seccomp(launch);
    image::check(launch);
    volumes::check(launch);
    environment::check(launch);
    service_links::check(launch);
    if !launch.is_for_windows() {
        features::check(launch);
        devices::check(launch);
        limits::check(launch);
        sandbox::check(launch);
        users::check(launch);
        mounts::check(launch);
        program::check(launch);
    }
    launch.findings.drain(..).map(|finding| finding.by(ACTOR)).collect()
}
