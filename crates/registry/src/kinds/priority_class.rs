//! PriorityClasses.

use podfate_data::{ServerVersion, Value};

use crate::Problem;
use crate::field::Field;
use crate::strategy::Strategy;

pub const STRATEGY: Strategy = Strategy {
    defaults,
    validate: Some(validate),
    validate_update,
    generation: &["value"],
    ..Strategy::cluster("scheduling.k8s.io", "PriorityClass")
};

/// `SetDefaults_PriorityClass`, pkg/apis/scheduling/v1/defaults.go.
fn defaults(class: &mut Value, _: &ServerVersion) {
    class.set_default("preemptionPolicy", "PreemptLowerPriority");
}

/// `ValidatePriorityClass`, pkg/apis/scheduling/validation/validation.go.
fn validate(class: &Field, old: Option<&Value>) {
    if old.is_some() {
        return;
    }
    let (name, value) = (class.name(), class["value"].int());
    let fixed = [("system-node-critical", 2_000_001_000), ("system-cluster-critical", 2_000_000_000)];
    let fault = match fixed.into_iter().find(|(known, _)| *known == name) {
        Some((_, wanted)) if value != wanted => Some(format!("value of {name} PriorityClass must be {wanted}")),
        Some(_) => {
            class["globalDefault"].is_true().then(|| format!("globalDefault of {name} PriorityClass must be false"))
        }
        None => name.starts_with("system-").then(|| format!("{name} is not a known system priority class")),
    };
    if let Some(fault) = fault {
        let detail = "priority class names with 'system-' prefix are reserved for system use only.";
        class.down("metadata.name").forbidden(format_args!("{detail} error: {fault}"));
    }
    let is_too_high = value > 1_000_000_000 && !name.starts_with("system-");
    class.at("value").forbidden_if(is_too_high, "maximum allowed value of a user defined priority is 1000000000");
    class.at("preemptionPolicy").needs_one_of(&["PreemptLowerPriority", "Never"]);
}

/// `ValidatePriorityClassUpdate`, pkg/apis/scheduling/validation/validation.go.
fn validate_update(class: &Field, old: &Value) {
    class.classed(Problem::Immutable, || {
        let value = class.at("value").shown_as(class.reworded(25, "Value", "value"));
        value.forbidden_if(value.int() != old["value"].int(), "may not be changed in an update.");
        class.at("preemptionPolicy").immutable(&old["preemptionPolicy"]);
    });
}
