//! OwnerReferencesPermissionEnforcement: changing owner references takes the right to delete the object, and
//! `blockOwnerDeletion` the right to update the owner's finalizers (`Validate`,
//! plugin/pkg/admission/gc/gc_admission.go).

use podfate_cluster::Serving;
use podfate_data::go::Quoted;
use podfate_data::{Gvk, Pointer, Value};
use podfate_finding::{Finding, Id};
use podfate_schema::Availability;

use super::plugin::{Plugin, everything, forbid_first, objection};
use crate::authorization::{access_of, decide_for};
use crate::rbac::{self, Access, Decision};
use crate::stage::{Notes, Outcome, Request};

pub(super) const PLUGIN: Plugin = Plugin::off("OwnerReferencesPermissionEnforcement").validating(everything, check);

const REFERENCES: &str = "/metadata/ownerReferences";

fn check(request: &Request, object: &Value, notes: &mut Notes) -> Outcome {
    let owners = object["metadata"]["ownerReferences"].items();
    let former = request.old.map(|old| old["metadata"]["ownerReferences"].items()).unwrap_or_default();
    if owners == former {
        return Ok(());
    }
    let mut faults = Vec::new();
    if request.old.is_some() {
        let access = Access { verb: "delete", ..access_of(request) };
        let words = "cannot set an ownerRef on a resource you can't delete";
        faults.extend(lack(request, &access, words, REFERENCES.into(), notes));
    }
    let blocks = |owner: &Value| owner["blockOwnerDeletion"].is_true();
    for (index, owner) in owners.iter().enumerate() {
        if blocks(owner) && !former.iter().any(|known| known["uid"] == owner["uid"] && blocks(known)) {
            faults.extend(may_not_block(request, owner, Pointer::new(REFERENCES).index(index), notes));
        }
    }
    forbid_first(request, object, faults)
}

fn may_not_block(request: &Request, owner: &Value, path: Pointer, notes: &mut Notes) -> Option<(String, Finding)> {
    let any =
        Access { verb: "update", group: "*", resource: "*", subresource: "finalizers", name: "*", ..Access::default() };
    if matches!(decide_for(request, &any), Decision::Allowed(_)) {
        return None;
    }
    let served = match request.cluster.serving(&Gvk::of(owner)) {
        Serving::BuiltIn(availability) => matches!(availability, Availability::Served(_)),
        serving => !matches!(serving, Serving::Missing),
    };
    if !served {
        let (version, kind) = (owner["apiVersion"].str(), owner["kind"].str());
        let words = format!(
            "cannot set blockOwnerDeletion in this case because cannot find RESTMapping for APIVersion {version} \
             Kind {kind}: no matches for kind {} in version {}",
            Quoted(kind),
            Quoted(version),
        );
        let finding = objection(format!("the owner is a {kind} of {version}, which the cluster does not serve"))
            .at(path.key("kind"), "")
            .help("Correct the owner's apiVersion and kind, or remove blockOwnerDeletion.");
        return Some((words, finding));
    }
    let resource = request.cluster.resource_of(owner);
    let namespace = if resource.namespaced { request.namespace.as_str() } else { "" };
    let (group, name) = (&resource.gvk.group, owner["name"].str());
    let access = Access { group, resource: &resource.plural, namespace, name, ..any };
    let words = "cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on";
    lack(request, &access, words, path.key("blockOwnerDeletion"), notes)
}

/// The fault, if the sender lacks the `access` that setting the field at `path` takes.
fn lack(
    request: &Request,
    access: &Access,
    words: &str,
    path: Pointer,
    notes: &mut Notes,
) -> Option<(String, Finding)> {
    let user = &request.user.name;
    // An operator's model has only the usual name of its account, which the cluster's bindings may not use.
    let is_known = |(namespace, _): (&str, &str)| namespace == "kube-system" || request.namespace == namespace;
    let is_sure = request.owners.is_empty() || request.user.as_service_account().is_some_and(is_known);
    match decide_for(request, access) {
        Decision::Allowed(_) => None,
        Decision::Denied(reason) if is_sure => {
            let finding = Finding::error(Id::RbacForbidden, format!("to set this, {user} must be allowed to {access}"))
                .at(path, "")
                .help("Grant that permission, or leave the field as it was.");
            Some((format!("{words}: {reason}, <nil>"), finding))
        }
        Decision::Denied(_) | Decision::Unknown => {
            notes.assume(rbac::some_binding(access.namespace), format!("{user} may {access}"));
            None
        }
    }
}
