//! Objects that stand for manifests which lie elsewhere: those of Argo CD, Flux, Fleet and k3s.

use podfate_data::{ObjectKey, Value};
use podfate_finding::{Finding, Id};
use podfate_workload::{Context, Reconciled};

use super::Operator;

pub(super) const OPERATOR: Operator = Operator {
    kinds: &[
        ("argoproj.io", "Application"),
        ("argoproj.io", "ApplicationSet"),
        ("fleet.cattle.io", "GitRepo"),
        ("helm.cattle.io", "HelmChart"),
        ("helm.toolkit.fluxcd.io", "HelmRelease"),
        ("kustomize.toolkit.fluxcd.io", "Kustomization"),
    ],
    reconcile: |context, object, _| reconcile(context, object),
    ..Operator::BARE
};

fn reconcile(context: &Context, object: &Value) -> Reconciled {
    // What it installs is then among the inputs.
    if let Some(findings) = context.cluster.settings().sources.of(&ObjectKey::of(object)) {
        return Reconciled { findings: findings.to_vec(), ..Reconciled::default() };
    }
    let kind = object["kind"].str();
    let gap =
        Finding::gap(Id::PodTemplateUnknown, format!("this {kind} installs manifests that podfate was not given"))
            .at("/spec", "")
            .help(format!(
                "Render them with helm template or kustomize build, check those, and pass --assume-pass {kind}."
            ))
            .waived_by(kind, format!("what a {kind} installs runs"));
    Reconciled { findings: vec![gap], ..Reconciled::default() }
}
