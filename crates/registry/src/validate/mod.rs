//! Validation, with the server's field paths and words.

mod claim;
mod cron_job;
mod fixed;
mod job;
mod job_policy;
mod metadata;
mod paths;
mod pod;
mod selector;
mod stateful_set;
mod volume;
mod workload;

use std::collections::HashSet;

use podfate_data::{Gvk, Release, Resource, Value};

pub use self::pod::forbidden_pod_changes;
use crate::FieldError;
use crate::field::Report;
use crate::kind::Kind;
use crate::names::Syntax;
use crate::{gates, walk};

/// Whether [`validate`] knows this kind. Any other gets [`validate_metadata`] only.
pub fn is_fully_validated(gvk: &Gvk) -> bool {
    Kind::of(gvk).is_some()
}

/// Everything that the server finds wrong with a prepared object, metadata included. `old` makes it an update.
///
/// An error that the server lists twice is given once.
pub fn validate(gvk: &Gvk, object: &Value, old: Option<&Value>, release: &Release) -> Vec<FieldError> {
    // Once an object has any SELinux change policy, an update may choose among all of them.
    let route = || Kind::of(gvk).and_then(Kind::template_route).map(|route| format!("{route}.")).unwrap_or_default();
    let has_policy = |old: &&Value| walk::exists(old, &format!("{}spec.securityContext.seLinuxChangePolicy", route()));
    let widened = old.filter(has_policy).map(|_| Release {
        gates: [&release.gates[..], &[(gates::SELINUX_MOUNT.name().into(), true)]].concat(),
        ..*release
    });
    let release = widened.as_ref().unwrap_or(release);
    let mut errors = broken_rules(gvk, object, old, release);
    if let Some(old) = old.filter(|_| errors.iter().any(|error| error.tightenings != 0)) {
        let waived = broken_rules(gvk, old, None, release).iter().fold(0, |all, error| all | error.tightenings);
        errors.retain(|error| error.tightenings & waived == 0);
    }
    let mut seen = HashSet::new();
    errors.retain(|error| seen.insert((error.field.clone(), error.cause().message)));
    errors
}

fn broken_rules(gvk: &Gvk, object: &Value, old: Option<&Value>, release: &Release) -> Vec<FieldError> {
    let report = Report::new(release);
    let root = report.root(object);
    let (fields, spec, old_spec) = (root.at("metadata"), root.at("spec"), old.map(|old| &old["spec"]));
    // A StatefulSet may be stored under a name from before these had to be labels.
    let exempt = old.is_some() && Kind::of(gvk) == Some(Kind::StatefulSet);
    let syntax = if exempt { Syntax::DnsSubdomain } else { metadata::name_syntax(gvk, release) };
    metadata::object(&fields, old, syntax, true);
    metadata::finalizer_domains(&fields);
    match Kind::of(gvk) {
        Some(Kind::Pod) => pod::pod(&root, old),
        Some(Kind::PodTemplate) => pod::template(&root.at("template")),
        Some(Kind::ReplicationController) => workload::replication_controller(&spec),
        Some(Kind::ReplicaSet) => workload::replica_set(&spec, old_spec),
        Some(Kind::Deployment) => workload::deployment(&spec, old_spec),
        Some(Kind::DaemonSet) => workload::daemon_set(&spec, old_spec),
        Some(Kind::StatefulSet) => stateful_set::stateful_set(&spec, old_spec),
        Some(Kind::Job) => job::job(&root, old),
        Some(Kind::CronJob) => cron_job::cron_job(&root, old_spec),
        Some(Kind::Claim) => claim::claim(&root, old),
        None => {}
    }
    report.into_errors()
}

/// What the server finds wrong with the metadata of an object of any kind, and with changes to its fixed fields.
pub fn validate_metadata(
    object: &Value,
    old: Option<&Value>,
    resource: &Resource,
    release: &Release,
) -> Vec<FieldError> {
    let report = Report::new(release);
    let syntax = metadata::name_syntax(&resource.gvk, release);
    let root = report.root(object);
    metadata::object(&root.at("metadata"), old, syntax, resource.namespaced);
    old.into_iter().for_each(|old| fixed::fields(&resource.gvk, &root, old));
    report.into_errors()
}
