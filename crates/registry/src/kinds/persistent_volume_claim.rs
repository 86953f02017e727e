//! PersistentVolumeClaims.

use podfate_data::{ServerVersion, Value, map};

use crate::field::Field;
use crate::prepare::{gated, reset_status};
use crate::resource::CLASS_ANNOTATION;
use crate::strategy::Strategy;
use crate::{defaults, gates, validate, walk, warnings};

pub const STRATEGY: Strategy = Strategy {
    defaults: |claim, _| defaults::volume::claim(claim),
    prepare,
    validate: Some(|claim, _| validate::claim::spec(&claim.at("spec"))),
    validate_update: validate::claim::update,
    warn,
    ..Strategy::namespaced("", "PersistentVolumeClaim")
};

const GATED_FIELDS: &[gated::Feature] = &[(gates::VOLUME_ATTRIBUTES_CLASS, &["volumeAttributesClassName"])];

/// `persistentvolumeclaimStrategy.PrepareForCreate` and `PrepareForUpdate`,
/// pkg/registry/core/persistentvolumeclaim/strategy.go.
fn prepare(claim: &mut Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    gated::drop_from_spec(claim, old, GATED_FIELDS, release);
    reset_status(claim, old, map! { "phase" => "Pending" });
    data_sources(claim.entry("spec"), old.map(|old| &old["spec"]), release);
    Vec::new()
}

/// Drops a data source that the API server ignores, and copies the one that is left between `dataSource` and
/// `dataSourceRef` (`EnforceDataSourceBackwardsCompatibility` and `NormalizeDataSources`,
/// pkg/api/persistentvolumeclaim/util.go).
fn data_sources(spec: &mut Value, old: Option<&Value>, release: &ServerVersion) {
    let had = |key| old.is_some_and(|old| old.has(key));
    let foreign = !spec["dataSourceRef"]["namespace"].is_empty();
    let disabled = !release.enabled(gates::ANY_VOLUME_DATA_SOURCE)
        || foreign && !release.enabled(gates::CROSS_NAMESPACE_VOLUME_DATA_SOURCE);
    if disabled && !had("dataSourceRef") {
        spec.remove("dataSourceRef");
    }
    let source = &spec["dataSource"];
    let classic = matches!(
        (source["apiGroup"].str(), source["kind"].str()),
        ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot")
    );
    if !classic && !spec.has("dataSourceRef") && !had("dataSource") && !had("dataSourceRef") {
        spec.remove("dataSource");
    }
    if !release.enabled(gates::ANY_VOLUME_DATA_SOURCE) {
        return;
    }
    for (from, to) in [("dataSource", "dataSourceRef"), ("dataSourceRef", "dataSource")] {
        if spec.has(from) && !spec.has(to) && spec[from]["namespace"].is_empty() {
            let mut copy = map! { "kind" => &spec[from]["kind"], "name" => &spec[from]["name"] };
            walk::assign(&mut copy, "apiGroup", &spec[from]["apiGroup"]);
            spec.set(to, copy);
        }
    }
}

/// `GetWarningsForPersistentVolumeClaim`, pkg/api/persistentvolumeclaim/util.go.
fn warn(claim: &Field, _: Option<&Value>) {
    if claim.annotations().has(CLASS_ANNOTATION) && claim.since(27) {
        let advice = r#"deprecated since v1.8; use "storageClassName" attribute instead"#;
        claim.down("metadata.annotations").key(CLASS_ANNOTATION).warn(advice);
    }
    warnings::volume::claim_spec(&claim.at("spec"));
}
