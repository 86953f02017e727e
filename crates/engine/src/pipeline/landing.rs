//! Where the first pod of one set lands: the scheduler, the placement rules, and the kubelet.

use podfate_admission::request::{Trace, submit};
use podfate_admission::{Submission, webhook};
use podfate_cluster::PodSet;
use podfate_data::{Pointer, Text, Value};
use podfate_finding::{Finding, Id, Phase, Severity, some_of};
use podfate_scheduler::{Answer, NodeNames, Outcome, SCHEDULER, Snapshot, pack, place};

use super::requests::{Level, Requests};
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
    /// Their paths hold in the stored pod.
    pub(super) findings: Vec<(Phase, Finding)>,
    /// As [`Outcome::surely_holds`].
    pub(super) surely_holds: i64,
    /// Whether it waits for something other than room.
    pub(super) is_gated: bool,
}

/// Follows the first pod of the set at `position` among a workload's `sets`.
pub(super) fn follow(
    requests: &Requests,
    level: &Level,
    snapshot: &Snapshot,
    sets: &[PodSet],
    position: usize,
) -> Landing {
    let (engine, trace, set, (sent, user)) = (requests.engine, &level.trace, &sets[position], requests.sent(level));
    let pod = Admitted {
        engine,
        snapshot,
        submission: Submission { authorize: false, ..Submission::create(sent, user) },
        trace,
        set,
    };
    let mut outcome = place(snapshot, set);
    if outcome.answer == Answer::Pending && set.pod["spec"]["affinity"].has("podAffinity") {
        // It may wait for the pods of another set to draw it.
        let others = sets.iter().enumerate().filter(|(other, _)| *other != position);
        let with_others =
            others.fold(snapshot.fork(), |snapshot, (_, other)| pack(&snapshot, &PodSet { count: 1, ..other.clone() }));
        outcome = Outcome { surely_holds: 0, ..place(&with_others, set) };
    }
    let is_certain = !leave_to_others(pod, &mut outcome) && !trace.uncertain;
    let is_gated = wait_at_gates(pod, &mut outcome);

    let phase = if outcome.answer == Answer::Rejected { Phase::Node } else { Phase::Scheduler };
    let mut findings: Vec<_> = outcome.findings.drain(..).map(|finding| (phase, finding)).collect();
    let mut expected = Vec::new();
    for misplacement in misplacements(&engine.options().expectations, snapshot.nodes(), trace, &outcome) {
        if misplacement.finding.severity == Severity::Error {
            expected.push(misplacement.expectation.nodes.clone());
        }
        findings.extend(with_cause(pod, misplacement).into_iter().map(|finding| (Phase::Scheduler, finding)));
    }
    if !outcome.nodes.is_empty() {
        findings
            .extend(kubelet::check(engine.site(), &set.pod, &outcome.nodes).into_iter().map(|it| (Phase::Node, it)));
    }
    // A mutator or scheduler that was not evaluated could change anything that these findings rest on.
    findings.iter_mut().filter(|_| !is_certain).for_each(|(_, finding)| finding.doubt());
    let placement = Placement { nodes: outcome.nodes, message: outcome.message, expected, is_certain };
    Landing { placement, findings, surely_holds: outcome.surely_holds, is_gated }
}

/// Reports what else has a say in the pod's place, and returns whether that leaves it unknown.
/// Another scheduler may answer anything; devices that are claimed can only rule out more nodes.
fn leave_to_others(pod: Admitted, outcome: &mut Outcome) -> bool {
    let spec = &pod.set.pod["spec"];
    let gap = |kind: &str, name: &str, path: Pointer| {
        let gap = Finding::gap(
            Id::PlacementUnknown,
            format!("placement depends on {kind} {name}, which podfate does not model"),
        )
        .by(name)
        .at(path, "")
        .help(format!("Pass --assume-pass {name} to go by the default scheduler's filters alone."))
        .waived_by(name, format!("{kind} {name} allows the nodes that the default filters do"));
        pod.engine.assume_pass().apply(gap)
    };
    let scheduler = spec["schedulerName"].as_str().filter(|name| *name != SCHEDULER);
    let mut gaps = Vec::from_iter(scheduler.map(|name| gap("the scheduler", name, "/spec/schedulerName".into())));
    let is_foreign = gaps.iter().any(|gap| gap.is_gap);
    let claims =
        spec["resourceClaims"].items().iter().enumerate().filter(|_| is_foreign || outcome.answer != Answer::Pending);
    gaps.extend(claims.map(|(index, claim)| {
        gap("the resource claim", claim["name"].str(), Pointer::new("/spec/resourceClaims").index(index))
    }));
    gaps.retain(|_| spec["nodeName"].is_empty());
    outcome.message.take_if(|_| is_foreign);
    let is_unknown = gaps.iter().any(|gap| gap.is_gap);
    outcome.findings.extend(gaps);
    is_unknown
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

/// A misplacement, after the label that the pod lacks and the webhooks that were skipped on its way.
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
