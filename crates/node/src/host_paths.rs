//! What is at the paths that pods mount from the node.

use std::collections::BTreeMap;

use crate::PathType;
use crate::root::{Root, join, parent};

/// What node agents and GPU workloads often mount.
const USUAL: [&str; 18] = [
    "/dev/fuse",
    "/dev/infiniband",
    "/dev/kfd",
    "/dev/kvm",
    "/dev/net/tun",
    "/dev/nvidiactl",
    "/etc/machine-id",
    "/lib/modules",
    "/run/containerd/containerd.sock",
    "/run/crio/crio.sock",
    "/run/docker.sock",
    "/run/nvidia/driver",
    "/var/lib/docker/containers",
    "/var/lib/kubelet/device-plugins",
    "/var/lib/kubelet/pod-resources",
    "/var/log/journal",
    "/var/run/containerd/containerd.sock",
    "/var/run/docker.sock",
];

/// The `wanted` paths and the folders above them. The usual ones are added on a running node, whose root is whole.
pub(crate) fn read(root: &Root, wanted: &[String]) -> BTreeMap<String, PathType> {
    let usual = USUAL.into_iter().filter(|_| root.exists("/proc/1"));
    let mut found = BTreeMap::new();
    for path in usual.chain(wanted.iter().map(String::as_str)).map(|path| join("/", path)) {
        let above = std::iter::successors(Some(path.as_str()), |path| Some(parent(path)).filter(|up| !up.is_empty()));
        found.extend(above.filter_map(|path| Some((path.to_owned(), root.path_type(path)?))));
    }
    found
}
