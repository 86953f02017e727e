//! The values of `self` and `oldSelf`: JSON, typed by its schema (`UnstructuredToVal`,
//! k8s.io/apiserver/pkg/cel/common/valuesunstructured.go).

use podfate_cel::{ListType, Val};
use podfate_data::{Text, Value, Version};

use crate::node::{LIST_TYPE, member};
use crate::openapi::formats;
use crate::sizes::escaped;

/// `value` as the input of a rule.
pub fn typed(value: &Value, schema: &Value, server: Version) -> Val {
    part(value, schema, server, true)
}

fn part(value: &Value, schema: &Value, server: Version, is_input: bool) -> Val {
    match value {
        Value::Int(number) if schema["type"] == "number" => Val::Double(*number as f64),
        Value::Str(text) => formatted(text, schema["format"].str()).unwrap_or_else(|| value.into()),
        Value::List(raw) if schema.has("items") => {
            let items: Vec<_> = raw.iter().map(|item| part(item, &schema["items"], server, false)).collect();
            let list_type = match schema[LIST_TYPE].str() {
                "set" if raw.iter().zip(&items).all(is_plain) => ListType::Set { is_input },
                "set" => ListType::OtherSet,
                "map" => keyed(schema, server),
                _ => ListType::Atomic,
            };
            Val::typed_list(items, list_type, server)
        }
        Value::Map(fields) if schema.has("properties") || schema.has("additionalProperties") => {
            let present =
                fields.entries().iter().filter(|(key, field)| !field.is_null() || !schema["properties"].has(key));
            Val::object(present.map(|(key, field)| {
                let inner = member(schema, key).map_or(Value::null(), |(inner, _)| inner);
                (key.clone(), part(field, inner, server, false))
            }))
        }
        _ => value.into(),
    }
}

/// Whether an item is a scalar that its schema leaves as it is.
fn is_plain(item: (&Value, &Val)) -> bool {
    matches!(
        item,
        (Value::Str(_), Val::Str(_))
            | (Value::Int(_), Val::Int(_))
            | (Value::Float(_), Val::Double(_))
            | (Value::Bool(_), Val::Bool(_))
    )
}

/// A server looks for a key under its escaped name, and so never finds one such as `namespace`. From 1.37 `+` does.
fn keyed(schema: &Value, server: Version) -> ListType {
    let keys = schema["x-kubernetes-list-map-keys"].strs();
    let compared: Vec<Text> = keys.clone().filter(|key| escaped(key) == *key).map(Text::from).collect();
    let merged = if server < Version(37) { compared.clone() } else { keys.map(Text::from).collect() };
    ListType::Keyed { compared, merged }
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
