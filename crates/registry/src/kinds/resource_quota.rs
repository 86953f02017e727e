//! ResourceQuotas.

use podfate_data::{ServerVersion, Value};

use crate::defaults::round_amounts;
use crate::field::Field;
use crate::strategy::Strategy;
use crate::{Problem, walk};

pub const STRATEGY: Strategy = Strategy { defaults, validate_update, ..Strategy::namespaced("", "ResourceQuota") };

/// `SetDefaults_ResourceList`, pkg/apis/core/v1/defaults.go.
fn defaults(object: &mut Value, _: &ServerVersion) {
    walk::change(object, "spec", &mut |spec| round_amounts(spec, "hard"));
    walk::change(object, "status", &mut |status| ["hard", "used"].iter().for_each(|k| round_amounts(status, k)));
}

/// `ValidateResourceQuotaUpdate`, pkg/apis/core/validation/validation.go.
fn validate_update(quota: &Field, old: &Value) {
    quota.classed(Problem::Immutable, || scopes(&quota.down("spec.scopes"), &old["spec"]["scopes"]));
}

fn scopes(scopes: &Field, old: &Value) {
    let is_within = |some: &Value, all: &Value| some.items().iter().all(|scope| all.items().contains(scope));
    if !is_within(scopes, old) || !is_within(old, scopes) {
        scopes.invalid_structure("field is immutable");
    }
}
