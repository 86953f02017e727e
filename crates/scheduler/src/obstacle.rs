//! What keeps a pod off a node.

use podfate_data::{Pointer, Quantity, Text, Value};

use crate::demand::HostPort;
use crate::set::NodeSet;
use crate::term::Term;

/// One cause, and every node that it rules out.
pub(crate) struct Obstacle {
    pub(crate) cause: Cause,
    pub(crate) nodes: NodeSet,
    /// The pod's field that runs into it.
    pub(crate) path: Pointer,
}

/// Why a node is ruled out.
pub(crate) enum Cause {
    Cordoned,
    Taint(Value),
    /// The node lacks these labels.
    Labels(String),
    PortTaken(HostPort),
    Short {
        resource: Text,
        wanted: Quantity,
    },
    DiskInUse,
    /// A ReadWriteOncePod claim, and the pod that has it.
    ClaimInUse(Text, String),
    /// This CSI driver can attach no more.
    AttachLimit(Text),
    /// The claim's volume is elsewhere, by its node affinity.
    VolumeElsewhere(Text),
    /// The volume with this name does not exist, as the binding finds.
    VolumeGone(Text),
    /// The same, as the look for its zone finds.
    ZoneUnknown(Text),
    /// The claim can get no volume here.
    NoVolume(Text),
    /// The claim's driver has no space here.
    NoSpace(Text),
    /// The claim's volume is elsewhere, by its zone labels.
    VolumeZone(Text),
    /// The node lacks the label by which pods are spread.
    SpreadLabel(Text),
    Skew(Text),
    Affinity(Term),
    AntiAffinity(Term),
    /// This bound pod's anti-affinity, by this label.
    Repelled(String, Text),
}

impl Cause {
    /// Whether evicting pods could lift it.
    pub(crate) fn yields_to_eviction(&self) -> bool {
        use Cause::*;
        matches!(
            self,
            PortTaken(_)
                | Short { .. }
                | DiskInUse
                | ClaimInUse(..)
                | AttachLimit(_)
                | Skew(_)
                | AntiAffinity(_)
                | Repelled(..)
        )
    }

    /// Whether it comes from one of the pod's claims.
    pub(crate) fn is_about_a_claim(&self) -> bool {
        use Cause::*;
        matches!(self, ClaimInUse(..) | AttachLimit(_) | VolumeElsewhere(_) | NoVolume(_) | NoSpace(_) | VolumeZone(_))
    }
}

/// Why the scheduler gives up before it looks at any node.
pub(crate) struct Halt {
    /// The scheduler's words.
    pub(crate) words: String,
    pub(crate) finding: podfate_finding::Finding,
}

/// The scheduler's words for a volume that does not exist.
pub(crate) fn volume_not_found(name: &str) -> String {
    format!("persistentvolume {} not found", podfate_data::go::Quoted(name))
}
