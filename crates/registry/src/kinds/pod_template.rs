//! PodTemplates.

use podfate_data::Value;

use crate::field::Field;
use crate::strategy::Strategy;
use crate::validate::pod;
use crate::warnings;

pub const STRATEGY: Strategy = Strategy {
    template: Some("template"),
    validate: Some(validate),
    warn,
    generation: &["template"],
    ..Strategy::namespaced("", "PodTemplate")
};

/// `ValidatePodTemplate`, pkg/apis/core/validation/validation.go.
fn validate(object: &Field, _: Option<&Value>) {
    pod::template(&object.at("template"));
}

/// `podTemplateStrategy.WarningsOnCreate` and `WarningsOnUpdate`, pkg/registry/core/podtemplate/strategy.go.
fn warn(object: &Field, old: Option<&Value>) {
    warnings::template(object, old, "template");
}
