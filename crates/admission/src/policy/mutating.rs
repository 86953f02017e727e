//! One binding of a MutatingAdmissionPolicy (`dispatchInvocations`,
//! apiserver/admission/plugin/policy/mutating/dispatcher.go).

use std::sync::Arc;

use podfate_cel::Type;
use podfate_cluster::{Cluster, Defect};
use podfate_data::go::Quoted;
use podfate_data::{Cause, Pointer, Status, Value};

use super::binding::Binding;
use super::patches::{Failed, patched};
use super::{Conditions, Expression, Fault, Inputs, Scope};
use crate::stage::{Mutator, Notes, Outcome, Reading, Request, Stage, Stop};

/// A mutating policy's expressions.
pub struct Mutations {
    scope: Scope,
    conditions: Conditions,
    patches: Vec<Expression>,
}

impl Mutations {
    pub(super) fn new(cluster: &Cluster, policy: &Value) -> Result<Mutations, Defect> {
        let scope = Scope::of_policy(cluster, policy, policy["spec"].has("paramKind"));
        let conditions = Conditions::new(&scope, &"/spec/matchConditions".into())?;
        Mutations::in_scope(&scope.with_variables(&"/spec/variables".into())?, conditions)
    }

    /// Compiles the `spec.mutations` of the scope's owner.
    pub fn in_scope(scope: &Scope, conditions: Conditions) -> Result<Mutations, Defect> {
        let scope = scope.changed(|env| env.with_patch_types());
        let compile = |(path, mutation): (Pointer, &Value)| {
            let (field, result) = match mutation["patchType"].str() {
                "JSONPatch" => ("jsonPatch", Type::list(Type::json_patch())),
                _ => ("applyConfiguration", Type::open_object("Object")),
            };
            scope.compile(path.key(field).key("expression"), &[result])
        };
        let patches = scope.items(&"/spec/mutations".into()).map(compile).collect::<Result<_, _>>()?;
        Ok(Mutations { scope, conditions, patches })
    }

    /// Every expression, for [`Inputs::new`].
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> + Clone {
        self.conditions.expressions.iter().chain(&self.patches)
    }

    /// The object after all mutations, with no defaults between them; none if the conditions do not hold.
    pub fn apply(&self, request: &Request, mut inputs: Inputs) -> Result<Option<Value>, Fault> {
        if !self.conditions.hold(&inputs)? {
            return Ok(None);
        }
        for patch in &self.patches {
            let object = patched(patch, &self.scope, request, &inputs);
            inputs = inputs.with_object(object.map_err(|(Failed::Fault(fault, _) | Failed::Fatal(fault))| fault)?);
        }
        Ok(Some(inputs.object))
    }
}

#[derive(Clone)]
pub(super) struct Mutating {
    pub(super) binding: Arc<Binding>,
    pub(super) rules: Arc<Mutations>,
    /// The one parameter that it takes, in place of all the binding's.
    pub(super) only: Option<Value>,
}

impl Mutating {
    fn refusal(&self, binding: Option<&str>, why: &str, reason: &str) -> Status {
        let message = match binding {
            Some(binding) => format!("policy '{}' with binding '{binding}' denied request: {why}", self.actor()),
            None => format!("policy {} denied request: {why}", Quoted(self.actor())),
        };
        Status {
            causes: vec![Cause { message: message.clone(), ..Cause::default() }],
            ..Status::new(403, reason, message)
        }
    }

    fn params(&self, request: &Request) -> Outcome<Vec<Value>> {
        match &self.only {
            Some(params) => Ok(vec![params.clone()]),
            None => self.binding.params(request, &|binding, why| self.refusal(binding, why, "Forbidden")),
        }
    }

    /// Applies the failure policy here, so that under `Ignore` the policy's other mutations still run.
    fn excuse(&self, failed: Failed, notes: &mut Notes) -> Outcome {
        let (fault, field) = match failed {
            Failed::Fatal(fault) => {
                return Err(Stop::refused(Status::internal(&fault.message), [self.binding.broken(&fault, None)]));
            }
            Failed::Fault(fault, _) if fault.is_unknown() => return Err(fault.into_unknown(self.actor())),
            Failed::Fault(fault, field) => (fault, field),
        };
        let finding = self.binding.broken(&fault, field);
        if !self.fails_open() {
            let status = self.refusal(Some(self.binding.object.name()), &fault.message, "Invalid");
            return Err(Stop::refused(status, [finding]));
        }
        notes.add(self.binding.skipped(finding));
        Ok(())
    }
}

impl Stage for Mutating {
    fn actor(&self) -> &str {
        self.binding.policy().name()
    }

    /// A policy is reinvoked only if its match conditions held in the first pass. `mutate` reports their errors.
    fn applies(&self, request: &Request, object: &Value, notes: &mut Notes) -> Outcome<bool> {
        let conditions = &self.rules.conditions;
        if !self.reinvoked() || conditions.expressions.is_empty() {
            return Ok(true);
        }
        let inputs = Inputs::new(request, object, conditions.expressions.iter(), notes);
        let may_hold = |params: &Value| conditions.hold(&inputs.clone().with_params(params)).unwrap_or(true);
        Ok(self.params(request).map_or(true, |params| params.iter().any(may_hold)))
    }

    fn fails_open(&self) -> bool {
        self.binding.fails_open()
    }
}

impl Mutator for Mutating {
    fn selected(&self, request: &Request, object: &Value, notes: &mut Notes) -> bool {
        self.binding.selects(request, object, notes)
    }

    fn mutate<'r>(&self, request: &'r Request, object: &mut Value, notes: &mut Notes) -> Outcome {
        let Mutations { conditions, patches, .. } = &*self.rules;
        let (given, version) = (object.clone(), self.binding.other_version(request)?);
        for params in self.params(request)? {
            super::params::note_secret(&params, notes);
            let complete = |inputs: Inputs<'r>| inputs.in_version(request, version.as_ref()).with_params(&params);
            let inputs = complete(Inputs::new(request, object, conditions.expressions.iter(), notes));
            if !conditions.hold(&inputs).or_else(|fault| self.excuse(fault.into(), notes).map(|()| false))? {
                continue;
            }
            for patch in patches {
                // Defaults are applied between mutations. The driver applies those after the last one.
                if !object.shares_storage(&given) {
                    podfate_registry::set_defaults(&request.resource.gvk, object, request.cluster.release());
                }
                let inputs = complete(Inputs::new(request, object, std::iter::once(patch), notes));
                let result = patched(patch, &self.rules.scope, request, &inputs);
                let made = match &result {
                    Ok(patched) => patched.clone(),
                    Err(Failed::Fault(fault, _) | Failed::Fatal(fault)) => fault.quotation(),
                };
                notes.read(Reading::made(&[self.binding.policy(), &params], request, object, made));
                match result {
                    Ok(patched) => *object = patched,
                    Err(failed) => self.excuse(failed, notes)?,
                }
            }
        }
        Ok(())
    }

    fn invocations(&self, request: &Request) -> Vec<Box<dyn Mutator>> {
        let taking = |only: Option<Value>| -> Box<dyn Mutator> { Box::new(Mutating { only, ..self.clone() }) };
        match self.params(request) {
            Ok(params) => params.into_iter().map(Some).map(taking).collect(),
            Err(_) => vec![taking(None)],
        }
    }

    fn reinvoked(&self) -> bool {
        self.binding.policy()["spec"]["reinvocationPolicy"] == "IfNeeded"
    }
}
