//! Pods that can never be updated, and the webhooks and clients that lose their fields.

use podfate_admission::request::{Author, Trace, submit, submit_harmless};
use podfate_admission::stage::Operation;
use podfate_admission::{Submission, webhook};
use podfate_cluster::{Cluster, User};
use podfate_data::pod::APPARMOR_PREFIX;
use podfate_data::{EditOp, Gvk, Pointer, ServerVersion, Text, Value, Version};
use podfate_finding::{Finding, Id, Phase};

use super::requests::Requests;
use crate::engine::Engine;
use crate::fate::Fate;

const MARK: &str = "podfate.dev/rehearsal";
/// The actor of a change that no policy or webhook made, until [`blame`] names it.
const CLIENT: &str = "client";

/// Simulates an update of each new pod, and returns the updates that are refused.
pub(super) fn follow(requests: &Requests, fate: &mut Fate) -> Vec<Trace> {
    let mut refused = Vec::new();
    for (_, pod) in requests.pods().filter(|(_, pod)| pod.is_admitted() && pod.trace.operation == Operation::Create) {
        requests.report_all(fate, Phase::Update, pod, fields_lost_on_create(&pod.trace));
        if let Some(update) = rehearse(requests.engine, &pod.trace, requests.sent(pod).1, &requests.operated_by(pod)) {
            requests.report_all(fate, Phase::Update, pod, update.findings.iter().cloned());
            refused.extend(update.surely_refused().then_some(update));
        }
    }
    if requests.pods().all(|(_, pod)| pod.is_admitted() && !pod.trace.uncertain) {
        fate.prove(Phase::Update);
    }
    refused
}

/// Submits an update that only adds an annotation to the pod that `created` stored. Its findings' paths refer to that
/// pod.
fn rehearse(engine: &Engine, created: &Trace, user: &User, owners: &[Value]) -> Option<Trace> {
    let client = engine.options().client_version;
    let has_extensions = [engine.policies(), engine.webhooks()].iter().any(|it| it.stages.may_see_updates());
    if created.uncertain || !has_extensions && client.is_none() {
        return None;
    }
    let stored = &created.object;
    let mut sent = client.map_or_else(|| stored.clone(), |version| as_read_by(version, stored));
    sent.entry("metadata").entry("annotations").set(MARK, "true");
    let submission = Submission {
        old: Some(stored),
        authorize: false,
        is_rehearsal: true,
        passed: &created.passed,
        owners,
        ..Submission::create(&sent, user)
    };
    let mut update = if client.is_some() { submit(engine, submission) } else { submit_harmless(engine, submission) };
    if let Some(version) = client {
        let lost =
            |finding: &&mut Finding| finding.id == Id::PodUpdateForbidden && finding.place.path.find(&sent).is_none();
        for finding in update.findings.iter_mut().filter(lost) {
            if finding.introduced_by.is_none() {
                (finding.introduced_by, finding.actor) = (Some(client_name(version)), CLIENT.into());
            }
        }
    }
    blame(engine, &mut update, stored);
    update.findings = update.findings.drain(..).filter_map(|finding| restate(finding, created)).collect();
    Some(update)
}

fn client_name(version: Version) -> Text {
    format!("a client built on {version}").into()
}

/// The object after a round trip through the Go types of `version`.
fn as_read_by(version: Version, object: &Value) -> Value {
    let decoded = podfate_schema::decode(object.clone(), &Gvk::of(object), &ServerVersion::stock(version));
    decoded.map_or_else(|_| object.clone(), |decoded| decoded.object)
}

/// Keeps the refusals and gaps of the rehearsed update. Its other findings were reported for the create.
fn restate(finding: Finding, created: &Trace) -> Option<Finding> {
    match finding.id {
        Id::PodUpdateForbidden | Id::FieldDropped => Some(finding),
        _ if finding.is_blocker() => {
            Some(Finding { message: format!("a later update of the pod is refused: {}", finding.message), ..finding })
        }
        _ if finding.is_gap => restate_gap(finding, created),
        // Such a note asks for another order of the policies.
        Id::NotChecked if finding.waiver.is_some() => Some(finding),
        _ => None,
    }
}

/// A dry run cannot update a pod that does not exist. A webhook that kube-apiserver called for the create has seen the
/// whole pod, except for an `appArmorProfile` that is copied from an annotation after mutation.
fn restate_gap(gap: Finding, created: &Trace) -> Option<Finding> {
    let name = &gap.actor;
    if created.findings.iter().any(|earlier| earlier.is_gap && earlier.actor == *name) {
        return None;
    }
    let mutates = gap.place.object.as_ref().is_some_and(|object| object.kind == webhook::MUTATING);
    let is_annotated = created.object.annotations().entries().iter().any(|(key, _)| key.starts_with(APPARMOR_PREFIX));
    if created.settled.contains(name) && !(mutates && is_annotated) {
        return Some(
            Finding::note(Id::NotChecked, format!("later updates of pods were rehearsed without {name}"))
                .by(name.clone()),
        );
    }
    let message = format!("whether the pod can be updated later is not known: {}", gap.message);
    let help = match gap.id {
        Id::WebhookNotEvaluated => Some(format!(
            "Run it locally and pass --webhook-url {name}=URL. If you know that it lets updates through unchanged, pass --assume-pass {name}."
        )),
        _ => gap.help.clone(),
    };
    Some(Finding { message, help, ..gap })
}

