//! PodDisruptionBudgets.

use podfate_data::{ServerVersion, Value, map};

use crate::field::Field;
use crate::gates;
use crate::prepare::{gated, reset_status};
use crate::strategy::{Metadata, Strategy};
use crate::validate::selector;
use crate::validate::workload::{at_most_all, share};

pub const STRATEGY: Strategy = Strategy {
    metadata: Metadata::Last,
    prepare,
    generation: &["spec"],
    validate: Some(validate),
    ..Strategy::namespaced("policy", "PodDisruptionBudget").with_path_segment_names()
};

const GATED_FIELDS: &[gated::Feature] = &[(gates::PDB_UNHEALTHY_POD_EVICTION_POLICY, &["unhealthyPodEvictionPolicy"])];

/// `podDisruptionBudgetStrategy.PrepareForCreate` and `PrepareForUpdate`,
/// pkg/registry/policy/poddisruptionbudget/strategy.go.
fn prepare(budget: &mut Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    gated::drop_from_spec(budget, old, GATED_FIELDS, release);
    let counts = map! { "currentHealthy" => 0, "desiredHealthy" => 0, "disruptionsAllowed" => 0, "expectedPods" => 0 };
    reset_status(budget, old, counts);
    Vec::new()
}

/// `ValidatePodDisruptionBudgetSpec`, pkg/apis/policy/validation/validation.go.
fn validate(budget: &Field, _: Option<&Value>) {
    let spec = budget.at("spec");
    if spec.has("minAvailable") && spec.has("maxUnavailable") {
        spec.invalid_structure("minAvailable and maxUnavailable cannot be both set");
    }
    for bound in ["minAvailable", "maxUnavailable"].iter().filter_map(|name| spec.given(name)) {
        share(&bound);
        at_most_all(&bound);
    }
    spec.with("selector", selector::selector);
    spec.at("unhealthyPodEvictionPolicy").one_of(&["AlwaysAllow", "IfHealthyBudget"]);
}
