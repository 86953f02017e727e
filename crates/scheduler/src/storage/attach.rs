//! How volumes attach to nodes.

use podfate_cluster::Cluster;
use podfate_data::{GroupKind, Text, Value};

use super::claim::{CLASS, Claim, VOLUME};

pub(crate) const DRIVER: GroupKind = GroupKind::new("storage.k8s.io", "CSIDriver");
pub(crate) const CSI_NODE: GroupKind = GroupKind::new("storage.k8s.io", "CSINode");

/// Volume sources that two pods of one node cannot both write, with the fields that identify a disk.
const DISKS: [(&str, &[&str]); 4] = [
    ("gcePersistentDisk", &["pdName"]),
    ("awsElasticBlockStore", &["volumeID"]),
    ("iscsi", &["iqn"]),
    ("rbd", &["pool", "image"]),
];

/// The row of [`DISKS`] that a volume belongs to.
pub(crate) fn shared_disk(volume: &Value) -> Option<(&'static str, &'static [&'static str])> {
    DISKS.into_iter().find(|(source, _)| volume.has(source))
}

pub(crate) fn disks_clash(volume: &Value, other: &Value) -> bool {
    let Some((source, identity)) = shared_disk(volume).filter(|(source, _)| other.has(source)) else { return false };
    let (own, theirs) = (&volume[source], &other[source]);
    let both_read = source != "awsElasticBlockStore" && own["readOnly"].is_true() && theirs["readOnly"].is_true();
    let same_cluster =
        source != "rbd" || own["monitors"].items().iter().any(|it| theirs["monitors"].items().contains(it));
    identity.iter().all(|field| own[*field] == theirs[*field]) && same_cluster && !both_read
}

/// The driver behind a claim, and something that identifies its volume.
pub(crate) fn csi_volume(cluster: &Cluster, claim: &Value, class: Option<&str>) -> Option<(Text, Text)> {
    if let Some(volume) = cluster.get(&VOLUME, "", claim["spec"]["volumeName"].str()).present() {
        return volume["spec"].get("csi").map(|csi| (csi["driver"].text(), csi["volumeHandle"].text()));
    }
    let class = cluster.get(&CLASS, "", class?).present()?;
    Some((class["provisioner"].text(), format!("{}/{}", claim.namespace(), claim.name()).into()))
}

/// How a ReadWriteOnce claim ties the pods that share it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tie {
    /// Its volume attaches to one node at a time, which the scheduler does not know.
    Attachment,
    /// Its volume is made on the first pod's node, and the scheduler sends the others there.
    LocalVolume,
}

/// The attach-detach controller refuses a second node unless the volume's access modes allow many, or the volume needs
/// no attaching (`IsMultiAttachAllowed`, k8s.io/kubernetes/pkg/volume/util/util.go).
pub(crate) fn tie(cluster: &Cluster, claim: &Claim) -> Option<Tie> {
    let volume = cluster.get(&VOLUME, "", claim.volume_name()).present();
    let spec = &volume.as_ref().unwrap_or(&claim.object)["spec"];
    if !spec["accessModes"].strs().all(|mode| mode == "ReadWriteOnce") {
        return None;
    }
    let attaches = |driver: &str| {
        !cluster.get(&DRIVER, "", driver).present().is_some_and(|driver| driver["spec"]["attachRequired"].is_false())
    };
    if volume.is_some() {
        let in_tree =
            ["awsElasticBlockStore", "azureDisk", "cinder", "fc", "gcePersistentDisk", "iscsi", "rbd", "vsphereVolume"];
        let is_disk = in_tree.iter().any(|source| spec.has(source));
        return spec.get("csi").map_or(is_disk, |csi| attaches(csi["driver"].str())).then_some(Tie::Attachment);
    }
    let class = claim.class_name(cluster).and_then(|name| cluster.get(&CLASS, "", &name).present()).unwrap_or_default();
    match class["provisioner"].str() {
        name if ["local", "topolvm", "no-provisioner"].iter().any(|word| name.contains(word)) => Some(Tie::LocalVolume),
        // A CSI driver's name has no slash, and external provisioners of other kinds attach nothing.
        name if name.contains('/') && !name.starts_with("kubernetes.io/") => None,
        name => attaches(name).then_some(Tie::Attachment),
    }
}
