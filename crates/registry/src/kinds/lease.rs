//! Leases.

use podfate_data::{ServerVersion, Value};

use crate::field::Field;
use crate::gates;
use crate::names::Syntax;
use crate::prepare::gated;
use crate::strategy::{Metadata, Strategy};

pub const STRATEGY: Strategy = Strategy {
    metadata: Metadata::Generic,
    prepare,
    validate: Some(validate),
    ..Strategy::namespaced("coordination.k8s.io", "Lease")
};

/// `leaseStrategy.PrepareForCreate` and `PrepareForUpdate`, pkg/registry/coordination/lease/strategy.go.
fn prepare(lease: &mut Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    gated::drop_from_spec(
        lease,
        old,
        &[(gates::COORDINATED_LEADER_ELECTION, &["strategy", "preferredHolder"])],
        release,
    );
    Vec::new()
}

/// `ValidateLeaseSpec`, pkg/apis/coordination/validation/validation.go.
fn validate(lease: &Field, _: Option<&Value>) {
    let spec = lease.at("spec");
    spec.at("leaseDurationSeconds").within_or(1..=i64::MAX, "must be greater than 0");
    spec.at("leaseTransitions").not_negative();
    let strategy = spec.at("strategy");
    if strategy.str().contains('/') {
        strategy.is(Syntax::QualifiedName);
    } else {
        strategy.one_of(&["OldestEmulationVersion"]);
    }
    let is_stray = !spec["preferredHolder"].is_empty() && strategy.is_empty();
    spec.at("preferredHolder").forbidden_if(is_stray, "may only be specified if `strategy` is defined");
}
