//! Sends a queue's own requests through admission. If one is refused, the workload waits for ever.

use podfate_admission::Submission;
use podfate_admission::plugins::quota::{self, Budget, charges};
use podfate_admission::request::{Trace, submit_valid};
use podfate_data::{Text, Value};
use podfate_finding::{Finding, Id};
use podfate_workload::Writes;

use super::requests::Level;
use crate::engine::Engine;

/// Whether anything but the queue's `own` webhooks could act on its requests in `namespace`.
pub(super) fn is_watched(engine: &Engine, namespace: &str, own: &[Text]) -> bool {
    let mut actors = [engine.policies(), engine.webhooks()].into_iter().flat_map(|prepared| {
        let mutators = prepared.stages.mutators.iter().map(|stage| stage.actor());
        mutators.chain(prepared.stages.validators.iter().map(|stage| stage.actor()))
    });
    actors.any(|actor| own.iter().all(|name| name != actor)) || quota::are_in(engine, namespace)
}

/// What stops or may stop the object that the queue creates for that of `level`.
pub(super) fn create(engine: &Engine, writes: &Writes, level: &Level) -> Vec<Finding> {
    let Some(object) = &writes.created else { return Vec::new() };
    let kind = object["kind"].str();
    let submission = Submission { uncertain: level.trace.uncertain, ..Submission::create(object, &writes.user) };
    let trace = submit_valid(engine, submission, &writes.webhooks);
    let mut findings = trace.findings;
    if let Some(step) = trace.steps.iter().find(|step| step.before["spec"] != step.after["spec"]) {
        let message = format!("{} changes it, and podfate asked the queue without that", step.actor);
        let help = format!("If the change cannot stop it, pass --assume-pass {}.", step.actor);
        findings.push(Finding::gap(Id::QueueNotEvaluated, message).by(step.actor.clone()).help(help));
    }
    let charges = charges(engine, engine.state(), object, writes.added, None);
    if let Some((fitting, mut finding)) = Budget::default().take(&charges, "like it") {
        if level.child().and_then(|child| child.min_available).is_some_and(|least| fitting >= least.max(1)) {
            finding.soften();
        }
        findings.push(finding);
    }
    findings.iter_mut().flat_map(Finding::own_paths).for_each(|path| *path = writes.path.clone());
    restate(findings, &level.trace, &format!("{}'s request to create its {kind}", writes.by), false)
}

/// The update by which the queue makes `released` of the object of `level`, if it sends one. Returns what stops or may
/// stop it, and leaves in `released` what is stored.
pub(super) fn release(
    engine: &Engine,
    writes: &Writes,
    (level, owners): (&Level, &[Value]),
    released: &mut Value,
) -> Vec<Finding> {
    let stored = &level.trace.object;
    let (old, what) = match level.is_pod() {
        true if stored["spec"]["schedulingGates"] == released["spec"]["schedulingGates"] => return Vec::new(),
        true => (Some(stored), "lifts the pod's gate"),
        false => (writes.suspended.as_ref(), "resumes it"),
    };
    if old.is_none() {
        return Vec::new();
    }
    let submission =
        Submission { old, owners, uncertain: level.trace.uncertain, ..Submission::create(released, &writes.user) };
    let trace = submit_valid(engine, submission, &writes.webhooks);
    if trace.refusal.is_none() {
        *released = trace.object;
    }
    restate(trace.findings, &level.trace, &format!("the update by which {} {what}", writes.by), true)
}

/// Keeps the refusals, gaps and assumptions of `request` that the workload's `own` request has not shown.
fn restate(findings: Vec<Finding>, own: &Trace, request: &str, is_update: bool) -> Vec<Finding> {
    let restated = |finding: Finding| {
        let (actor, said) = (&finding.actor, &finding.message);
        let is_repeat =
            || own.findings.iter().any(|it| (it.id, it.is_gap, &it.actor) == (finding.id, finding.is_gap, actor));
        let message = if finding.is_blocker() || finding.id == Id::QuotaExceeded {
            format!("{request} is refused: {said}")
        } else if is_repeat() {
            return None;
        } else if finding.is_gap && is_update && own.settled.contains(actor) {
            // A dry run cannot update an object that does not exist. This webhook has admitted its creation.
            return Some(
                Finding::note(Id::NotChecked, format!("{request} was rehearsed without {actor}")).by(actor.clone()),
            );
        } else if finding.is_gap {
            format!("whether {request} is admitted is not known: {said}")
        } else {
            return (finding.id == Id::Assumed).then_some(finding);
        };
        // Unlike the workload's own requests, this one is not settled by --live.
        let help = match finding.id {
            Id::WebhookNotEvaluated => Some(format!(
                "Pass --webhook-url {actor}=URL. If you know that it lets this through unchanged, pass --assume-pass {actor}."
            )),
            _ => finding.help.clone(),
        };
        // The queue wrote the field, so no edit of the manifest's cures it.
        Some(Finding { message, help, remedy: None, ..finding })
    };
    findings.into_iter().filter_map(restated).collect()
}
