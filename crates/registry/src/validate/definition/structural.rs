//! A schema must be structural: it gives every field a type, and `anyOf` and its like only constrain values
//! (`ValidateStructural`, k8s.io/apiextensions-apiserver/pkg/apiserver/schema/validation.go).

use podfate_data::{Value, map};

use super::keywords::{EMBEDDED, INT_OR_STRING, PRESERVES, each_branch, is_set, type_must_be};
use crate::field::Field;

/// The keywords that a branch may not have, and the word for their absence.
const NOT_IN_BRANCHES: [(&str, &str); 13] = [
    ("type", "empty"),
    ("additionalProperties", "undefined"),
    ("default", "undefined"),
    ("title", "empty"),
    ("description", "empty"),
    ("nullable", "false"),
    (PRESERVES, "false"),
    (EMBEDDED, "false"),
    (INT_OR_STRING, "false"),
    ("x-kubernetes-list-map-keys", "empty"),
    ("x-kubernetes-list-type", "undefined"),
    ("x-kubernetes-map-type", "undefined"),
    ("x-kubernetes-validations", "empty"),
];

pub fn root(schema: &Field) {
    node(schema, "at the root");
    schema.at("additionalProperties").unwanted("must not be used at the root");
    let kind = schema.at("type");
    kind.invalid_if(!kind.is_empty() && kind.str() != "object", "must be object at the root");
    resource_fields(schema);
    let properties = schema.at("properties");
    let metadata = properties.key("metadata");
    let has_other_fields =
        metadata["properties"].entries().iter().any(|(name, _)| name != "name" && name != "generateName");
    let is_constraint = |key: &str| !matches!(key, "type" | "default" | "properties" | "example" | "externalDocs");
    metadata.forbidden_if(
        has_other_fields || metadata.entries().iter().any(|(key, _)| is_constraint(key) && is_set(&metadata, key)),
        "must not specify anything other than name and generateName, but metadata is implicitly specified",
    );
    each_branch(schema, |branch| is_declared(branch, schema));
}

/// `position` says where the schema lies, for the error about its type.
fn node(schema: &Field, position: &str) {
    if schema["type"] == "array" {
        schema.at("items").needed_or("must be specified");
    }
    schema.with("items", |items| node(items, "for specified array items"));
    let (properties, others) = (schema.at("properties"), schema.at("additionalProperties"));
    for inner in properties.each_entry().map(|(_, inner)| inner).chain(others.as_map().map(|_| others)) {
        node(&inner, "for specified object fields");
    }
    for rival in [PRESERVES, EMBEDDED].map(|key| schema.at(key)) {
        let detail = format_args!("must be false if {INT_OR_STRING} is true");
        rival.invalid_if(rival.is_true() && schema[INT_OR_STRING].is_true(), detail);
    }
    constraints(schema, is_int_or_string(schema), is_int_or_string(&schema["allOf"][0]));
    if schema[EMBEDDED].is_true() {
        type_must_be(schema, "object", &format!("{EMBEDDED} is true"));
        others.unwanted(format_args!("must not be used if {EMBEDDED} is set"));
        resource_fields(schema);
        if properties.is_empty() && !schema[PRESERVES].is_true() {
            properties.required(format_args!("must not be empty if {EMBEDDED} is true without {PRESERVES}"));
        }
    } else if !schema[INT_OR_STRING].is_true() && !schema[PRESERVES].is_true() {
        schema.at("type").needed_or(format_args!("must not be empty {position}"));
    }
}

fn resource_fields(schema: &Field) {
    let properties = schema.at("properties");
    for (name, wanted) in [("kind", "string"), ("apiVersion", "string"), ("metadata", "object")] {
        let field = properties.key(name);
        field.at("type").invalid_if(!field.is_null() && field["type"] != wanted, format_args!("must be {wanted}"));
    }
}

/// The one `anyOf` that may name types.
fn is_int_or_string(schema: &Value) -> bool {
    schema["anyOf"].items() == [map! { "type" => "integer" }, map! { "type" => "string" }]
}

/// The flags exempt the schema's own `anyOf`, and that of its first `allOf`.
fn constraints(schema: &Field, skips_own: bool, skips_first: bool) {
    schema.at("anyOf").each().filter(|_| !skips_own).for_each(|one| branch(&one, false));
    schema.at("allOf").each().enumerate().for_each(|(index, one)| branch(&one, skips_first && index == 0));
    schema.for_each("oneOf", |one| branch(one, false));
    schema.with("not", |one| branch(one, false));
    let pattern = schema.at("pattern");
    if let Some(Err(error @ podfate_re2::Error::Invalid { .. })) = pattern.as_str().map(podfate_re2::translate) {
        pattern.invalid(format_args!("must be a valid regular expression, but isn't: {error}"));
    }
}

fn branch(schema: &Field, skips_any_of: bool) {
    constraints(schema, skips_any_of, false);
    schema.with("items", |items| branch(items, false));
    for (name, inner) in schema.at("properties").each_entry() {
        branch(&inner, false);
        inner.forbidden_if(name == "metadata", "must not be specified in a nested context");
    }
    for (key, absent) in NOT_IN_BRANCHES {
        schema.at(key).forbidden_if(is_set(schema, key), format_args!("must be {absent} to be structural"));
    }
}

/// What a branch of the root constrains must be declared outside of it (`validateStructuralCompleteness`).
fn is_declared(branch: &Field, declared: &Field) {
    if declared.is_null() {
        return declared.required(format_args!("because it is defined in {branch}"));
    }
    each_branch(branch, |inner| is_declared(inner, declared));
    branch.with("items", |items| is_declared(items, &declared.at("items")));
    for (name, inner) in branch.at("properties").each_entry() {
        is_declared(&inner, &declared.at("properties").key(name));
    }
}
