//! The keywords of OpenAPI that a schema may use, and Kubernetes' extensions
//! (`ValidateCustomResourceDefinitionOpenAPISchema`,
//! k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/validation.go).

use std::collections::HashSet;

use podfate_data::Value;

use super::structural;
use crate::error::Tightening;
use crate::field::Field;

pub const EMBEDDED: &str = "x-kubernetes-embedded-resource";
pub const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
pub const PRESERVES: &str = "x-kubernetes-preserve-unknown-fields";
const LIST_TYPE: &str = "x-kubernetes-list-type";
const MAP_KEYS: &str = "x-kubernetes-list-map-keys";
const MAP_TYPE: &str = "x-kubernetes-map-type";

const UNSUPPORTED: [&str; 6] = ["id", "additionalItems", "patternProperties", "definitions", "dependencies", "$ref"];
/// What a root may not have beside a status subresource, whose schema is cut out of it.
const NOT_WITH_STATUS: &str = "id $schema $ref nullable default enum maxProperties minProperties allOf oneOf anyOf \
    not additionalProperties patternProperties dependencies additionalItems definitions x-kubernetes-embedded-resource \
    x-kubernetes-int-or-string x-kubernetes-list-map-keys x-kubernetes-list-type x-kubernetes-map-type";
const ONLY_WITH_STATUS: &str = "only [Description Type Format Title Maximum ExclusiveMaximum Minimum ExclusiveMinimum \
    MaxLength MinLength Pattern MaxItems MinItems UniqueItems MultipleOf Required Items Properties ExternalDocs Example \
    XPreserveUnknownFields XValidations] fields are allowed at the root of the schema if the status subresource is enabled";

/// Where in the object a schema lies.
#[derive(Clone, Copy, Default)]
struct Position<'a> {
    is_root: bool,
    /// Whether it is within the `apiVersion`, `kind` or `metadata` of a resource.
    is_meta: bool,
    /// Why it may have no default, if so.
    no_default: Option<&'a str>,
}

/// Whether a keyword has another value than that which Go leaves out.
pub fn is_set(schema: &Value, key: &str) -> bool {
    let is_pointer =
        matches!(key, "additionalProperties" | "additionalItems" | "default" | "not" | LIST_TYPE | MAP_TYPE);
    if is_pointer { schema.has(key) } else { !schema[key].is_empty() && !schema[key].is_false() }
}

pub fn each_branch(schema: &Field, mut rule: impl FnMut(&Field)) {
    schema.with("not", |branch| rule(branch));
    ["allOf", "anyOf", "oneOf"].iter().for_each(|list| schema.for_each(list, &mut rule));
}

/// Whether `test` holds for a schema or any within it.
pub fn any(schema: &Value, test: &dyn Fn(&Value) -> bool) -> bool {
    let singles = ["items", "additionalProperties", "not"].into_iter().filter_map(|key| schema.get(key));
    let branches = ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|key| schema[key].items());
    let fields = schema["properties"].entries().iter().map(|(_, inner)| inner);
    test(schema) || singles.chain(branches).chain(fields).any(|inner| any(inner, test))
}

/// Whether the API server can make a structure of the schema at all (`NewStructural`).
pub fn are_all_supported(schema: &Value) -> bool {
    !any(schema, &|inner| {
        UNSUPPORTED.iter().any(|key| is_set(inner, key))
            || is_set(inner, "$schema")
            || inner[PRESERVES].is_false()
            || !inner["items"].items().is_empty()
    })
}

pub fn root(schema: &Field, has_status: bool) {
    let (errors, kind) = (schema.error_count(), schema.at("type"));
    if has_status && !kind.is_empty() && kind.str() != "object" {
        kind.invalid(
            r#"only "object" is allowed as the type at the root of the schema if the status subresource is enabled"#,
        );
    } else if has_status && NOT_WITH_STATUS.split(' ').any(|key| is_set(schema, key)) {
        schema.invalid_as(podfate_data::map! {}, ONLY_WITH_STATUS);
    }
    schema.at("nullable").forbidden_if(schema["nullable"].is_true(), "nullable cannot be true at the root");
    let is_supported = are_all_supported(schema);
    if is_supported {
        schema.tightened(Tightening::DefinitionSchema, || structural::root(schema));
    }
    node(schema, Position { is_root: true, ..Position::default() });
    if !is_supported && schema.error_count() == errors {
        schema.invalid_as("", "OpenAPIV3Schema 'schema' is not supported");
    }
}

