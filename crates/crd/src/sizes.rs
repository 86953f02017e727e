//! How large a schema lets values be, for the estimate of a rule's cost (`SchemaDeclType`,
//! k8s.io/apiserver/pkg/cel/common/schemas.go). What has no bound may fill a whole request.

use podfate_cel::RESERVED;
use podfate_data::{ServerVersion, Value, map};

use crate::node::EMBEDDED;

const REQUEST: u64 = 3 << 20;
/// A request, less a pair of brackets or quotes.
const ROOM: u64 = REQUEST - 2;

fn bound(schema: &Value, key: &str) -> Option<u64> {
    schema[key].as_int().map(|most| most.max(0).unsigned_abs())
}

fn is_int_or_string(schema: &Value) -> bool {
    schema["x-kubernetes-int-or-string"].is_true()
}

/// The schema of a list's items or a map's values.
fn members(schema: &Value) -> Option<&Value> {
    ["items", "additionalProperties"].into_iter().map(|key| &schema[key]).find(|inner| inner.as_map().is_some())
}

/// Whether rules can see values of this schema.
pub fn has_type(schema: &Value) -> bool {
    is_int_or_string(schema) || !schema["type"].is_empty() && members(schema).is_none_or(has_type)
}

/// A resource's schema as rules see it. Unless it declares the kind, the version and both names, it loses what it says
/// of them (`WithTypeAndObjectMeta`, k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model/schemas.go).
pub fn as_resource(schema: &Value, release: &ServerVersion) -> Value {
    let (fields, mut seen) = (&schema["properties"], schema.clone());
    let names = &fields["metadata"]["properties"];
    let declared = [&fields["apiVersion"], &fields["kind"], &names["name"], &names["generateName"]];
    if declared.iter().all(|field| field["type"] == "string") {
        return seen;
    }
    let text = map! { "type" => "string" };
    let name = |key: &str, most: i64| {
        let most = names[key]["maxLength"].as_int().map_or(most, |own| own.min(most));
        if release.since(37) {
            map! { "type" => "string", "maxLength" => most }
        } else {
            text.clone()
        }
    };
    let names = map! { "name" => name("name", 253), "generateName" => name("generateName", 252) };
    let fields = seen.entry("properties");
    fields.set("metadata", map! { "type" => "object", "properties" => names });
    fields.set("apiVersion", &text);
    fields.set("kind", &text);
    seen
}

/// The schema of something within a resource, as rules see it.
pub fn as_part(schema: &Value, release: &ServerVersion) -> Value {
    if schema[EMBEDDED].is_true() { as_resource(schema, release) } else { schema.clone() }
}

/// How many values of each of its inner schemas one value holds, if that is bounded.
pub fn most_within(schema: &Value) -> Option<u64> {
    match schema["type"].str() {
        "array" => bound(schema, "maxItems"),
        "object" if schema.has("additionalProperties") => bound(schema, "maxProperties"),
        _ => Some(1),
    }
}

/// How many values of this schema fit a request.
pub fn most_in_request(schema: &Value) -> u64 {
    REQUEST / (fewest_bytes(schema) + 1)
}

/// The length of the shortest value in JSON.
fn fewest_bytes(schema: &Value) -> u64 {
    match (schema["type"].str(), schema["format"].str()) {
        ("integer" | "number" | "", _) => 1,
        ("boolean", _) => 4,
        ("string", "duration") => 3,
        ("string", "date") => 12,
        ("string", "date-time") => 21,
        _ => {
            let is_needed = |name: &str, field: &Value| {
                schema["required"].strs().any(|required| required == name) && !field.has("default") && has_type(field)
            };
            let needed = schema["properties"].entries().iter().filter(|(name, field)| is_needed(name, field));
            2 + needed.map(|(name, field)| name.len() as u64 + 4 + fewest_bytes(field)).sum::<u64>()
        }
    }
}

/// The name by which rules select a field.
pub fn escaped(name: &str) -> String {
    if RESERVED.contains(&name) || matches!(name, "in" | "true" | "false" | "null") {
        return format!("__{name}__");
    }
    name.replace("__", "__underscores__").replace('.', "__dot__").replace('-', "__dash__").replace('/', "__slash__")
}

/// The greatest size of what lies at these steps from a value of `schema`. A map's keys count as empty.
pub fn greatest(schema: &Value, steps: &[&str], release: &ServerVersion) -> Option<u64> {
    let inner = match steps {
        [] => return Some(own_size(schema, release)),
        ["@keys"] => return members(schema).filter(|_| schema["type"] == "object").map(|_| 0),
        ["@items", ..] => members(schema)?,
        [field, ..] => &schema["properties"].entries().iter().find(|(name, _)| escaped(name) == *field)?.1,
    };
    greatest(&as_part(inner, release), steps.get(1..)?, release)
}

fn own_size(schema: &Value, release: &ServerVersion) -> u64 {
    // A character may take four bytes.
    let text = bound(schema, "maxLength").map(|most| most.saturating_mul(4));
    let choices = schema["enum"].strs().map(|choice| choice.len() as u64).max().filter(|_| release.since(29));
    match (schema["type"].str(), schema["format"].str(), members(schema)) {
        _ if is_int_or_string(schema) => text.filter(|_| release.since(34)).unwrap_or(ROOM),
        ("array", _, Some(item)) => most_within(schema).unwrap_or_else(|| ROOM / (fewest_bytes(item) + 1)),
        ("object", _, Some(value)) => most_within(schema).unwrap_or_else(|| ROOM / (fewest_bytes(value) + 6)),
        ("string", "byte", _) => bound(schema, "maxLength").unwrap_or(ROOM),
        ("string", "duration" | "date-time", _) => 32,
        ("string", "date", _) => 12,
        ("string", ..) => text.or(choices).unwrap_or(ROOM),
        _ => 0,
    }
}
