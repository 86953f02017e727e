//! What PodSecurityPolicy and OpenShift's SecurityContextConstraints, from which it descends, have in common: a policy
//! gives a pod's security context defaults, and then judges each field.

pub mod checks;
pub mod defaults;
mod review;

use podfate_cluster::User;
use podfate_data::Value;

use crate::rbac::{Access, Decision, Grant, Rules, decide_among};
use crate::stage::Request;
pub use review::{Fault, Naming, Review, allows, in_ranges, invalid};

/// `pod` without the garbage collector's fields, whose update needs no policy (`IsOnlyMutatingGCFields`,
/// pkg/registry/rbac/helpers.go).
pub fn without_collector_fields(pod: &Value) -> Value {
    let mut pod = pod.clone();
    for field in ["ownerReferences", "finalizers", "selfLink", "managedFields"] {
        pod.entry("metadata").remove(field);
    }
    pod
}

/// Whether `user` has `access`. `stock_rules` gives the rules of a ClusterRole that was not given, by its name.
pub fn decide(request: &Request, user: &User, access: &Access, stock_rules: fn(&str) -> Option<Value>) -> Decision {
    let resolved = |grant: Grant| match (&grant.rules, &grant.binding["roleRef"]) {
        (Rules::Unknown, role) if role["kind"] == "ClusterRole" => {
            Grant { rules: stock_rules(role["name"].str()).map_or(Rules::Unknown, Rules::Known), ..grant }
        }
        _ => grant,
    };
    let grants = || request.server.rbac.grants(request.cluster, user, access.namespace).map(resolved);
    decide_among(request.cluster, user, access, grants)
}
