//! PersistentVolumes.

use podfate_data::{ServerVersion, Value};

use crate::defaults::{fill, volume};
use crate::field::Field;
use crate::strategy::Strategy;
use crate::{Problem, change, walk};

pub const STRATEGY: Strategy = Strategy { defaults, validate_update, ..Strategy::cluster("", "PersistentVolume") };

/// `SetDefaults_PersistentVolume`, pkg/apis/core/v1/defaults.go.
fn defaults(object: &mut Value, release: &ServerVersion) {
    fill(object.entry("spec"), "persistentVolumeReclaimPolicy", "Retain");
    object.entry("spec").set_default("volumeMode", "Filesystem");
    volume::sources(object.entry("spec"), release);
    fill(object.entry("status"), "phase", "Pending");
}

/// `ValidatePersistentVolumeUpdate`, pkg/apis/core/validation/validation.go.
fn validate_update(volume: &Field, old: &Value) {
    volume.classed(Problem::Immutable, || spec_update(&volume.at("spec"), &old["spec"]));
}

fn spec_update(spec: &Field, old: &Value) {
    const NO_SOURCE: [&str; 9] = [
        "accessModes",
        "capacity",
        "claimRef",
        "mountOptions",
        "nodeAffinity",
        "persistentVolumeReclaimPolicy",
        "storageClassName",
        "volumeAttributesClassName",
        "volumeMode",
    ];
    let mut fixed = spec.value.clone();
    NO_SOURCE.into_iter().for_each(|name| walk::assign(&mut fixed, name, &old[name]));
    if fixed.has("csi") && !old["csi"].has("controllerExpandSecretRef") {
        fixed.entry("csi").remove("controllerExpandSecretRef");
    }
    let detail = "spec.persistentvolumesource is immutable after creation";
    spec.shown_as("spec.persistentvolumesource").forbidden_if(!change::is_same(old, &fixed), detail);
    spec.at("volumeMode").shown_alone("volumeMode").immutable(&old["volumeMode"]);

    let affinity = spec.at("nodeAffinity").shown_alone("nodeAffinity");
    let leaves_beta =
        |edit: &podfate_data::Edit| spec.since(27) && stable_label(edit.old.str()) == Some(edit.new.str());
    if old.has("nodeAffinity") && !change::changes(&old["nodeAffinity"], &affinity).iter().all(leaves_beta) {
        let exception = spec.reworded(27, "", ", except for updating from beta label to GA");
        affinity.invalid_structure(format_args!("field is immutable{exception}"));
    }
}

fn stable_label(beta: &str) -> Option<&'static str> {
    Some(match beta {
        "failure-domain.beta.kubernetes.io/zone" => "topology.kubernetes.io/zone",
        "failure-domain.beta.kubernetes.io/region" => "topology.kubernetes.io/region",
        "beta.kubernetes.io/instance-type" => "node.kubernetes.io/instance-type",
        "beta.kubernetes.io/arch" => "kubernetes.io/arch",
        "beta.kubernetes.io/os" => "kubernetes.io/os",
        _ => return None,
    })
}
