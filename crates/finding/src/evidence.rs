//! The verdict, and the evidence from which it follows. Only [`verdict`] makes one.

use podfate_data::ObjectKey;

use crate::finding::{Finding, Severity};
use crate::id::Id;

/// The steps from `kubectl apply` to a running pod, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Phase {
    /// The user's own API request.
    Request,
    /// The work of its controllers and operators, with their requests for anything but pods.
    Controller,
    /// A queue that holds the workload until there is quota for it.
    Queue,
    /// The API requests for its pods.
    PodRequests,
    /// The choice of nodes.
    Scheduler,
    /// The kubelet and the container runtime.
    Node,
    /// A later update of a pod.
    Update,
}

impl Phase {
    /// Every phase, in order.
    pub const ALL: [Phase; 7] = [
        Phase::Request,
        Phase::Controller,
        Phase::Queue,
        Phase::PodRequests,
        Phase::Scheduler,
        Phase::Node,
        Phase::Update,
    ];
}

/// What is known of one phase.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Evidence {
    /// The phase was followed to its end, or has nothing to do.
    Proved,
    /// It rests on the existence of an object that was not given.
    Assumed(ObjectKey),
    /// Something that could act in it was not evaluated.
    Unknown,
    /// An error finding with this id stops the workload there.
    Failed(Id),
}

impl Evidence {
    /// The evidence that `finding` gives; `None` if it does not affect the verdict.
    pub fn of(finding: &Finding) -> Option<Evidence> {
        match &finding.assumes {
            _ if finding.severity == Severity::Error => Some(Evidence::Failed(finding.id)),
            _ if finding.is_gap || finding.likely => Some(Evidence::Unknown),
            object => object.as_deref().cloned().map(Evidence::Assumed),
        }
    }
}

/// The evidence of every phase.
#[derive(Clone, Debug, Default)]
pub struct ByPhase {
    is_proved: [bool; Phase::ALL.len()],
    /// All other evidence.
    pieces: Vec<(Phase, Evidence)>,
}

impl ByPhase {
    /// Records `evidence` for `phase`.
    #[inline]
    pub fn add(&mut self, phase: Phase, evidence: Evidence) {
        match evidence {
            Evidence::Proved => self.is_proved[phase as usize] = true,
            piece => self.pieces.push((phase, piece)),
        }
    }

    /// Makes every failure a doubt.
    pub fn doubt(&mut self) {
        self.pieces
            .iter_mut()
            .filter(|(_, it)| matches!(it, Evidence::Failed(_)))
            .for_each(|(_, it)| *it = Evidence::Unknown);
    }

    /// What is known of `phase`.
    pub fn of(&self, phase: Phase) -> impl Iterator<Item = &Evidence> + Clone {
        static PROVED: Evidence = Evidence::Proved;
        let pieces = self.pieces.iter().filter(move |(own, _)| *own == phase).map(|(_, piece)| piece);
        pieces.chain(self.is_proved[phase as usize].then_some(&PROVED))
    }

    /// The objects that were taken to exist, each once and in order.
    pub fn assumptions(&self) -> Vec<&ObjectKey> {
        let pieces = self.pieces.iter().map(|(_, piece)| piece);
        let assumed =
            pieces.filter_map(|piece| if let Evidence::Assumed(object) = piece { Some(object) } else { None });
        let mut objects: Vec<_> = assumed.collect();
        objects.sort();
        objects.dedup();
        objects
    }
}

/// The overall answer. If several apply, the one that is listed first wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Verdict {
    /// The API server refuses the object or its pods.
    Denied,
    /// A queue holds the workload.
    Queued,
    /// The pods fit no nodes.
    Unschedulable,
    /// A pod can land outside the nodes that it is meant for.
    Misplaced,
    /// The kubelet cannot start a pod.
    FailsOnNode,
    /// The pod runs, but can never be updated.
    Frozen,
    /// Something that could act on the workload was not evaluated.
    Unknown,
    /// Every phase is proved.
    Passes,
}

impl Verdict {
    /// The name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Denied => "denied",
            Verdict::Queued => "queued",
            Verdict::Unschedulable => "unschedulable",
            Verdict::Misplaced => "misplaced",
            Verdict::FailsOnNode => "fails-on-node",
            Verdict::Frozen => "frozen",
            Verdict::Unknown => "unknown",
            Verdict::Passes => "passes",
        }
    }

    /// Whether it comes with an error finding.
    pub fn is_failure(self) -> bool {
        self < Verdict::Unknown
    }
}

/// The verdict that the evidence supports. A phase that nothing has proved is unknown, so a forgotten one cannot pass.
pub fn verdict(evidence: &ByPhase) -> Verdict {
    let of_piece = |(phase, piece): &(Phase, Evidence)| match (piece, phase) {
        (Evidence::Proved | Evidence::Assumed(_), _) => Verdict::Passes,
        (Evidence::Unknown, _) => Verdict::Unknown,
        (Evidence::Failed(_), Phase::Request | Phase::Controller | Phase::PodRequests) => Verdict::Denied,
        (Evidence::Failed(_), Phase::Queue) => Verdict::Queued,
        // A webhook that failed open is an error only when it caused a misplacement.
        (Evidence::Failed(Id::Misplaced | Id::WebhookFailedOpen), Phase::Scheduler) => Verdict::Misplaced,
        (Evidence::Failed(_), Phase::Scheduler) => Verdict::Unschedulable,
        (Evidence::Failed(_), Phase::Node) => Verdict::FailsOnNode,
        (Evidence::Failed(_), Phase::Update) => Verdict::Frozen,
    };
    let at_best = if evidence.is_proved.contains(&false) { Verdict::Unknown } else { Verdict::Passes };
    evidence.pieces.iter().map(of_piece).fold(at_best, Verdict::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proved_but(skipped: Option<Phase>) -> ByPhase {
        let (phases, mut evidence) =
            (Phase::ALL.into_iter().filter(|phase| Some(*phase) != skipped), ByPhase::default());
        phases.for_each(|phase| evidence.add(phase, Evidence::Proved));
        evidence
    }

    #[test]
    fn a_silent_phase_is_unknown() {
        assert_eq!(verdict(&proved_but(None)), Verdict::Passes);
        assert_eq!(Phase::ALL.map(|phase| verdict(&proved_but(Some(phase)))), [Verdict::Unknown; 7]);
    }

    #[test]
    fn a_failure_outranks_a_gap_and_the_earliest_names_the_verdict() {
        let mut evidence = proved_but(None);
        let mut after = |phase, finding: Finding| {
            Evidence::of(&finding).into_iter().for_each(|piece| evidence.add(phase, piece));
            verdict(&evidence)
        };
        assert_eq!(after(Phase::Request, Finding::warning(Id::ServerWarning, "")), Verdict::Passes);
        assert_eq!(after(Phase::Request, Finding::gap(Id::WebhookNotEvaluated, "")), Verdict::Unknown);
        assert_eq!(after(Phase::Update, Finding::error(Id::PodUpdateForbidden, "")), Verdict::Frozen);
        assert_eq!(after(Phase::Scheduler, Finding::error(Id::Misplaced, "")), Verdict::Misplaced);
        assert_eq!(after(Phase::Queue, Finding::error(Id::QueueFull, "")), Verdict::Queued);
        assert_eq!(after(Phase::PodRequests, Finding::error(Id::QuotaExceeded, "")), Verdict::Denied);
        assert_eq!(after(Phase::Node, Finding::error(Id::ConfigMissing, "")), Verdict::Denied);
    }
}
