//! Pod Security: a namespace's labels hold its pods to a level of the Pod Security Standards.
//!
//! [`violations`] runs the checks alone, on a pod or a pod template.

mod admission;
mod checks;
mod configuration;
mod labels;
mod subject;

use podfate_data::{Pointer, ServerVersion, Text, Value};
use podfate_finding::Remedy;

pub(super) use admission::PLUGIN;
pub(super) use checks::is_safe_sysctl;
pub use checks::{BASELINE_CAPABILITIES, in_cel};
pub use configuration::Configuration;
pub use labels::{Level, Mode, Standard};
use subject::Subject;

/// One check that a pod fails.
#[derive(Clone, PartialEq, Debug)]
pub struct Violation {
    /// The check's id in Kubernetes, such as `hostNamespaces` or `capabilities_restricted`.
    pub check: &'static str,
    /// The check's `ForbiddenReason`.
    pub reason: &'static str,
    /// The check's `ForbiddenDetail`.
    pub detail: String,
    /// Each field at fault. Changing all of them passes the check.
    pub offences: Vec<Offence>,
    /// What to do, in whole sentences.
    pub help: &'static str,
}

/// One field that breaks a check.
#[derive(Clone, PartialEq, Debug)]
pub struct Offence {
    /// The field, in the pod or template. It may be one that is missing.
    pub path: Pointer,
    /// The container that holds it, if one does.
    pub container: Option<Text>,
    /// What is wrong: `container app runs privileged`.
    pub fact: String,
    /// The edit at `path` that fixes it.
    pub remedy: Remedy,
    /// The offending value, as the server lists it.
    value: Text,
}

/// The checks of `standard` that `pod` fails on a server of `release`, in the server's order.
pub fn violations(standard: Standard, pod: &Value, release: &ServerVersion) -> Vec<Violation> {
    if standard.level == Level::Privileged {
        return Vec::new();
    }
    // A policy version newer than the API server counts as the server's own.
    let newest = u32::from(release.version.0);
    let subject = Subject::new(pod, release, standard.pinned.map_or(newest, |pinned| pinned.min(newest)));
    checks::in_force(standard.level, subject.rules).filter_map(|check| check.run(&subject)).collect()
}
