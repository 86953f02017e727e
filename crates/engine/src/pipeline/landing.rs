//! Where the first pod of one set lands: the scheduler, autoscalers, the placement rules, and the kubelet.

use std::collections::{BTreeMap, BTreeSet};

use podfate_admission::request::{Trace, submit};
use podfate_admission::{Submission, webhook};
use podfate_cluster::{NODE, PodSet};
use podfate_data::{Pointer, Selector, Text, Value};
use podfate_finding::{Finding, Id, Phase, Severity, some_of};
use podfate_scheduler::{Answer, NodeNames, NodeSet, Outcome, Relief, SCHEDULER, Snapshot, pack, place};

use super::requests::{Level, Requests};
use super::room::{self, Prospect};
use crate::engine::Engine;
use crate::expectation::{Misplacement, misplacements};
use crate::fate::Placement;
use crate::kubelet;

/// The scheduler's message for a pod that has scheduling gates.
const GATED: &str = "Scheduling is blocked due to non-empty scheduling gates";

/// An admitted pod.
#[derive(Clone, Copy)]
struct Admitted<'a> {
    engine: &'a Engine,
    snapshot: &'a Snapshot<'a>,
    submission: Submission<'a>,
    trace: &'a Trace,
    set: &'a PodSet,
}

/// What becomes of it.
pub(super) struct Landing {
    pub(super) placement: Placement,
    /// Their paths refer to the stored pod.
    pub(super) findings: Vec<(Phase, Finding)>,
    /// As [`Outcome::surely_holds`].
    pub(super) surely_holds: i64,
    /// Whether a scheduling gate holds it.
    pub(super) is_gated: bool,
    /// The preemptions and new nodes that it needs; for a DaemonSet, those of all its pods.
    pub(super) relief: Relief,
}

/// Follows the first pod of the set at `position` among a workload's `sets`.
pub(super) fn follow(
    requests: &Requests,
    level: &Level,
    snapshot: &Snapshot,
    sets: &[PodSet],
    position: usize,
) -> Landing {
    let (pod, set) = (Admitted::of(requests, level, snapshot, &sets[position]), &sets[position]);
    let others = sets.iter().cloned().enumerate().filter(|(other, _)| *other != position);
    // Its pod affinity may be to the pods of another set.
    let others = others.filter(|_| set.pod["spec"]["affinity"].has("podAffinity"));
    let others: Vec<_> = others.map(|(position, set)| (position, PodSet { count: 1, ..set })).collect();
    let mut outcome = place(snapshot, set);
    if outcome.answer == Answer::Pending && !others.is_empty() {
        let with_others = others.iter().fold(snapshot.fork(), |snapshot, (_, other)| pack(&snapshot, other));
        outcome = Outcome { surely_holds: 0, ..place(&with_others, set) };
    }
    let (mut relief, prospect) = make_room(pod, position, others, &mut outcome);
    let is_foreign = leave_to_others(pod, &mut outcome);
    let is_certain = !is_foreign && !pod.trace.uncertain && prospect != Some(Prospect::Unknown);
    let is_gated = wait_at_gates(pod, &mut outcome);
    let mut gets_room = prospect.is_some_and(Prospect::is_placed);
    if is_gated || is_foreign {
        (relief, gets_room) = (Relief::default(), false);
    }

    let phase = if outcome.answer == Answer::Rejected { Phase::Node } else { Phase::Scheduler };
    let mut findings: Vec<_> = outcome.findings.drain(..).map(|finding| (phase, finding)).collect();
    let mut of_nodes = Vec::new();
    let expected = check_nodes(pod, &outcome, &mut of_nodes);
    if of_nodes.iter().any(|(_, finding)| finding.is_blocker()) && has_sound_domain(pod, &outcome, &expected) {
        of_nodes.iter_mut().for_each(|(_, finding)| finding.doubt());
    }
    findings.extend(of_nodes);
    if pod.set.count > 1 {
        // The names are listed only when they are read.
        let names = std::iter::once(&outcome.nodes).flat_map(|names| names.iter());
        let nodes = names.filter_map(|name| pod.engine.get(&NODE, "", name).present());
        findings.extend(podfate_addons::packing_gap(&pod.set.pod, nodes).map(|gap| (Phase::Scheduler, gap)));
    }
    // A mutator, scheduler or autoscaler that was not evaluated could change anything that these findings rest on.
    findings.iter_mut().filter(|_| !is_certain).for_each(|(_, finding)| finding.doubt());
    let Outcome { nodes, message, surely_holds, .. } = outcome;
    let placement = Placement { nodes, message, gets_room, expected, is_certain, ..Placement::default() };
    Landing { placement, findings, surely_holds, is_gated, relief }
}

