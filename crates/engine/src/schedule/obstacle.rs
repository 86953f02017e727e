//! What keeps a pod off a node.

use podfate_data::{Pointer, Quantity, Text, Value};

use super::demand::HostPort;
use super::set::NodeSet;
use super::term::Term;

/// One cause, and every node that it rules out.
pub(super) struct Obstacle {
    pub(super) cause: Cause,
    pub(super) nodes: NodeSet,
    /// The pod's field that runs into it.
    pub(super) path: Pointer,
}

/// Why a node is ruled out.
pub(super) enum Cause {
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
    pub(super) fn yields_to_eviction(&self) -> bool {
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
    pub(super) fn is_about_a_claim(&self) -> bool {
        use Cause::*;
        matches!(self, ClaimInUse(..) | AttachLimit(_) | VolumeElsewhere(_) | NoVolume(_) | NoSpace(_) | VolumeZone(_))
    }
}

/// Why the scheduler gives up before it looks at any node.
pub(super) struct Halt {
    /// The scheduler's words.
    pub(super) words: String,
    pub(super) finding: crate::Finding,
}
