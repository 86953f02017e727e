//! Defaults of volumes and PersistentVolumeClaims (`SetDefaults_Volume`, `SetDefaults_PersistentVolumeClaimSpec` and
//! one function for each volume source, pkg/apis/core/v1/defaults.go).

use podfate_data::{ServerVersion, Value, map};

use super::{fill, round_resources};
use crate::{gates, image, walk};

const FILE_MODE: i32 = 0o644;

pub fn volume(volume: &mut Value, release: &ServerVersion) {
    if volume.entries().iter().all(|(key, _)| key == "name") {
        volume.set("emptyDir", map! {});
    }
    sources(volume, release);
}

/// Defaults the volume sources in a pod's volume, or in a PersistentVolume's spec.
pub fn sources(volume: &mut Value, release: &ServerVersion) {
    for (kind, source) in volume.make_map().iter_mut() {
        match kind.as_str() {
            "secret" | "configMap" => source.set_default("defaultMode", FILE_MODE),
            "downwardAPI" => {
                source.set_default("defaultMode", FILE_MODE);
                walk::change(source, "items.*", &mut field_reference);
            }
            "projected" => {
                source.set_default("defaultMode", FILE_MODE);
                walk::prune(source, "sources");
                walk::change(source, "sources.*.downwardAPI.items.*", &mut field_reference);
                walk::change(source, "sources.*.serviceAccountToken", &mut |token| {
                    token.set_default("expirationSeconds", 3600);
                });
            }
            "hostPath" => source.set_default("type", ""),
            "iscsi" => fill(source, "iscsiInterface", "default"),
            "rbd" => {
                fill(source, "pool", "rbd");
                fill(source, "user", "admin");
                fill(source, "keyring", "/etc/ceph/keyring");
            }
            "azureDisk" => {
                source.set_default("cachingMode", "ReadWrite");
                source.set_default("kind", "Shared");
                source.set_default("fsType", "ext4");
                source.set_default("readOnly", false);
            }
            "scaleIO" => {
                fill(source, "storageMode", "ThinProvisioned");
                fill(source, "fsType", "xfs");
            }
            "ephemeral" => walk::change(source, "volumeClaimTemplate.spec", &mut claim_spec),
            "image" if release.enabled(gates::IMAGE_VOLUME) => {
                fill(source, "pullPolicy", image::default_pull_policy(source["reference"].str()));
            }
            _ => {}
        }
    }
}

/// Defaults the `fieldRef` of a variable's `valueFrom`, or of a downward API item.
pub fn field_reference(holder: &mut Value) {
    walk::change(holder, "fieldRef", &mut |reference| fill(reference, "apiVersion", "v1"));
}

pub fn claim(claim: &mut Value) {
    claim_spec(claim.entry("spec"));
    fill(claim.entry("status"), "phase", "Pending");
}

fn claim_spec(spec: &mut Value) {
    spec.set_default("volumeMode", "Filesystem");
    round_resources(spec);
}
