//! Roles and ClusterRoles.

use podfate_data::{Value, map};

use super::RBAC;
use crate::field::Field;
use crate::strategy::Strategy;
use crate::validate::selector;

pub const NAMESPACED: Strategy = Strategy {
    lost_if_empty: &["rules"],
    validate: Some(|role, _| role.for_each("rules", |one| rule(one, true))),
    ..Strategy::namespaced(RBAC, "Role").with_path_segment_names()
};
pub const CLUSTER: Strategy = Strategy {
    lost_if_empty: &["rules"],
    validate: Some(cluster_role),
    ..Strategy::cluster(RBAC, "ClusterRole").with_path_segment_names()
};

/// `ValidateClusterRole`, pkg/apis/rbac/validation/validation.go.
fn cluster_role(role: &Field, _: Option<&Value>) {
    role.for_each("rules", |one| rule(one, false));
    role.with("aggregationRule", |aggregation| {
        let selectors = aggregation.at("clusterRoleSelectors");
        selectors.needed_or("at least one clusterRoleSelector required if aggregationRule is non-nil");
        for one in selectors.each() {
            selector::selector(&one);
            if selector::picks(&one, &map! {}).is_none() {
                one.holding(Value::null()).invalid_optional("invalid label selector.");
            }
        }
    });
}

/// `ValidatePolicyRule`, pkg/apis/rbac/validation/validation.go.
fn rule(rule: &Field, is_namespaced: bool) {
    rule.at("verbs").needed_or("verbs must contain at least one value");
    let Some(urls) = rule.given("nonResourceURLs") else {
        rule.at("apiGroups").needed_or("resource rules must supply at least one api group");
        rule.at("resources").needed_or("resource rules must supply at least one resource");
        return;
    };
    if is_namespaced {
        urls.invalid_structure("namespaced rules cannot apply to non-resource URLs");
    }
    if ["apiGroups", "resources", "resourceNames"].iter().any(|name| rule.has(name)) {
        urls.invalid_structure("rules cannot apply to both regular resources and non-resource URLs");
    }
}
