//! What can be said only of the whole way.

use super::{Fate, Verdict};
use crate::finding::drop_repeats;
use crate::{Cluster, Finding, Id, Place, Severity, webhook};

/// A warning is compared with this many errors, which keeps a huge manifest linear.
const MOST_COMPARED: usize = 100;

/// What the subject does to the cluster that it joins: it may loosen a rule, or be a broken one.
pub(super) fn add_cluster_findings(cluster: &Cluster, fate: &mut Fate) {
    if !cluster.is_input(&fate.subject) {
        return;
    }
    let kind = fate.gvk.kind.clone();
    fate.findings.extend(cluster.loosened_by(&fate.subject).iter().map(|finding| finding.clone().by(kind.clone())));
    let refused_already = fate.findings.iter().any(|finding| finding.id == Id::InvalidObject);
    let subject = fate.subject.clone();
    for defect in cluster.defects().filter(|defect| defect.object == subject && !refused_already) {
        let place = Place { line: defect.line, ..Place::field(defect.path.clone(), "") };
        fate.findings.push(Finding::error(Id::PolicyBroken, &defect.message).by(subject.name.clone()).placed(place));
        fate.conclude(Verdict::Denied);
    }
}

pub(super) fn tidy(findings: &mut Vec<Finding>) {
    drop_repeats_of_errors(findings);
    drop_repeats(findings);
    suspect_skipped_mutators(findings);
}

/// A warning on the workload adds nothing to the same rule's refusal of its pod.
fn drop_repeats_of_errors(findings: &mut Vec<Finding>) {
    let refuses = |finding: &Finding| finding.severity == Severity::Error || finding.likely;
    let refusing: Vec<_> = findings.iter().filter(|finding| refuses(finding)).take(MOST_COMPARED).cloned().collect();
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

/// A mutating webhook that failed open is the likely cause of what goes wrong after it.
fn suspect_skipped_mutators(findings: &mut [Finding]) {
    let mut skipped: Vec<Finding> = Vec::new();
    for finding in findings {
        let mutates = finding.place.object.as_ref().is_some_and(|object| object.kind == webhook::MUTATING);
        if finding.id == Id::WebhookFailedOpen {
            skipped.extend(mutates.then(|| finding.clone()));
        } else if finding.severity == Severity::Error && depends_on_content(finding.id) {
            for cause in &skipped {
                let advice = finding.help.take().map(|help| format!(" {help}")).unwrap_or_default();
                finding.help = Some(format!("The likely cause is that {}. Repair that first.{advice}", cause.message));
            }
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
