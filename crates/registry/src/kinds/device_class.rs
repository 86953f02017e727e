//! DeviceClasses.

use podfate_data::{ServerVersion, Value};

use crate::field::Field;
use crate::prepare::gated;
use crate::strategy::Strategy;
use crate::validate::devices;
use crate::{gates, is_extended_resource};

pub const STRATEGY: Strategy = Strategy {
    prepare,
    generation: &["spec"],
    validate: Some(validate),
    ..Strategy::cluster("resource.k8s.io", "DeviceClass")
};

/// `dropDisabledFields`, pkg/registry/resource/deviceclass/strategy.go.
fn prepare(class: &mut Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    gated::drop_from_spec(class, old, &[(gates::DRA_EXTENDED_RESOURCE, &["extendedResourceName"])], release);
    Vec::new()
}

/// `ValidateDeviceClass`, pkg/apis/resource/validation/validation.go.
fn validate(class: &Field, _: Option<&Value>) {
    let spec = class.at("spec");
    devices::selectors(&spec.at("selectors"));
    devices::configurations(&spec.at("config"));
    spec.with("extendedResourceName", |name| {
        name.invalid_if(!is_extended_resource(name.str()), "must be a valid extended resource name");
    });
}
