//! RoleBindings and ClusterRoleBindings.

use podfate_data::{ServerVersion, Value};

use super::RBAC;
use crate::defaults::fill;
use crate::field::Field;
use crate::names::Syntax;
use crate::strategy::Strategy;
use crate::{Problem, change};

pub const NAMESPACED: Strategy = Strategy {
    defaults,
    validate: Some(|binding, _| validate(binding, true)),
    validate_update,
    ..Strategy::namespaced(RBAC, "RoleBinding").with_path_segment_names()
};
pub const CLUSTER: Strategy = Strategy {
    kind: "ClusterRoleBinding",
    namespaced: false,
    validate: Some(|binding, _| validate(binding, false)),
    ..NAMESPACED
};

/// `SetDefaults_RoleBinding` and `SetDefaults_Subject`, pkg/apis/rbac/v1/defaults.go.
fn defaults(binding: &mut Value, _: &ServerVersion) {
    fill(binding.entry("roleRef"), "apiGroup", RBAC);
    for subject in binding.items_of_mut("subjects") {
        if matches!(subject["kind"].str(), "User" | "Group") {
            fill(subject, "apiGroup", RBAC);
        }
    }
}

/// `ValidateRoleBinding` and `ValidateClusterRoleBinding`, pkg/apis/rbac/validation/validation.go.
fn validate(binding: &Field, is_namespaced: bool) {
    let role = binding.at("roleRef");
    role.at("apiGroup").among(&[RBAC]);
    role.at("kind").among(if is_namespaced { &["Role", "ClusterRole"] } else { &["ClusterRole"] });
    role.at("name").needs_to_be(Syntax::PathSegment);
    binding.for_each("subjects", |subject| {
        let (name, group) = (subject.at("name"), subject.at("apiGroup"));
        let is_named = name.needed();
        match subject["kind"].str() {
            "ServiceAccount" => {
                if is_named {
                    name.is(Syntax::DnsSubdomain);
                }
                group.among(&[""]);
                if !is_namespaced {
                    subject.needs(&["namespace"]);
                }
            }
            "User" | "Group" => group.among(&[RBAC]),
            _ => subject.at("kind").unsupported(&["ServiceAccount", "User", "Group"]),
        }
    });
}

/// `ValidateRoleBindingUpdate`, pkg/apis/rbac/validation/validation.go.
fn validate_update(binding: &Field, old: &Value) {
    if change::has_changed(binding, old, "roleRef") {
        binding.classed(Problem::Immutable, || binding.at("roleRef").invalid_structure("cannot change roleRef"));
    }
}
