//! Between mutating and validating admission: naming, preparing and validating the object (`BeforeCreate` and
//! `BeforeUpdate`, apiserver/registry/rest).

use podfate_cluster::{CRD, generated, redaction};
use podfate_data::{Status, Value};
use podfate_finding::{Finding, Id};
use podfate_registry::{FieldError, Problem};

use super::chain::{Chain, SERVER};
use super::gated::Unprepared;
use super::{decode, service, setup};
use crate::stage::{Notes, Outcome, Request, Stop};
use crate::{authorization, policy};

/// A generated name keeps this much of its prefix.
const LONGEST_PREFIX: usize = 58;

/// The validation of a prepared object, under way.
#[derive(Default)]
pub(super) struct Validation {
    object: Value,
    unprepared: Value,
    /// Those that are sent even if the object is invalid.
    early_warnings: Vec<String>,
    errors: Vec<FieldError>,
    warnings: Vec<String>,
}

pub(super) fn run(chain: &mut Chain, request: &mut Request) {
    prepare(chain, request).with_faults(request).conclude(chain, request);
}

pub(super) fn prepare(chain: &mut Chain, request: &mut Request) -> Validation {
    let mut warnings = Vec::new();
    chain.check(SERVER, request, |object, _| keeps_namespace(request, object));
    let unprepared = chain.object().clone();
    chain.change(|object| {
        fill_metadata(request, object);
        warnings = podfate_registry::prepare(&request.resource.gvk, object, request.old, request.cluster.release());
        setup::name_requester(request, object);
        if !object["metadata"]["clusterName"].is_empty() && request.cluster.release().before(25) {
            object.entry("metadata").remove("clusterName");
            warnings.push("metadata.clusterName was specified. This field is not preserved and will be removed from the schema in 1.25".into());
        }
        if let Some(custom) = request.cluster.custom(&request.resource.gvk) {
            custom.prepare(object, request.old);
        }
    });
    if request.name.is_empty() {
        request.name = chain.object()["metadata"]["name"].text();
    }
    chain.check(SERVER, request, |object, notes| {
        Unprepared { request, object: &unprepared }.dropped(object).into_iter().for_each(|finding| notes.add(finding));
        Ok(())
    });
    chain.check("RBAC", request, |object, notes| authorization::prevent_escalation(request, object, notes));
    let restored = podfate_registry::with_empty_lists(&request.resource.gvk, chain.object(), request.sent);
    // A patch takes the object through JSON, which loses its empty lists.
    let object = restored.filter(|_| !chain.was_patched()).unwrap_or_else(|| chain.object().clone());
    Validation { object, unprepared, early_warnings: warnings, ..Validation::default() }
}

impl Validation {
    pub(super) fn find_errors(&mut self, request: &Request) {
        let (gvk, release, object) = (&request.resource.gvk, request.cluster.release(), &self.object);
        self.errors = if podfate_registry::is_fully_validated(gvk) {
            podfate_registry::validate(gvk, object, request.old, release)
        } else {
            podfate_registry::validate_metadata(object, request.old, request.resource, release)
        };
        if request.cluster.settings().redacted && request.old.is_none() {
            // The server accepted the value that a marker stands for.
            self.errors.retain(|error| !error.pointer(object).find(object).is_some_and(redaction::is_marker));
        }
    }

    pub(super) fn find_warnings(&mut self, request: &Request) {
        if self.errors.is_empty() {
            let (gvk, release) = (&request.resource.gvk, request.cluster.release());
            self.warnings = podfate_registry::warnings(gvk, &self.object, request.old, release);
        }
    }

    fn with_faults(mut self, request: &Request) -> Validation {
        self.find_errors(request);
        self.find_warnings(request);
        self
    }

    pub(super) fn conclude(mut self, chain: &mut Chain, request: &Request) {
        chain.check(SERVER, request, |_, notes| {
            self.early_warnings.drain(..).for_each(|warning| notes.warn(warning));
            let (object, unprepared) = (&self.object, Unprepared { request, object: &self.unprepared });
            let outcome = validate(request, &self, notes);
            outcome.map_err(|stop| unprepared.advised(object, blame_snapshot(request, object, stop)))
        });
    }
}

