//! ConfigMaps.

use podfate_data::Value;

use crate::field::Field;
use crate::names::Syntax;
use crate::strategy::Strategy;
use crate::{Problem, change};

pub const STRATEGY: Strategy =
    Strategy { validate: Some(validate), validate_update, ..Strategy::namespaced("", "ConfigMap") };

/// The most data that a ConfigMap or Secret holds.
pub const MOST_BYTES: usize = 1024 * 1024;

/// `ValidateConfigMap`, pkg/apis/core/validation/validation.go.
fn validate(map: &Field, _: Option<&Value>) {
    let data = map.at("data");
    let mut bytes = binary_data(&map.at("binaryData"));
    for (key, entry) in data.each_entry() {
        entry.text_is(key, Syntax::ConfigKey);
        if map["binaryData"].get(key).is_some() {
            entry.invalid_as(key, "duplicate of key present in binaryData");
        }
        bytes += entry.str().len();
    }
    if bytes > MOST_BYTES {
        data.shown_alone("[]").too_long(MOST_BYTES);
    }
}

/// Validates the keys of a map of values in base64, and returns the size of those once decoded.
pub fn binary_data(data: &Field) -> usize {
    let sizes = data.each_entry().map(|(key, entry)| {
        entry.text_is(key, Syntax::ConfigKey);
        entry.str().trim_end_matches('=').len() * 3 / 4
    });
    sizes.sum()
}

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
