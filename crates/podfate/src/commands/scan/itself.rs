//! Whether a stored workload object could itself be created again, and updated. A policy may be about it, and not its pods.

use podfate_admission::Submission;
use podfate_admission::request::{Trace, submit, submit_harmless};
use podfate_cluster::User;
use podfate_data::Value;
use podfate_engine::Engine;
use podfate_engine::fate::Fate;
use podfate_finding::{Finding, Id, Phase, Severity};

const MARK: &str = "podfate.dev/rehearsal";

/// Adds the findings of the request that creates `object` again, and if `is_updated`, those of a harmless update.
/// Returns the requests.
pub(super) fn follow(engine: &Engine, object: &Value, user: &User, is_updated: bool, fate: &mut Fate) -> Vec<Trace> {
    let created = create(engine, &as_written(object), user);
    // An authored object lacks what the server generates, such as a Job's selector.
    let stored = if object["metadata"].has("uid") { object } else { &created.object };
    let updated = (is_updated && created.decoded && !created.uncertain).then(|| update(engine, stored, user));
    let only_anew = updated.as_ref().is_some_and(|update| update.refusal.is_none() && !update.has_gap);
    for mut finding in created.findings.iter().cloned() {
        if !is_said(&fate.findings, &finding) {
            if only_anew && finding.is_blocker() {
                finding.message.push_str(" (if it is created again; an update would pass)");
            }
            fate.report(Phase::Request, finding);
        }
    }
    let is_news = |finding: &&Finding| match finding.id {
        Id::InvalidObject | Id::ImmutableField => finding.introduced_by.is_some(),
        _ if finding.is_gap => !created.settled.contains(&finding.actor),
        _ => finding.is_blocker() && !is_said(&created.findings, finding),
    };
    let mut has_news = false;
    for finding in updated.iter().flat_map(|update| &update.findings).filter(is_news) {
        if !is_said(&fate.findings, finding) {
            let message = format!("on its next update, {}", finding.message);
            fate.report(Phase::Request, Finding { message, ..finding.clone() });
            has_news = true;
        }
    }
    [created].into_iter().chain(updated.filter(|_| has_news)).collect()
}

/// A live server is asked only about what the local chain cannot settle, since that takes the right to create the kind.
fn create(engine: &Engine, object: &Value, user: &User) -> Trace {
    let submission = Submission { authorize: false, ..Submission::create(object, user) };
    let local = submit(engine, Submission { is_rehearsal: true, ..submission });
    let hides_rules = engine.settings().unread.iter().any(|unread| unread.kind.group == "admissionregistration.k8s.io");
    let is_open = local.has_gap || local.refusal.is_some() || hides_rules;
    if is_open && engine.options().flags.live.is_some() { submit(engine, submission) } else { local }
}

fn update(engine: &Engine, stored: &Value, user: &User) -> Trace {
    let mut sent = stored.clone();
    sent.entry("metadata").entry("annotations").set(MARK, "true");
    let submission =
        Submission { old: Some(stored), authorize: false, is_rehearsal: true, ..Submission::create(&sent, user) };
    submit_harmless(engine, submission)
}

/// `object` without what the server has generated, and would refuse in a new one.
fn as_written(object: &Value) -> Value {
    let mut object = object.clone();
    object.remove("status");
    for field in ["uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp"] {
        object.entry("metadata").remove(field);
    }
    // `generateSelector`, k8s.io/kubernetes/pkg/registry/batch/job/strategy.go
    if object["apiVersion"] == "batch/v1" && object["kind"] == "Job" && !object["spec"]["manualSelector"].is_true() {
        let spec = object.entry("spec");
        spec.remove("selector");
        if let Some(labels) = spec.entry("template").entry("metadata").get_mut("labels") {
            let is_generated =
                |key: &str| matches!(key.trim_start_matches("batch.kubernetes.io/"), "controller-uid" | "job-name");
            labels.make_map().retain(|key, _| !is_generated(key));
        }
    }
    object
}

/// Whether `own` adds nothing to `findings`. Many rules say of a template what they say of its pod.
fn is_said(findings: &[Finding], own: &Finding) -> bool {
    let mut alike = findings.iter().filter(|said| said.id == own.id && said.actor == own.actor);
    alike.any(|said| match own.severity {
        _ if own.is_blocker() => {
            let is_same = said.message == own.message || !own.place.path.as_str().is_empty() && said.place == own.place;
            said.is_blocker() && said.severity <= own.severity && is_same
        }
        _ if own.is_gap => said.is_gap,
        Severity::Note => said.message == own.message,
        // The server's warnings start with the field's path, which differs between a template and a pod.
        _ if own.id == Id::ServerWarning => said.message.rsplit(": ").next() == own.message.rsplit(": ").next(),
        _ => said.severity != Severity::Note,
    })
}
