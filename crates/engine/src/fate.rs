//! The engine's input, a [`Question`], and its result, a [`Fate`].

use podfate_admission::plugins::quota::Charge;
use podfate_admission::request::Trace;
use podfate_cluster::{PodSet, User};
use podfate_data::{Gvk, ObjectKey, Selector, Text, Value};
pub use podfate_finding::Verdict;
use podfate_finding::{ByPhase, Evidence, Finding, Phase};
use podfate_scheduler::{NewNode, NodeNames, PodId};
pub use podfate_workload::Admission;

/// A manifest that a user applies.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    /// The manifest, as written.
    pub object: &'a Value,
    /// The stored object that it updates.
    pub old: Option<&'a Value>,
    /// Who applies it.
    pub user: &'a User,
}

/// Where a pod can land.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    /// Every node that fits, by name.
    pub nodes: NodeNames,
    /// The scheduler's FailedScheduling message, if no node fits.
    pub message: Option<String>,
    /// Whether preemption or an autoscaler then makes room for it.
    pub gets_room: bool,
    /// The pods that the scheduler preempts for the whole workload, as `namespace/name`.
    pub victims: Vec<String>,
    /// The node pools that an autoscaler grows, each with its number of new nodes.
    pub new_nodes: Vec<(Text, i64)>,
    /// The selectors of the placement rules that it breaks.
    pub expected: Vec<Selector>,
    /// Whether podfate evaluated everything that affects the placement.
    pub is_certain: bool,
}

impl Placement {
    /// Whether the pod gets a node, at once or after preemption or a scale-up.
    pub fn is_found(&self) -> bool {
        self.gets_room || !self.nodes.is_empty()
    }
}

/// How far a workload's pods get.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Replicas {
    /// Those that its controllers ask for.
    pub wanted: i64,
    /// Those that the API server admits.
    pub admitted: i64,
    /// Those that find a node, if that is known.
    pub placed: Option<i64>,
}

/// The pods that a workload asks for, whether or not it gets them. They hold its values, so only the engine reads them.
#[derive(Clone, Debug, Default)]
pub struct Wish {
    /// The pods of each stage.
    pub(crate) stages: Vec<Vec<PodSet>>,
    /// The object that asks.
    pub(crate) owner: Option<ObjectKey>,
    /// A selector for the pods that it has, if their `ownerReferences` name another object.
    pub(crate) labels: Option<Selector>,
}

impl Wish {
    /// Whether it asks for no pod.
    pub fn is_empty(&self) -> bool {
        self.stages.is_empty()
    }
}

/// What one manifest takes of the things that others need too.
#[derive(Clone, Debug, Default)]
pub(crate) struct Taken {
    pub(crate) charges: Vec<Charge>,
    /// What the object itself is charged, apart from those that its controllers create.
    pub(crate) own_charges: Vec<Charge>,
    pub(crate) admissions: Vec<Admission>,
    /// Its admitted pods, if any node is known.
    pub(crate) sets: Vec<PodSet>,
    /// The fewest of them with which it makes progress, unless it needs all.
    pub(crate) min_available: Option<i64>,
    /// The bound pods that they replace.
    pub(crate) own: Vec<PodId>,
    pub(crate) victims: Vec<PodId>,
    pub(crate) new_nodes: Vec<NewNode>,
    /// Whether it met other quotas than those that its charges are worked out for.
    pub(crate) is_early: bool,
}

/// What becomes of one manifest.
#[derive(Clone, Debug)]
pub struct Fate {
    /// Its kind and version.
    pub gvk: Gvk,
    /// Its kind, namespace and name.
    pub subject: ObjectKey,
    /// The requests that would really be made, the user's own first. A simulated pod update is included if it is
    /// refused.
    pub requests: Vec<Trace>,
    /// What its queue decides, if it has one.
    pub queue: Option<Admission>,
    /// Where its first pod can land, if any node is known.
    pub placement: Option<Placement>,
    /// How far its pods get, if a controller asks for any now.
    pub replicas: Option<Replicas>,
    /// The findings, in the order of the phases. Their paths refer to the manifest.
    pub findings: Vec<Finding>,
    /// The pods that it asks for.
    pub wish: Wish,
    pub(crate) taken: Taken,
    evidence: ByPhase,
}

impl Fate {
    /// Before any phase has given evidence.
    pub(crate) fn new(gvk: Gvk, subject: ObjectKey) -> Fate {
        let (requests, findings, taken, wish, evidence) = Default::default();
        Fate { gvk, subject, requests, queue: None, placement: None, replicas: None, findings, taken, wish, evidence }
    }

    /// The verdict that the evidence supports.
    pub fn verdict(&self) -> Verdict {
        podfate_finding::verdict(&self.evidence)
    }

    /// What is known of `phase`.
    pub fn evidence(&self, phase: Phase) -> impl Iterator<Item = &Evidence> + Clone {
        self.evidence.of(phase)
    }

    /// The objects that were not given, and were taken to exist.
    pub fn assumptions(&self) -> Vec<&ObjectKey> {
        self.evidence.assumptions()
    }

    /// Adds a finding, and what it shows of `phase`.
    pub fn report(&mut self, phase: Phase, finding: Finding) {
        Evidence::of(&finding).into_iter().for_each(|evidence| self.evidence.add(phase, evidence));
        self.findings.push(finding);
    }

    /// Has the ledger judge it again beside the earlier inputs, since sums on the final quotas do not decide.
    pub fn may_meet_other_quotas(&mut self) {
        self.taken.is_early = true;
    }

    /// Makes its errors merely likely.
    pub fn doubt(&mut self) {
        self.findings.iter_mut().filter(|finding| finding.is_blocker()).for_each(Finding::doubt);
        self.evidence.doubt();
    }

    /// Says that `phase` was followed to its end, or has nothing to do.
    pub(crate) fn prove(&mut self, phase: Phase) {
        self.evidence.add(phase, Evidence::Proved);
    }
}
