//! RBAC's part in a request: whether its sender may make it, and may grant what it grants.

mod cloud;
mod escalation;

use podfate_data::go::Quoted;
use podfate_data::{ObjectKey, Status};
use podfate_finding::{Finding, Id, Place};

pub(crate) use cloud::other_authorizer;
pub use escalation::prevent_escalation;

use crate::rbac::{self, Access, Decision, GROUP, Grant, Rules, role_key};
use crate::stage::{Notes, Outcome, Request, Stop};

/// What `request` needs. The URL of a creation holds no name, so RBAC sees none.
pub(crate) fn access_of<'a>(request: &'a Request) -> Access<'a> {
    let updates = request.old.is_some();
    Access {
        verb: request.operation().verb(),
        group: &request.resource.gvk.group,
        resource: &request.resource.plural,
        namespace: if updates { request.admission_namespace() } else { &request.namespace },
        name: if updates { &request.name } else { "" },
        ..Access::default()
    }
}

/// Whether the sender of `request` has `access` before the request takes effect.
pub(crate) fn decide_for(request: &Request, access: &Access) -> Decision {
    rbac::decide_among(request.cluster, request.user, access, || grants_before(request, access.namespace))
}

/// The sender's grants before `request` takes effect. Inputs have joined the cluster already, and a role or binding
/// must not be what allows its own creation.
fn grants_before<'a>(request: &'a Request, namespace: &'a str) -> impl Iterator<Item = Grant> + 'a {
    let key = ObjectKey {
        kind: request.resource.gvk.group_kind(),
        namespace: request.namespace.clone(),
        name: request.name.clone(),
    };
    request.server.rbac.grants(request.cluster, request.user, namespace).filter_map(move |grant| {
        if key.kind.group != GROUP || !request.cluster.is_input(&key) {
            Some(grant)
        } else if ObjectKey::of(&grant.binding) == key {
            let was_bound = request.old?["subjects"].items().iter().any(|subject| grant.is_for(subject));
            was_bound.then_some(grant)
        } else if role_key(&grant.binding) == key {
            Some(Grant { rules: Rules::Known(request.old?["rules"].clone()), ..grant })
        } else {
            Some(grant)
        }
    })
}

/// Refuses a request that its sender may not make.
pub fn authorize(request: &Request, notes: &mut Notes) -> Outcome {
    let access = access_of(request);
    match decide_for(request, &access) {
        Decision::Allowed(_) => Ok(()),
        Decision::Unknown => {
            notes.assume(rbac::some_binding(access.namespace), format!("{} may {access}", request.user.name));
            Ok(())
        }
        Decision::Denied(reason) => {
            let refusal = Stop::refused(forbidden(request, &access, &reason), [explain_denial(request, &access)]);
            cloud::doubted(request, Err(refusal), notes)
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
    let dangling = grants_before(request, access.namespace).filter(|grant| matches!(grant.rules, Rules::Missing));
    dangling.fold(finding, |finding, grant| {
        finding.related(Place::of(&grant.binding, "/roleRef/name", "binds the user to a role that does not exist"))
    })
}
