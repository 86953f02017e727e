//! A MutatingAdmissionPolicy's binding as a stage.

use std::sync::Arc;

use podfate_cel::{Error, Type, Val};
use podfate_data::go::Quoted;
use podfate_data::{Cause, Pointer, Status, Value};

use super::binding::Binding;
use super::layout::Layout;
use super::{Conditions, Expression, Fault, Inputs, Scope, apply};
use crate::cluster::Defect;
use crate::patch::{self, PatchError};
use crate::request::recode;
use crate::stage::{Mutator, Notes, Outcome, Request, Stage, Stop};
use crate::{Cluster, Finding, Id};

/// A mutating policy's expressions.
pub(super) struct Mutations {
    scope: Scope,
    conditions: Conditions,
    patches: Vec<Expression>,
}

impl Mutations {
    pub(super) fn new(cluster: &Cluster, policy: &Value) -> Result<Mutations, Defect> {
        let scope = Scope::of_policy(cluster, policy, policy["spec"].has("paramKind"));
        let conditions = Conditions::new(&scope, &"/spec/matchConditions".into())?;
        let scope = scope.with_variables(&"/spec/variables".into())?.changed(|env| env.with_patch_types());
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
}

pub(super) struct Mutating {
    pub(super) binding: Binding,
    pub(super) rules: Arc<Mutations>,
}

/// Why a mutation changes nothing.
enum Failed {
    /// The failure policy decides. The field is the one that the expression read last.
    Fault(Fault, Option<Pointer>),
    /// The patched object cannot be read, which no failure policy excuses.
    Unreadable(Box<Finding>),
}

impl From<Fault> for Failed {
    fn from(fault: Fault) -> Failed {
        Failed::Fault(fault, None)
    }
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
        self.binding.params(request, &|binding, why| self.refusal(binding, why, "Forbidden"))
    }

    /// Lets a failure pass if the policy ignores it, so that its other mutations still count.
    fn excuse(&self, failed: Failed, notes: &mut Notes) -> Outcome {
        let (fault, field) = match failed {
            Failed::Unreadable(finding) => return Err(Stop::refused(Status::internal(&finding.message), [*finding])),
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

    fn patched(&self, patch: &Expression, request: &Request, inputs: &Inputs) -> Result<Value, Failed> {
        let (mut run, object) = (inputs.run(&self.rules.scope), &inputs.object);
        let value = patch.eval(&mut run).map_err(|fault| {
            let is_ordinary = matches!(fault.error, Error::Runtime(_));
            Failed::Fault(fault, is_ordinary.then(|| run.deciding_field(&patch.program, object)).flatten())
        })?;
        match &value {
            Val::List(operations) => {
                for operation in operations.iter() {
                    let Val::Struct(operation) = operation else { continue };
                    operation.fields.get(&"value".into()).map_or(Ok(()), |value| check_names(patch, &value))?;
                }
                self.apply_operations(patch, request, object, as_json(patch, &value)?.items())
            }
            _ => {
                check_names(patch, &value)?;
                Ok(apply_configuration(patch, request, object, &as_json(patch, &value)?)?)
            }
        }
    }

    fn apply_operations(
        &self,
        patch: &Expression,
        request: &Request,
        object: &Value,
        operations: &[Value],
    ) -> Result<Value, Failed> {
        let patched = match patch::apply(object, operations) {
            Ok(patched) => patched,
            Err(PatchError::TestFailed(_)) => return Ok(object.clone()),
            Err(error) => return Err(patch.fault(format!("JSON Patch: {error}")).into()),
        };
        let why = match podfate_schema::decode(patched, &request.resource.gvk, request.cluster.release()) {
            Ok(decoded) => match decoded.unknown_fields.first() {
                Some(field) => format!("strict decoding error: unknown field {}", Quoted(&field.path)),
                None if decoded.object["kind"] != object["kind"] => "it is of another kind".to_owned(),
                None => return Ok(decoded.object),
            },
            Err(error) => error.message,
        };
        let message = format!("the object cannot be read after the patch of {}: {why}", self.actor());
        Err(Failed::Unreadable(Box::new(Finding::error(Id::AdmissionPolicy, message).placed(patch.place.clone()))))
    }
}

fn as_json(patch: &Expression, value: &Val) -> Result<Value, Fault> {
    value.to_json().map_err(|error| patch.gap(format!("its patch is no plain JSON: {error}")))
}

fn apply_configuration(patch: &Expression, request: &Request, object: &Value, fields: &Value) -> Result<Value, Fault> {
    let kind = &request.resource.gvk;
    let layout = Layout::of(request).ok_or_else(|| patch.gap(format!("podfate has no schema for {}", kind.kind)))?;
    let failed = |why| patch.fault(format!("error applying patch: {why}"));
    let mut merged = apply::merge(object, fields, layout).map_err(failed)?;
    for field in ["apiVersion", "kind"] {
        merged.set(field, &object[field]);
    }
    recode(request, merged).map_err(|error| failed(format!("failed to convert typed object to object: {error}")))
}

/// The name of each `Object.a.b{}` must be the path at which it stands in the outermost one.
fn check_names(patch: &Expression, value: &Val) -> Result<(), Fault> {
    fn collect(value: &Val, expected: &str, faults: &mut Vec<String>) {
        match value {
            Val::Struct(object) => {
                if object.name != expected {
                    let (found, expected) = (Quoted(&object.name), Quoted(expected));
                    let rule = "which matches field name path from root Object type";
                    faults.push(format!("unexpected type name {found}, expected {expected}, {rule}"));
                }
                for (name, field) in object.fields.iter() {
                    collect(&field, &format!("{expected}.{}", name.as_str().unwrap_or_default()), faults);
                }
            }
            Val::List(items) => items.iter().for_each(|item| collect(&item, expected, faults)),
            Val::Map(entries) => entries.iter().for_each(|(_, item)| collect(&item, expected, faults)),
            _ => {}
        }
    }
    let mut faults = Vec::new();
    if let Val::Struct(root) = value {
        collect(value, &root.name, &mut faults);
    }
    if faults.is_empty() { Ok(()) } else { Err(patch.fault(format!("type mismatch: {}", faults.join("\n")))) }
}

impl Stage for Mutating {
    fn actor(&self) -> &str {
        self.binding.policy().name()
    }

    /// A policy whose conditions did not hold in the first pass has no second. `mutate` reports what goes wrong here.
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

    fn mutate(&self, request: &Request, object: &mut Value, notes: &mut Notes) -> Outcome {
        let Mutations { conditions, patches, .. } = &*self.rules;
        let given = object.clone();
        for params in self.params(request)? {
            let inputs = Inputs::new(request, object, conditions.expressions.iter(), notes).with_params(&params);
            if !conditions.hold(&inputs).or_else(|fault| self.excuse(fault.into(), notes).map(|()| false))? {
                continue;
            }
            for patch in patches {
                // The driver applies the defaults after the last one, and books them to the server.
                if !object.shares_storage(&given) {
                    podfate_registry::set_defaults(&request.resource.gvk, object, request.cluster.release());
                }
                let inputs = Inputs::new(request, object, std::iter::once(patch), notes).with_params(&params);
                match self.patched(patch, request, &inputs) {
                    Ok(patched) => *object = patched,
                    Err(failed) => self.excuse(failed, notes)?,
                }
            }
        }
        Ok(())
    }

    fn reinvoked(&self) -> bool {
        self.binding.policy()["spec"]["reinvocationPolicy"] == "IfNeeded"
    }
}