fn node(schema: &Field, position: Position) {
    standard(schema, position);
    let below = Position { is_root: false, ..position };
    let others = schema.at("additionalProperties");
    let is_both = !others.is_null() && !others.is_true() && !schema["properties"].is_empty();
    others.forbidden_if(is_both, "additionalProperties and properties are mutual exclusive");
    if others.as_map().is_some() {
        let inside_meta = position.is_meta.then_some("inside additionalProperties applying to object metadata");
        node(&others, Position { no_default: inside_meta.or(position.no_default), ..below });
    }
    for (name, inner) in schema.at("properties").each_entry() {
        let is_meta = matches!(name, "metadata" | "kind" | "apiVersion");
        if is_meta && position.is_root {
            node(&inner, Position { is_meta, no_default: Some(&format!("in top-level {name}")), ..below });
        } else {
            node(&inner, Position { is_meta: position.is_meta || is_meta && schema[EMBEDDED].is_true(), ..below });
        }
    }
    each_branch(schema, |branch| node(branch, below));
    schema.with("items", |items| node(items, below));
    schema.at(PRESERVES).invalid_if(schema[PRESERVES].is_false(), "must be true or undefined");
    if schema.has(MAP_TYPE) {
        type_must_be(schema, "object", &format!("{MAP_TYPE} is specified"));
        schema.at(MAP_TYPE).one_of(&["atomic", "granular"]);
    }
    list(schema);
    schema.for_each("x-kubernetes-validations", |one| rule(one, schema));
}

fn standard(schema: &Field, position: Position) {
    let kind = schema.at("type");
    if !kind.is_empty() {
        kind.among(&["array", "boolean", "integer", "number", "object", "string"]);
    }
    kind.forbidden_if(kind.str() == "null", "type cannot be set to null, use nullable as an alternative");
    position.no_default.inspect(|why| schema.at("default").unwanted(format_args!("must not be set {why}")));
    for key in UNSUPPORTED.into_iter().filter(|key| is_set(schema, key)) {
        schema.at(key).forbidden(format_args!("{key} is not supported"));
    }
    let is_tuple = !schema["items"].items().is_empty();
    schema.at("items").forbidden_if(is_tuple, "items must be a schema object and not an array");
    let is_misplaced = position.is_meta && schema[EMBEDDED].is_true();
    schema.at(EMBEDDED).forbidden_if(is_misplaced, "must not be used inside of resource meta");
    let detail = "uniqueItems cannot be set to true since the runtime complexity becomes quadratic";
    schema.at("uniqueItems").forbidden_if(schema["uniqueItems"].is_true(), detail);
}

pub fn type_must_be(schema: &Field, wanted: &str, condition: &str) {
    let (kind, detail) = (schema.at("type"), format!("must be {wanted} if {condition}"));
    kind.invalid_if(kind.needed_or(&detail) && kind.str() != wanted, &detail);
}

fn list(schema: &Field) {
    let (kind, items) = (schema.at(LIST_TYPE), schema.at("items"));
    if is_set(schema, MAP_KEYS) && kind.str() != "map" {
        let detail = format!("must be map if {MAP_KEYS} is non-empty");
        if kind.is_null() { kind.required(detail) } else { kind.invalid(detail) }
    }
    if kind.is_null() {
        return;
    }
    type_must_be(schema, "array", &format!("{LIST_TYPE} is specified"));
    kind.one_of(&["atomic", "set", "map"]);
    let is_nullable = matches!(kind.str(), "set" | "map") && items["nullable"].is_true();
    items
        .at("nullable")
        .forbidden_if(is_nullable, format_args!("cannot be nullable when {LIST_TYPE} is {}", kind.str()));
    let not_atomic = "must be atomic as item of a list with x-kubernetes-list-type=set";
    match (kind.str(), items["type"].str()) {
        ("map", _) => keyed_list(&schema.at(MAP_KEYS), &items),
        _ if schema["type"] != "array" => {}
        ("set", "array") if items.has(LIST_TYPE) && items[LIST_TYPE] != "atomic" => {
            items.at(LIST_TYPE).invalid(not_atomic)
        }
        ("set", "object") if items[MAP_TYPE] != "atomic" => {
            items.at(MAP_TYPE).holding(&items[LIST_TYPE]).invalid_optional(not_atomic);
        }
        _ => {}
    }
}

