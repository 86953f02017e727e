//! What keeps a pod off a node.

use podfate_data::{Pointer, Quantity, Text, Value};
use podfate_finding::Finding;

use crate::demand::HostPort;
use crate::devices::Shortage;
use crate::set::NodeSet;
use crate::term::Term;

/// One cause, and every node that it rules out.
pub(crate) struct Obstacle {
    pub(crate) cause: Cause,
    pub(crate) nodes: NodeSet,
    /// The pod's field that it concerns.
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
    /// This CSI driver is not on the node, and wants no pod scheduled without it.
    NoDriver(Text),
    /// The claim's volume is elsewhere, by its node affinity.
    VolumeElsewhere(Text),
    /// VolumeBinding finds that the volume with this name does not exist.
    VolumeGone(Text),
    /// VolumeZone finds the same.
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
    /// The resource claim with this title wants devices of these classes, and the node reaches none.
    NoDeviceOfClass(String, String),
    TooFewDevices(Shortage),
    /// A resource claim gets no devices for this other reason.
    Unallocatable(String),
    /// The resource claim with this title has devices that the node does not reach.
    AllocatedElsewhere(String),
    /// `status.declaredFeatures` lacks this.
    UndeclaredFeature(&'static str),
}

impl Cause {
    /// Whether preemption could lift it. The scheduler evicts no pod for its devices.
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

/// Why kube-scheduler fails the pod as a whole, rather than node by node.
pub(crate) struct Halt {
    pub(crate) stage: Stage,
    /// The scheduler's words.
    pub(crate) words: String,
    pub(crate) finding: Finding,
}

/// The scheduler's extension point that gives up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    /// The pod is never tried, so there is no event.
    PreEnqueue,
    PreFilter,
    /// This plugin returns an error.
    Filter(&'static str),
}

impl Halt {
    /// At `PreFilter`.
    pub(crate) fn new(words: impl Into<String>, finding: Finding) -> Halt {
        Halt { stage: Stage::PreFilter, words: words.into(), finding }
    }
}

/// The scheduler's words for a volume that does not exist.
pub(crate) fn volume_not_found(name: &str) -> String {
    format!("persistentvolume {} not found", podfate_data::go::Quoted(name))
}
