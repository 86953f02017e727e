//! ConfigMaps.

use podfate_data::Value;

use crate::field::Field;
use crate::strategy::Strategy;
use crate::{Problem, change};

pub const STRATEGY: Strategy = Strategy { validate_update, ..Strategy::namespaced("", "ConfigMap") };

/// `ValidateConfigMapUpdate`, pkg/apis/core/validation/validation.go.
fn validate_update(map: &Field, old: &Value) {
    map.classed(Problem::Immutable, || immutable_data(map, old));
}

/// The data of a ConfigMap or Secret that was stored with `immutable: true` may not change.
pub fn immutable_data(root: &Field, old: &Value) {
    if old["immutable"].is_true() {
        for name in ["immutable", "data", "binaryData"] {
            root.at(name)
                .forbidden_if(change::has_changed(root, old, name), "field is immutable when `immutable` is set");
        }
    }
}
