//! Match conditions (`Match`, apiserver/admission/plugin/webhook/matchconditions/matcher.go).

use podfate_cel::{CONDITIONS_BUDGET, Type};
use podfate_cluster::Defect;
use podfate_data::{Pointer, Value, go};
use podfate_finding::{Finding, Id};

use super::{Expression, Fault, Inputs, Scope};
use crate::stage::{Notes, Outcome, Request, Stop};

/// A list of `matchConditions`.
pub struct Conditions {
    scope: Scope,
    pub(super) expressions: Vec<Expression>,
}

impl Conditions {
    /// The conditions at `path` in the scope's owner; there need be none.
    pub fn new(scope: &Scope, path: &Pointer) -> Result<Conditions, Defect> {
        let expressions = scope.items(path).map(|(path, _)| scope.compile(path.key("expression"), &[Type::Bool]));
        Ok(Conditions { scope: scope.clone(), expressions: expressions.collect::<Result<_, _>>()? })
    }

    /// Every expression, for [`Inputs::new`].
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> + Clone {
        self.expressions.iter()
    }

    /// Whether all are true. A false one wins over the errors of others, so an unknown one is reported before those.
    pub fn hold(&self, inputs: &Inputs) -> Result<bool, Fault> {
        if self.expressions.is_empty() {
            return Ok(true);
        }
        let inputs = inputs.for_conditions();
        let mut run = inputs.run(&self.scope).with_budget(CONDITIONS_BUDGET);
        let (mut all_true, mut faults) = (true, Vec::new());
        for expression in &self.expressions {
            match expression.eval(&mut run) {
                Ok(value) => all_true &= value.is_true(),
                Err(fault) if run.may_be_spent() => return Err(fault),
                Err(fault) => faults.push(fault),
            }
        }
        match faults.iter().find(|fault| fault.is_unknown()).or(faults.first()) {
            Some(first) if all_true => {
                Err(Fault { message: go::aggregate(faults.iter().map(|fault| &fault.message)), ..first.clone() })
            }
            _ => Ok(all_true),
        }
    }

    /// Whether the webhook is called. A condition that errs is a malfunction, unless another is false.
    pub fn admit_webhook(&self, request: &Request, object: &Value, notes: &mut Notes) -> Outcome<bool> {
        if self.expressions.is_empty() {
            return Ok(true);
        }
        self.hold(&Inputs::new(request, object, self.expressions.iter(), notes)).map_err(|fault| {
            if fault.is_unknown() {
                return fault.into_unknown("a webhook's match condition");
            }
            let why = format!("a match condition of the webhook fails: {}", fault.error);
            let help = "Make the condition hold up on every object, with has() or optional fields.";
            let closed = Finding::error(Id::AdmissionPolicy, &why).placed(*fault.place.clone()).help(help);
            let open = Finding::warning(Id::WebhookFailedOpen, format!("{why}; the webhook was skipped"));
            Stop::malfunction(request.forbidden(object, &fault.message), closed, open.placed(*fault.place).help(help))
        })
    }
}
