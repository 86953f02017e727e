//! CSI drivers. The scheduler does not ask whether a node has one; the kubelet fails to mount without it
//! (`newCsiDriverClient`, pkg/volume/csi/csi_client.go).

use podfate_cluster::{Lookup, key};
use podfate_data::{GroupKind, Pointer, Value};
use podfate_finding::Id;

use super::launch::{Launch, Need, Start};
use super::node::{CSI_NODE, Node};

const DRIVER: GroupKind = GroupKind::new("storage.k8s.io", "CSIDriver");
const CLASS: GroupKind = GroupKind::new("storage.k8s.io", "StorageClass");

/// A driver must declare that it serves inline volumes (`supportsVolumeLifecycleMode`, pkg/volume/csi/csi_mounter.go).
pub(super) fn inline(launch: &mut Launch, driver: &str, path: Pointer) {
    let why = match launch.site.cluster.get(&DRIVER, "", driver) {
        Lookup::Absent => "no CSIDriver object",
        Lookup::Present(found) if !found["spec"]["volumeLifecycleModes"].strs().any(|mode| mode == "Ephemeral") => {
            "its volumeLifecycleModes lack it"
        }
        _ => return registered(launch, driver, path),
    };
    let words = format!("volume mode \"Ephemeral\" not supported by driver {driver} ({why})");
    launch.refuse(Id::CsiDriverMissing, &words, path, "Install the driver, or use it through a PersistentVolumeClaim.");
}

/// `claim` is the spec of a PersistentVolumeClaim, and `bound` its PersistentVolume.
pub(super) fn claimed(launch: &mut Launch, claim: &Value, bound: &Value, path: Pointer) {
    let cluster = launch.site.cluster;
    let driver = match claim["volumeName"].str() {
        "" => {
            let class = cluster.get(&CLASS, "", claim["storageClassName"].str()).present().unwrap_or_default();
            // Only a CSIDriver shows that a provisioner is a driver.
            cluster.get(&DRIVER, "", class["provisioner"].str()).present().unwrap_or_default().name().into()
        }
        _ => bound["spec"]["csi"]["driver"].text(),
    };
    if !driver.is_empty() {
        registered(launch, &driver, path);
    }
}

/// The kubelet lists each driver that registers with it in its CSINode.
fn registered(launch: &mut Launch, driver: &str, path: Pointer) {
    if launch.site.has_driver_everywhere(driver) {
        return;
    }
    let (cluster, object) = (launch.site.cluster, key(&DRIVER, "", driver));
    let is_being_installed = cluster.is_input(&object) && !cluster.has_already(&object);
    let ask = |node: &Node| match cluster.get(&CSI_NODE, "", node.name).present() {
        Some(listing) if listing["spec"]["drivers"].items().iter().any(|listed| listed["name"] == driver) => {
            Start::Works
        }
        Some(_) if !is_being_installed => Start::Fails(
            Id::CsiDriverMissing,
            format!("driver name {driver} not found in the list of registered CSI drivers"),
        ),
        _ => Start::Unknown,
    };
    let need = Need::new(format!("the CSI driver {driver} runs there"), path);
    launch.require(need.settled_by("Once the driver is installed, give the CSINodes in --cluster."), ask, |_, _| {
        "Let the driver's DaemonSet tolerate the node's taints, or keep the pod on nodes that have the driver.".into()
    });
}
