//! CSIStorageCapacities (`ValidateCSIStorageCapacity`, pkg/apis/storage/validation/validation.go).

use podfate_data::Value;

use crate::field::Field;
use crate::names::Syntax;
use crate::strategy::Strategy;
use crate::validate::selector;

pub const STRATEGY: Strategy = Strategy {
    validate: Some(validate),
    validate_update,
    ..Strategy::namespaced("storage.k8s.io", "CSIStorageCapacity")
};

fn validate(capacity: &Field, _: Option<&Value>) {
    capacity.with("nodeTopology", selector::selector);
    capacity.at("storageClassName").is(Syntax::DnsSubdomain);
    let amount = capacity.at("capacity");
    amount.invalid_if(amount.amount().is_negative(), "must be greater than or equal to 0");
}

fn validate_update(capacity: &Field, old: &Value) {
    for name in ["nodeTopology", "storageClassName"] {
        capacity.at(name).immutable(&old[name]);
    }
}
