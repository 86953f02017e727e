//! A pod's volumes (`ValidateVolumes` and `validateVolumeSource`, pkg/apis/core/validation/validation.go).

pub mod files;
pub mod storage;

use std::collections::{BTreeMap, BTreeSet};

use podfate_data::go::Quoted;
use podfate_data::{Text, Value};

use super::pod::PULL_POLICIES;
use super::{claim, metadata, paths};
use crate::error::Tightening;
use crate::field::Field;
use crate::names::Syntax;

/// The volumes that can be mounted, by name. An invalid volume is left out, so a mount of it is `Not found`.
pub type Volumes = BTreeMap<Text, Value>;

/// A volume source's field and its rule. If a volume has several sources, only the first in this order is validated.
type Source = (&'static str, fn(&Field));

const SOURCES: [Source; 30] = [
    ("emptyDir", empty_dir),
    ("hostPath", host_path),
    ("gitRepo", git_repo),
    ("gcePersistentDisk", |disk| storage::partitioned(&disk.shown_as("persistentDisk"), "pdName")),
    ("awsElasticBlockStore", |disk| storage::partitioned(disk, "volumeID")),
    ("secret", |secret| files::keyed(secret, "secretName")),
    ("nfs", storage::nfs),
    ("iscsi", |disk| storage::iscsi(disk, "must be valid format starting with iqn, eui, or naa")),
    ("glusterfs", |share| share.needs(&["endpoints", "path"])),
    ("flocker", storage::flocker),
    ("persistentVolumeClaim", |claim| claim.needs(&["claimName"])),
    ("rbd", |disk| disk.needs(&["monitors", "image"])),
    ("cinder", storage::cinder),
    ("cephfs", |share| share.needs(&["monitors"])),
    ("quobyte", storage::quobyte),
    ("downwardAPI", files::downward_api),
    ("fc", storage::fibre_channel),
    ("flexVolume", storage::flex),
    ("configMap", |map| files::keyed(map, "name")),
    ("azureFile", |share| share.needs(&["secretName", "shareName"])),
    ("vsphereVolume", |disk| disk.needs(&["volumePath"])),
    ("photonPersistentDisk", |disk| disk.needs(&["pdID"])),
    ("portworxVolume", |disk| disk.needs(&["volumeID"])),
    ("azureDisk", storage::azure_disk),
    ("storageos", storage::storage_os),
    ("projected", files::projected),
    ("scaleIO", |disk| disk.needs(&["gateway", "system", "volumeName"])),
    ("csi", storage::csi),
    ("ephemeral", ephemeral),
    ("image", image),
];

const HOST_PATH_TYPES: &[&str] =
    &["", "BlockDevice", "CharDevice", "Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket"];
const TEMPLATE_METADATA: [&str; 2] = ["annotations", "labels"];

/// `pod_name` is empty for a template.
pub fn volumes(volumes: &Field, pod_name: &str) -> Volumes {
    let claim_name = |volume: &Value| {
        (!pod_name.is_empty() && volume.has("ephemeral") && !volume["name"].is_empty())
            .then(|| format!("{pod_name}-{}", volume["name"].str()))
    };
    let generated: BTreeSet<String> = volumes.items().iter().filter_map(claim_name).collect();
    let mut usable = Volumes::new();
    for volume in volumes.each() {
        let (errors, name) = (volume.error_count(), volume.at("name"));
        match source(&volume) {
            "ephemeral" => claim_name(&volume).iter().for_each(|claim| generated_claim(&name, claim)),
            "image" if !pod_name.is_empty() => {
                volume.tightened(Tightening::ImageReference, || volume.down("image.reference").needed());
            }
            _ => {}
        }
        storage::iscsi_name(&volume);
        name.needs_to_be(Syntax::DnsLabel);
        if usable.contains_key(name.str()) {
            name.duplicate();
        }
        if volume.error_count() == errors {
            usable.insert(name.text(), volume.value.clone());
        }
        let source = volume.at("persistentVolumeClaim");
        let claim = source.at("claimName");
        claim.invalid_if(
            generated.contains(claim.str()),
            "must not reference a PVC that gets created for an ephemeral volume",
        );
    }
    usable
}

/// Validates a volume's source, and returns the name of its field.
fn source(volume: &Field) -> &'static str {
    let fields = volume.entries().iter().filter(|(key, source)| key != "name" && !source.is_null());
    let position = |key: &str| SOURCES.iter().position(|(name, _)| *name == key);
    let mut positions = Vec::from_iter(fields.filter_map(|(key, _)| position(key)));
    positions.sort_unstable();
    let mut given = positions.into_iter().map(|position| &SOURCES[position]);
    let Some((first, rule)) = given.next() else {
        volume.required("must specify a volume type");
        return "";
    };
    rule(&volume.at(first));
    for (name, _) in given {
        let shown = match *name {
            "cephfs" => "cephFS",
            "downwardAPI" => "downwarAPI",
            name => name,
        };
        volume.at(name).shown_as(shown).forbidden("may not specify more than 1 volume type");
    }
    first
}

fn generated_claim(volume_name: &Field, claim: &str) {
    for fault in Syntax::DnsSubdomain.faults(claim, volume_name.release()) {
        volume_name.invalid(format_args!("PVC name {}: {fault}", Quoted(claim)));
    }
}

fn empty_dir(folder: &Field) {
    let limit = folder.at("sizeLimit");
    limit.forbidden_if(limit.amount().is_negative(), "SizeLimit field must be a valid resource quantity");
}

pub fn host_path(host: &Field) {
    let path = host.at("path");
    if path.needed() {
        path.invalid_if(paths::climbs(path.str()), "must not contain '..'");
        host.at("type").one_of(HOST_PATH_TYPES);
    }
}

fn git_repo(repository: &Field) {
    repository.needs(&["repository"]);
    paths::descending(&repository.at("directory"));
}

fn ephemeral(source: &Field) {
    let template = source.at("volumeClaimTemplate");
    if !template.needed() {
        return;
    }
    let fields = template.at("metadata");
    metadata::annotations(&fields.at("annotations"));
    metadata::labels(&fields.at("labels"));
    for (name, _) in
        fields.entries().iter().filter(|(name, value)| !TEMPLATE_METADATA.contains(&name.as_str()) && !value.is_null())
    {
        fields.at(name).shown_as(if name == "uid" { "uID" } else { name }).forbidden(fields.reworded(
            26,
            "cannot be set for an ephemeral volume",
            "cannot be set",
        ));
    }
    claim::spec(&template.at("spec"));
}

fn image(source: &Field) {
    source.at("pullPolicy").needs_one_of(PULL_POLICIES);
}
