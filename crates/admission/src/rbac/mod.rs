//! Who may do what: roles, bindings and aggregation (k8s.io/kubernetes/plugin/pkg/auth/authorizer/rbac).

mod access;
mod grants;

use podfate_cluster::{Cluster, User, key};
use podfate_data::go::{self, Quoted};
use podfate_data::{GroupKind, ObjectKey};

pub use access::Access;
pub use grants::Index;
pub(crate) use grants::{Grant, Rules, bound_rules, role_key};

pub(crate) const GROUP: &str = "rbac.authorization.k8s.io";
const ROLE: GroupKind = GroupKind::new(GROUP, "Role");
const CLUSTER_ROLE: GroupKind = GroupKind::new(GROUP, "ClusterRole");
const ROLE_BINDING: GroupKind = GroupKind::new(GROUP, "RoleBinding");
const CLUSTER_ROLE_BINDING: GroupKind = GroupKind::new(GROUP, "ClusterRoleBinding");

/// The group that the server lets do everything, without asking RBAC.
const MASTERS: &str = "system:masters";

/// What RBAC answers.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Decision {
    /// A binding allows it. The text is the server's reason, which is empty for a cluster admin.
    Allowed(String),
    /// No binding allows it. The text is the server's reason, which is empty unless a binding's role is missing.
    Denied(String),
    /// No known binding allows it, but the cluster's bindings, or a role that one names, were not given.
    Unknown,
}

impl Index {
    /// Whether `user` has `access`.
    pub fn decide(&self, cluster: &Cluster, user: &User, access: &Access) -> Decision {
        decide_among(cluster, user, access, || self.grants(cluster, user, access.namespace))
    }
}

/// The binding, of any name, that is assumed where the cluster's bindings were not given.
pub(crate) fn some_binding(namespace: &str) -> ObjectKey {
    key(&if namespace.is_empty() { CLUSTER_ROLE_BINDING } else { ROLE_BINDING }, namespace, "")
}

pub(crate) fn decide_among<G: Iterator<Item = Grant>>(
    cluster: &Cluster,
    user: &User,
    access: &Access,
    grants: impl FnOnce() -> G,
) -> Decision {
    if user.is_in(MASTERS) {
        return Decision::Allowed(String::new());
    }
    let (mut dangling, mut all_known) = (Vec::new(), knows_bindings(cluster));
    for grant in grants() {
        match &grant.rules {
            Rules::Known(rules) if access.is_allowed_by(rules) => return Decision::Allowed(grant.reason()),
            Rules::Known(_) => {}
            Rules::Missing => dangling.push(grant),
            Rules::Unknown => all_known = false,
        }
    }
    match (all_known, dangling.is_empty()) {
        (false, _) => Decision::Unknown,
        (true, true) => Decision::Denied(String::new()),
        (true, false) => Decision::Denied(format!("RBAC: {}", missing_roles(dangling, ""))),
    }
}

/// If bindings of either kind were given, they are taken to be all that the cluster has.
pub(crate) fn knows_bindings(cluster: &Cluster) -> bool {
    cluster.knows_all(&ROLE_BINDING) || cluster.knows_all(&CLUSTER_ROLE_BINDING)
}

/// The server's words for bindings whose role is gone. `ending` follows the role's kind: nothing, or a plural `s`.
pub(crate) fn missing_roles(mut dangling: Vec<Grant>, ending: &str) -> String {
    dangling.sort_by_key(|grant| !grant.binding.namespace().is_empty());
    go::aggregate(dangling.iter().map(|grant| {
        let role = &grant.binding["roleRef"];
        format!("{}{ending}.{GROUP} {} not found", role["kind"].str().to_lowercase(), Quoted(role["name"].str()))
    }))
}
