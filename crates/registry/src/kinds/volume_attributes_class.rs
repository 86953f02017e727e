//! VolumeAttributesClasses.

use podfate_data::Value;

use super::storage_class::{parameters, provisioner};
use crate::field::Field;
use crate::strategy::Strategy;
use crate::{Problem, change};

pub const STRATEGY: Strategy = Strategy {
    validate: Some(validate),
    validate_update,
    ..Strategy::cluster("storage.k8s.io", "VolumeAttributesClass")
};

/// `ValidateVolumeAttributesClass`, pkg/apis/storage/validation/validation.go.
fn validate(class: &Field, _: Option<&Value>) {
    provisioner(&class.at("driverName"));
    class.at("parameters").needed_or("must contain at least one key/value pair");
    parameters(&class.at("parameters"));
}

/// `ValidateVolumeAttributesClassUpdate`, pkg/apis/storage/validation/validation.go.
fn validate_update(class: &Field, old: &Value) {
    class.classed(Problem::Immutable, || {
        for name in ["driverName", "parameters"] {
            let detail = format_args!("updates to {name} are forbidden.");
            class.at(name).forbidden_if(change::has_changed(class, old, name), detail);
        }
    });
}
