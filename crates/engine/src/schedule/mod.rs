//! Where a pod can land: the default scheduler's filters, against the cluster's nodes and the pods bound to them.
//!
//! Each filter rules out sets of nodes and says why. The scheduler's line, the findings per pool and the room for
//! replicas are all read from those obstacles.

mod attempt;
mod demand;
mod expectation;
mod explain;
mod filter;
mod line;
mod names;
mod nodes;
mod obstacle;
mod replicas;
mod residents;
mod set;
mod term;
mod words;

use std::sync::OnceLock;

use podfate_data::{ObjectKey, Pointer, Text, Value};

pub use expectation::Expectation;
pub(crate) use expectation::{Misplacement, misplacements};
pub use names::NodeNames;
pub use words::some_of;

use self::attempt::Attempt;
use self::obstacle::Cause;
use self::set::NodeSet;
use crate::cluster::NODE;
use crate::{Cluster, Finding, Id, Severity};

const SCHEDULER: &str = "default-scheduler";

/// What the filters need of a cluster, built once.
pub(crate) struct Index {
    nodes: nodes::Nodes,
    residents: residents::Residents,
    supply: OnceLock<filter::Supply>,
    attached: OnceLock<filter::Attached>,
    autoscaler: OnceLock<Option<&'static str>>,
}

impl Index {
    pub(crate) fn new(cluster: &Cluster) -> Index {
        let nodes = nodes::Nodes::new(cluster.all(&NODE));
        let residents = residents::Residents::new(cluster, &nodes);
        Index { nodes, residents, supply: OnceLock::new(), attached: OnceLock::new(), autoscaler: OnceLock::new() }
    }
}

/// A pod to place.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The pod, as it is stored.
    pub pod: &'a Value,
    /// The claims that its controller has just made for it.
    pub claims: &'a [Value],
    /// How many like it are wanted, and where.
    pub wanted: Wanted<'a>,
    /// Bound pods that it does not compete with: each key is a pod's, or that of a workload that owns pods.
    pub leave_out: &'a [ObjectKey],
}

/// How many pods are wanted, and where.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// This many, anywhere.
    Replicas(i64),
    /// One on each of these nodes. The request's pod is tied to the first.
    OnEach(&'a [Text]),
}

impl<'a> Request<'a> {
    /// One pod, beside all that are bound.
    pub fn of(pod: &'a Value) -> Request<'a> {
        Request { pod, claims: &[], wanted: Wanted::Replicas(1), leave_out: &[] }
    }
}

/// What becomes of a [`Request`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// It lands on one of the nodes.
    Placed,
    /// It stays pending.
    Pending,
    /// It names its node, whose kubelet turns it away.
    Rejected,
    /// It depends on something that podfate does not model.
    Unknown,
}

/// Where a pod can land.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The answer in a word.
    pub answer: Answer,
    /// Every node that fits, by name.
    pub nodes: NodeNames,
    /// The scheduler's line, when none does.
    pub message: Option<String>,
    /// Their paths hold in the pod.
    pub findings: Vec<Finding>,
    fitting: NodeSet,
    /// The nodes that would fit if other pods left.
    crowded: NodeSet,
}

/// Where a pod can land; `None` if no node is known.
pub fn place(cluster: &Cluster, request: Request) -> Option<Outcome> {
    if cluster.all(&NODE).is_empty() {
        return None;
    }
    let (index, spec) = (cluster.placement_index(), &request.pod["spec"]);
    let mut outcome = match (spec["nodeName"].as_str().filter(|name| !name.is_empty()), request.wanted) {
        (Some(name), _) => on_named_node(Attempt::run(cluster, index, &request, request.pod), name),
        (None, Wanted::OnEach(names)) => on_each(cluster, index, &request, names),
        (None, Wanted::Replicas(count)) => anywhere(Attempt::run(cluster, index, &request, request.pod), index, count),
    };
    if spec["nodeName"].is_empty() {
        outcome.doubt(cluster, spec);
        outcome.wait_at_gates(cluster, spec);
    }
    for finding in outcome.findings.iter_mut().filter(|finding| finding.actor.is_empty()) {
        finding.actor = SCHEDULER.into();
    }
    Some(outcome)
}

/// The nodes on which a DaemonSet wants a pod with this spec, whether or not they have room.
pub(crate) fn nodes_for_daemon(cluster: &Cluster, spec: &Value) -> Vec<Text> {
    let nodes = &cluster.placement_index().nodes;
    nodes.names_of(&filter::suitable(nodes, spec)).to_vec()
}

fn anywhere(attempt: Attempt, index: &Index, replicas: i64) -> Outcome {
    let fitting = attempt.fitting();
    if fitting.is_empty() {
        let (message, findings) = (line::of(&attempt), explain::no_fit(&attempt, index));
        return Outcome { answer: Answer::Pending, message: Some(message), ..Outcome::new(attempt, fitting, findings) };
    }
    let findings = Vec::from_iter(replicas::shortfall(&attempt, index, replicas));
    Outcome::new(attempt, fitting, findings)
}

