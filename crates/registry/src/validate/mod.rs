//! Validation, with the API server's field paths and messages.

pub mod claim;
pub mod definition;
pub mod devices;
pub mod job;
mod job_policy;
pub mod metadata;
pub mod network;
pub mod paths;
pub mod pod;
pub mod selector;
pub mod stateful_set;
pub mod volume;
pub mod webhook;
pub mod workload;

use std::collections::BTreeSet;

use podfate_data::{Gvk, Resource, ServerVersion, Value};

pub use self::pod::forbidden_pod_changes;
use crate::FieldError;
use crate::field::Report;
use crate::strategy::{Metadata, Strategy};
use crate::{gates, kinds, walk};

/// Whether [`validate`] knows this kind. Any other gets [`validate_metadata`] only.
pub fn is_fully_validated(gvk: &Gvk) -> bool {
    kinds::strategy(gvk).validate.is_some()
}

/// Everything that the API server finds wrong with a prepared object, metadata included. `old` makes it an update.
///
/// An error that the API server lists twice is given once.
pub fn validate(gvk: &Gvk, object: &Value, old: Option<&Value>, release: &ServerVersion) -> Vec<FieldError> {
    let strategy = kinds::strategy(gvk);
    // Once the stored object has any seLinuxChangePolicy, an update may choose among all of its values.
    let has_policy = |old: &&Value| {
        walk::exists(walk::get(old, strategy.template.unwrap_or_default()), "spec.securityContext.seLinuxChangePolicy")
    };
    let widened = old.filter(has_policy).map(|_| ServerVersion {
        gates: [&release.gates[..], &[(gates::SELINUX_MOUNT.name().into(), true)]].concat(),
        ..*release
    });
    let release = widened.as_ref().unwrap_or(release);
    let mut errors = broken_rules(strategy, object, old, release);
    if let Some(old) = old.filter(|_| errors.iter().any(|error| error.tightenings != 0)) {
        let waived = broken_rules(strategy, old, None, release).iter().fold(0, |all, error| all | error.tightenings);
        errors.retain(|error| error.tightenings & waived == 0);
    }
    if errors.is_empty() {
        return errors;
    }
    let mut seen = BTreeSet::new();
    errors.retain(|error| seen.insert((error.field.clone(), error.cause().message)));
    errors
}

fn broken_rules(strategy: &Strategy, object: &Value, old: Option<&Value>, release: &ServerVersion) -> Vec<FieldError> {
    let report = Report::new(release);
    let root = report.root(object);
    let fields = root.at("metadata");
    let check_metadata =
        || metadata::object(&fields, old, (strategy.name_syntax)(release, old.is_some()), strategy.namespaced);
    if strategy.metadata != Metadata::Last {
        check_metadata();
    }
    if strategy.metadata == Metadata::Core {
        metadata::finalizer_domains(&fields);
    }
    strategy.validate.inspect(|validate| validate(&root, old));
    old.inspect(|old| (strategy.validate_update)(&root, old));
    if strategy.metadata == Metadata::Last && root.error_count() == 0 {
        check_metadata();
    }
    report.into_errors()
}

/// The errors in the metadata of an object of any kind, and in an update of its immutable fields.
pub fn validate_metadata(
    object: &Value,
    old: Option<&Value>,
    resource: &Resource,
    release: &ServerVersion,
) -> Vec<FieldError> {
    let report = Report::new(release);
    let strategy = kinds::strategy(&resource.gvk);
    let syntax = (strategy.name_syntax)(release, old.is_some());
    let root = report.root(object);
    metadata::object(&root.at("metadata"), old, syntax, resource.namespaced);
    old.inspect(|old| (strategy.validate_update)(&root, old));
    report.into_errors()
}