fn keyed_list(keys: &Field, items: &Field) {
    keys.needed_or(format_args!("must not be empty if {LIST_TYPE} is map"));
    if !items.needed_or(format_args!("must have a schema if {LIST_TYPE} is map")) {
        return;
    }
    let (is_object, properties) = (items["type"] == "object", items.at("properties"));
    items.at("type").invalid_if(!is_object, format_args!("must be object if parent array's {LIST_TYPE} is map"));
    let mut seen = HashSet::new();
    for key in keys.strs() {
        let field = properties.key(key);
        if is_object && !seen.insert(key) {
            keys.invalid_structure("must not contain duplicate entries");
        }
        if field.is_null() {
            if is_object {
                keys.invalid_structure("entries must all be names of item properties");
            }
            continue;
        }
        if is_object && matches!(field["type"].str(), "array" | "object") {
            let detail = format_args!("must be a scalar type if parent array's {LIST_TYPE} is map");
            field.at("type").invalid_as("object", detail);
        }
        let opening = format!("this property is in {MAP_KEYS}, so it");
        if !field.has("default") && !items["required"].strs().any(|name| name == key) {
            field.at("default").required(format_args!("{opening} must have a default or be a required property"));
        }
        field.at("nullable").forbidden_if(field["nullable"].is_true(), format_args!("{opening} cannot be nullable"));
    }
}

fn rule(rule: &Field, schema: &Value) {
    let [source, message, computed, path] =
        ["rule", "message", "messageExpression", "fieldPath"].map(|key| rule.at(key));
    let is_blank = |field: &Field| !field.is_empty() && field.str().trim().is_empty();
    let has_lines = |field: &Field| field.str().trim().contains(['\n', '\r']);
    if source.str().trim().is_empty() {
        source.required("rule is not specified");
    } else if is_blank(&message) {
        message.invalid(format_args!("{}must be non-empty if specified", message.reworded(34, "message ", "")));
    } else if has_lines(&message) {
        message.invalid(format_args!("{}must not contain line breaks", message.reworded(34, "message ", "")));
    } else if has_lines(&source) {
        message.needed_or("message must be specified if rule contains line breaks");
    }
    if is_blank(&computed) {
        computed.required("messageExpression must be non-empty if specified");
    }
    rule.at("reason").one_of(&[
        "FieldValueDuplicate",
        "FieldValueForbidden",
        "FieldValueInvalid",
        "FieldValueRequired",
    ]);
    if !path.is_empty() && schema_at(schema, path.str(), true).is_err() {
        path.invalid(format_args!("{}must be a valid path", path.reworded(34, "fieldPath ", "")));
    }
}

/// The schema of the field at a path such as `.limits['a.b']` (`ValidFieldPath`).
pub fn schema_at<'a>(mut schema: &'a Value, mut path: &str, allows_brackets: bool) -> Result<&'a Value, String> {
    while !path.is_empty() {
        let (key, rest) = match (path.strip_prefix('.'), path.strip_prefix('[')) {
            (Some(""), _) => return Err("unexpected end of JSON path".into()),
            (Some(rest), _) => rest.split_at(rest.find(['.', '[', ']']).unwrap_or(rest.len())),
            (_, Some(_)) if !allows_brackets => return Err("array notation is not allowed".into()),
            (_, Some(rest)) => {
                let quoted = rest.strip_prefix('\'').and_then(|rest| rest.split_once("']"));
                quoted.ok_or("expected single quoted string")?
            }
            _ => return Err(format!("expected [ or . but got: {}", path.split(['.', '[']).next().unwrap_or_default())),
        };
        let inner = match schema.get("properties") {
            Some(properties) => properties.get(key),
            None => schema.get("additionalProperties"),
        };
        (schema, path) = (inner.ok_or("does not refer to a valid field")?, rest);
    }
    Ok(schema)
}