/// A DaemonSet's pods differ only in the node that they are tied to, so one attempt with no tie answers for all.
fn on_each(cluster: &Cluster, index: &Index, request: &Request, names: &[Text]) -> Outcome {
    let mut untied = request.pod.clone();
    untied.entry("spec").entry("affinity").remove("nodeAffinity");
    let attempt = Attempt::run(cluster, index, request, &untied);
    let wanted = index.nodes.named(names.iter().map(Text::as_str));
    let fitting = attempt.fitting().and(&wanted);
    let findings = explain::missed_nodes(&attempt, &wanted, &fitting);
    let mut outcome = Outcome::new(attempt, fitting, findings);
    outcome.crowded = outcome.crowded.and(&wanted);
    if outcome.nodes.is_empty() {
        outcome.answer = Answer::Pending;
        outcome.message = Some(line::of(&Attempt::run(cluster, index, request, request.pod)));
    }
    outcome
}

/// No scheduler sees such a pod. The kubelet repeats a few of the filters, and fails the pod rather than wait.
fn on_named_node(mut attempt: Attempt, name: &str) -> Outcome {
    let node = attempt.nodes.named([name]);
    attempt.obstacles.retain(|obstacle| match &obstacle.cause {
        Cause::Taint(taint) => taint["effect"] == "NoExecute",
        cause => matches!(cause, Cause::Labels(_) | Cause::PortTaken(_) | Cause::Short { .. }),
    });
    let findings = explain::named_node(&attempt, name, &node);
    let is_rejected = findings.iter().any(|finding| finding.severity == Severity::Error);
    let crowded = attempt.nodes.none();
    let answer = if is_rejected { Answer::Rejected } else { Answer::Placed };
    Outcome { answer, nodes: NodeNames::from_iter([name.into()]), crowded, ..Outcome::new(attempt, node, findings) }
}

impl Outcome {
    fn new(attempt: Attempt, fitting: NodeSet, mut findings: Vec<Finding>) -> Outcome {
        let crowded = attempt.within_reach().without(&fitting);
        let nodes = attempt.nodes.names_of(&fitting);
        findings.extend(attempt.notes);
        Outcome { answer: Answer::Placed, nodes, message: None, findings, fitting, crowded }
    }

    /// Another scheduler may answer anything; devices that are claimed can only rule out more nodes.
    fn doubt(&mut self, cluster: &Cluster, spec: &Value) {
        let scheduler = spec["schedulerName"].as_str().unwrap_or(SCHEDULER);
        if scheduler != SCHEDULER && self.is_unknown(cluster, scheduler, "/spec/schedulerName".into(), "the scheduler")
        {
            self.findings.iter_mut().for_each(Finding::doubt);
            (self.answer, self.message) = (Answer::Unknown, None);
        }
        for (index, claim) in spec["resourceClaims"].items().iter().enumerate() {
            let path = Pointer::new("/spec/resourceClaims").index(index);
            if self.answer != Answer::Pending
                && self.is_unknown(cluster, claim["name"].str(), path, "the resource claim")
            {
                self.answer = Answer::Unknown;
            }
        }
    }

    /// Reports that `name` takes part, and whether that leaves the placement unknown.
    fn is_unknown(&mut self, cluster: &Cluster, name: &str, path: Pointer, kind: &str) -> bool {
        let is_assumed = is_assumed(cluster, name);
        let finding = if is_assumed {
            Finding::note(Id::Assumed, format!("{kind} {name} allows the nodes that the default filters do"))
        } else {
            Finding::warning(
                Id::PlacementUnknown,
                format!("placement depends on {kind} {name}, which podfate does not model"),
            )
            .at(path, "")
            .help(format!("Pass --assume-pass {name} to go by the default scheduler's filters alone."))
        };
        self.findings.push(finding.by(name));
        !is_assumed
    }

    fn wait_at_gates(&mut self, cluster: &Cluster, spec: &Value) {
        let then = match self.nodes.is_empty() {
            true => String::new(),
            false => format!(" It would then fit {}.", some_of(&self.nodes)),
        };
        for (index, gate) in spec["schedulingGates"].items().iter().enumerate() {
            let name = gate["name"].str();
            if is_assumed(cluster, name) {
                self.findings.push(Finding::note(Id::Assumed, format!("something lifts the scheduling gate {name}")));
                continue;
            }
            let finding = Finding::error(Id::Unschedulable, format!("the pod waits at the scheduling gate {name}"))
                .at(Pointer::new("/spec/schedulingGates").index(index), "")
                .help(format!("If a controller lifts the gate, pass --assume-pass {name}.{then}"));
            self.findings.push(finding);
            (self.answer, self.message) = (Answer::Pending, Some(line::GATED.into()));
            self.nodes = NodeNames::default();
        }
    }
}

fn is_assumed(cluster: &Cluster, name: &str) -> bool {
    cluster.settings().assume_pass.iter().any(|assumed| assumed == name)
}
