//! The parts of a CustomResourceDefinition's own validation that need its schema at work: defaults must be valid
//! (`ValidateDefaults`, k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting/validation.go), and rules must
//! compile (`Compile`, k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/compilation.go).

use podfate_cel::{CompileError, Env, Type, Usage};
use podfate_data::{Cause, Pointer, ServerVersion, Value};
use podfate_registry::{SchemaAt, gates};

use crate::node::{EMBEDDED, LIST_TYPE, Node};
use crate::report::{At, Class, Report};
use crate::{Definition, Fault, Served, decode, openapi, rules};

const RULES: &str = "x-kubernetes-validations";

/// What is wrong with the defaults and CEL rules of a definition. `old` is the stored one.
pub fn definition_faults(definition: &Value, old: Option<&Value>, release: &ServerVersion) -> Vec<Fault> {
    let (holder, mut faults) = (Definition::new(Value::Null), Vec::new());
    let served = Served { definition: &holder, entry: Value::null(), release };
    for root in podfate_registry::structural_schemas(definition, release) {
        if old.and_then(|old| root.place.find(old)) == Some(&root.schema) {
            continue;
        }
        let count = faults.len();
        each_schema(&root, None, &mut |at, _| faults.extend(default(at, served)));
        if faults.len() == count && release.enabled(gates::CUSTOM_RESOURCE_VALIDATION_EXPRESSIONS) {
            let mut report = Report::new(served);
            each_schema(&root, None, &mut |at, list| compile(at, at.place == root.place, list, &mut report));
            faults.append(&mut report.found.faults);
        }
    }
    faults
}

/// Visits a schema and those within it, each with the outermost list around it whose items have no keys.
fn each_schema(at: &SchemaAt, list: Option<&str>, visit: &mut dyn FnMut(&SchemaAt, Option<&str>)) {
    visit(at, list);
    for (name, schema) in at.schema["properties"].entries() {
        let (shown, place) = (format!("{}.properties[{name}]", at.shown), at.place.clone().key("properties").key(name));
        each_schema(&SchemaAt { schema: schema.clone(), shown, place }, list, visit);
    }
    for key in ["items", "additionalProperties"].into_iter().filter(|key| at.schema[*key].as_map().is_some()) {
        let own = (key == "items" && at.schema[LIST_TYPE] != "map").then_some(&*at.shown);
        let (shown, place) = (format!("{}.{key}", at.shown), at.place.clone().key(key));
        each_schema(&SchemaAt { schema: at.schema[key].clone(), shown, place }, list.or(own), visit);
    }
}

fn default(at: &SchemaAt, served: Served) -> Vec<Fault> {
    // The API server does not look at the defaults of a map's values.
    let given = at.schema.get("default").filter(|_| !at.shown.contains(".additionalProperties"));
    let Some(value) = given.filter(|value| !value.is_null()) else { return Vec::new() };
    let (mut report, root) = (Report::new(served), Node::root(value, &at.schema, None));
    openapi::check(&root, &mut report);
    if report.found.faults.is_empty() {
        rules::check(&root, &[], &mut report);
    }
    let decoded = decode::run(value.clone(), &at.schema, true, served.release);
    let is_meta = at.shown.contains(".properties[metadata]");
    if !is_meta && decoded.is_ok_and(|decoded| !decoded.unknown_fields.is_empty()) {
        let whole = At(String::new(), Pointer::default());
        report.fail(whole, Class::Invalid, Some(value), "must not have unknown fields", "has unknown fields");
    }
    let place = at.place.clone().key("default");
    let moved = report.found.faults.into_iter().map(|Fault { cause, pointer, message }| {
        let below = if cause.field == "<nil>" { String::new() } else { format!(".{}", cause.field) };
        Fault {
            cause: Cause { field: format!("{}.default{below}", at.shown), ..cause },
            message: message
                .map(|text| format!("the default does not fit its schema: {}", text.replacen("the object", "it", 1))),
            pointer: place.clone().join(&pointer),
        }
    });
    moved.collect()
}

