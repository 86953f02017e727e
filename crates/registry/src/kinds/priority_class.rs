//! PriorityClasses.

use podfate_data::{ServerVersion, Value};

use crate::Problem;
use crate::field::Field;
use crate::strategy::Strategy;

pub const STRATEGY: Strategy = Strategy {
    defaults,
    validate_update,
    generation: &["value"],
    ..Strategy::cluster("scheduling.k8s.io", "PriorityClass")
};

/// `SetDefaults_PriorityClass`, pkg/apis/scheduling/v1/defaults.go.
fn defaults(class: &mut Value, _: &ServerVersion) {
    class.set_default("preemptionPolicy", "PreemptLowerPriority");
}

/// `ValidatePriorityClassUpdate`, pkg/apis/scheduling/validation/validation.go.
fn validate_update(class: &Field, old: &Value) {
    class.classed(Problem::Immutable, || {
        let value = class.at("value").shown_as(class.reworded(25, "Value", "value"));
        value.forbidden_if(value.int() != old["value"].int(), "may not be changed in an update.");
        class.at("preemptionPolicy").immutable(&old["preemptionPolicy"]);
    });
}
