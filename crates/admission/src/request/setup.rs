//! The rules of built-in kinds that depend on the cluster or the sender, and so are not the registry's.

use podfate_cluster::NAMESPACE;
use podfate_data::{Cause, Pointer, Value};
use podfate_finding::{Finding, Id, Place};

use crate::stage::{Notes, Request};

/// A signing request is stored with its sender, whatever it says (`csrStrategy.PrepareForCreate`,
/// pkg/registry/certificates/certificates/strategy.go).
pub(super) fn name_requester(request: &Request, object: &mut Value) {
    if request.old.is_none() && request.is("certificates.k8s.io", "CertificateSigningRequest") {
        let (spec, user) = (object.entry("spec"), request.user.to_value());
        spec.remove("uid");
        spec.remove("extra");
        spec.set("username", &user["username"]);
        spec.set("groups", &user["groups"]);
    }
}

/// Only a labelled namespace may ask for admin access to devices (`AuthorizedForAdmin`,
/// pkg/registry/resource/utils.go).
pub(super) fn admin_access(request: &Request, object: &Value, notes: &mut Notes) -> Option<(Cause, Finding)> {
    let release = request.cluster.release();
    if request.resource.gvk.group != "resource.k8s.io" || request.old.is_some() || release.before(33) {
        return None;
    }
    let is_template = request.resource.gvk.kind == "ResourceClaimTemplate";
    let requests = Pointer::new(if is_template { "/spec/spec/devices/requests" } else { "/spec/devices/requests" });
    let asks = |one: &Value| one["adminAccess"].is_true() || one["exactly"]["adminAccess"].is_true();
    let index = requests.find(object)?.items().iter().position(asks)?;
    let label = if release.since(34) { "resource.kubernetes.io/admin-access" } else { "resource.k8s.io/admin-access" };
    let (path, rule) = (requests.index(index), format!("admin access to devices requires the `{label}: true` label"));
    let Some(namespace) = request.cluster.get(&NAMESPACE, "", &request.namespace).present() else {
        let gap = Finding::gap(Id::NotChecked, format!("{rule} on a namespace that was not given"));
        notes.add(gap.at(path, "").help("Put the Namespace in --cluster, or use --live."));
        return None;
    };
    (namespace.labels()[label] != "true").then(|| {
        let (field, message) = (
            format!("spec.devices.requests[{index}].adminAccess"),
            format!("Forbidden: {rule} on the containing namespace"),
        );
        let finding = Finding::error(Id::InvalidObject, format!("{rule} on its namespace")).at(path, "");
        let finding = finding.related(Place::of(&namespace, "/metadata/labels", "lacks it"));
        (Cause { reason: "FieldValueForbidden".into(), message, field }, finding)
    })
}