fn compile(at: &SchemaAt, is_root: bool, unkeyed_list: Option<&str>, report: &mut Report) {
    if at.schema[RULES].is_empty() {
        return;
    }
    let own = declared(&at.schema, "selfType", is_root);
    let alone = Env::new(report.release().version, Usage::New).with_escaped_fields().input("self", own.clone());
    let rules = at.schema[RULES].items().iter().enumerate();
    for (index, rule) in rules.filter(|(_, rule)| !rule["rule"].str().trim().is_empty()) {
        let mut refuse = |key: &str, shown: &Value, detail: &str, plain: &str| {
            let place =
                At(format!("{}.{RULES}[{index}].{key}", at.shown), at.place.clone().key(RULES).index(index).key(key));
            report.fail(place, Class::Invalid, Some(shown), detail, format_args!("is refused: {plain}"));
        };
        let old = if rule["optionalOldSelf"].is_true() { Type::optional(own.clone()) } else { own.clone() };
        let env = alone.clone().input("oldSelf", old);
        if let Err(error) = env.compile(rule["rule"].str(), &[Type::Bool]) {
            let is_mistyped = matches!(error, CompileError::ResultType { .. });
            let detail = if is_mistyped { "cel expression must evaluate to a bool".into() } else { error.to_string() };
            refuse("rule", rule, &detail, &error.summary());
            continue;
        }
        let computed = rule["messageExpression"].as_str().filter(|source| !source.trim().is_empty());
        if let Some(Err(error)) = computed.map(|source| env.compile(source, &[Type::String])) {
            let is_mistyped = matches!(error, CompileError::ResultType { .. });
            let detail = if is_mistyped { "must evaluate to a string".into() } else { error.to_string() };
            refuse("messageExpression", rule, &format!("messageExpression {detail}"), &error.summary());
        }
        let reads_old = alone.compile(rule["rule"].str(), &[]).is_err();
        if let Some(list) = unkeyed_list.filter(|_| reads_old) {
            let detail = format!("oldSelf cannot be used on the uncorrelatable portion of the schema within {list}");
            refuse("rule", &rule["rule"], &detail, "oldSelf cannot be used within a list whose items have no keys");
        }
        if !reads_old && rule.has("optionalOldSelf") {
            let detail = "may not be set if oldSelf is not used in rule";
            refuse("optionalOldSelf", &rule["optionalOldSelf"], detail, "the rule does not use oldSelf");
        }
    }
}

/// The CEL type of a schema's values (`SchemaDeclType`, k8s.io/apiserver/pkg/cel/common/schemas.go).
fn declared(schema: &Value, name: &str, is_root: bool) -> Type {
    let inner = |schema: &Value, step: &str| declared(schema, &format!("{name}.{step}"), false);
    match (schema["type"].str(), schema["format"].str()) {
        _ if schema["x-kubernetes-int-or-string"].is_true() => Type::Dyn,
        ("boolean", _) => Type::Bool,
        ("integer", _) => Type::Int,
        ("number", _) => Type::Double,
        ("string", "byte") => Type::Bytes,
        ("string", "duration") => Type::Duration,
        ("string", "date" | "date-time") => Type::Timestamp,
        ("string", _) => Type::String,
        ("array", _) => Type::list(inner(&schema["items"], "@idx")),
        ("object", _) if schema["additionalProperties"].as_map().is_some() => {
            Type::map(Type::String, inner(&schema["additionalProperties"], "@elem"))
        }
        ("object", _) => {
            let mut fields = Vec::new();
            if is_root || schema[EMBEDDED].is_true() {
                let mut names = vec![("name", Type::String), ("generateName", Type::String)];
                let written = schema["properties"]["metadata"]["properties"].entries().iter();
                names.extend(written.map(|(key, field)| (key.as_str(), inner(field, key))));
                let metadata = Type::object(&format!("{name}.metadata"), names);
                fields.extend([("apiVersion", Type::String), ("kind", Type::String), ("metadata", metadata)]);
            }
            fields.extend(schema["properties"].entries().iter().map(|(key, field)| (key.as_str(), inner(field, key))));
            Type::object(name, fields)
        }
        _ => Type::Dyn,
    }
}

/// The place of a rule that loops. The API server refuses a rule whose estimated cost is too high, and podfate has no
/// such estimate.
pub fn rule_that_loops(definition: &Value, release: &ServerVersion) -> Option<Pointer> {
    let loops = |rule: &Value| {
        [".all(", ".exists(", ".exists_one(", ".filter(", ".map("].iter().any(|call| rule["rule"].str().contains(call))
    };
    let mut found = None;
    for root in podfate_registry::structural_schemas(definition, release) {
        each_schema(&root, None, &mut |at, _| {
            if let Some(index) = at.schema[RULES].items().iter().position(loops).filter(|_| found.is_none()) {
                found = Some(at.place.clone().key(RULES).index(index));
            }
        });
    }
    found
}
