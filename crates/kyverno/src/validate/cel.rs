//! `validate.cel`, which runs as a ValidatingAdmissionPolicy would (pkg/engine/handlers/validation/validate_cel.go).

use std::sync::LazyLock;

use podfate_admission::policy::{Conditions, Expression, Failure, Fault, Inputs, Scope, Validations};
use podfate_admission::stage::{Notes, Reading};
use podfate_cluster::{Builder, Cluster, Defect, Settings};
use podfate_data::{Gvk, Pointer, Selector, Value, map};

use crate::halt::{Evaluated, Halt};
use crate::request::Request;
use crate::response::{Cause, Outcome, Status};

/// Kyverno brings its own CEL libraries, whatever the cluster's version.
static LIBRARIES: LazyLock<Cluster> = LazyLock::new(|| Builder::new(Settings::default(), &[]).build());

/// The match conditions of a whole policy.
pub(crate) struct CelConditions {
    conditions: Conditions,
}

pub(super) struct Cel {
    preconditions: Conditions,
    validations: Validations,
    rule: Value,
    param_kind: Value,
    param_ref: Value,
}

/// A stand-in for `policy` that holds each of `parts` under the name that a ValidatingAdmissionPolicy has for it.
fn owner(policy: &Value, parts: &[(&str, &Value)]) -> Value {
    let mut owner = policy.clone();
    parts.iter().for_each(|(name, part)| owner.set(name, *part));
    owner
}

/// `defect` at the place where the author wrote the part.
fn relocated(mut defect: Defect, places: &[(&str, Pointer)]) -> Defect {
    for (name, place) in places {
        if let Some(rest) = defect.path.as_str().strip_prefix(&format!("/{name}")) {
            defect.path = place.clone().join(&rest.into());
            break;
        }
    }
    Defect {
        message: defect.message.replace("the server would refuse this expression", "this expression does not compile"),
        ..defect
    }
}

fn inputs<'a, 'e>(request: &'a Request, expressions: impl Iterator<Item = &'e Expression> + Clone) -> Inputs<'a> {
    if let Some(admission) = request.surroundings.admission() {
        let mut notes = Notes::default();
        let inputs = Inputs::new(admission, &request.object, expressions, &mut notes);
        request.surroundings.keep(notes);
        return inputs;
    }
    let (subject, gvk) = (request.subject(), &request.gvk);
    let attributes = map! {
        "dryRun" => false,
        "kind" => map! { "group" => &gvk.group, "kind" => &gvk.kind, "version" => &gvk.version },
        "name" => subject.name(),
        "namespace" => subject.namespace(),
        "operation" => &request.operation,
        "userInfo" => request.requester.as_ref().map_or_else(|| map! {}, |requester| requester.user.clone()),
    };
    let mut namespace = request.surroundings.namespace();
    if !subject.namespace().is_empty() {
        namespace.entry("metadata").set("name", subject.namespace());
    }
    Inputs::plain(&request.object, &request.old, &attributes, &namespace, false)
}

/// Kyverno runs the expressions with `failurePolicy: Fail`, so an error in one breaks the rule.
fn failed(fault: Fault, field: Option<Pointer>) -> Evaluated<Outcome> {
    if fault.is_unknown() {
        return Err(Halt::Unknown(fault.message));
    }
    Ok(Outcome::fail(fault.message, field.map(Cause::at)))
}

impl CelConditions {
    pub fn new(policy: &Value, path: &Pointer, written: &Value) -> Result<CelConditions, Defect> {
        let scope = Scope::of_policy(&LIBRARIES, &owner(policy, &[("conditions", written)]), false);
        let conditions = Conditions::new(&scope, &"/conditions".into());
        Ok(CelConditions {
            conditions: conditions.map_err(|defect| relocated(defect, &[("conditions", path.clone())]))?,
        })
    }

    /// Whether the policy runs. It does not if a condition errs (`checkMatchConditions`, pkg/engine/internal/match.go).
    pub fn admit(&self, request: &Request) -> Evaluated<bool> {
        match self.conditions.hold(&inputs(request, self.conditions.expressions())) {
            Err(fault) if fault.is_unknown() => Err(Halt::Unknown(fault.message)),
            result => Ok(result.unwrap_or(false)),
        }
    }
}

