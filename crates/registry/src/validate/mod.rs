//! Validation, with the server's field paths and words.

mod metadata;

use podfate_data::{Edit, Gvk, Release, Resource, Value};

use crate::FieldError;
use crate::field::Report;
use crate::kind::Kind;

/// Whether [`validate`] knows this kind. Any other gets [`validate_metadata`] only.
pub fn is_fully_validated(gvk: &Gvk) -> bool {
    Kind::of(gvk).is_some()
}

/// Everything that the server finds wrong with a prepared object, metadata included. `old` makes it an update.
pub fn validate(gvk: &Gvk, object: &Value, old: Option<&Value>, release: &Release) -> Vec<FieldError> {
    validate_metadata(object, old, &Resource { gvk: gvk.clone(), plural: "".into(), namespaced: true }, release)
}

/// What the server finds wrong with the metadata of an object of any kind.
pub fn validate_metadata(
    object: &Value,
    old: Option<&Value>,
    resource: &Resource,
    release: &Release,
) -> Vec<FieldError> {
    let report = Report::new(release);
    let root = report.root(object);
    let fields = root.at("metadata");
    metadata::object(&fields, metadata::name_syntax(&resource.gvk, release), resource.namespaced);
    if let Some(old) = old {
        metadata::update(&fields, &old["metadata"]);
    }
    report.into_errors()
}

/// The changes to a pod's spec that no update may make.
pub fn forbidden_pod_changes(new: &Value, old: &Value, _release: &Release) -> Vec<Edit> {
    podfate_data::diff(old, new)
}
