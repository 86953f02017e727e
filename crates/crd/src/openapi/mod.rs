//! Validates a value against the keywords of its OpenAPI schema (`SchemaValidator.Validate`,
//! k8s.io/kube-openapi/pkg/validation/validate/schema.go).

mod alternatives;
pub mod formats;
mod numbers;

use std::collections::HashSet;

use podfate_data::Value;
use podfate_data::go::Quoted;

use crate::node::{Node, Step};
use crate::report::{At, Class, Report};

pub fn check(root: &Node, report: &mut Report) {
    value(root, report);
    let mut seen = HashSet::new();
    report.found.faults.retain(|fault| seen.insert((fault.cause.field.clone(), fault.cause.message.clone())));
}

fn value(node: &Node, report: &mut Report) {
    if node.unchanged && report.served.ratchets() {
        return;
    }
    let fits = of_its_type(node, report);
    report.progress += 1 + usize::from(fits);
    if !node.value.is_null() {
        alternatives::check(node, report);
    }
    match node.value {
        Value::Str(text) => {
            string(node, text, report);
            formats::check(node, text, report);
        }
        Value::Int(_) | Value::Float(_) => numbers::check(node, report),
        Value::List(items) => _ = size(node, items.len(), ["minItems", "maxItems", "items"], report),
        _ => {}
    }
    listed(node, report);
    let sized = node
        .value
        .as_map()
        .is_none_or(|fields| size(node, fields.len(), ["minProperties", "maxProperties", "properties"], report));
    if sized || report.release().since(28) {
        node.each_child(|child| value(child, report));
        members(node, report);
    }
}

fn at(node: &Node) -> At {
    At(node.path.dotted(), node.path.pointer())
}

/// Reports a value that breaks a keyword. `should` is the requirement in the message, and `shown` the quoted value.
fn invalid(node: &Node, class: Class, shown: &Value, should: &str, report: &mut Report) {
    report.fail(at(node), class, Some(shown), &format!("{} in body {should}", node.path.dotted()), should);
}

fn wrong_type(node: &Node, wanted: &str, given: &str, report: &mut Report) {
    let detail = format!("{} in body must be of type {wanted}: {}", node.path.dotted(), Quoted(given));
    let plain = format_args!("must be of type {}, but is {}", wanted.replace(',', " or "), Quoted(given));
    report.fail(at(node), Class::WrongType, Some(&given.into()), &detail, plain);
}

fn of_its_type(node: &Node, report: &mut Report) -> bool {
    let int_or_string = node.schema["x-kubernetes-int-or-string"].is_true();
    let wanted = if int_or_string { "integer,string" } else { node.schema["type"].str() };
    let (given, go_format) = match node.value {
        Value::Bool(_) => ("boolean", ""),
        Value::Int(_) => ("integer", "int64"),
        Value::Float(_) => ("number", "float64"),
        other => (other.type_name(), ""),
    };
    let format = formats::enforced(node.schema, report.release());
    let fits = match given {
        _ if wanted.is_empty() || wanted.split(',').any(|name| name == given) => true,
        "null" => node.schema["nullable"].is_true(),
        "integer" => wanted == "number",
        // Upstream's type check accepts a list where the schema wants a string with a format.
        "array" => format.is_some() && wanted == "string",
        _ => false,
    };
    match format.filter(|_| !matches!(given, "null" | "string" | "array")) {
        _ if fits => {}
        Some(format) => wrong_type(node, format, go_format, report),
        None => wrong_type(node, wanted, given, report),
    }
    fits
}

fn listed(node: &Node, report: &mut Report) {
    let allowed = node.schema["enum"].items();
    if allowed.is_empty() || !node.value.is_null() && allowed.contains(node.value) {
        return;
    }
    let quoted = |one: &Value| Quoted(&one.as_str().map_or_else(|| one.to_string(), String::from)).to_string();
    let list = allowed.iter().map(quoted).collect::<Vec<_>>().join(", ");
    let plain = format_args!("is {}, but must be one of {list}", node.value);
    report.fail(at(node), Class::Unsupported, Some(node.value), &format!("supported values: {list}"), plain);
}

/// Only the first of these errors is reported for a string.
fn string(node: &Node, text: &str, report: &mut Report) {
    let length = || i64::try_from(text.chars().count()).unwrap_or(i64::MAX);
    if let Some(most) = node.schema["maxLength"].as_int().filter(|most| length() > *most) {
        let detail = match report.release().since(32) {
            true => format!("may not be more than {}", counted(most, "bytes", report)),
            false => format!("may not be longer than {most}"),
        };
        report.fail(at(node), Class::TooLong, None, &detail, format_args!("may have at most {most} characters"));
    } else if let Some(least) = node.schema["minLength"].as_int().filter(|least| length() < *least) {
        invalid(node, Class::Invalid, node.value, &format!("should be at least {least} chars long"), report);
    } else if let Value::Str(pattern) = &node.schema["pattern"] {
        match &*report.served.definition.patterns.get(pattern.clone(), || podfate_re2::compile(pattern)) {
            Ok(regex) if regex.is_match(text) => {}
            Ok(_) => invalid(node, Class::Invalid, node.value, &format!("should match '{pattern}'"), report),
            Err(error) => report.cannot_check(node.path.pointer(), error),
        }
    }
}

/// A count with its noun, which from 1.34 is singular for 1.
fn counted(count: i64, plural: &str, report: &Report) -> String {
    let singular = count == 1 && report.release().since(34);
    format!("{count} {}", if singular { plural.trim_end_matches('s') } else { plural })
}

fn size(node: &Node, count: usize, [least, most, things]: [&str; 3], report: &mut Report) -> bool {
    let count = i64::try_from(count).unwrap_or(i64::MAX);
    if let Some(least) = node.schema[least].as_int().filter(|least| count < *least) {
        invalid(node, Class::Invalid, &count.into(), &format!("should have at least {least} {things}"), report);
    } else if let Some(most) = node.schema[most].as_int().filter(|most| count > *most) {
        let detail = format!("must have at most {}", counted(most, "items", report));
        report.fail(at(node), Class::TooMany, Some(&count.into()), &detail, &detail);
    } else {
        return true;
    }
    false
}

fn members(node: &Node, report: &mut Report) {
    let Some(fields) = node.value.as_map() else { return };
    for key in node.schema["required"].strs().filter(|key| fields.get(key).is_none()) {
        let path = node.path.then(Step::Field(key));
        report.fail(At(path.dotted(), path.pointer()), Class::Required, None, "", "is required");
    }
    let closed = node.schema["additionalProperties"].is_false();
    for (key, _) in fields.entries().iter().filter(|(key, _)| closed && !node.schema["properties"].has(key)) {
        let detail = format!("{}.{key} in body is a forbidden property", node.path.dotted());
        report.fail(at(node), Class::Invalid, Some(&key.into()), &detail, format_args!("may not have the field {key}"));
    }
}
