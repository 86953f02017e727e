//! Claims, volumes and their drivers, apart from any pod that is being placed.

mod attach;
mod claim;
mod modes;
pub(crate) mod supply;

pub(crate) use attach::{CSI_NODE, DRIVER, Tie, csi_volume, disks_clash, shared_disk, tie};
pub(crate) use claim::{CLAIM, CLASS, Claim, VOLUME, claim_name, class_of, is_exclusive};
pub(crate) use modes::unsupported_mode;