impl Cel {
    pub fn new(policy: &Value, path: &Pointer, rule: &Value) -> Result<Cel, Defect> {
        let written = &rule["validate"]["cel"];
        let mut expressions = written["expressions"].clone();
        for expression in expressions.items_mut().iter_mut().filter(|expression| expression["message"].is_empty()) {
            expression.set("message", &rule["validate"]["message"]);
        }
        let parts = [
            ("validations", &expressions),
            ("variables", &written["variables"]),
            ("conditions", &rule["celPreconditions"]),
        ];
        let has_params = written.has("paramKind") && written.has("paramRef");
        let compile = || {
            let scope = Scope::of_policy(&LIBRARIES, &owner(policy, &parts), has_params)
                .with_variables(&"/variables".into())?;
            let (preconditions, none) =
                (Conditions::new(&scope, &"/conditions".into())?, Conditions::new(&scope, &"/none".into())?);
            Ok((preconditions, Validations::new(scope, none, &Pointer::default())?))
        };
        let at = |rest: &str| path.clone().join(&rest.into());
        let places = [
            ("validations", at("/validate/cel/expressions")),
            ("variables", at("/validate/cel/variables")),
            ("conditions", at("/celPreconditions")),
        ];
        let (preconditions, validations) = compile().map_err(|defect| relocated(defect, &places))?;
        let param_kind = if has_params { written["paramKind"].clone() } else { Value::Null };
        Ok(Cel { preconditions, validations, rule: rule.clone(), param_kind, param_ref: written["paramRef"].clone() })
    }

    pub fn judge(&self, rule: &str, request: &Request) -> Evaluated<Outcome> {
        let shared = inputs(request, self.validations.expressions().chain(self.preconditions.expressions()));
        for params in self.params(request).map_err(|halt| halt.within("error in parameterized resource"))? {
            let inputs = shared.clone().with_params(&params);
            match self.preconditions.hold(&inputs) {
                Ok(true) => {}
                Ok(false) => return Ok(Outcome::new(Status::Skip, "cel preconditions not met")),
                Err(fault) => return failed(fault, None),
            }
            let failure = self.validations.evaluate(&inputs).into_iter().next();
            if let Some(failure) = &failure {
                let (rules, objects) = (vec![self.rule.clone(), params], vec![request.subject().clone()]);
                request.surroundings.read(Reading::Made { rules, objects, result: failure.computed() });
            }
            match failure {
                Some(Failure::Violated { message, field, .. }) => {
                    return Ok(Outcome::fail(message, field.map(Cause::at)));
                }
                Some(Failure::Broken(fault, field)) => return failed(fault, field),
                Some(Failure::Annotation(_)) | None => {}
            }
        }
        Ok(Outcome::new(Status::Pass, format!("Validation rule '{rule}' passed.")))
    }

    /// Each value of `params` that the expressions run with.
    fn params(&self, request: &Request) -> Evaluated<Vec<Value>> {
        if self.param_kind.is_null() {
            return Ok(vec![Value::Null]);
        }
        let reference = &self.param_ref;
        let namespace =
            reference["namespace"].as_str().filter(|own| !own.is_empty()).unwrap_or(request.subject().namespace());
        let kind = Gvk::of(&self.param_kind).group_kind();
        let mut found =
            request.surroundings.objects(&kind, namespace, reference["name"].str()).map_err(Halt::Unknown)?;
        let selector = Selector::from_value(&reference["selector"]).map_err(|error| Halt::Error(error.to_string()))?;
        found.retain(|params| selector.matches(params.labels()));
        match reference["name"].as_str() {
            Some(name) if found.is_empty() => Err(Halt::Error(format!("{} \"{name}\" not found", kind.kind))),
            _ if found.is_empty() && reference["parameterNotFoundAction"] == "Deny" => {
                Err(Halt::Error("no params found".into()))
            }
            _ => Ok(found),
        }
    }
}
