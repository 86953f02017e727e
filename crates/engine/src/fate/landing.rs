//! An admitted pod's way to a node: the scheduler, the placement rules, and the kubelet.

use podfate_data::{Text, Value};

use super::{Placement, Verdict};
use crate::request::{Submission, Trace, submit};
use crate::schedule::{self, Answer, Misplacement, NodeNames, Outcome, Request, some_of};
use crate::{Cluster, Finding, Id, Severity, kubelet, webhook};

/// An admitted pod.
#[derive(Clone, Copy)]
pub(super) struct Admitted<'a> {
    pub(super) submission: Submission<'a>,
    pub(super) trace: &'a Trace,
    pub(super) request: Request<'a>,
}

/// What becomes of it. The findings' paths hold in the stored pod.
pub(super) struct Landing {
    pub(super) verdict: Verdict,
    pub(super) placement: Option<Placement>,
    pub(super) findings: Vec<Finding>,
}

pub(super) fn follow(cluster: &Cluster, pod: Admitted) -> Landing {
    let mut landing = Landing { verdict: Verdict::Passes, placement: None, findings: Vec::new() };
    match schedule::place(cluster, pod.request) {
        Some(outcome) => landing.on_nodes(cluster, pod, outcome),
        None => landing.with_no_node(cluster, pod.trace),
    }
    // A mutator or scheduler that was not evaluated could change anything that these findings rest on.
    if pod.trace.uncertain || landing.placement.as_ref().is_some_and(|placement| !placement.is_certain) {
        landing.findings.iter_mut().for_each(Finding::doubt);
        landing.verdict = Verdict::Unknown;
    }
    landing
}

impl Landing {
    /// Adds findings, of which an error means `verdict`.
    fn add(&mut self, verdict: Verdict, findings: Vec<Finding>) {
        if findings.iter().any(|finding| finding.severity == Severity::Error) {
            self.verdict = self.verdict.min(verdict);
        } else if findings.iter().any(|finding| finding.likely) {
            self.verdict = self.verdict.min(Verdict::Unknown);
        }
        self.findings.extend(findings);
    }

    fn on_nodes(&mut self, cluster: &Cluster, pod: Admitted, mut outcome: Outcome) {
        self.verdict = match outcome.answer {
            Answer::Placed => Verdict::Passes,
            Answer::Pending => Verdict::Unschedulable,
            Answer::Rejected => Verdict::FailsOnNode,
            Answer::Unknown => Verdict::Unknown,
        };
        self.findings.append(&mut outcome.findings);
        let mut expected = Vec::new();
        for misplacement in schedule::misplacements(cluster, pod.trace, &outcome) {
            if misplacement.finding.severity == Severity::Error {
                expected.push(misplacement.expectation.nodes.clone());
            }
            self.add(Verdict::Misplaced, with_cause(cluster, pod, misplacement));
        }
        if !outcome.nodes.is_empty() {
            self.add(Verdict::FailsOnNode, kubelet::check(cluster, &pod.trace.object, &outcome.nodes));
        }
        let is_certain = outcome.answer != Answer::Unknown && !pod.trace.uncertain;
        self.placement = Some(Placement { nodes: outcome.nodes, message: outcome.message, expected, is_certain });
    }

    /// The nodes that have facts stand in for the cluster's.
    fn with_no_node(&mut self, cluster: &Cluster, trace: &Trace) {
        let settings = cluster.settings();
        self.findings
            .push(Finding::note(Id::NotChecked, "placement was not checked, since no node is known").by("podfate"));
        for expectation in settings.expectations.iter().filter(|expectation| expectation.covers(trace)) {
            let message = format!("no node is known, so the pod may land outside {}", expectation.nodes);
            let help = "Give the cluster's nodes with --cluster.";
            self.findings.push(Finding::warning(Id::PlacementUnknown, message).by("podfate").help(help));
            self.verdict = Verdict::Unknown;
        }
        let nodes: NodeNames = settings.node_facts.keys().cloned().collect();
        self.add(Verdict::FailsOnNode, kubelet::check(cluster, &trace.object, &nodes));
    }
}

/// A misplacement, after the label that the pod lacks and the webhooks that were skipped on its way.
fn with_cause(cluster: &Cluster, pod: Admitted, misplacement: Misplacement) -> Vec<Finding> {
    let skipped = pod.trace.findings.iter().filter(|finding| {
        let mutates = finding.place.object.as_ref().is_some_and(|object| object.kind == webhook::MUTATING);
        finding.id == Id::WebhookFailedOpen && mutates
    });
    let Some((label, nodes)) = missing_label(cluster, pod, &misplacement) else { return vec![misplacement.finding] };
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
fn missing_label(cluster: &Cluster, pod: Admitted, misplacement: &Misplacement) -> Option<(String, NodeNames)> {
    let has_mutators =
        [cluster.policies(), cluster.webhooks()].iter().any(|prepared| !prepared.stages.mutators.is_empty());
    let is_worth_trying = has_mutators && misplacement.finding.severity == Severity::Error;
    let lacks =
        |(key, value): &(&Text, &Text)| is_worth_trying && pod.trace.object.labels()[key.as_str()] != value.as_str();
    misplacement.expectation.labels().filter(lacks).find_map(|(key, value)| {
        let mut labelled: Value = pod.submission.object.clone();
        labelled.entry("metadata").entry("labels").set(key, value);
        let trace = submit(cluster, Submission { object: &labelled, ..pod.submission });
        let admitted = Some(&trace.object).filter(|_| !trace.uncertain)?;
        let outcome = schedule::place(cluster, Request { pod: admitted, ..pod.request })?;
        misplacement.expectation.is_met_by(cluster, &outcome).then(|| (format!("{key}={value}"), outcome.nodes))
    })
}
