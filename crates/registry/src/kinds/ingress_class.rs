//! IngressClasses.

use podfate_data::Value;

use crate::field::Field;
use crate::strategy::Strategy;

pub const STRATEGY: Strategy =
    Strategy { validate_update, generation: &["spec"], ..Strategy::cluster("networking.k8s.io", "IngressClass") };

/// `ValidateIngressClassUpdate`, pkg/apis/networking/validation/validation.go.
fn validate_update(class: &Field, old: &Value) {
    class.down("spec.controller").immutable(&old["spec"]["controller"]);
}