/// Asks the placement rules and the kubelet about the `nodes` that `relief` gives the pods of `set`. Returns the
/// findings, and the selectors of the rules that are broken.
pub(super) fn on_gained_nodes(
    requests: &Requests,
    (level, set): (&Level, &PodSet),
    (snapshot, relief): (&Snapshot, &Relief),
    nodes: &NodeSet,
) -> (Vec<(Phase, Finding)>, Vec<Selector>) {
    let relieved = relief.applied_to(snapshot);
    let today = relieved.nodes().names_of(&nodes.and(&snapshot.nodes().selected(&Selector::default())));
    // A new node's kubelet is checked by the facts of the node that it copies.
    let added = relief.new_nodes.iter().zip(requests.engine.all(&NODE).len()..).filter(|(_, id)| nodes.contains(*id));
    let added =
        added.map(|(node, _)| node.like.clone().unwrap_or_else(|| format!("a new node of {}", node.pool).into()));
    let names: BTreeSet<Text> = today.iter().cloned().chain(added).collect();
    let (fitting, crowded) = (nodes.clone(), NodeSet::default());
    let outcome = Outcome { nodes: names.into_iter().collect(), fitting, crowded, ..place(&relieved, set) };
    let mut findings = Vec::new();
    let expected = check_nodes(Admitted::of(requests, level, &relieved, set), &outcome, &mut findings);
    findings.iter_mut().filter(|_| level.trace.uncertain).for_each(|(_, finding)| finding.doubt());
    (findings, expected)
}

