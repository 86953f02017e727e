//! What can be said only of the whole way.

use std::collections::HashSet;

use super::{Fate, Verdict};
use crate::finding::drop_repeats;
use crate::{Cluster, Finding, Id, Place, Severity, webhook};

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
    let rule = |finding: &Finding| {
        (finding.id, finding.actor.clone(), finding.place.object.clone(), finding.place.path.clone())
    };
    let refusing: HashSet<_> = findings.iter().filter(|finding| refuses(finding)).map(rule).collect();
    let is_echo =
        |finding: &Finding| finding.id != Id::Gatekeeper && !refuses(finding) && refusing.contains(&rule(finding));
    if !refusing.is_empty() {
        findings.retain(|finding| !is_echo(finding));
    }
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
