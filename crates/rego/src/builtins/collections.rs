//! Membership, order, set operators, and the deprecated builtins of Rego v0 (OPA's v1/topdown/aggregates.go,
//! sets.go and casts.go).

use std::cmp::Ordering;
use std::collections::BTreeSet;

use regorus::Value;

use super::{Arguments, Failure, MAX_ITEMS, Outcome, Own, array, within};
use crate::document::{check_size, of_number};
use crate::order::{self, Ordered};

pub(super) const BUILTINS: &[Own] = &[
    ("__in", 2, is_member),
    ("__at", 3, is_member_at),
    ("__collection", 1, |a| unchanged_if(a, matches!(a.get(0), Value::Array(_) | Value::Set(_) | Value::Object(_)))),
    ("__looped", 1, |a| in_order(a, false)),
    ("__walked", 1, |a| in_order(a, true)),
    ("__key", 1, |a| plain_key(a.get(0)).cloned()),
    ("__is_key", 1, |a| plain_key(a.get(0)).map(|_| true.into())),
    ("__fits", 2, |a| Ok(fits(a.get(0), a.get(1)).into())),
    ("__or", 2, union),
    ("__and", 2, intersection),
    ("or", 2, union),
    ("and", 2, intersection),
    ("set_diff", 2, difference),
    ("equal", 2, |a| Ok((a.get(0) == a.get(1)).into())),
    ("neq", 2, |a| Ok((a.get(0) != a.get(1)).into())),
    ("__lt", 2, |a| compare(a, Ordering::is_lt)),
    ("__lte", 2, |a| compare(a, Ordering::is_le)),
    ("__gt", 2, |a| compare(a, Ordering::is_gt)),
    ("__gte", 2, |a| compare(a, Ordering::is_ge)),
    ("lt", 2, |a| compare(a, Ordering::is_lt)),
    ("lte", 2, |a| compare(a, Ordering::is_le)),
    ("gt", 2, |a| compare(a, Ordering::is_gt)),
    ("gte", 2, |a| compare(a, Ordering::is_ge)),
    ("sort", 1, |a| Ok(array(sorted(a)?.into_iter().cloned()))),
    ("min", 1, min),
    ("max", 1, |a| sorted(a)?.pop().cloned().ok_or(Failure::Undefined)),
    ("any", 1, |a| Ok(a.members(0)?.into_iter().any(is_true).into())),
    ("all", 1, |a| Ok(a.members(0)?.into_iter().all(is_true).into())),
    ("array.flatten", 1, flatten),
    ("cast_array", 1, cast_array),
    ("cast_set", 1, |a| Ok(a.members(0)?.into_iter().cloned().collect::<BTreeSet<_>>().into())),
    ("cast_boolean", 1, |a| unchanged_if(a, matches!(a.get(0), Value::Bool(_)))),
    ("cast_null", 1, |a| unchanged_if(a, matches!(a.get(0), Value::Null))),
    ("cast_object", 1, |a| unchanged_if(a, matches!(a.get(0), Value::Object(_)))),
    ("cast_string", 1, |a| unchanged_if(a, matches!(a.get(0), Value::String(_)))),
    ("object.get", 3, get),
    ("object.subset", 2, is_subset),
    ("trace", 1, |a| a.str(0).map(|_| true.into())),
];

fn compare(arguments: &Arguments, holds: fn(Ordering) -> bool) -> Outcome {
    let (left, right) = (Ordered::new(arguments.get(0))?, Ordered::new(arguments.get(1))?);
    Ok(holds(left.cmp(&right)).into())
}

/// The members of the first argument.
fn sorted(arguments: &Arguments) -> Result<Vec<&Value>, Failure> {
    let mut members = arguments.members(0)?;
    order::sort(&mut members, arguments.get(0))?;
    Ok(members)
}

/// OPA passes over the `null` in a set that has other members. Of `1` and `1.0` it takes the later.
fn min(arguments: &Arguments) -> Outcome {
    let members = sorted(arguments)?;
    match (arguments.get(0), members.as_slice()) {
        (Value::Set(_), &[Value::Null, least, ..]) | (_, &[least, ..]) => {
            Ok(members.iter().copied().rfind(|member| *member == least).unwrap_or(least).clone())
        }
        _ => Err(Failure::Undefined),
    }
}

