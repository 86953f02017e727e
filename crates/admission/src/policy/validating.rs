//! A ValidatingAdmissionPolicy's binding as a stage.

use std::sync::Arc;

use podfate_cluster::{Cluster, Defect};
use podfate_data::{Cause, Pointer, Status, Value};
use podfate_finding::{Finding, Id, Severity};

use super::binding::Binding;
use super::{Conditions, Failure, Inputs, Scope, Validations};
use crate::stage::{Notes, Outcome, Request, Stage, Stop, Validator};

pub(super) fn compile(cluster: &Cluster, policy: &Value) -> Result<Validations, Defect> {
    let scope = Scope::of_policy(cluster, policy, policy["spec"].has("paramKind"));
    let conditions = Conditions::new(&scope, &"/spec/matchConditions".into())?;
    Validations::new(scope.with_variables(&"/spec/variables".into())?, conditions, &Pointer::new("/spec"))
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

/// A failure that the failure policy does not hide.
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

    fn refusal(&self, request: &Request, object: &Value, binding: Option<&str>, why: &str, reason: &str) -> Status {
        let binding = binding.map(|name| format!(" with binding '{name}'")).unwrap_or_default();
        let message = format!("ValidatingAdmissionPolicy '{}'{binding} denied request: {why}", self.actor());
        let code = match reason {
            "Forbidden" => 403,
            "Unauthorized" => 401,
            "RequestEntityTooLarge" => 413,
            _ => 422,
        };
        let status = Status { code, reason: reason.into(), ..request.forbidden(object, &message) };
        Status { causes: vec![Cause { message, ..Cause::default() }], ..status }
    }

    /// `Err` is a gap that could hide a refusal.
    fn weigh(&self, failure: Failure, notes: &mut Notes) -> Outcome<Option<Objection>> {
        let (fault, field, action) = match failure {
            Failure::Violated { message, reason, field, place } => {
                let finding = Finding::error(Id::AdmissionPolicy, format!("{}: {message}", self.actor()));
                let finding = finding.at(field.unwrap_or_default(), "").related(place);
                return Ok(Some(Objection { action: self.action(), message, reason: reason.into(), finding }));
            }
            Failure::Broken(fault, field) => (fault, field, self.action()),
            // This refuses the request whatever the binding's actions are.
            Failure::Annotation(fault) => (fault, None, Action::Deny),
        };
        if fault.is_unknown() {
            if action == Action::Deny {
                return Err(fault.into_unknown(self.actor()));
            }
            notes.add(Finding { severity: Severity::Note, ..fault.not_evaluated(self.actor()) });
            return Ok(None);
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
        let (policy, binding) = (self.actor(), self.binding.object.name());
        notes.warn(format!(
            "Validation failed for ValidatingAdmissionPolicy '{policy}' with binding '{binding}': {message}"
        ));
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

    fn fails_open(&self) -> bool {
        self.binding.fails_open()
    }
}

impl Validator for Validating {
    fn validate(&self, request: &Request, object: &Value, notes: &mut Notes) -> Outcome {
        let params =
            self.binding.params(request, &|binding, why| self.refusal(request, object, binding, why, "Invalid"))?;
        let version = self.binding.other_version(request)?;
        let inputs =
            Inputs::new(request, object, self.rules.expressions(), notes).in_version(request, version.as_ref());
        let (mut denials, mut gap) = (Vec::new(), Ok(()));
        for failure in params.iter().flat_map(|params| self.rules.evaluate(&inputs.clone().with_params(params))) {
            match self.weigh(failure, notes) {
                Ok(Some(objection)) if objection.action == Action::Deny => denials.push(objection),
                Ok(Some(objection)) => self.let_pass(objection, notes),
                Ok(None) => {}
                Err(unknown) => gap = gap.and(Err(unknown)),
            }
        }
        let Some(first) = denials.first() else { return gap };
        let status = self.refusal(request, object, Some(self.binding.object.name()), &first.message, &first.reason);
        Err(Stop::refused(status, denials.into_iter().map(|denial| denial.finding)))
    }
}
