//! A template's CEL, for the engine `K8sNativeValidation` (`AddTemplate` and `Query`, pkg/drivers/k8scel/driver.go).

use podfate_admission::policy::{Conditions, Failure, Inputs, Scope, Validations};
use podfate_cluster::{Builder, Defect, Settings};
use podfate_data::{Pointer, Value};

use super::Review;
use super::template::{Code, Message, Silence};

const PREDEFINED: [(&str, &str); 2] = [
    ("anyObject", "object == null ? oldObject : object"),
    ("params", "has(params.spec.parameters) ? params.spec.parameters : null"),
];

pub(super) struct Cel {
    validations: Validations,
    fails_open: bool,
    /// Whether Gatekeeper makes a ValidatingAdmissionPolicy of it.
    pub generates_policy: bool,
}

impl Cel {
    pub fn compile(template: &Value, at: &Pointer) -> Result<Code, Defect> {
        let defect = |why: String| Defect::new(template, at.clone(), why);
        // Gatekeeper brings its own CEL, whatever the version of the cluster.
        let stock = Builder::new(Settings::default(), &[]).build();
        let mut scope = Scope::of_policy(&stock, template, true);
        for (name, source) in PREDEFINED {
            scope.predefine(name, source).map_err(|error| defect(error.summary()))?;
        }
        let scope = scope.with_variables(&at.clone().key("variables"))?;
        // Gatekeeper reads this list under the singular name only.
        let conditions = Conditions::new(&scope, &at.clone().key("matchCondition"))?;
        let source = at.find(template).unwrap_or(Value::null());
        let (fails_open, generates_policy) = (source["failurePolicy"] == "Ignore", !source["generateVAP"].is_false());
        Ok(Code::Cel(Box::new(Cel {
            validations: Validations::new(scope, conditions, at)?,
            fails_open,
            generates_policy,
        })))
    }

    pub fn evaluate(&self, constraint: &Value, review: &Review) -> Result<Vec<Message>, Silence> {
        let request = &review.request;
        let object = if review.operation() == "DELETE" { Value::null() } else { &request["object"] };
        let inputs =
            Inputs::plain(object, &request["oldObject"], request, &request["namespaceObject"], review.is_redacted)
                .foreseen(review.forecast, self.validations.expressions());
        let (mut messages, mut unknown) = (Vec::new(), None);
        for failure in self.validations.evaluate(&inputs.with_params(constraint)) {
            match failure {
                Failure::Violated { message, field, .. } => messages.push((message, field)),
                Failure::Broken(fault, _) if fault.is_unknown() => unknown = unknown.or(Some(fault)),
                Failure::Broken(fault, field) if !self.fails_open => messages.push((fault.message, field)),
                Failure::Broken(..) | Failure::Annotation(_) => {}
            }
        }
        match unknown.filter(|_| messages.is_empty()) {
            Some(fault) => Err(Silence::Unknown(fault.message, *fault.place)),
            None => Ok(messages),
        }
    }
}
