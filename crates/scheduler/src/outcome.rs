//! Where the first pod of a set can land.

use podfate_cluster::PodSet;
use podfate_data::Text;
use podfate_finding::{Finding, Severity};

use crate::attempt::Attempt;
use crate::names::NodeNames;
use crate::obstacle::Cause;
use crate::set::NodeSet;
use crate::snapshot::Snapshot;
use crate::{explain, filter, line, replicas};

/// The name of the default scheduler.
pub const SCHEDULER: &str = "default-scheduler";

/// What becomes of a pod.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// It lands on one of the nodes.
    Placed,
    /// It stays pending.
    Pending,
    /// It sets `nodeName`, and that node's kubelet rejects it.
    Rejected,
}

/// Where a pod can land.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The answer in a word.
    pub answer: Answer,
    /// Every node that fits, by name.
    pub nodes: NodeNames,
    /// The scheduler's message, when none does.
    pub message: Option<String>,
    /// Their paths refer to the pod.
    pub findings: Vec<Finding>,
    /// Every node that fits.
    pub fitting: NodeSet,
    /// The nodes that would fit if other pods left.
    pub crowded: NodeSet,
    /// If the whole workload has at most this many pods, this set's surely fit, and [`crate::fit`] can be skipped.
    pub surely_holds: i64,
}

/// Where the first pod of `set` can land.
pub fn place(snapshot: &Snapshot, set: &PodSet) -> Outcome {
    let mut outcome = match set.pod["spec"]["nodeName"].str() {
        "" if set.nodes.is_empty() => anywhere(filter::run(snapshot, set)),
        "" => on_each(snapshot, set),
        name => on_named_node(filter::run(snapshot, set), name),
    };
    for finding in outcome.findings.iter_mut().filter(|finding| finding.actor.is_empty()) {
        finding.actor = SCHEDULER.into();
    }
    outcome
}

fn anywhere(attempt: Attempt) -> Outcome {
    let fitting = attempt.fitting();
    if !fitting.is_empty() {
        return Outcome::new(attempt, fitting, Vec::new());
    }
    let (message, findings) = (line::of(&attempt), explain::no_fit(&attempt));
    Outcome { answer: Answer::Pending, message, ..Outcome::new(attempt, fitting, findings) }
}

/// A DaemonSet's pods differ only in their node affinity, so one run of the filters without it answers for all.
fn on_each(snapshot: &Snapshot, set: &PodSet) -> Outcome {
    let mut untied = PodSet { nodes: set.nodes.clone(), ..PodSet::of(set.pod.clone(), 1) };
    untied.pod.entry("spec").entry("affinity").remove("nodeAffinity");
    let attempt = filter::run(snapshot, &untied);
    let wanted = snapshot.nodes().named(set.nodes.iter().map(Text::as_str));
    let fitting = attempt.fitting().and(&wanted);
    let findings = explain::missed_nodes(&attempt, &wanted, &fitting);
    let lacks_only_devices = attempt.clear_of(|cause| !matches!(cause, Cause::TooFewDevices(_))).without(&fitting);
    let mut outcome = Outcome::new(attempt, fitting, findings);
    outcome.crowded = outcome.crowded.or(&lacks_only_devices).and(&wanted);
    if outcome.nodes.is_empty() {
        outcome.answer = Answer::Pending;
        outcome.message = line::of(&filter::run(snapshot, set));
    }
    outcome
}

/// The kubelet fails a pod that does not fit its `nodeName`, rather than leave it pending.
fn on_named_node(attempt: Attempt, name: &str) -> Outcome {
    let node = attempt.nodes.named([name]);
    let findings = explain::named_node(&attempt, name, &node);
    let is_rejected = findings.iter().any(|finding| finding.severity == Severity::Error);
    let crowded = attempt.nodes.none();
    let answer = if is_rejected { Answer::Rejected } else { Answer::Placed };
    Outcome { answer, nodes: NodeNames::from_iter([name.into()]), crowded, ..Outcome::new(attempt, node, findings) }
}

impl Outcome {
    fn new(attempt: Attempt, fitting: NodeSet, mut findings: Vec<Finding>) -> Outcome {
        let crowded = attempt.within_reach().without(&fitting);
        let (nodes, surely_holds) = (attempt.nodes.names_of(&fitting), replicas::surely_held(&attempt, &fitting));
        findings.extend(attempt.notes);
        Outcome { answer: Answer::Placed, nodes, message: None, findings, fitting, crowded, surely_holds }
    }
}
