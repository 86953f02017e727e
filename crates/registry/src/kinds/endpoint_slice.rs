//! EndpointSlices.

use podfate_data::Value;

use crate::field::Field;
use crate::strategy::Strategy;

pub const STRATEGY: Strategy = Strategy {
    validate_update,
    generation: &["endpoints", "ports", "metadata.labels"],
    ..Strategy::namespaced("discovery.k8s.io", "EndpointSlice")
};

/// `ValidateEndpointSliceUpdate`, pkg/apis/discovery/validation/validation.go.
fn validate_update(slice: &Field, old: &Value) {
    slice.at("addressType").immutable(&old["addressType"]);
}