/// An update that is invalid only because it differs from the markers in a snapshot's object may change nothing.
fn blame_snapshot(request: &Request, object: &Value, stop: Stop) -> Stop {
    let Some(old) = request.old.filter(|old| request.cluster.settings().is_snapshot && redaction::holds(old)) else {
        return stop;
    };
    let old = redaction::filled(old, object);
    let request = &Request { old: Some(&old), ..request.clone() };
    let again = Validation { object: object.clone(), ..Validation::default() }.with_faults(request);
    validate(request, &again, &mut Notes::default()).err().unwrap_or_else(|| {
        Stop::unknown(Finding::warning(Id::NotChecked, format!("the update was not validated: {}", redaction::WHY)))
    })
}

/// A uid in an update is a precondition (`defaultUpdatedObjectInfo.Preconditions`, apiserver/registry/rest/update.go).
pub(super) fn keeps_identity(request: &Request, object: &Value) -> Outcome {
    let (sent, stored) = (object["metadata"]["uid"].str(), request.old.map_or("", |old| old["metadata"]["uid"].str()));
    if sent.is_empty() || stored.is_empty() || sent == stored {
        return Ok(());
    }
    let Request { resource, namespace, name, .. } = request;
    let prefix = if request.cluster.release().before(33) { "/registry" } else { "" };
    let folder = if request.is("", "ReplicationController") { "controllers" } else { &resource.plural };
    let key = format!("{prefix}/{folder}/{namespace}/{name}").replace("//", "/");
    let message = format!(
        "Operation cannot be fulfilled on {resource} \"{name}\": StorageError: invalid object, Code: 4, Key: {key}, \
         ResourceVersion: 0, AdditionalErrorMsg: Precondition failed: UID in precondition: {sent}, UID in object meta: {stored}"
    );
    let finding =
        Finding::error(Id::ImmutableField, "the uid is not that of the stored object").at("/metadata/uid", "");
    Err(Stop::refused(Status::new(409, "Conflict", message), [finding.help("Leave it out.")]))
}

/// A mutator may not move the object to another namespace.
fn keeps_namespace(request: &Request, object: &Value) -> Outcome {
    if !request.resource.namespaced || ["", &request.namespace].contains(&object.namespace()) {
        return Ok(());
    }
    let why = "the namespace of the provided object does not match the namespace sent on the request";
    let finding = Finding::error(Id::InvalidObject, "admission moves the object to another namespace");
    Err(Stop::refused(Status::bad_request(why), [finding.at("/metadata/namespace", "")]))
}

fn fill_metadata(request: &Request, object: &mut Value) {
    let metadata = object.entry("metadata");
    if let Some(old) = request.old.map(|old| &old["metadata"]) {
        for field in ["creationTimestamp", "generation", "deletionTimestamp"].into_iter().filter(|field| old.has(field))
        {
            metadata.set(field, &old[field]);
        }
        for field in ["uid", "resourceVersion", "deletionGracePeriodSeconds"].into_iter().filter(|field| old.has(field))
        {
            metadata.set_default(field, &old[field]);
        }
        return;
    }
    // kubectl or kube-apiserver clears each of these, so a dumped object can be created again.
    for field in ["resourceVersion", "selfLink", "deletionTimestamp", "deletionGracePeriodSeconds", "managedFields"] {
        metadata.remove(field);
    }
    let prefix = metadata["generateName"].text();
    if metadata["name"].is_empty() && !prefix.is_empty() {
        let kept = &prefix[..prefix.floor_char_boundary(LONGEST_PREFIX)];
        metadata.set("name", format!("{kept}{}", generated::suffix(&[&request.namespace, &prefix], 5)));
    }
    metadata.set("uid", generated::uid(&[&request.resource.plural, &request.namespace, metadata["name"].str()]));
    metadata.set("creationTimestamp", &request.cluster.settings().now);
}

