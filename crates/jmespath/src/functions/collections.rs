//! Functions of lists and maps.

use std::cmp::Ordering;

use podfate_data::{Map, Value, map};

use super::text::scalar_text;
use super::{ANY, ARRAY, Call, Found, Function, OBJECT, SCALAR, STRING, Type, failed};
use crate::Error;
use crate::go::float;

const COLLECTION: &[Type] = &[Type::Object, Type::Array];
const REFERENCE: &[Type] = &[Type::Reference];
const SEQUENCE: &[Type] = &[Type::Array, Type::String];
const ORDERED: &[Type] = &[Type::Numbers, Type::Strings];

pub(super) const FUNCTIONS: &[Function] = &[
    ("contains", &[SEQUENCE, ANY], contains),
    ("items", &[COLLECTION, STRING, STRING], items),
    ("keys", &[OBJECT], |call| Ok(call.value(0).entries().iter().map(|(key, _)| key).collect())),
    ("label_match", &[OBJECT, OBJECT], |call| {
        call.work.weigh(call.value(0))?;
        Ok(call.value(0).entries().iter().all(|(key, value)| call.value(1).get(key) == Some(value)).into())
    }),
    ("length", &[&[Type::String, Type::Array, Type::Object]], |call| {
        let value = call.value(0);
        Ok(Value::Int((value.str().chars().count() + value.items().len() + value.entries().len()) as i64))
    }),
    ("lookup", &[COLLECTION, SCALAR], lookup),
    ("map", &[REFERENCE, ARRAY], |call| call.apply(0, call.value(1).items()).map(Value::from)),
    ("max", &[ORDERED], |call| Ok(first(sorted(call, Ordering::reverse)?))),
    ("max_by", &[ARRAY, REFERENCE], |call| Ok(first(sorted(call, Ordering::reverse)?))),
    ("merge", &[OBJECT], |call| {
        Ok(call.arguments.iter().flat_map(|one| one.value.entries().iter().cloned()).collect::<Map>().into())
    }),
    ("min", &[ORDERED], |call| Ok(first(sorted(call, |order| order)?))),
    ("min_by", &[ARRAY, REFERENCE], |call| Ok(first(sorted(call, |order| order)?))),
    ("not_null", &[ANY], |call| {
        Ok(call.arguments.iter().map(|one| &one.value).find(|value| !value.is_null()).cloned().unwrap_or_default())
    }),
    ("object_from_lists", &[ARRAY, ARRAY], |call| {
        let fields = call.value(0).items().iter().enumerate().map(|(index, key)| {
            let key = scalar_text(key).ok_or_else(|| call.error("argument #1 is not of type StringArray"))?;
            Ok((key, &call.value(1)[index]))
        });
        fields.collect::<Result<Map, Error>>().map(Value::from)
    }),
    ("reverse", &[SEQUENCE], |call| match call.value(0) {
        Value::Str(text) => Ok(text.chars().rev().collect::<String>().into()),
        list => Ok(list.items().iter().rev().collect()),
    }),
    ("sort", &[&[Type::Strings, Type::Numbers]], |call| sorted(call, |order| order).map(Value::from)),
    ("sort_by", &[ARRAY, REFERENCE], |call| sorted(call, |order| order).map(Value::from)),
    ("to_array", &[ANY], |call| match call.value(0) {
        list @ Value::List(_) => Ok(list.clone()),
        other => Ok(Value::from_iter([other])),
    }),
    ("type", &[ANY], |call| match call.value(0) {
        Value::Bool(_) => Ok("boolean".into()),
        other => Ok(other.type_name().into()),
    }),
    ("values", &[OBJECT], |call| Ok(call.value(0).entries().iter().map(|(_, value)| value).collect())),
];

fn contains(call: &mut Call) -> Found {
    match (call.value(0), call.value(1)) {
        (Value::Str(text), part) => Ok(part.as_str().is_some_and(|part| text.contains(part)).into()),
        (list, Value::List(_) | Value::Map(_))
            if list.items().iter().any(|item| item.type_name() == call.value(1).type_name()) =>
        {
            Err(call.unknown("crashes Kyverno when it compares lists or maps"))
        }
        (list, wanted) => Ok(list.items().contains(wanted).into()),
    }
}

fn items(call: &mut Call) -> Found {
    let (collection, key_name, value_name) = (call.value(0), call.value(1).text(), call.value(2).text());
    let fields = collection.entries().iter().map(|(key, value)| (Value::from(key), value));
    let pairs = fields.chain((0..).map(Value::Int).zip(collection.items()));
    Ok(pairs.map(|(key, value)| map! { key_name.clone() => key, value_name.clone() => value }).collect())
}

fn lookup(call: &mut Call) -> Found {
    match (call.value(0), float(call.value(1))) {
        (map @ Value::Map(_), None) => Ok(map[call.str(1)].clone()),
        (Value::Map(_), Some(_)) => Err(call.error("argument #2 is not of type String")),
        (_, None) => Err(call.error("argument #2 is not of type Number")),
        (_, Some(index)) if index.fract() != 0.0 => {
            Err(call.error(format!("argument #2: expected an integer number but got: {index}")))
        }
        (_, Some(index)) if index < 0.0 => Ok(Value::Null),
        (list, Some(index)) => Ok(list[index as usize].clone()),
    }
}

fn first(items: Vec<Value>) -> Value {
    items.into_iter().next().unwrap_or_default()
}

/// The first argument's items in a stable order: their own, or that of the second argument's values.
fn sorted(call: &mut Call, direction: fn(Ordering) -> Ordering) -> Result<Vec<Value>, Error> {
    let items = call.value(0).items();
    if items.len() < 2 {
        return Ok(items.to_vec());
    }
    let keys = if call.arguments.len() > 1 { call.apply(1, items)? } else { items.to_vec() };
    if !["number", "string"].iter().any(|name| keys.iter().all(|key| key.type_name() == *name)) {
        return Err(failed("invalid type, must be number of string"));
    }
    keys.iter().try_for_each(|key| call.work.weigh(key))?;
    let mut pairs: Vec<_> = keys.iter().zip(items).collect();
    let number = |key| float(key).unwrap_or_default();
    pairs.sort_by(|(a, _), (b, _)| direction(number(a).total_cmp(&number(b)).then_with(|| a.str().cmp(b.str()))));
    Ok(pairs.into_iter().map(|(_, item)| item.clone()).collect())
}