/// Attributes a forbidden change of a pod to the webhook, policy or client that made it.
pub(super) fn blame(cluster: &Cluster, update: &mut Trace, stored: &Value) {
    let mut findings = Vec::new();
    for mut finding in std::mem::take(&mut update.findings) {
        let Some(actor) = finding.introduced_by.take_if(|_| finding.id == Id::PodUpdateForbidden) else {
            findings.push(finding);
            continue;
        };
        let path = &finding.place.path;
        let dropped = path.find(stored).filter(|_| path.find(&update.object).is_none());
        let field = dropped.map_or_else(|| path.clone(), |value| only_field(path.clone(), value)).to_field_path();
        let hook = webhook::endpoints(cluster).find(|endpoint| endpoint.is_mutating() && endpoint.name() == actor);
        let verb = if dropped.is_some() { "drops" } else { "changes" };
        finding.message = format!("every update of the pod is refused, because {actor} {verb} {field}");
        finding.help = Some(advice(&actor, finding.actor == CLIENT, dropped.is_some(), &field, stored));
        finding.actor = actor;
        if let Some(annotation) = apparmor_annotation(&finding.place.path, &field, stored) {
            finding = finding.at(annotation, "the server copies this into that field, after the webhooks ran");
        }
        let rules = hook.map(|hook| hook.place("/rules", "it runs on UPDATE"));
        let cause = dropped.map(|_| {
            let message = format!("{} loses {field}, as code built on older API types does", finding.actor);
            let place = rules.clone().unwrap_or_else(|| finding.place.clone());
            Finding { id: Id::FieldDropped, message, help: None, place, ..finding.clone() }
        });
        finding.related.extend(rules.filter(|_| cause.is_none()));
        findings.extend([finding].into_iter().chain(cause));
    }
    update.findings = findings;
}

/// Extends `path` through maps that have a single field, to name what was really dropped.
fn only_field(path: Pointer, value: &Value) -> Pointer {
    match value.entries() {
        [(key, inner)] if inner.as_map().is_some() => only_field(path.key(key), inner),
        _ => path,
    }
}

/// The annotation that the server made the `appArmorProfile` at `path` from.
fn apparmor_annotation(path: &Pointer, field: &str, pod: &Value) -> Option<Pointer> {
    let container =
        podfate_data::pod::containers(&pod["spec"]).find(|container| path.is_within(&container.pointer()))?;
    let key = format!("{APPARMOR_PREFIX}{}", container.name());
    (field.ends_with("appArmorProfile") && pod.annotations().has(&key))
        .then(|| Pointer::new("/metadata/annotations").key(&key))
}

fn advice(actor: &str, is_client: bool, dropped: bool, field: &str, pod: &Value) -> String {
    let cure = match (is_client, dropped) {
        (true, _) => "Upgrade the client, or have it patch the pod instead of updating it.".to_owned(),
        (false, true) => format!("Upgrade {actor}, or keep it off UPDATE."),
        (false, false) => format!("Keep {actor} off UPDATE, or have it leave a stored pod's spec alone."),
    };
    let annotated = pod.annotations().entries().iter().any(|(key, _)| key.starts_with(APPARMOR_PREFIX));
    match field.ends_with("appArmorProfile") {
        true if annotated => format!("{cure} Where no node enforces AppArmor, leave the annotation off."),
        true => format!("{cure} Where no node enforces AppArmor, leave the field off."),
        false => cure,
    }
}

/// Warnings for fields that a webhook takes out of a new pod although they are too new for it to know.
fn fields_lost_on_create(created: &Trace) -> Vec<Finding> {
    let mut findings = Vec::new();
    for step in created.steps.iter().filter(|step| step.author == Author::Extension) {
        let removed: Vec<_> = step.edits().into_iter().filter(|edit| edit.op == EditOp::Remove).collect();
        if removed.is_empty() {
            continue;
        }
        let oldest = as_read_by(Version::OLDEST, &step.before);
        let is_new = |path: &Pointer| path.find(&step.before).is_some() && path.find(&oldest).is_none();
        findings.extend(removed.into_iter().filter(|edit| is_new(&edit.path)).map(|edit| {
            let message =
                format!("{} drops {}, as code built on older API types does", step.actor, edit.path.to_field_path());
            Finding::warning(Id::FieldDropped, message)
                .by(step.actor.clone())
                .at(edit.path, "")
                .help("Upgrade the webhook.")
        }));
    }
    findings
}
