//! The last pass over the findings: adds those about the cluster, and drops duplicates.

use podfate_admission::request::Trace;
use podfate_admission::webhook;
use podfate_data::{Cause, Status};
use podfate_finding::{ASK_LIVE, Finding, GIVE_CLUSTER, Id, Phase, Place, Severity, counted, drop_repeats};

use crate::engine::Engine;
use crate::fate::Fate;

/// Each warning is compared with at most this many errors, so that time stays linear in a huge manifest.
const MOST_COMPARED: usize = 100;

/// Reports an input that loosens one of the cluster's policies, or is itself a broken policy.
pub(super) fn add_cluster_findings(engine: &Engine, fate: &mut Fate) {
    if !engine.is_input(&fate.subject) {
        return;
    }
    let kind = fate.gvk.kind.clone();
    fate.findings.extend(engine.loosened_by(&fate.subject).iter().map(|finding| finding.clone().by(kind.clone())));
    let refused_already = fate.findings.iter().any(|finding| finding.id == Id::InvalidObject);
    let subject = fate.subject.clone();
    for defect in engine.defects().filter(|defect| defect.object == subject && !refused_already) {
        let place = Place { line: defect.line, ..Place::field(defect.path.clone(), "") };
        fate.report(
            Phase::Request,
            Finding::error(Id::PolicyBroken, &defect.message).by(subject.name.clone()).placed(place),
        );
        // kube-apiserver validates these kinds itself; other policies are stored, and fail in their controllers.
        let is_admitted = |own: &&mut Trace| {
            own.refusal.is_none() && !own.answered && own.gvk.group == "admissionregistration.k8s.io"
        };
        if let Some(own) = fate.requests.first_mut().filter(is_admitted) {
            let (field, message) = (defect.path.to_field_path(), format!("Invalid value: {}", defect.message));
            let cause = Cause { reason: "FieldValueInvalid".into(), message, field };
            own.refusal = Some(Status::invalid(&subject.kind, &subject.name, vec![cause]));
            own.refused_by = "kube-apiserver".into();
            own.findings.extend(fate.findings.last().cloned());
        }
    }
}

pub(super) fn tidy(findings: &mut Vec<Finding>) {
    drop_repeats_of_errors(findings);
    drop_repeats(findings);
    drop_echoes_of_warnings(findings);
    suspect_skipped_mutators(findings);
}

/// Takes the advice to use `--live` out of what is said about a live cluster.
pub(super) fn drop_advice_that_was_taken(engine: &Engine, findings: &mut [Finding]) {
    if engine.settings().observed && !engine.settings().is_snapshot {
        for help in findings.iter_mut().filter_map(|finding| finding.help.as_mut()) {
            *help = help.replace(ASK_LIVE, "").replace(GIVE_CLUSTER, "");
        }
    }
}

/// A warning on the workload adds nothing to the same rule's refusal of its pod.
fn drop_repeats_of_errors(findings: &mut Vec<Finding>) {
    let refusing: Vec<_> =
        findings.iter().filter(|finding| finding.is_blocker()).take(MOST_COMPARED).cloned().collect();
    let covers = |warning: &Finding, error: &Finding| {
        (warning.id, &warning.actor, &warning.related) == (error.id, &error.actor, &error.related)
            && warning.place.object == error.place.object
            && error.place.path.is_within(&warning.place.path)
    };
    findings.retain(|finding| {
        finding.severity != Severity::Warning
            || finding.likely
            || finding.id == Id::Gatekeeper
            || !refusing.iter().any(|error| covers(finding, error))
    });
}

/// kube-apiserver warns of a template's field, and again for each object that is created from the template.
fn drop_echoes_of_warnings(findings: &mut Vec<Finding>) {
    let mut seen = std::collections::HashSet::new();
    findings.retain(|finding| {
        let words = finding.message.split_once(": ").filter(|_| finding.id == Id::ServerWarning);
        // Defaulting copies a limit to a missing request, so both count as one field.
        let place = || finding.place.path.as_str().replace("/resources/requests/", "/resources/limits/");
        // The words may name a second field.
        let in_pod = |words: &str| words.replace("spec.jobTemplate.", "").replace("spec.template.", "");
        words.is_none_or(|(_, words)| finding.place.path.as_str().is_empty() || seen.insert((place(), in_pod(words))))
    });
}

/// A mutating webhook that failed open is the likely cause of what goes wrong after it.
fn suspect_skipped_mutators(findings: &mut [Finding]) {
    let mut skipped: Vec<Finding> = Vec::new();
    for finding in findings {
        let mutates = finding.place.object.as_ref().is_some_and(|object| object.kind == webhook::MUTATING);
        if finding.id == Id::WebhookFailedOpen {
            skipped.extend(mutates.then(|| finding.clone()));
        } else if let [first, others @ ..] = &skipped[..]
            && finding.severity == Severity::Error
            && depends_on_content(finding.id)
        {
            let advice = finding.help.take().map(|help| format!(" {help}")).unwrap_or_default();
            let more =
                if others.is_empty() { String::new() } else { format!(" So did {}.", counted(others.len(), "other")) };
            finding.help =
                Some(format!("The likely cause is that {}.{more} Repair that first.{advice}", first.message));
        }
    }
}

fn depends_on_content(id: Id) -> bool {
    !matches!(
        id,
        Id::WebhookTls
            | Id::WebhookUnreachable
            | Id::WebhookTimeout
            | Id::NamespaceMissing
            | Id::NamespaceTerminating
            | Id::PodUpdateForbidden
            | Id::FieldDropped
    )
}
