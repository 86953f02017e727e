//! StorageObjectInUseProtection adds finalizers (`Admit`,
//! plugin/pkg/admission/storage/storageobjectinuseprotection/admission.go). PersistentVolumeClaimResize lets a claim
//! grow only if its class allows it (`Validate`, persistentvolume/resize/admission.go).

use podfate_cluster::Lookup;
use podfate_data::{Quantity, Value};
use podfate_finding::Place;
use podfate_registry::gates;

use super::default_class::STORAGE_CLASSES;
use super::plugin::{Plugin, forbid, objection};
use crate::stage::{Notes, Outcome, Request};

pub(super) const IN_USE_PROTECTION: Plugin =
    Plugin::on("StorageObjectInUseProtection").mutating(|request| finalizer(request).is_some(), protect);

pub(super) const CLAIM_RESIZE: Plugin = Plugin::on("PersistentVolumeClaimResize")
    .validating(|request| request.old.is_some() && request.is("", "PersistentVolumeClaim"), check_growth);

fn finalizer(request: &Request) -> Option<&'static str> {
    let gvk = &request.resource.gvk;
    match (gvk.group.as_str(), gvk.kind.as_str()) {
        _ if request.old.is_some() => None,
        ("", "PersistentVolumeClaim") => Some("kubernetes.io/pvc-protection"),
        ("", "PersistentVolume") => Some("kubernetes.io/pv-protection"),
        ("storage.k8s.io", "VolumeAttributesClass") => {
            request.cluster.release().enabled(gates::VOLUME_ATTRIBUTES_CLASS).then_some("kubernetes.io/vac-protection")
        }
        _ => None,
    }
}

fn protect(request: &Request, object: &mut Value, _: &mut Notes) -> Outcome {
    let is_missing = |finalizer: &&str| !object["metadata"]["finalizers"].strs().any(|own| own == *finalizer);
    if let Some(finalizer) = finalizer(request).filter(is_missing) {
        object.entry("metadata").entry("finalizers").push(finalizer);
    }
    Ok(())
}

fn check_growth(request: &Request, claim: &Value, notes: &mut Notes) -> Outcome {
    let size = |claim: &Value| Quantity::of(&claim["spec"]["resources"]["requests"]["storage"]);
    let Some(old) = request.old.filter(|old| size(claim) > size(old)) else { return Ok(()) };
    let finding = |message: &str, help| objection(message).at("/spec/resources/requests/storage", "").help(help);
    // A manifest that was never stored has no status, so it does not show whether the claim is bound.
    if old["status"]["phase"].as_str().is_some_and(|phase| phase != "Bound") {
        let finding = finding("a claim cannot grow before it is bound", "Wait until it is bound, or create it again.");
        return Err(forbid(request, claim, "Only bound persistent volume claims can be expanded", finding));
    }
    let name = STORAGE_CLASSES.chosen_by(claim).filter(|name| STORAGE_CLASSES.chosen_by(old) == Some(name));
    let lookup = name.filter(|name| !name.is_empty()).map(|name| request.cluster.get(&STORAGE_CLASSES.kind, "", name));
    let class = match lookup {
        Some(Lookup::Present(class)) if class["allowVolumeExpansion"].is_true() => return Ok(()),
        Some(Lookup::Unknown) => {
            let name = name.unwrap_or_default();
            let class = podfate_cluster::key(&STORAGE_CLASSES.kind, "", name);
            notes.assume(class, format!("StorageClass {name} exists, and lets claims grow"));
            return Ok(());
        }
        other => other.and_then(Lookup::present),
    };
    let help = "Set allowVolumeExpansion on the class, or move the data to a new claim.";
    let mut finding = finding("the claim has no StorageClass that lets it grow", help);
    finding.related.extend(class.map(|class| Place::of(&class, "/allowVolumeExpansion", "")));
    let why = "only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize";
    Err(forbid(request, claim, why, finding))
}