fn cast_array(arguments: &Arguments) -> Outcome {
    match arguments.get(0) {
        Value::Array(_) => Ok(arguments.get(0).clone()),
        _ => Ok(array(sorted(arguments)?.into_iter().cloned())),
    }
}

fn is_true(value: &Value) -> bool {
    matches!(value, Value::Bool(true))
}

fn unchanged_if(arguments: &Arguments, has_the_type: bool) -> Outcome {
    if has_the_type { Ok(arguments.get(0).clone()) } else { Err(Failure::Undefined) }
}

/// The argument, if regorus's loops meet its parts in OPA's order.
fn in_order(arguments: &Arguments, is_deep: bool) -> Outcome {
    let value = arguments.get(0);
    if is_deep {
        check_size(value)?;
    }
    match order::is_met_in_order(value, is_deep)? {
        true => Ok(value.clone()),
        false => Err("an array is made by a loop over both sets and objects".into()),
    }
}

/// A number that is written as a float is no index of an array, though it is whole (`Array.Find`, v1/ast/term.go).
fn member<'v>(collection: &'v Value, key: &Value) -> &'v Value {
    let is_no_index = matches!(collection, Value::Array(_)) && matches!(of_number(key), Some(Err(_)));
    if is_no_index { &Value::Undefined } else { &collection[key] }
}

/// `key`, unless regorus would take it for an array's index where [`member`] does not.
fn plain_key(key: &Value) -> Result<&Value, Failure> {
    match of_number(key) {
        Some(Err(float)) if float.fract() == 0.0 && (0.0..1e9).contains(&float) => {
            Err("a float such as 1.0 is used as a key".into())
        }
        _ => Ok(key),
    }
}

fn get(arguments: &Arguments) -> Outcome {
    let (object, path) = (arguments.get(0), arguments.get(1));
    object.as_object()?;
    let keys = if let Value::Array(keys) = path { keys.as_slice() } else { std::slice::from_ref(path) };
    let value = keys.iter().fold(object, member);
    Ok(if matches!(value, Value::Undefined) { arguments.get(2) } else { value }.clone())
}

/// Whether each object in `value` has as many keys as its counterpart in `shape`.
fn fits(value: &Value, shape: &Value) -> bool {
    match (value, shape) {
        (Value::Object(fields), Value::Object(shapes)) => {
            fields.len() == shapes.len() && shapes.iter().all(|(key, shape)| fits(&value[key], shape))
        }
        (Value::Array(items), Value::Array(shapes)) => items.iter().zip(shapes.iter()).all(|(a, b)| fits(a, b)),
        _ => true,
    }
}

fn is_subset(arguments: &Arguments) -> Outcome {
    use Value::{Array, Object, Set};
    match (arguments.get(0), arguments.get(1)) {
        (Object(_), Object(_)) | (Set(_), Set(_)) | (Array(_), Array(_) | Set(_)) => arguments.lent_to("object.subset"),
        _ => Err(Failure::Undefined),
    }
}

fn is_member(arguments: &Arguments) -> Outcome {
    let wanted = arguments.get(0);
    Ok(Value::Bool(match arguments.get(1) {
        Value::Array(items) => items.contains(wanted),
        Value::Set(items) => items.contains(wanted),
        Value::Object(fields) => fields.values().any(|value| value == wanted),
        _ => false,
    }))
}

fn is_member_at(arguments: &Arguments) -> Outcome {
    let (key, wanted, collection) = (arguments.get(0), arguments.get(1), arguments.get(2));
    Ok((matches!(collection, Value::Array(_) | Value::Object(_)) && member(collection, key) == wanted).into())
}

fn union(arguments: &Arguments) -> Outcome {
    Ok(arguments.get(0).as_set()?.union(arguments.get(1).as_set()?).into())
}

fn intersection(arguments: &Arguments) -> Outcome {
    Ok(arguments.get(0).as_set()?.intersection(arguments.get(1).as_set()?).into())
}

pub(super) fn difference(arguments: &Arguments) -> Outcome {
    Ok(arguments.get(0).as_set()?.difference(arguments.get(1).as_set()?).into())
}

fn flatten(arguments: &Arguments) -> Outcome {
    let mut flat = Vec::new();
    for item in arguments.get(0).as_array()?.iter() {
        match item {
            Value::Array(inner) => flat.extend_from_slice(inner.as_slice()),
            _ => flat.push(item.clone()),
        }
        within(MAX_ITEMS, flat.len(), 1)?;
    }
    Ok(flat.into())
}
