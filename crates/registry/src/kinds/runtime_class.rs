//! RuntimeClasses.

use podfate_data::Value;

use crate::field::Field;
use crate::strategy::Strategy;

pub const STRATEGY: Strategy = Strategy { validate_update, ..Strategy::cluster("node.k8s.io", "RuntimeClass") };

/// `ValidateRuntimeClassUpdate`, pkg/apis/node/validation/validation.go.
fn validate_update(class: &Field, old: &Value) {
    class.at("handler").immutable(&old["handler"]);
}
