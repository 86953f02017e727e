//! NamespaceLifecycle: the namespace must exist, and not be terminating (`Admit`,
//! apiserver/admission/plugin/namespace/lifecycle/admission.go). Also NamespaceExists and NamespaceAutoProvision
//! (plugin/pkg/admission/namespace).

use podfate_cluster::{Lookup, NAMESPACE};
use podfate_data::go::Quoted;
use podfate_data::{Cause, Status, Value};
use podfate_finding::{Finding, Id, Place};

use super::plugin::Plugin;
use crate::stage::{Notes, Outcome, Request, Stop};

pub(super) const AUTO_PROVISION: Plugin = Plugin::off("NamespaceAutoProvision");
pub(super) const LIFECYCLE: Plugin = Plugin::on("NamespaceLifecycle").mutating(namespaced, require_active);
pub(super) const EXISTS: Plugin =
    Plugin::off("NamespaceExists").validating(namespaced, |request, _, notes| require(request, notes).map(drop));

/// The request's namespace; null where it is missing or unknown, which [`LIFECYCLE`] reports.
pub(super) fn of(request: &Request) -> Value {
    request.cluster.get(&NAMESPACE, "", &request.namespace).present().unwrap_or_default()
}

fn namespaced(request: &Request) -> bool {
    !request.namespace.is_empty() && !request.is("authorization.k8s.io", "LocalSubjectAccessReview")
}

fn require(request: &Request, notes: &mut Notes) -> Outcome<Value> {
    let name = &request.namespace;
    match request.cluster.get(&NAMESPACE, "", name) {
        Lookup::Present(namespace) => Ok(namespace),
        Lookup::Unknown => {
            notes
                .assume(podfate_cluster::key(&NAMESPACE, "", name), format!("Namespace {name} exists, with no labels"));
            Ok(Value::Null)
        }
        Lookup::Absent if request.old.is_none() && request.server.plugins.contains(&AUTO_PROVISION.name) => {
            Ok(Value::Null)
        }
        Lookup::Absent => {
            let finding = Finding::error(Id::NamespaceMissing, format!("Namespace {name} does not exist"))
                .at("/metadata/namespace", "")
                .help("Create the namespace first, or name one that exists.");
            Err(Stop::refused(
                Status::new(404, "NotFound", format!("namespaces {} not found", Quoted(name))),
                [finding],
            ))
        }
    }
}

fn require_active(request: &Request, object: &mut Value, notes: &mut Notes) -> Outcome {
    let (namespace, name) = (require(request, notes)?, &request.namespace);
    let mark = match (namespace["metadata"].has("deletionTimestamp"), namespace["status"]["phase"].str()) {
        _ if request.old.is_some() => return Ok(()),
        (true, _) => "/metadata/deletionTimestamp",
        (_, "Terminating") => "/status/phase",
        _ => return Ok(()),
    };
    let why = format!("unable to create new content in namespace {name} because it is being terminated");
    let cause = Cause {
        reason: "NamespaceTerminating".into(),
        message: format!("namespace {name} is being terminated"),
        field: "metadata.namespace".into(),
    };
    let finding = Finding::error(Id::NamespaceTerminating, format!("Namespace {name} is being deleted"))
        .at("/metadata/namespace", "")
        .related(Place::of(&namespace, mark, "it takes nothing new"))
        .help("Wait until it is gone and create it again, or use another namespace.");
    Err(Stop::refused(Status { causes: vec![cause], ..request.forbidden(object, why) }, [finding]))
}
