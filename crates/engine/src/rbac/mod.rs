//! Who may do what: roles, bindings, aggregation, and the rule that nobody grants more than they hold.

mod access;
mod escalation;
mod grants;

use podfate_data::go::{self, Quoted};
use podfate_data::{GroupKind, Status};

pub use access::Access;
pub use escalation::prevent_escalation;
pub use grants::Index;
use grants::{Grant, Rules};

use crate::stage::{Notes, Outcome, Request, Stop};
use crate::{Cluster, Finding, Id, Place, User};

const GROUP: &str = "rbac.authorization.k8s.io";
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

/// Whether `user` has `access`.
pub fn decide(cluster: &Cluster, user: &User, access: &Access) -> Decision {
    decide_among(cluster, user, access, || grants::of(cluster, user, access.namespace))
}

/// Whether the sender of `request` has `access` before the request takes effect.
pub(crate) fn decide_for(request: &Request, access: &Access) -> Decision {
    decide_among(request.cluster, request.user, access, || grants::before(request, access.namespace))
}

fn decide_among<G: Iterator<Item = Grant>>(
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

/// Whoever gives bindings of either kind means them to be the ones that count.
fn knows_bindings(cluster: &Cluster) -> bool {
    cluster.knows_all(&ROLE_BINDING) || cluster.knows_all(&CLUSTER_ROLE_BINDING)
}

/// The server's words for bindings whose role is gone. `ending` follows the role's kind: nothing, or a plural `s`.
fn missing_roles(mut dangling: Vec<Grant>, ending: &str) -> String {
    dangling.sort_by_key(|grant| !grant.binding.namespace().is_empty());
    go::aggregate(dangling.iter().map(|grant| {
        let role = &grant.binding["roleRef"];
        format!("{}{ending}.{GROUP} {} not found", role["kind"].str().to_lowercase(), Quoted(role["name"].str()))
    }))
}

/// Refuses a request that its sender may not make.
pub fn authorize(request: &Request, notes: &mut Notes) -> Outcome {
    let access = Access::of(request);
    match decide_for(request, &access) {
        Decision::Allowed(_) => Ok(()),
        Decision::Unknown => {
            notes.assume(format!("{} may {access}", request.user.name));
            Ok(())
        }
        Decision::Denied(reason) => {
            Err(Stop::refused(forbidden(request, &access, &reason), [explain_denial(request, &access)]))
        }
    }
}

fn forbidden(request: &Request, access: &Access, reason: &str) -> Status {
    let scope = match access.namespace {
        "" => "at the cluster scope".into(),
        namespace => format!("in the namespace {}", Quoted(namespace)),
    };
    let (user, resource, group) = (Quoted(&request.user.name), Quoted(access.resource), Quoted(access.group));
    let why = format!("User {user} cannot {} resource {resource} in API group {group} {scope}", access.verb);
    let why = why.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let separator = if reason.is_empty() { "" } else { ": " };
    Status::forbidden(request.resource, access.name, format_args!("{why}{separator}{reason}"))
}

fn explain_denial(request: &Request, access: &Access) -> Finding {
    let user = &request.user.name;
    let (role, binding) =
        if request.resource.namespaced { ("Role", "RoleBinding") } else { ("ClusterRole", "ClusterRoleBinding") };
    let (group, resource, verb) = (Quoted(access.group), access.resource, access.verb);
    let help = format!(
        "Give {user} a {role} with the rule {{apiGroups: [{group}], resources: [{resource}], verbs: [{verb}]}} \
         through a {binding}."
    );
    let finding = Finding::error(Id::RbacForbidden, format!("{user} may not {access}")).at("/kind", "").help(help);
    let dangling = grants::before(request, access.namespace).filter(|grant| matches!(grant.rules, Rules::Missing));
    dangling.fold(finding, |finding, grant| {
        finding.related(Place::of(&grant.binding, "/roleRef/name", "binds the user to a role that does not exist"))
    })
}
