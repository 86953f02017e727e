//! Evaluates a mutation and applies it (`Patch` in json_patch.go and smd.go,
//! apiserver/admission/plugin/policy/mutating/patch).

use podfate_cel::{Error, List, Val};
use podfate_data::go::Quoted;
use podfate_data::{Pointer, Value};

use super::layout::Layout;
use super::{Expression, Fault, Inputs, Scope, apply, validate};
use crate::order::sorted;
use crate::patch::{self, PatchError};
use crate::stage::Request;

/// Why a mutation changes nothing.
pub(super) enum Failed {
    /// The failure policy decides. The field is the one that the expression read last.
    Fault(Fault, Option<Pointer>),
    /// An internal error of kube-apiserver, to which the failure policy does not apply.
    Fatal(Fault),
}

impl From<Fault> for Failed {
    fn from(fault: Fault) -> Failed {
        Failed::Fault(fault, None)
    }
}

/// The object in `inputs` after one mutation.
pub(super) fn patched(patch: &Expression, scope: &Scope, request: &Request, inputs: &Inputs) -> Result<Value, Failed> {
    let (mut run, object) = (inputs.run(scope), &inputs.object);
    let value = patch.eval(&mut run).map_err(|fault| {
        let is_ordinary = matches!(fault.error, Error::Runtime(_));
        Failed::Fault(fault, is_ordinary.then(|| run.deciding_field(&patch.program, object)).flatten())
    })?;
    let result = applied(patch, scope, request, object, &value);
    let is_alike = |other: &Val| {
        applied(patch, scope, request, object, other).ok().map(essence) == result.as_ref().ok().cloned().map(essence)
    };
    run.check_other_orders(&patch.program, is_alike).map_err(|error| patch.gap(error.to_string()))?;
    result
}

/// `object` without what only people read: the order of its lists, and the words of its annotations.
fn essence(mut object: Value) -> Value {
    if !object.annotations().is_empty() {
        object.entry("metadata").entry("annotations").make_map().iter_mut().for_each(|(_, words)| *words = Value::Null);
    }
    sorted(object)
}

/// `object` with the `value` of a mutation's expression.
fn applied(patch: &Expression, scope: &Scope, request: &Request, object: &Value, value: &Val) -> Result<Value, Failed> {
    match value {
        Val::List(operations) => {
            check_values(patch, libraries(scope, request), operations)?;
            let mut operations = as_json(patch, value)?;
            // In a policy, a `test` for null always fails. NaN equals nothing, and so has that effect.
            for test in operations.items_mut().iter_mut().filter(|operation| operation["op"] == "test") {
                if test.get("value").is_some_and(Value::is_null) {
                    test.set("value", f64::NAN);
                }
            }
            apply_operations(patch, scope, request, object, operations.items())
        }
        _ => Ok(apply_configuration(patch, scope, request, object, value)?),
    }
}

/// The minor version of the code that applies the patch.
fn libraries(scope: &Scope, request: &Request) -> u8 {
    scope.product.unwrap_or(request.cluster.release().version).0
}

fn as_json(patch: &Expression, value: &Val) -> Result<Value, Fault> {
    value.to_json().map_err(|error| patch.gap(format!("its patch is no plain JSON: {error}")))
}

fn apply_configuration(
    patch: &Expression,
    scope: &Scope,
    request: &Request,
    object: &Value,
    fields: &Val,
) -> Result<Value, Fault> {
    let gvk = &request.resource.gvk;
    check_names(patch, fields)?;
    let layout = Layout::of(request).ok_or_else(|| patch.gap(format!("podfate has no schema for {}", gvk.kind)))?;
    let json = as_json(patch, fields)?;
    let duplicates = || (libraries(scope, request) < 35).then(|| apply::duplicate(object, layout)).flatten();
    let unusable = || duplicates().map(|why| format!("failed to convert original object to typed object: {why}"));
    if let Some(why) = validate::objection(fields, layout).or_else(unusable) {
        return Err(patch.fault(format!("error applying patch: {why}")));
    }
    let mut merged = apply::merged(object, &json, layout);
    for field in ["apiVersion", "kind"] {
        merged.set(field, &object[field]);
    }
    if scope.product.is_some() {
        return Ok(merged);
    }
    request.recode(merged).map_err(|error| {
        let kind = format!("{}/{}, Kind={}", gvk.group, gvk.version, gvk.kind);
        patch.fault(format!("unable to convert unstructured object to {kind}: {error}"))
    })
}

fn apply_operations(
    patch: &Expression,
    scope: &Scope,
    request: &Request,
    object: &Value,
    operations: &[Value],
) -> Result<Value, Failed> {
    let patched = match patch::apply(object, operations) {
        // A product knows the object only as JSON.
        Ok(patched) if scope.product.is_some() => return Ok(patched),
        Ok(patched) => patched,
        Err(PatchError::TestFailed(_)) => return Ok(object.clone()),
        Err(error) => return Err(patch.fault(format!("JSON Patch: {error}")).into()),
    };
    let why = match podfate_schema::decode(patched, &request.resource.gvk, request.cluster.release()) {
        Ok(decoded) => match decoded.unknown_fields.first() {
            Some(field) => format!("strict decoding error: unknown field {}", Quoted(&field.path)),
            None if decoded.object["kind"] != object["kind"] => "the patched object is of another kind".to_owned(),
            None => return Ok(decoded.object),
        },
        Err(error) => error.message,
    };
    Err(Failed::Fatal(patch.fault(why)))
}

/// Refuses the values of `JSONPatch{}` that servers cannot turn into JSON.
fn check_values(patch: &Expression, libraries: u8, operations: &List) -> Result<(), Failed> {
    for operation in operations.iter() {
        let Val::Struct(operation) = operation else { continue };
        let Some(value) = operation.fields.get(&"value".into()) else { continue };
        check_names(patch, &value)?;
        if let Some(go_type) = unconverted(&value, false) {
            let why = "JSONPath valueExpression evaluated to a type that could not marshal to JSON";
            return Err(patch.fault(format!("{why}: proto: invalid type: {go_type}")).into());
        }
        if libraries < 37 && holds_object(&value) {
            let why =
                "the API server panics on an Object{} inside a list or map of a JSONPatch value; write a plain map";
            return Err(Failed::Fatal(patch.fault(why.into())));
        }
    }
    Ok(())
}

fn members(value: &Val) -> Vec<Val> {
    match value {
        Val::Struct(object) => object.fields.iter().map(|(_, field)| field).collect(),
        Val::Map(entries) if value.is_built() => entries.iter().map(|(_, item)| item).collect(),
        Val::List(items) if value.is_built() => items.iter().collect(),
        _ => Vec::new(),
    }
}

fn holds_object(value: &Val) -> bool {
    value.is_built() && members(value).iter().any(|member| matches!(member, Val::Struct(_)) || holds_object(member))
}

/// The Go type of the first value in an `Object{}` that kube-apiserver fails to convert from CEL to JSON.
fn unconverted(value: &Val, in_object: bool) -> Option<&'static str> {
    let in_object = in_object || matches!(value, Val::Struct(_));
    members(value).iter().find_map(|member| match member {
        _ if !in_object || !validate::is_unconverted(member, value) => unconverted(member, in_object),
        Val::Null => Some("structpb.NullValue"),
        Val::List(_) => Some("[]ref.Val"),
        _ => Some("map[ref.Val]ref.Val"),
    })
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