impl<'a> Admitted<'a> {
    fn of(requests: &'a Requests, level: &'a Level, snapshot: &'a Snapshot<'a>, set: &'a PodSet) -> Admitted<'a> {
        let (sent, user) = requests.sent(level);
        let submission = Submission { authorize: false, ..Submission::create(sent, user) };
        Admitted { engine: requests.engine, snapshot, submission, trace: &level.trace, set }
    }
}

/// Tries preemption and the autoscalers for a pod that fits nowhere, after placing the `others` that its affinity may
/// need. If they help, the `Unschedulable` findings of `outcome` are dropped.
fn make_room(
    pod: Admitted,
    position: usize,
    others: Vec<(usize, PodSet)>,
    outcome: &mut Outcome,
) -> (Relief, Option<Prospect>) {
    let (mut relief, Admitted { engine, snapshot, set, .. }) = (Relief::default(), pod);
    if !set.nodes.is_empty() {
        if !outcome.crowded.is_empty() {
            relief.make_room_on_each(snapshot, (position, set));
        }
        if relief.is_empty() {
            return (relief, None);
        }
        (outcome.answer, outcome.findings) = (Answer::Placed, place(&relief.applied_to(snapshot), set).findings);
        return (relief, Some(Prospect::Placed));
    }
    let mut all = others.iter().map(|(_, other)| other).chain(std::iter::once(set));
    if outcome.answer != Answer::Pending || !all.any(|set| Relief::is_possible(snapshot, &engine.autoscalers, set)) {
        return (relief, None);
    }
    let mut fork = snapshot.fork();
    room::make(engine, &mut relief, &mut fork, others);
    let rest = room::make(engine, &mut relief, &mut fork, vec![(position, PodSet { count: 1, ..set.clone() })]);
    if rest.prospect.is_placed() {
        outcome.answer = Answer::Placed;
        outcome.findings.retain(|finding| finding.id != Id::Unschedulable);
    } else {
        relief = Relief::default();
    }
    outcome.findings.extend(rest.findings);
    (relief, Some(rest.prospect))
}

/// Adds what the placement rules and the kubelet say of the nodes that fit, and returns the rules that are broken.
fn check_nodes(pod: Admitted, outcome: &Outcome, findings: &mut Vec<(Phase, Finding)>) -> Vec<Selector> {
    let (Admitted { engine, snapshot, trace, set, .. }, mut expected) = (pod, Vec::new());
    for misplacement in misplacements(&engine.options().expectations, snapshot.nodes(), trace, outcome) {
        if misplacement.finding.severity == Severity::Error {
            expected.push(misplacement.expectation.nodes.clone());
        }
        findings.extend(with_cause(pod, misplacement).into_iter().map(|finding| (Phase::Scheduler, finding)));
    }
    if !outcome.nodes.is_empty() {
        findings.extend(
            kubelet::check(engine.site(&set.shared), &set.pod, &outcome.nodes).into_iter().map(|it| (Phase::Node, it)),
        );
    }
    expected
}

/// Whether a queue puts all of several pods in one domain, and in some domain no node breaks the `expected` rules or
/// fails them. The queue may never pick the others, which need not have room for all.
fn has_sound_domain(Admitted { engine, set, .. }: Admitted, outcome: &Outcome, expected: &[Selector]) -> bool {
    let Some(label) = podfate_addons::confining_label(&set.pod).filter(|_| set.count > 1) else { return false };
    let mut domains = BTreeMap::<Text, Vec<Value>>::new();
    for node in outcome.nodes.iter().filter_map(|name| engine.get(&NODE, "", name).present()) {
        if node.labels().has(label) {
            domains.entry(node.labels()[label].text()).or_default().push(node);
        }
    }
    domains.values().any(|nodes| {
        let names = NodeNames::from_iter(nodes.iter().map(|node| Text::from(node.name())));
        nodes.iter().all(|node| expected.iter().all(|selector| selector.matches(node.labels())))
            && !kubelet::check(engine.site(&set.shared), &set.pod, &names).iter().any(Finding::is_blocker)
    })
}

/// Reports a custom `schedulerName`, and returns whether the placement is unknown. One that is not modelled may do anything;
/// the filters' own gaps, such as devices that were not given, can only rule out more nodes.
fn leave_to_others(pod: Admitted, outcome: &mut Outcome) -> bool {
    let (spec, assume_pass) = (&pod.set.pod["spec"], pod.engine.assume_pass());
    let stands = |finding: &Finding| finding.is_gap && assume_pass.apply(finding.clone()).is_gap;
    let is_open = outcome.answer == Answer::Placed && outcome.findings.iter().any(stands);
    let scheduler = spec["schedulerName"].as_str().filter(|name| *name != SCHEDULER && spec["nodeName"].is_empty());
    let Some(name) = scheduler else { return is_open };
    if pod.engine.queues.iter().any(|queue| queue.schedules(&pod.set.pod)) {
        let is_crowded_out = outcome.answer == Answer::Pending && !outcome.crowded.is_empty();
        let eviction = pod.engine.eviction_for(&pod.set.pod).filter(|_| is_crowded_out);
        let is_open = is_open || eviction.is_some();
        outcome.findings.extend(eviction);
        return is_open;
    }
    let message = format!("placement depends on the scheduler {name}, which podfate does not model");
    let gap = Finding::gap(Id::PlacementUnknown, message)
        .by(name)
        .at("/spec/schedulerName", "")
        .help(format!("Pass --assume-pass {name} to go by the default scheduler's filters alone."))
        .waived_by(name, format!("the scheduler {name} allows the nodes that the default filters do"));
    let is_foreign = stands(&gap);
    outcome.message.take_if(|_| is_foreign);
    outcome.findings.push(gap);
    is_foreign || is_open
}

/// Reports the pod's scheduling gates, and returns whether one holds it.
fn wait_at_gates(pod: Admitted, outcome: &mut Outcome) -> bool {
    let mut is_gated = false;
    for (index, gate) in pod.set.pod["spec"]["schedulingGates"].items().iter().enumerate() {
        let then = if outcome.nodes.is_empty() {
            String::new()
        } else {
            format!(" It would then fit {}.", some_of(&outcome.nodes))
        };
        let name = gate["name"].str();
        let finding = Finding::error(Id::Unschedulable, format!("the pod waits at the scheduling gate {name}"))
            .by(SCHEDULER)
            .at(Pointer::new("/spec/schedulingGates").index(index), "")
            .help(format!("If a controller lifts the gate, pass --assume-pass {name}.{then}"))
            .waived_by(name, format!("something lifts the scheduling gate {name}"));
        let finding = pod.engine.assume_pass().apply(finding);
        is_gated |= finding.severity == Severity::Error;
        outcome.findings.push(finding);
    }
    if is_gated {
        (outcome.answer, outcome.message, outcome.nodes) = (Answer::Pending, Some(GATED.into()), NodeNames::default());
    }
    is_gated
}

/// A misplacement with its cause, if that is a missing label, perhaps from a webhook that failed open.
fn with_cause(pod: Admitted, misplacement: Misplacement) -> Vec<Finding> {
    let skipped = pod.trace.findings.iter().filter(|finding| {
        let mutates = finding.place.object.as_ref().is_some_and(|object| object.kind == webhook::MUTATING);
        finding.id == Id::WebhookFailedOpen && mutates
    });
    let Some((label, nodes)) = missing_label(pod, &misplacement) else { return vec![misplacement.finding] };
    let blame = |skipped: &Finding| Finding {
        severity: Severity::Error,
        message: format!("the pod never got the label {label}"),
        help: Some(format!(
            "With that label it would fit {}. {}. {}",
            some_of(&nodes),
            skipped.message,
            skipped.help.as_deref().unwrap_or_default()
        )),
        ..skipped.clone()
    };
    let mut findings: Vec<Finding> = skipped.map(blame).collect();
    let help = match findings.is_empty() {
        true => format!("With the label {label} it would fit {}.", some_of(&nodes)),
        false => misplacement.finding.help.clone().unwrap_or_default(),
    };
    findings.push(misplacement.finding.help(help));
    findings
}

/// Mutators often turn a label into a toleration. This tries the labels of the expected nodes on the pod, one by one.
fn missing_label(pod: Admitted, misplacement: &Misplacement) -> Option<(String, NodeNames)> {
    let Admitted { engine, snapshot, .. } = pod;
    let has_mutators =
        [engine.policies(), engine.webhooks()].iter().any(|prepared| !prepared.stages.mutators.is_empty());
    let is_worth_trying = has_mutators && misplacement.finding.severity == Severity::Error;
    let lacks =
        |(key, value): &(&Text, &Text)| is_worth_trying && pod.trace.object.labels()[key.as_str()] != value.as_str();
    misplacement.expectation.labels().filter(lacks).find_map(|(key, value)| {
        let mut labelled: Value = pod.submission.object.clone();
        labelled.entry("metadata").entry("labels").set(key, value);
        let trace = submit(engine, Submission { object: &labelled, ..pod.submission });
        let admitted = Some(&trace.object).filter(|_| !trace.uncertain)?;
        let outcome = place(snapshot, &PodSet { pod: admitted.clone(), ..pod.set.clone() });
        misplacement
            .expectation
            .is_met_by(snapshot.nodes(), &outcome)
            .then(|| (format!("{key}={value}"), outcome.nodes))
    })
}
