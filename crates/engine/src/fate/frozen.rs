//! Pods that can never be updated, and the webhooks and clients that lose their fields.

use podfate_data::pod::APPARMOR_PREFIX;
use podfate_data::{EditOp, Gvk, Pointer, Release, Text, Value, Version};

use crate::request::{Author, Submission, Trace, submit, submit_harmless};
use crate::{Cluster, Finding, Id, User, webhook};

const MARK: &str = "podfate.dev/rehearsal";

/// A harmless later update of the pod that `created` stored. Its findings' paths hold in that pod.
pub(super) fn rehearse(cluster: &Cluster, created: &Trace, user: &User) -> Option<Trace> {
    let client = cluster.settings().client_version;
    let has_extensions = [cluster.policies(), cluster.webhooks()]
        .iter()
        .any(|prepared| !prepared.stages.mutators.is_empty() || !prepared.stages.validators.is_empty());
    if created.uncertain || !has_extensions && client.is_none() {
        return None;
    }
    let stored = &created.object;
    let mut sent = client.map_or_else(|| stored.clone(), |version| as_read_by(version, stored));
    sent.entry("metadata").entry("annotations").set(MARK, "true");
    let submission =
        Submission { old: Some(stored), authorize: false, is_rehearsal: true, ..Submission::create(&sent, user) };
    let mut update = if client.is_some() { submit(cluster, submission) } else { submit_harmless(cluster, submission) };
    if let Some(version) = client {
        let lost =
            |finding: &&mut Finding| finding.id == Id::PodUpdateForbidden && finding.place.path.find(&sent).is_none();
        for finding in update.findings.iter_mut().filter(lost) {
            finding.introduced_by.get_or_insert_with(|| client_name(version));
        }
    }
    blame_update(cluster, &mut update, stored);
    update.findings = update.findings.drain(..).filter_map(|finding| restate(finding, created)).collect();
    Some(update)
}

fn client_name(version: Version) -> Text {
    format!("a client built on {version}").into()
}

/// The object after a round trip through the Go types of `version`.
fn as_read_by(version: Version, object: &Value) -> Value {
    let decoded = podfate_schema::decode(object.clone(), &Gvk::of(object), &Release::stock(version));
    decoded.map_or_else(|_| object.clone(), |decoded| decoded.object)
}

/// Keeps what refuses the rehearsed update, and what could not be rehearsed. The rest was said of the create.
fn restate(finding: Finding, created: &Trace) -> Option<Finding> {
    match finding.id {
        Id::PodUpdateForbidden | Id::FieldDropped => Some(finding),
        _ if finding.is_blocker() => {
            Some(Finding { message: format!("a later update of the pod is refused: {}", finding.message), ..finding })
        }
        id if id.is_gap() => {
            let named =
                created.findings.iter().any(|earlier| earlier.id == finding.id && earlier.actor == finding.actor);
            let message = format!("later updates of pods were rehearsed without {}", finding.actor);
            (!named).then(|| Finding::note(Id::NotChecked, message).by(finding.actor))
        }
        _ => None,
    }
}

/// Puts a forbidden change of a pod down to the webhook, policy or client that made it.
pub(super) fn blame_update(cluster: &Cluster, update: &mut Trace, stored: &Value) {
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
        finding.help = Some(ways_out(&actor, dropped.is_some(), &field, stored));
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

/// A map that held one thing goes with that thing.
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

fn ways_out(actor: &str, dropped: bool, field: &str, pod: &Value) -> String {
    let is_client = actor.starts_with("a client ");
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
pub(super) fn fields_lost_on_create(created: &Trace) -> Vec<Finding> {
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
