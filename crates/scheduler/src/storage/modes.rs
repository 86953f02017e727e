//! Access modes that a storage class is known not to provision.

use podfate_data::Value;
use podfate_finding::{Finding, Id, Place};

use super::claim::Claim;

/// Provisioners of block devices. The file system that they put on one cannot be written from two nodes.
const BLOCK_DRIVERS: [&str; 15] = [
    "cinder.csi.openstack.org",
    "csi.hetzner.cloud",
    "disk.csi.azure.com",
    "diskplugin.csi.alibabacloud.com",
    "dobs.csi.digitalocean.com",
    "ebs.csi.aws.com",
    "ebs.csi.eks.amazonaws.com",
    "kubernetes.io/aws-ebs",
    "kubernetes.io/azure-disk",
    "kubernetes.io/cinder",
    "kubernetes.io/gce-pd",
    "linodebs.csi.linode.com",
    "pd.csi.storage.gke.io",
    "rbd.csi.ceph.com",
    "vpc.block.csi.ibm.io",
];

/// The error for a claim that wants a ReadWriteMany file system from a class of block devices, and that no known volume
/// serves. A gap if it may get one all the same.
pub(crate) fn unsupported_mode(claim: &Claim, class: &Value, knows_volumes: bool) -> Option<Finding> {
    let (spec, driver) = (&claim.object["spec"], class["provisioner"].str());
    // Rook puts its namespace before the name of Ceph's driver.
    let is_block = BLOCK_DRIVERS.contains(&driver) || driver.ends_with(".rbd.csi.ceph.com");
    let wants_many = spec["volumeMode"] != "Block" && spec["accessModes"].strs().any(|mode| mode == "ReadWriteMany");
    (is_block && wants_many).then(|| {
        let message = format!(
            "the claim {} asks for a ReadWriteMany file system, and its class {} makes disks, which cannot give one",
            claim.name,
            class.name()
        );
        let unless = match knows_volumes {
            true => driver.contains("cinder").then_some("their type is multiattach"),
            false => Some("a PersistentVolume that was not given serves it"),
        };
        let finding = match unless {
            Some(unless) => Finding::gap(Id::AccessModeUnsupported, format!("{message}; it waits, unless {unless}"))
                .waived_by(class.name(), format!("the claim {} gets a volume", claim.name)),
            None => Finding::error(Id::AccessModeUnsupported, message),
        };
        finding.by(driver).at(claim.path.clone(), "").related(Place::of(class, "/provisioner", "a block driver")).help(
            "The claim would stay Pending. Name the class of a file service such as NFS, or ask for ReadWriteOnce.",
        )
    })
}
