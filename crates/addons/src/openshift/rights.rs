//! Who may use an SCC (`ConstraintAppliesTo`, sccmatching/matcher.go).

use podfate_admission::plugins::security_context::decide;
use podfate_admission::rbac::{Access, Decision};
use podfate_admission::stage::Request;
use podfate_cluster::{Lookup, User};
use podfate_data::{GroupKind, Value, map};

use super::constraint::RESTRICTED;

const GROUP: &str = "security.openshift.io";
const RESOURCE: &str = "securitycontextconstraints";
/// OpenShift has a ClusterRole of this prefix for each of its SCCs, and `oc adm policy` makes one for any other.
const STOCK_ROLE: &str = "system:openshift:scc:";
const CLUSTER_ROLE_BINDING: GroupKind = GroupKind::new("rbac.authorization.k8s.io", "ClusterRoleBinding");

/// The user of the pod's service account.
pub(super) fn account(request: &Request, pod: &Value) -> User {
    User::service_account(&request.namespace, pod["spec"]["serviceAccountName"].as_str().unwrap_or("default"))
}

/// Whether `user` may use `scc` in the request's namespace; `None` if that is not known.
pub(super) fn may_use(request: &Request, user: &User, scc: &Value) -> Option<bool> {
    let (namespace, name) = (&request.namespace, scc.name());
    // OpenShift binds these to every authenticated user.
    let has_stock_binding = || {
        [RESTRICTED, "restricted-v3"].contains(&name)
            && request.cluster.get(&CLUSTER_ROLE_BINDING, "", &format!("{STOCK_ROLE}{name}")) == Lookup::Unknown
    };
    if scc["users"].strs().any(|listed| user.name == listed)
        || scc["groups"].strs().any(|group| user.is_in(group))
        || has_stock_binding()
    {
        return Some(true);
    }
    let access = Access { verb: "use", group: GROUP, resource: RESOURCE, namespace, name, ..Access::default() };
    match decide(request, user, &access, stock_rules) {
        Decision::Allowed(_) => Some(true),
        Decision::Denied(_) => Some(false),
        Decision::Unknown => None,
    }
}

fn stock_rules(role: &str) -> Option<Value> {
    let list = |item: &str| Value::from_iter([item]);
    let names = list(role.strip_prefix(STOCK_ROLE)?);
    let rule = map! { "apiGroups" => list(GROUP), "resourceNames" => names, "resources" => list(RESOURCE), "verbs" => list("use") };
    Some(vec![rule].into())
}
