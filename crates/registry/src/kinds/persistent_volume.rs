//! PersistentVolumes.

use podfate_data::go::Quoted;
use podfate_data::{Quantity, ServerVersion, Value, map};

use crate::defaults::{fill, round_amounts, volume};
use crate::field::Field;
use crate::names::Syntax;
use crate::prepare::{gated, reset_status};
use crate::resource::CLASS_ANNOTATION;
use crate::strategy::Strategy;
use crate::validate::pod::affinity;
use crate::validate::volume::{host_path, storage};
use crate::validate::{claim, paths};
use crate::{Problem, change, gates, walk, warnings};

pub const STRATEGY: Strategy = Strategy {
    defaults,
    prepare,
    kept_if_empty: &["spec.capacity"],
    validate: Some(validate),
    validate_update,
    warn,
    ..Strategy::cluster("", "PersistentVolume")
};

const GATED_FIELDS: &[gated::Feature] = &[
    (gates::VOLUME_ATTRIBUTES_CLASS, &["volumeAttributesClassName"]),
    (gates::CSI_NODE_EXPAND_SECRET, &["csi.nodeExpandSecretRef"]),
];

/// A source's field and its rule. Of several, only the first in this order is validated.
type Source = (&'static str, fn(&Field));

const SOURCES: [Source; 22] = [
    ("hostPath", host_path),
    ("gcePersistentDisk", |disk| storage::partitioned(&disk.shown_as("persistentDisk"), "pdName")),
    ("awsElasticBlockStore", |disk| storage::partitioned(disk, "volumeID")),
    ("glusterfs", |share| {
        share.needs(&["endpoints", "path"]);
        share.at("endpointsNamespace").may_be(Syntax::DnsLabel);
    }),
    ("flocker", storage::flocker),
    ("nfs", storage::nfs),
    ("rbd", |disk| disk.needs(&["monitors", "image"])),
    ("quobyte", storage::quobyte),
    ("cephfs", |share| share.needs(&["monitors"])),
    ("iscsi", |disk| storage::iscsi(disk, "must be valid format")),
    ("cinder", |disk| with_secret(disk, "volumeID")),
    ("fc", storage::fibre_channel),
    ("flexVolume", storage::flex),
    ("azureFile", |share| {
        share.needs(&["secretName", "shareName"]);
        share.with("secretNamespace", Field::needed);
    }),
    ("vsphereVolume", |disk| disk.needs(&["volumePath"])),
    ("photonPersistentDisk", |disk| disk.needs(&["pdID"])),
    ("portworxVolume", |disk| disk.needs(&["volumeID"])),
    ("azureDisk", storage::azure_disk),
    ("scaleIO", |disk| disk.needs(&["gateway", "system", "volumeName"])),
    ("local", local),
    ("storageos", |disk| with_secret(disk, "volumeName")),
    ("csi", csi),
];

/// `SetDefaults_PersistentVolume`, pkg/apis/core/v1/defaults.go.
fn defaults(object: &mut Value, release: &ServerVersion) {
    fill(object.entry("spec"), "persistentVolumeReclaimPolicy", "Retain");
    object.entry("spec").set_default("volumeMode", "Filesystem");
    round_amounts(object.entry("spec"), "capacity");
    volume::sources(object.entry("spec"), release);
    fill(object.entry("status"), "phase", "Pending");
}

/// `persistentvolumeStrategy.PrepareForCreate` and `PrepareForUpdate`, pkg/registry/core/persistentvolume/strategy.go.
fn prepare(volume: &mut Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    // 1.29 and 1.30 drop no field from a new volume.
    if old.is_some() || release.before(29) || release.since(31) {
        gated::drop_from_spec(volume, old, GATED_FIELDS, release);
    }
    reset_status(volume, old, map! { "phase" => "Pending" });
    Vec::new()
}

/// `ValidatePersistentVolumeSpec`, pkg/apis/core/validation/validation.go.
fn validate(volume: &Field, _: Option<&Value>) {
    let spec = volume.at("spec");
    spec.at("accessModes").needed();
    claim::access_modes(&spec.at("accessModes"));
    capacity(&spec.at("capacity"));
    let policy = spec.at("persistentVolumeReclaimPolicy");
    policy.one_of(&["Delete", "Recycle", "Retain"]);
    spec.with("nodeAffinity", |nodes| {
        nodes.at("required").needed_or("must specify required node constraints");
        nodes.with("required", affinity::node_selector);
    });
    source(&spec);
    let host = spec["hostPath"]["path"].str();
    let is_root = host.starts_with('/') && host.split('/').all(|step| matches!(step, "" | "."));
    policy.forbidden_if(is_root && policy.str() == "Recycle", "may not be 'recycle' for a hostPath mount of '/'");
    claim::class_name(&spec.at("storageClassName"));
    spec.at("volumeMode").one_of(&["Block", "Filesystem"]);
    if let Some(class) =
        spec.given("volumeAttributesClassName").filter(|_| spec.enabled(gates::VOLUME_ATTRIBUTES_CLASS))
    {
        class.needed_or("an empty string is disallowed");
        claim::class_name(&class);
        spec.at("csi").needed_or("has to be specified when using volumeAttributesClassName");
    }
}

fn capacity(capacity: &Field) {
    if capacity.is_empty() {
        capacity.required("");
    }
    if !capacity.has("storage") || capacity.entries().len() > 1 {
        let json = capacity.value.to_string();
        let dump = format!("core.ResourceList{}", if capacity.is_null() { "(nil)" } else { &json });
        capacity.unsupported_as(Some(capacity.reworded(34, dump, json)), &["storage"]);
    }
    for (_, size) in capacity.each_entry() {
        if size.amount().is_negative() {
            size.invalid_as(size.amount().units(), "must be a valid resource quantity");
        }
        size.invalid_if(size.amount() <= Quantity::ZERO, "must be greater than zero");
    }
}

fn source(spec: &Field) {
    let mut given = SOURCES.iter().filter(|(name, _)| spec.has(name));
    let Some((first, rule)) = given.next() else { return spec.required("must specify a volume type") };
    rule(&spec.at(first));
    if *first == "local" {
        spec.at("nodeAffinity").needed_or("Local volume requires node affinity");
    }
    for (name, _) in given {
        let shown = if *name == "cephfs" { "cephFS" } else { name };
        spec.at(name).shown_as(shown).forbidden("may not specify more than 1 volume type");
    }
}

fn with_secret(disk: &Field, name: &str) {
    disk.needs(&[name]);
    disk.with("secretRef", |secret| secret.needs(&["name", "namespace"]));
}

fn local(disk: &Field) {
    let path = disk.at("path");
    path.invalid_if(path.needed() && paths::climbs(path.str()), "must not contain '..'");
}

fn csi(volume: &Field) {
    storage::driver_name(&volume.at("driver"));
    volume.needs(&["volumeHandle"]);
    for step in ["controllerPublish", "controllerExpand", "nodePublish", "nodeExpand"] {
        volume.with(&format!("{step}SecretRef"), |secret| {
            for (name, syntax) in
                [("name", secret.reworded(27, Syntax::DnsLabel, Syntax::DnsSubdomain)), ("namespace", Syntax::DnsLabel)]
            {
                let (own, misplaced) = (secret.at(name), volume.at(name));
                if own.needed() {
                    own.reworded(25, own.shown_at(&misplaced), own).is(syntax);
                }
            }
        });
    }
}

/// `GetWarningsForPersistentVolume`, pkg/api/persistentvolume/util.go.
fn warn(volume: &Field, _: Option<&Value>) {
    if volume.before(27) {
        return;
    }
    if volume.annotations().has(CLASS_ANNOTATION) {
        let advice = format_args!("deprecated since v1.8; use {} attribute instead", Quoted("storageClassName"));
        volume.down("metadata.annotations").key(CLASS_ANNOTATION).warn(advice);
    }
    let spec = volume.at("spec");
    if spec["persistentVolumeReclaimPolicy"] == "Recycle" && spec.since(30) {
        spec.at("persistentVolumeReclaimPolicy").warn(
            "The Recycle reclaim policy is deprecated. Instead, the recommended approach is to use dynamic provisioning.",
        );
    }
    spec.down("nodeAffinity.required").for_each("nodeSelectorTerms", |term| {
        term.for_each("matchExpressions", |expression| warnings::placement::label_key(&expression.at("key")));
    });
    warnings::volume::retired_source(&spec);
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
    let is_fixed = old.has("nodeAffinity") && !spec.enabled(gates::MUTABLE_PV_NODE_AFFINITY);
    if is_fixed && !change::changes(&old["nodeAffinity"], &affinity).iter().all(leaves_beta) {
        let exception = spec.reworded(27, "", ", except for updating from beta label to GA");
        affinity.invalid_optional(format_args!("field is immutable{exception}"));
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
