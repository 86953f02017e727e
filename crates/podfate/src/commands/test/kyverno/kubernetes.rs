//! Kubernetes' own admission policies in a Kyverno suite. One without a binding applies wherever it matches.

use podfate_addons::kyverno::cel_policies::Verdict;
use podfate_admission::policy::{Conditions, Failure, Inputs, MatchResources, Mutations, Scope, Validations};
use podfate_admission::stage::{Notes, Request};
use podfate_cluster::{Cluster, Defect};
use podfate_data::{Gvk, Selector, Value};

use super::suite::Suite;

const GROUP: &str = "admissionregistration.k8s.io";

/// A ValidatingAdmissionPolicy or MutatingAdmissionPolicy.
pub(super) struct AdmissionPolicy {
    object: Value,
    constraints: MatchResources,
    /// What each binding matches, and the `params` of each evaluation.
    bindings: Vec<(MatchResources, Vec<Value>)>,
    rules: Rules,
}

enum Rules {
    Validating(Validations),
    Mutating(Mutations),
}

impl AdmissionPolicy {
    /// `None` for an object of another kind.
    pub fn compile(object: &Value, suite: &Suite, cluster: &Cluster) -> Result<Option<AdmissionPolicy>, Defect> {
        let gvk = Gvk::of(object);
        if gvk.group != GROUP || !gvk.kind.ends_with("AdmissionPolicy") {
            return Ok(None);
        }
        let scope = Scope::of_policy(cluster, object, object["spec"].has("paramKind"));
        let conditions = Conditions::new(&scope, &"/spec/matchConditions".into())?;
        let scope = scope.with_variables(&"/spec/variables".into())?;
        let rules = match gvk.kind.as_str() {
            "MutatingAdmissionPolicy" => Rules::Mutating(Mutations::in_scope(&scope, conditions)?),
            _ => Rules::Validating(Validations::new(scope, conditions, &"/spec".into())?),
        };
        let mut bindings = suite.all(GROUP, &format!("{}Binding", gvk.kind));
        bindings.retain(|binding| binding["spec"]["policyName"] == object.name());
        if bindings.is_empty() {
            bindings.push(Value::null());
        }
        let bound = |binding| Ok((MatchResources::new(binding, "matchResources")?, params(object, binding, suite)?));
        Ok(Some(AdmissionPolicy {
            object: object.clone(),
            constraints: MatchResources::new(object, "matchConstraints")?,
            bindings: bindings.into_iter().map(bound).collect::<Result<_, Defect>>()?,
            rules,
        }))
    }

    pub fn object(&self) -> &Value {
        &self.object
    }

    pub fn is_mutating(&self) -> bool {
        matches!(self.rules, Rules::Mutating(_))
    }

    /// The first failure under any binding, or else the object after all of them.
    pub fn evaluate(&self, request: &Request, object: &Value) -> Verdict {
        let mut verdict = Verdict::NotMatched;
        let selects = |resources: &MatchResources| resources.select(request, object, &mut Notes::default());
        let bindings = self.bindings.iter().filter(|(resources, _)| selects(&self.constraints) && selects(resources));
        for params in bindings.flat_map(|(_, params)| params) {
            let passed = if let Verdict::Passed(patched) = &verdict { Some(patched) } else { None };
            match self.apply(request, passed.unwrap_or(object), params) {
                Verdict::Skipped if passed.is_some() => {}
                next @ (Verdict::Passed(_) | Verdict::Skipped) => verdict = next,
                failure => return failure,
            }
        }
        verdict
    }

    fn apply(&self, request: &Request, object: &Value, params: &Value) -> Verdict {
        let notes = &mut Notes::default();
        match &self.rules {
            Rules::Mutating(rules) => {
                let inputs = Inputs::new(request, object, rules.expressions(), notes).with_params(params);
                let patched = rules.apply(request, inputs);
                patched.map_or_else(Verdict::from, |patched| patched.map_or(Verdict::Skipped, Verdict::Passed))
            }
            Rules::Validating(rules) => {
                let inputs = Inputs::new(request, object, rules.expressions(), notes).with_params(params);
                match rules.evaluate(&inputs).into_iter().next() {
                    Some(Failure::Violated { message, field, place, .. }) => Verdict::Failed { message, field, place },
                    Some(Failure::Broken(fault, _) | Failure::Annotation(fault)) => fault.into(),
                    None if rules.applies(&inputs) => Verdict::Passed(object.clone()),
                    None => Verdict::Skipped,
                }
            }
        }
    }
}

/// The objects that a binding's `paramRef` selects; one null if there are none.
fn params(policy: &Value, binding: &Value, suite: &Suite) -> Result<Vec<Value>, Defect> {
    let reference = &binding["spec"]["paramRef"];
    let selector = Selector::from_value(&reference["selector"])
        .map_err(|error| Defect::new(binding, "/spec/paramRef/selector", error.to_string()))?;
    let is_selected = |object: &&Value| {
        !reference.is_null()
            && object["kind"] == policy["spec"]["paramKind"]["kind"]
            && ["", object.name()].contains(&reference["name"].str())
            && ["", object.namespace()].contains(&reference["namespace"].str())
            && selector.matches(object.labels())
    };
    let found: Vec<_> = suite.objects.iter().filter(is_selected).cloned().collect();
    Ok(if found.is_empty() { vec![Value::Null] } else { found })
}
