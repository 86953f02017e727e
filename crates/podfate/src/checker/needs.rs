//! Tells why an object that the inputs hold is missing all the same: it comes too late, or never.

use podfate_cluster::{Arrival, CRD, NAMESPACE, SERVICE_ACCOUNT, key};
use podfate_data::{GroupKind, Gvk, ObjectKey, Value};
use podfate_engine::Engine;
use podfate_engine::fate::Fate;
use podfate_finding::{Finding, Id, Place};

use super::install::name_of;
use super::plan::{Plan, Step, TEMPLATE};
use crate::input::Installer;

/// The kinds whose absence a finding with this id can report.
fn kinds_behind(id: Id) -> Vec<GroupKind> {
    match id {
        Id::NamespaceMissing => vec![NAMESPACE],
        Id::CrdMissing => vec![CRD],
        Id::ServiceAccountMissing => vec![SERVICE_ACCOUNT],
        Id::PriorityClassMissing => vec![GroupKind::new("scheduling.k8s.io", "PriorityClass")],
        Id::RuntimeClassMissing => vec![GroupKind::new("node.k8s.io", "RuntimeClass")],
        Id::ConfigMissing => vec![GroupKind::new("", "ConfigMap"), GroupKind::new("", "Secret")],
        Id::Unschedulable => vec![GroupKind::new("", "PersistentVolumeClaim")],
        _ => Vec::new(),
    }
}

/// Whether the order of the inputs may be what stops the subject.
pub(super) fn may_be_early(fate: &Fate) -> bool {
    fate.findings.iter().any(|finding| finding.is_blocker() && !kinds_behind(finding.id).is_empty())
}

/// The objects that `finding` may be about. It points at the field of `manifest` that names one.
pub(super) fn keys_behind(engine: &Engine, finding: &Finding, subject: &ObjectKey, manifest: &Value) -> Vec<ObjectKey> {
    let field = finding.place.path.find(manifest).unwrap_or(Value::null());
    let names = [field, &field["claimName"], &field["persistentVolumeClaim"]["claimName"]];
    let name = names.into_iter().find_map(Value::as_str).unwrap_or_default();
    let of_kind = |kind: GroupKind| match finding.id {
        Id::NamespaceMissing => key(&kind, "", &subject.namespace),
        Id::CrdMissing => key(&kind, "", &engine.resource_of(manifest).to_string()),
        Id::PriorityClassMissing | Id::RuntimeClassMissing => key(&kind, "", name),
        _ => key(&kind, &subject.namespace, name),
    };
    kinds_behind(finding.id).into_iter().filter(|_| finding.is_blocker()).map(of_kind).collect()
}

/// Rewrites the advice of each finding that misses one of the inputs. Returns a warning for each whose object the
/// cluster may have already.
pub(super) fn explain(engine: &Engine, fate: &mut Fate, manifest: &Value, installer: Installer) -> Vec<Finding> {
    let (timeline, mut warnings) = (&engine.overlay().timeline, Vec::new());
    for finding in &mut fate.findings {
        let keys = keys_behind(engine, finding, &fate.subject, manifest);
        let place =
            |key: &ObjectKey, label| Place { object: Some(key.clone()), ..Place::field("/metadata/name", label) };
        if let Some(key) = keys.iter().find(|key| timeline.is_missing(key)) {
            finding.help = Some(format!("{key} is refused itself, or the upgrade deletes it. Mend that first."));
            finding.related.push(place(key, "does not get into the cluster"));
        } else if let Some((key, arrival)) = keys.iter().find_map(|key| timeline.arrivals.get_key_value(key)) {
            let (what, cure) = story(installer, key, arrival);
            finding.related.push(place(key, "is not there then"));
            if arrival.is_sure {
                finding.help = Some(format!("{what}. {cure}"));
            } else {
                let message = format!("{what}, which fails unless the cluster has that already");
                let mut warning = Finding { message, ..finding.clone() }.by(name_of(installer)).help(cure);
                warning.disarm();
                warnings.push(warning);
            }
        }
    }
    warnings
}

/// kubectl and Helm look up the kinds of all objects before they send the first. So they miss a version that the same run
/// adds to a definition, and a constraint's kind whose template it creates.
pub(super) fn unknown_kind(
    engine: &Engine,
    plan: &Plan,
    step: &Step,
    installer: Installer,
    manifest: &Value,
) -> Option<Finding> {
    let gvk = (!plan.revisions.is_empty() && !step.turn.is_hook).then(|| Gvk::of(manifest))?;
    let source = match gvk.group.as_str() {
        "constraints.gatekeeper.sh" => key(&TEMPLATE, "", &gvk.kind.to_lowercase()),
        _ => engine.custom(&gvk).map(|_| key(&CRD, "", &engine.resource_of(manifest).to_string()))?,
    };
    let serves = |version: &Value| version["name"] == gvk.version.as_str() && version["served"].is_true();
    let revision = plan.revisions.get(&source).filter(|it| it.install == step.install)?;
    if revision.earlier.as_ref().is_some_and(|earlier| earlier["spec"]["versions"].items().iter().any(serves)) {
        return None;
    }
    let (name, what) = (name_of(installer), format!("{} {}", gvk.api_version(), gvk.kind));
    let message = format!("{name} looks up {what} before it sends {source}, which adds that");
    let mut finding = Finding::error(Id::CrdMissing, message).by(name).at("/kind", "").help("Install that first.");
    if !revision.is_sure {
        finding.message += ", and fails unless the cluster has it already";
        finding.soften();
    }
    Some(finding.related(Place { object: Some(source), ..Place::field("/metadata/name", "is not there then") }))
}

/// What the installer does, and how to mend it.
fn story(installer: Installer, key: &ObjectKey, arrival: &Arrival) -> (String, &'static str) {
    let looks_up = || format!("{} looks up every kind before it creates {key}", name_of(installer));
    match installer {
        Installer::Helm if key.kind == CRD => {
            (looks_up(), "Move the definition to the chart's crds/ folder, or install it first.")
        }
        Installer::Kubectl if key.kind == CRD => (
            looks_up(),
            "Apply the definition in a run of its own, or apply twice. If something else applies them, pass --installer.",
        ),
        Installer::Helm if arrival.is_only_for_hooks => {
            (format!("{key} is a hook, and exists only while hooks run"), "Make it an ordinary object of the chart.")
        }
        Installer::Helm => {
            (early(installer, key), "Make that a hook of the same event, with a lower helm.sh/hook-weight.")
        }
        _ => (early(installer, key), cure(installer)),
    }
}

fn early(installer: Installer, key: &ObjectKey) -> String {
    format!("{} sends this before it creates {key}", name_of(installer))
}

/// How to have an object sent sooner.
pub(super) fn cure(installer: Installer) -> &'static str {
    match installer {
        Installer::Helm => "Install that first, or make it an earlier hook.",
        Installer::ArgoCd => "Give that an earlier phase, or a lower argocd.argoproj.io/sync-wave.",
        Installer::Kubectl | Installer::Flux => {
            "Put that first among the inputs. If something else applies them, pass --installer."
        }
    }
}
