//! What merging needs to know of a type, whether it is built in or a CRD defines it.

use podfate_cluster::Serving;
use podfate_data::{Gvk, Value};
use podfate_schema::{Field, Merging, Shape, Type};

use crate::stage::Request;

#[derive(Clone, Copy)]
pub(super) enum Layout<'a> {
    BuiltIn(Type),
    /// An OpenAPI schema, with the type of `metadata` if it is a whole resource's.
    Custom(&'a Value, Option<Type>),
}

impl<'a> Layout<'a> {
    /// The layout of the request's object, if its schema is known.
    pub(super) fn of(request: &Request<'a>) -> Option<Layout<'a>> {
        let (gvk, release) = (&request.resource.gvk, request.cluster.release());
        let Serving::Custom(definition) = request.cluster.serving(gvk) else {
            return Type::of(gvk, release).map(Layout::BuiltIn);
        };
        let version = definition["spec"]["versions"].items().iter().find(|version| version["name"] == &*gvk.version)?;
        let metadata = Type::of(&Gvk::new("v1", "Pod"), release)?.field("metadata")?.value_type();
        Some(Layout::Custom(&version["schema"]["openAPIV3Schema"], Some(metadata)))
    }

    pub(super) fn shape(self) -> Shape {
        let schema = match self {
            Layout::BuiltIn(built_in) => return built_in.shape(),
            Layout::Custom(schema, _) => schema,
        };
        match schema["type"].str() {
            "object" if schema.has("additionalProperties") => Shape::Map,
            "object" => Shape::Struct,
            "array" => Shape::List,
            "string" => Shape::String,
            "boolean" => Shape::Bool,
            "integer" | "number" => Shape::Float,
            _ => Shape::Any,
        }
    }

    /// The layout of a struct's field or of a map's value; none for a field that is not declared.
    pub(super) fn child(self, name: &str) -> Option<Layout<'a>> {
        match self {
            _ if self.shape() == Shape::Any => Some(Layout::Custom(Value::null(), None)),
            Layout::BuiltIn(built_in) => {
                built_in.item().or_else(|| Some(built_in.field(name)?.value_type())).map(Layout::BuiltIn)
            }
            Layout::Custom(_, Some(metadata)) if name == "metadata" => Some(Layout::BuiltIn(metadata)),
            Layout::Custom(schema, _) => {
                let free = schema["x-kubernetes-preserve-unknown-fields"].is_true().then_some(Value::null());
                let found = schema["properties"].get(name).or(schema.get("additionalProperties")).or(free);
                found.map(|schema| Layout::Custom(schema, None))
            }
        }
    }

    /// The layout of a list's items.
    pub(super) fn item(self) -> Layout<'a> {
        match self {
            Layout::BuiltIn(list) => list.item().map_or(Layout::Custom(Value::null(), None), Layout::BuiltIn),
            Layout::Custom(schema, _) => Layout::Custom(&schema["items"], None),
        }
    }

    /// Whether a list, map or struct is replaced as a whole.
    pub(super) fn is_atomic(self) -> bool {
        match self {
            Layout::BuiltIn(built_in) => built_in.merging() == Merging::Atomic,
            Layout::Custom(schema, _) if self.shape() == Shape::List => {
                !matches!(schema["x-kubernetes-list-type"].str(), "map" | "set")
            }
            Layout::Custom(schema, _) => schema["x-kubernetes-map-type"] == "atomic",
        }
    }

    /// The fields that tell a list's items apart, each with its default; none for a set.
    pub(super) fn keys(self) -> Vec<(&'a str, Option<Value>)> {
        match self {
            Layout::BuiltIn(list) => {
                let Merging::Keyed(keys) = list.merging() else { return Vec::new() };
                keys.iter().map(|key| (*key, list.item().and_then(|item| key_default(item.field(key)?)))).collect()
            }
            Layout::Custom(schema, _) => {
                let default = |key: &str| schema["items"]["properties"][key].get("default").cloned();
                schema["x-kubernetes-list-map-keys"].strs().map(|key| (key, default(key))).collect()
            }
        }
    }
}

/// OpenAPI gives a field that Go always writes its zero value as the default.
fn key_default(field: Field) -> Option<Value> {
    let zero = || if field.value_type().shape() == Shape::String { Value::from("") } else { Value::from(0) };
    field.default().or_else(|| (field.is_required() && !field.is_pointer()).then(zero))
}
