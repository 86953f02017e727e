//! The values of `self` and `oldSelf`: JSON, typed by its schema (`UnstructuredToVal`,
//! k8s.io/apiserver/pkg/cel/common/valuesunstructured.go).

use podfate_cel::Val;
use podfate_data::Value;

use crate::node::{Twins, member};
use crate::openapi::formats;

/// Lists of type `set` and `map` are equal in any order, so their items are put in the order that they have in `like`.
pub fn typed(value: &Value, schema: &Value, like: &Value) -> Val {
    match value {
        Value::Int(number) if schema["type"] == "number" => Val::Double(*number as f64),
        Value::Str(text) => formatted(text, schema["format"].str()).unwrap_or_else(|| value.into()),
        Value::List(items) if schema.has("items") => {
            let twins = Twins::among(like.items(), schema);
            let mut placed: Vec<_> = items.iter().map(|item| (twins.position(item), item)).collect();
            if placed.iter().all(|(position, _)| position.is_some()) {
                placed.sort_by_key(|(position, _)| *position);
            }
            let each = placed.into_iter().enumerate();
            Val::list(each.map(|(index, (twin, item))| typed(item, &schema["items"], &like[twin.unwrap_or(index)])))
        }
        Value::Map(fields) if schema.has("properties") || schema.has("additionalProperties") => {
            let present =
                fields.entries().iter().filter(|(key, field)| !field.is_null() || !schema["properties"].has(key));
            Val::object(present.map(|(key, field)| {
                let inner = member(schema, key).map_or(Value::null(), |(inner, _)| inner);
                (key.clone(), typed(field, inner, &like[key.as_str()]))
            }))
        }
        _ => value.into(),
    }
}

fn formatted(text: &str, format: &str) -> Option<Val> {
    let parsed = match format {
        "byte" => formats::bytes(text).map(|bytes| Val::Bytes(bytes.into())),
        "date" => formats::date(text),
        "date-time" => formats::date_time(text),
        "duration" => formats::duration(text),
        _ => return None,
    };
    Some(parsed.unwrap_or_else(|| Val::Unknown(format!("a value is no valid {format}").into())))
}