fn validate(request: &Request, Validation { object, errors, warnings, .. }: &Validation, notes: &mut Notes) -> Outcome {
    let (gvk, release) = (&request.resource.gvk, request.cluster.release());
    let mut causes: Vec<_> = errors.iter().map(FieldError::cause).collect();
    let mut findings: Vec<_> = errors.iter().flat_map(|error| findings(request, object, error)).collect();
    let addresses = if causes.is_empty() { service::refused_addresses(request, object, notes) } else { Vec::new() };
    let admin_access = setup::admin_access(request, object, notes);
    for (cause, finding) in
        policy::refused_expressions(request, object, notes).into_iter().chain(admin_access).chain(addresses)
    {
        causes.push(cause);
        findings.push(finding);
    }
    let checked = decode::validate_against_schema(request, object, &mut causes, &mut findings, notes);
    if !causes.is_empty() {
        return Err(Stop::refused(Status::invalid(&gvk.group_kind(), object.name(), causes), findings));
    }
    warnings.iter().for_each(|warning| notes.warn(warning));
    if gvk.group_kind() == CRD {
        podfate_crd::definition_warnings(object, request.old, release).into_iter().for_each(|text| notes.warn(text));
    }
    checked.and_then(|()| address_is_known(request, object))
}

/// An earlier manifest does not show the cluster IP that the Service was allocated.
fn address_is_known(request: &Request, object: &Value) -> Outcome {
    let is_unseen = |old: &Value| old["spec"]["clusterIP"].is_empty() && old["spec"]["type"] != "ExternalName";
    if !request.old.is_some_and(is_unseen) || !request.is("", "Service") || object["spec"]["clusterIP"].is_empty() {
        return Ok(());
    }
    let message = "the update is refused unless this is the address that the Service was given";
    let finding = Finding::warning(Id::NotChecked, message).at("/spec/clusterIP", "");
    Err(Stop::unknown(finding.help("Put the stored Service in --cluster, or use --live.")))
}

fn findings(request: &Request, object: &Value, error: &FieldError) -> Vec<Finding> {
    let path = error.pointer(object);
    let message = error.plain();
    let finding = match (error.problem(), request.old) {
        (Problem::PodUpdateForbidden, Some(old)) => {
            let help = "Create the pod again with the change. A stored pod's spec is fixed, but for its images, \
                        its deadline and new tolerations.";
            let whole = Finding::error(Id::PodUpdateForbidden, message).at(path, "").help(help);
            let changes = podfate_registry::forbidden_pod_changes(object, old, request.cluster.release());
            let each = changes.into_iter().map(|edit| {
                let message = format!("a pod update may not {} {}", edit.op.name(), edit.path.to_field_path());
                Finding { message, ..whole.clone() }.at(edit.path, "")
            });
            let each: Vec<_> = each.collect();
            return if each.is_empty() { vec![whole] } else { each };
        }
        (Problem::Immutable, _) if request.is("", "Pod") && path.is_within(&"/spec".into()) => {
            Finding::error(Id::PodUpdateForbidden, message).help("Keep the stored value, or create the pod again.")
        }
        (Problem::Immutable, _) if request.is("", "PersistentVolumeClaim") || request.is("", "PersistentVolume") => {
            Finding::error(Id::ImmutableField, message)
                .help("Keep the stored value, or copy the data to a new one. Deleting this one can delete its data.")
        }
        (Problem::Immutable, _) => Finding::error(Id::ImmutableField, message)
            .help("Keep the stored value, or delete the object and create it again."),
        _ if request.resource.gvk.kind.contains("AdmissionPolicy") && error.field.starts_with("spec") => {
            Finding::error(Id::PolicyBroken, message).by(object.name())
        }
        _ => Finding::error(Id::InvalidObject, message),
    };
    vec![finding.at(path, "")]
}
