//! RoleBindings and ClusterRoleBindings.

use podfate_data::{ServerVersion, Value};

use super::RBAC;
use crate::defaults::fill;
use crate::field::Field;
use crate::strategy::Strategy;
use crate::{Problem, change};

pub const NAMESPACED: Strategy =
    Strategy { defaults, validate_update, ..Strategy::namespaced(RBAC, "RoleBinding").with_path_segment_names() };
pub const CLUSTER: Strategy = Strategy { kind: "ClusterRoleBinding", namespaced: false, ..NAMESPACED };

/// `SetDefaults_RoleBinding` and `SetDefaults_Subject`, pkg/apis/rbac/v1/defaults.go.
fn defaults(binding: &mut Value, _: &ServerVersion) {
    fill(binding.entry("roleRef"), "apiGroup", RBAC);
    for subject in binding.items_of_mut("subjects") {
        if matches!(subject["kind"].str(), "User" | "Group") {
            fill(subject, "apiGroup", RBAC);
        }
    }
}

/// `ValidateRoleBindingUpdate`, pkg/apis/rbac/validation/validation.go.
fn validate_update(binding: &Field, old: &Value) {
    if change::has_changed(binding, old, "roleRef") {
        binding.classed(Problem::Immutable, || binding.at("roleRef").invalid_structure("cannot change roleRef"));
    }
}
