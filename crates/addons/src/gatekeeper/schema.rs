//! The schemas by which the API server defaults and checks Gatekeeper's objects.

use podfate_cluster::Defect;
use podfate_crd::Definition;
use podfate_data::{ServerVersion, Value, Version, map};

const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";

pub(super) fn object_of(properties: Value) -> Value {
    map! { "type" => "object", "properties" => properties }
}

pub(super) fn list_of(items: Value) -> Value {
    map! { "type" => "array", "items" => items }
}

pub(super) fn anything() -> Value {
    map! { PRESERVE => true }
}

/// A template's schema, set to preserve unknown fields: in every object if `is_legacy`, else in those with no
/// `properties`.
pub(super) fn opened(schema: &Value, is_legacy: bool) -> Value {
    if schema.as_map().is_none() {
        return anything();
    }
    let mut result = schema.clone();
    for (name, inner) in schema["properties"].entries() {
        result.entry("properties").set(name, opened(inner, is_legacy));
    }
    if schema["type"] == "array" || schema.has("items") {
        result.set("items", opened(&schema["items"], is_legacy));
    } else if schema["additionalProperties"].as_map().is_some() {
        result.set("additionalProperties", opened(&schema["additionalProperties"], is_legacy));
    } else if matches!(schema["type"].str(), "" | "object") && (is_legacy || !schema.has("properties")) {
        result.set(PRESERVE, true);
    }
    result
}

/// `spec`, which is some or all of the spec of `owner`, with its defaults; or its first fault.
pub(super) fn conform(owner: &Value, spec: Value, schema: Value) -> Result<Value, Defect> {
    let root = map! { "openAPIV3Schema" => object_of(map! { "spec" => schema }) };
    let version = map! { "name" => "v1", "served" => true, "schema" => root };
    let definition = Definition::new(map! { "spec" => map! { "versions" => vec![version] } });
    let release = ServerVersion::stock(Version::DEFAULT);
    let Some(served) = definition.served("v1", &release) else { return Ok(spec) };
    let decoded =
        served.decode(map! { "spec" => spec }).map_err(|error| Defect::new(owner, error.pointer, error.explanation))?;
    if let Some(field) = decoded.unknown_fields.into_iter().next() {
        let advice = field.suggestion.map(|suggestion| format!(": {suggestion}")).unwrap_or_default();
        return Err(Defect::new(owner, field.pointer, format!("unknown field {}{advice}", field.path)));
    }
    let mut faults = served.validate(&decoded.object, None, &[]).faults.into_iter();
    let defect = faults.find_map(|fault| Some(Defect::new(owner, fault.pointer, fault.message?)));
    defect.map_or_else(|| Ok(decoded.object["spec"].clone()), Err)
}
