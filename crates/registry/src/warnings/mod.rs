//! The warnings that come back with a valid object.

use podfate_data::{Gvk, Release, Value};

/// The server's warnings, each starting with its field path. It sends them only if the object is valid.
pub fn warnings(_gvk: &Gvk, _object: &Value, _old: Option<&Value>, _release: &Release) -> Vec<String> {
    Vec::new()
}
