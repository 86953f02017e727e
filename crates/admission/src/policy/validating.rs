//! One binding of a ValidatingAdmissionPolicy (`Dispatch`, apiserver/admission/plugin/policy/validating/dispatcher.go).

use std::sync::Arc;

use podfate_cluster::{Cluster, Defect};
use podfate_data::{Cause, Pointer, Status, Value};
use podfate_finding::{Finding, Id, Severity};

use super::binding::Binding;
use super::{Conditions, Failure, Inputs, Scope, Validations};
use crate::stage::{Notes, Outcome, Reading, Request, Stage, Stop, Validator};

pub(super) fn compile(cluster: &Cluster, policy: &Value) -> Result<Validations, Defect> {
    let scope = Scope::of_policy(cluster, policy, policy["spec"].has("paramKind"));
    let conditions = Conditions::new(&scope, &"/spec/matchConditions".into())?;
    Validations::new(scope.with_variables(&"/spec/variables".into())?, conditions, &Pointer::new("/spec"))
}

/// The status with which a policy denies a request. It names the binding unless the policy itself is at fault.
#[cold]
pub fn denial(
    request: &Request,
    object: &Value,
    (policy, binding): (&str, Option<&str>),
    why: &str,
    reason: &str,
) -> Status {
    let binding = binding.map(|name| format!(" with binding '{name}'")).unwrap_or_default();
    let message = format!("ValidatingAdmissionPolicy '{policy}'{binding} denied request: {why}");
    let code = match reason {
        "Forbidden" => 403,
        "Unauthorized" => 401,
        "RequestEntityTooLarge" => 413,
        _ => 422,
    };
    let status = Status { code, reason: reason.into(), ..request.forbidden(object, &message) };
    Status { causes: vec![Cause { message, ..Cause::default() }], ..status }
}

/// The warning that the client gets from a binding with the action `Warn`.
pub fn warning(policy: &str, binding: &str, why: &str) -> String {
    format!("Validation failed for ValidatingAdmissionPolicy '{policy}' with binding '{binding}': {why}")
}

pub(super) struct Validating {
    pub(super) binding: Binding,
    pub(super) rules: Arc<Validations>,
}

/// What a binding does with a failure.
#[derive(Clone, Copy, PartialEq)]
enum Action {
    Deny,
    Warn,
    Audit,
}

/// A failed validation, or an error that `failurePolicy: Ignore` does not skip.
struct Objection {
    action: Action,
    message: String,
    reason: String,
    finding: Finding,
}

impl Validating {
    fn action(&self) -> Action {
        let has = |wanted| self.binding.object["spec"]["validationActions"].strs().any(|action| action == wanted);
        match (has("Deny"), has("Warn")) {
            (true, _) => Action::Deny,
            (_, true) => Action::Warn,
            _ => Action::Audit,
        }
    }

    /// A gap counts only under `Deny`. Otherwise it could hide no more than a warning, and becomes a note.
    #[cold]
    fn undecided(&self, action: Action, gap: Finding, notes: &mut Notes) -> Outcome {
        if action == Action::Deny {
            return Err(Stop::unknown(gap));
        }
        notes.add(Finding { severity: Severity::Note, ..gap });
        Ok(())
    }

    /// `Err` is a gap that could hide a refusal.
    #[cold]
    fn weigh(&self, failure: Failure, notes: &mut Notes) -> Outcome<Option<Objection>> {
        let (fault, field, action) = match failure {
            Failure::Violated { message, reason, field, place } => {
                let finding = Finding::error(Id::AdmissionPolicy, format!("{}: {message}", self.actor()));
                let finding = finding.at(field.unwrap_or_default(), "").related(place);
                return Ok(Some(Objection { action: self.action(), message, reason: reason.into(), finding }));
            }
            Failure::Broken(fault, field) => (fault, field, self.action()),
            Failure::Annotation(fault) if fault.is_unknown() => {
                (fault, None, if self.fails_open() { Action::Audit } else { self.action() })
            }
            // An error in an audit annotation denies the request whatever the binding's `validationActions` are.
            Failure::Annotation(fault) => (fault, None, Action::Deny),
        };
        if fault.is_unknown() {
            return self.undecided(action, fault.not_evaluated(self.actor()), notes).map(|()| None);
        }
        let finding = self.binding.broken(&fault, field);
        if self.fails_open() {
            notes.add(self.binding.skipped(finding));
            return Ok(None);
        }
        Ok(Some(Objection { action, message: fault.message, reason: "Invalid".into(), finding }))
    }

    fn let_pass(&self, Objection { action, message, finding, .. }: Objection, notes: &mut Notes) {
        if action == Action::Audit {
            let message = format!("{}; this is only audited", finding.message);
            return notes.add(Finding { severity: Severity::Note, message, ..finding });
        }
        notes.warn(warning(self.actor(), self.binding.object.name(), &message));
        notes.add(Finding { severity: Severity::Warning, ..finding });
    }
}

impl Stage for Validating {
    fn actor(&self) -> &str {
        self.binding.policy().name()
    }

    fn applies(&self, request: &Request, object: &Value, notes: &mut Notes) -> Outcome<bool> {
        Ok(self.binding.selects(request, object, notes))
    }

    fn may_see_updates(&self) -> bool {
        self.binding.may_see_updates()
    }

    fn fails_open(&self) -> bool {
        self.binding.fails_open()
    }
}

impl Validator for Validating {
    fn validate(&self, request: &Request, object: &Value, notes: &mut Notes) -> Outcome {
        let wording =
            |binding: Option<&str>, why: &str| denial(request, object, (self.actor(), binding), why, "Invalid");
        let found = self.binding.params(request, &wording);
        found.iter().flatten().for_each(|params| super::params::note_secret(params, notes));
        let (params, version) = match found.and_then(|params| Ok((params, self.binding.other_version(request)?))) {
            Err(Stop::Unknown(gap)) => {
                self.undecided(self.action(), *gap, notes)?;
                self.binding.assume_params(request, notes);
                return Ok(());
            }
            other => other?,
        };
        let mut inputs = Inputs::new(request, object, self.rules.expressions(), notes);
        if version.is_some() {
            inputs = inputs.in_version(request, version.as_ref());
        }
        let mut failures = Vec::new();
        for params in &params {
            if !params.is_null() {
                inputs = inputs.with_params(params);
            }
            for failure in self.rules.evaluate(&inputs) {
                failures.push((params, failure));
            }
        }
        if failures.is_empty() {
            return Ok(());
        }
        let (mut denials, mut gap) = (Vec::new(), Ok(()));
        for (params, failure) in failures {
            notes.read(Reading::made(&[self.binding.policy(), params], request, object, failure.computed()));
            match self.weigh(failure, notes) {
                Ok(Some(objection)) if objection.action == Action::Deny => denials.push(objection),
                Ok(Some(objection)) => self.let_pass(objection, notes),
                Ok(None) => {}
                Err(unknown) => gap = gap.and(Err(unknown)),
            }
        }
        let Some(first) = denials.first() else { return gap };
        let status =
            denial(request, object, (self.actor(), Some(self.binding.object.name())), &first.message, &first.reason);
        Err(Stop::refused(status, denials.into_iter().map(|denial| denial.finding)))
    }
}
