//! Claims, volumes and their drivers, apart from any pod that is being placed.

mod attach;
mod claim;
pub(crate) mod supply;

pub(crate) use attach::{CSI_NODE, Tie, csi_volume, disks_clash, shared_disk, tie};
pub(crate) use claim::{CLAIM, CLASS, Claim, VOLUME, claim_name, class_of, is_exclusive};
