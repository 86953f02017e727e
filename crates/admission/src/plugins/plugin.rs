//! The description of one plugin, and what plugins share.

use std::fmt::Display;

use podfate_data::{Status, Value, Version};
use podfate_finding::{Finding, Id};

use crate::stage::{Mutator, Notes, Outcome, Request, Stage, Stop, Validator};

type Concerns = fn(&Request) -> bool;
type Mutate = fn(&Request, &mut Value, &mut Notes) -> Outcome;
type Validate = fn(&Request, &Value, &mut Notes) -> Outcome;

/// A plugin: the versions that have it, and what it does in each phase.
pub(super) struct Plugin {
    pub(super) name: &'static str,
    pub(super) is_default: bool,
    first: Version,
    last: Version,
    mutate: Option<(Concerns, Mutate)>,
    validate: Option<(Concerns, Validate)>,
}

impl Plugin {
    /// A plugin that runs unless it is disabled.
    pub(super) const fn on(name: &'static str) -> Plugin {
        Plugin { name, is_default: true, first: Version::OLDEST, last: Version::NEWEST, mutate: None, validate: None }
    }

    /// A plugin that runs only if it is enabled.
    pub(super) const fn off(name: &'static str) -> Plugin {
        Plugin { is_default: false, ..Plugin::on(name) }
    }

    pub(super) const fn since(self, minor: u8) -> Plugin {
        Plugin { first: Version(minor), ..self }
    }

    pub(super) const fn through(self, minor: u8) -> Plugin {
        Plugin { last: Version(minor), ..self }
    }

    pub(super) const fn mutating(self, concerns: Concerns, mutate: Mutate) -> Plugin {
        Plugin { mutate: Some((concerns, mutate)), ..self }
    }

    pub(super) const fn validating(self, concerns: Concerns, validate: Validate) -> Plugin {
        Plugin { validate: Some((concerns, validate)), ..self }
    }

    /// `version` itself if it has the plugin.
    pub(super) fn nearest_version(&self, version: Version) -> Version {
        version.max(self.first).min(self.last)
    }

    pub(super) fn mutator(&self) -> Option<Box<dyn Mutator>> {
        let (concerns, act) = self.mutate?;
        Some(Box::new(Phase { name: self.name, concerns, act }))
    }

    pub(super) fn validator(&self) -> Option<Box<dyn Validator>> {
        let (concerns, act) = self.validate?;
        Some(Box::new(Phase { name: self.name, concerns, act }))
    }
}

/// A plugin's mutating or validating phase, as a stage.
struct Phase<Act> {
    name: &'static str,
    concerns: Concerns,
    act: Act,
}

impl<Act: Send + Sync> Stage for Phase<Act> {
    fn actor(&self) -> &str {
        self.name
    }

    fn applies(&self, request: &Request, _object: &Value, _notes: &mut Notes) -> Outcome<bool> {
        Ok((self.concerns)(request))
    }
}

impl Mutator for Phase<Mutate> {
    fn mutate(&self, request: &Request, object: &mut Value, notes: &mut Notes) -> Outcome {
        (self.act)(request, object, notes)
    }
}

impl Validator for Phase<Validate> {
    fn validate(&self, request: &Request, object: &Value, notes: &mut Notes) -> Outcome {
        (self.act)(request, object, notes)
    }
}

pub(super) fn everything(_: &Request) -> bool {
    true
}

pub(super) fn pods(request: &Request) -> bool {
    request.is("", "Pod")
}

pub(super) fn new_pods(request: &Request) -> bool {
    request.creates_pod()
}

pub(super) fn creates(request: &Request, group: &str, kind: &str) -> bool {
    request.old.is_none() && request.is(group, kind)
}

/// An error that has no finding id of its own.
#[cold]
pub(super) fn objection(message: impl Into<String>) -> Finding {
    Finding::error(Id::AdmissionPlugin, message)
}

/// A 403 with one cause.
#[cold]
pub(super) fn forbid(request: &Request, object: &Value, why: impl Display, finding: Finding) -> Stop {
    Stop::refused(request.forbidden(object, why), [finding])
}

/// Refuses if there is any fault. Each comes as kube-apiserver's message and as a finding; the status has only the
/// first.
pub(super) fn forbid_first(
    request: &Request,
    object: &Value,
    faults: impl IntoIterator<Item = (String, Finding)>,
) -> Outcome {
    let mut faults = faults.into_iter();
    let Some((why, first)) = faults.next() else { return Ok(()) };
    let findings = std::iter::once(first).chain(faults.map(|(_, finding)| finding));
    Err(Stop::refused(request.forbidden(object, why), findings))
}

/// What a client gets when a plugin fails with an error that is no API status.
pub(super) fn bare_error(message: impl Into<String>) -> Status {
    Status::new(500, "", message)
}
