//! Shorthand for unit tests.

use podfate_data::Value;

/// The one object in `yaml`.
pub(crate) fn object(yaml: &str) -> Value {
    podfate_yaml::read(yaml).unwrap().remove(0).value
}
