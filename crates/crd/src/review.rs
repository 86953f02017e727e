//! The parts of a CustomResourceDefinition's own validation that need its schema at work: defaults must be valid
//! (`ValidateDefaults`, k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting/validation.go), and rules must
//! compile and be cheap enough (`Compile`,
//! k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/compilation.go).

use podfate_cel::{CompileError, Env, Type, Usage};
use podfate_data::{Cause, Pointer, ServerVersion, Value};
use podfate_registry::{SchemaAt, gates};

use crate::cost::Costs;
use crate::node::{EMBEDDED, LIST_TYPE, Node};
use crate::report::{At, Class, Report};
use crate::{Definition, Fault, Served, Validated, decode, openapi, rules, sizes};

const RULES: &str = "x-kubernetes-validations";

/// What is wrong with the defaults and CEL rules of a definition. `old` is the stored one.
pub fn review_definition(definition: &Value, old: Option<&Value>, release: &ServerVersion) -> Validated {
    let holder = Definition::new(Value::Null);
    let served = Served { definition: &holder, entry: Value::null(), release };
    let mut report = Report::new(served);
    for root in podfate_registry::structural_schemas(definition, release) {
        if old.and_then(|old| root.place.find(old)) == Some(&root.schema) {
            continue;
        }
        let seen = sizes::as_resource(&root.schema, release);
        let top = Context { is_root: true, unkeyed_list: None, count: Some(1), seen, is_under_rule: false, release };
        let earlier = report.found.faults.len();
        each_schema(&root, &top, &mut |at, _| report.found.faults.extend(default(at, served)));
        if report.found.faults.len() == earlier && release.enabled(gates::CUSTOM_RESOURCE_VALIDATION_EXPRESSIONS) {
            let mut costs = Costs::default();
            each_schema(&root, &top, &mut |at, context| compile(at, context, &mut costs, &mut report));
            costs.check_total(At(root.shown, root.place), &mut report);
        }
    }
    report.found
}

/// What the schemas around one mean for its rules (`CELSchemaContext`,
/// k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/cel_validation.go).
struct Context<'a> {
    is_root: bool,
    /// The outermost list around it whose items have no keys.
    unkeyed_list: Option<&'a str>,
    /// How many of its values one object can hold, if that is bounded.
    count: Option<u64>,
    /// The schema as rules see it.
    seen: Value,
    /// Whether a schema around it has rules, whose view of it then holds for its own too.
    is_under_rule: bool,
    release: &'a ServerVersion,
}

/// Visits a schema and those within it.
fn each_schema(at: &SchemaAt, context: &Context, visit: &mut dyn FnMut(&SchemaAt, &Context)) {
    visit(at, context);
    let is_under_rule = context.is_under_rule || !at.schema[RULES].is_empty();
    let count = context.count.zip(sizes::most_within(&at.schema)).map(|(outer, own)| outer.saturating_mul(own));
    let mut enter = |inner: SchemaAt, seen: &Value, list: Option<&str>| {
        let seen = sizes::as_part(if is_under_rule && !seen.is_null() { seen } else { &inner.schema }, context.release);
        let (unkeyed_list, release) = (context.unkeyed_list.or(list), context.release);
        each_schema(&inner, &Context { is_root: false, unkeyed_list, count, seen, is_under_rule, release }, visit);
    };
    for (name, schema) in at.schema["properties"].entries() {
        let (shown, place) = (format!("{}.properties[{name}]", at.shown), at.place.clone().key("properties").key(name));
        enter(SchemaAt { schema: schema.clone(), shown, place }, &context.seen["properties"][name.as_str()], None);
    }
    for key in ["items", "additionalProperties"].into_iter().filter(|key| at.schema[*key].as_map().is_some()) {
        let own = (key == "items" && at.schema[LIST_TYPE] != "map").then_some(&*at.shown);
        let (shown, place) = (format!("{}.{key}", at.shown), at.place.clone().key(key));
        enter(SchemaAt { schema: at.schema[key].clone(), shown, place }, &context.seen[key], own);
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

fn compile(at: &SchemaAt, context: &Context, costs: &mut Costs, report: &mut Report) {
    if at.schema[RULES].is_empty() {
        return;
    }
    if !sizes::has_type(&at.schema) {
        let detail = "internal error: failed to construct type information for x-kubernetes-validations rules: unable \
                      to convert structural schema to CEL declarations";
        let place = At(format!("{}.{RULES}", at.shown), at.place.clone().key(RULES));
        return report.fail(place, Class::Internal, None, detail, "is refused: rules need a schema with a type");
    }
    let (own, release) = (declared(&at.schema, "selfType", context.is_root), context.release);
    let alone = Env::new(release.version, Usage::New).with_escaped_fields().input("self", own.clone());
    let count = context.count.unwrap_or_else(|| sizes::most_in_request(&context.seen));
    // A server takes whatever a path starts with to be `self`.
    let size_at = |path: &[&str]| sizes::greatest(&context.seen, path.get(1..)?, release);
    let rules = at.schema[RULES].items().iter().enumerate();
    for (index, rule) in rules.filter(|(_, rule)| !rule["rule"].str().trim().is_empty()) {
        let place = |key: &str| {
            At(format!("{}.{RULES}[{index}].{key}", at.shown), at.place.clone().key(RULES).index(index).key(key))
        };
        let mut refuse = |key: &str, shown: &Value, detail: &str, plain: &str| {
            report.fail(place(key), Class::Invalid, Some(shown), detail, format_args!("is refused: {plain}"));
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
        let message = computed.map(|source| env.compile(source, &[Type::String]));
        if let Some(Err(error)) = &message {
            let is_mistyped = matches!(error, CompileError::ResultType { .. });
            let detail = if is_mistyped { "must evaluate to a string".into() } else { error.to_string() };
            refuse("messageExpression", rule, &format!("messageExpression {detail}"), &error.summary());
        }
        let reads_old = alone.compile(rule["rule"].str(), &[]).is_err();
        if let Some(list) = context.unkeyed_list.filter(|_| reads_old) {
            let detail = format!("oldSelf cannot be used on the uncorrelatable portion of the schema within {list}");
            refuse("rule", &rule["rule"], &detail, "oldSelf cannot be used within a list whose items have no keys");
        }
        if !reads_old && rule.has("optionalOldSelf") {
            let detail = "may not be set if oldSelf is not used in rule";
            refuse("optionalOldSelf", &rule["optionalOldSelf"], detail, "the rule does not use oldSelf");
        }
        // A message is made once, however many values there are.
        let message = message.is_some_and(|program| program.is_ok()).then_some(("messageExpression", 1));
        for (key, times) in [("rule", count)].into_iter().chain(message) {
            let cost = env.estimate(rule[key].str(), release.version, &size_at);
            costs.add(place(key), key, cost.map(|cost| cost.saturating_mul(times)), report);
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
            let typed = schema["properties"].entries().iter().filter(|(_, field)| sizes::has_type(field));
            fields.extend(typed.map(|(key, field)| (key.as_str(), inner(field, key))));
            Type::object(name, fields)
        }
        _ => Type::Dyn,
    }
}
