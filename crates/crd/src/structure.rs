//! Kubernetes' extensions of OpenAPI: list types, embedded resources and the scale subresource.

use std::collections::HashMap;

use podfate_data::{Gvk, Pointer, Resource, Value};
use podfate_registry::names::Syntax;

use crate::Fault;
use crate::node::{EMBEDDED, LIST_TYPE, Node, Path, Step, identity};
use crate::report::{At, Class, Report};

fn at(path: &Path) -> At {
    At(path.keyed(), path.pointer())
}

/// Lists of type `set` and `map` may have no duplicates (`ValidateListSetsAndMaps`,
/// k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype/validation.go).
pub fn lists(node: &Node, report: &mut Report) {
    let items = node.value.items();
    let place = |index| at(&node.path.then(Step::Index(index)));
    let keyed = node.schema[LIST_TYPE] == "map";
    if let Some(index) = items.iter().position(|item| keyed && !item.is_null() && item.as_map().is_none()) {
        let detail = "must be an object for an array of list-type map";
        report.fail(place(index), Class::Invalid, items.get(index), detail, "must be a map with the list's keys");
    } else {
        let mut counts = HashMap::new();
        for (index, identity) in items.iter().map_while(|item| identity(node.schema, item)).enumerate() {
            // Of several equal items, only the second is reported.
            if *counts.entry(identity.to_string()).and_modify(|count| *count += 1).or_insert(1) == 2 {
                report.fail(place(index), Class::Duplicate, Some(&identity), "", format_args!("repeats {identity}"));
            }
        }
    }
    node.each_child(|child| lists(child, report));
}

/// An `x-kubernetes-embedded-resource` needs `apiVersion`, `kind` and valid metadata (`validateEmbeddedResource`,
/// k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta/validation.go).
pub fn embedded(node: &Node, report: &mut Report) {
    if node.schema[EMBEDDED].is_true() && node.value.as_map().is_some() {
        type_names(node, report);
        metadata(node, report);
    }
    node.each_child(|child| embedded(child, report));
}

fn type_names(node: &Node, report: &mut Report) {
    for key in ["apiVersion", "kind"] {
        let place = at(&node.path.then(Step::Field(key)));
        let Some(value) = node.value.get(key) else {
            let detail = if report.release().before(34) { "must not be empty" } else { "" };
            report.fail(place, Class::Required, None, detail, "is required");
            continue;
        };
        let detail = match (key, value.str()) {
            (_, "") => "must not be empty".into(),
            ("apiVersion", text) if text.matches('/').count() > 1 => format!("unexpected GroupVersion string: {text}"),
            ("kind", text) if !Syntax::Dns1035Label.accepts(&text.to_lowercase()) => {
                let faults = Syntax::Dns1035Label.faults(&text.to_lowercase(), report.release());
                format!("may have mixed case, but should otherwise match: {}", faults.join(","))
            }
            _ => continue,
        };
        report.fail(place, Class::Invalid, Some(value), &detail, format_args!("is {value}, which is no valid {key}"));
    }
}

fn metadata(node: &Node, report: &mut Report) {
    let mut object = node.value.clone();
    if object.name().is_empty() {
        object.entry("metadata").set("name", "unnamed");
    }
    // An embedded object's name may be any path segment, as a Role's may.
    let gvk = Gvk::new("rbac.authorization.k8s.io/v1", "Role");
    let resource = Resource { gvk, plural: "roles".into(), namespaced: !object.namespace().is_empty() };
    for error in podfate_registry::validate_metadata(&object, None, &resource, report.release()) {
        let mut cause = error.cause();
        cause.field = format!("{}.{}", node.path.keyed(), cause.field);
        let pointer = node.path.pointer().join(&error.pointer(&object));
        let message = format!("{}.{}", node.path.keyed(), error.plain());
        report.found.faults.push(Fault { cause, pointer, message: Some(message) });
    }
}

/// The scale subresource's paths must hold replica counts (`customResourceValidator.ValidateScaleSpec`,
/// k8s.io/apiextensions-apiserver/pkg/registry/customresource/validator.go).
pub fn scale(object: &Value, report: &mut Report) {
    let scale = &report.served.entry["subresources"]["scale"];
    for route in ["specReplicasPath", "statusReplicasPath"].into_iter().filter_map(|key| scale[key].as_str()) {
        let pointer = route.split('.').skip(1).fold(Pointer::default(), Pointer::key);
        let (count, detail) = match pointer.find(object) {
            Some(Value::Int(count @ ..0)) => (*count, "should be a non-negative integer".into()),
            Some(Value::Int(count @ 0x8000_0000..)) => {
                (*count, format!("should be less than or equal to {}", i32::MAX))
            }
            None | Some(Value::Int(_)) => continue,
            Some(other) => {
                let (text, go_type) = match other {
                    Value::Str(text) => (text.to_string(), "string"),
                    Value::Float(_) => (other.to_string(), "float64"),
                    _ => (other.to_string(), other.type_name()),
                };
                (0, format!("{route} accessor error: {text} is of the type {go_type}, expected int64"))
            }
        };
        let plain = format_args!("must be a number of replicas, from 0 to {}", i32::MAX);
        report.fail(At(route.into(), pointer), Class::Invalid, Some(&count.into()), &detail, plain);
    }
}
