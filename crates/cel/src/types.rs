//! Static types.

use std::fmt;
use std::sync::Arc;

use podfate_data::Text;

/// The type of an input or an expression.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Type {
    /// Known only at run time.
    Dyn,
    Null,
    Bool,
    Int,
    Uint,
    Double,
    String,
    Bytes,
    Duration,
    Timestamp,
    /// The type of `int` and of `type(x)`.
    Type,
    List(Arc<Type>),
    Map(Arc<Type>, Arc<Type>),
    Optional(Arc<Type>),
    /// A library's type, such as `kubernetes.Quantity`.
    Opaque(&'static str),
    Object(Arc<ObjectType>),
    /// Not yet inferred; no compiled program has it.
    Param(usize),
}

/// A type with named fields. Two are the same if their names are.
#[derive(Debug)]
pub struct ObjectType {
    pub(crate) name: Text,
    /// `None` allows any field.
    fields: Option<Vec<(Text, Type)>>,
}

impl PartialEq for ObjectType {
    fn eq(&self, other: &ObjectType) -> bool {
        self.name == other.name
    }
}

impl ObjectType {
    pub(crate) fn field(&self, name: &str) -> Option<Type> {
        let Some(fields) = &self.fields else { return Some(Type::Dyn) };
        fields.iter().find(|(field, _)| field == name).map(|(_, declared)| declared.clone())
    }
}

impl Type {
    /// The type of `authorizer`.
    pub const AUTHORIZER: Type = Type::Opaque("kubernetes.authorization.Authorizer");
    /// The type of `authorizer.requestResource`.
    pub const RESOURCE_CHECK: Type = Type::Opaque("kubernetes.authorization.ResourceCheck");
    /// What `quantity()` gives.
    pub const QUANTITY: Type = Type::Opaque("kubernetes.Quantity");

    /// `list(item)`.
    pub fn list(item: Type) -> Type {
        Type::List(Arc::new(item))
    }

    /// `map(key, value)`.
    pub fn map(key: Type, value: Type) -> Type {
        Type::Map(Arc::new(key), Arc::new(value))
    }

    /// `optional_type(value)`.
    pub fn optional(value: Type) -> Type {
        Type::Optional(Arc::new(value))
    }

    /// An object with these fields and no other.
    pub fn object<N: Into<Text>>(name: &str, fields: impl IntoIterator<Item = (N, Type)>) -> Type {
        let fields = fields.into_iter().map(|(field, declared)| (field.into(), declared)).collect();
        Type::Object(Arc::new(ObjectType { name: name.into(), fields: Some(fields) }))
    }

    /// An object with any fields, such as an apply configuration's `Object`.
    pub fn open_object(name: &str) -> Type {
        Type::Object(Arc::new(ObjectType { name: name.into(), fields: None }))
    }

    /// The type of `JSONPatch{}`.
    pub fn json_patch() -> Type {
        let fields = [("op", Type::String), ("path", Type::String), ("from", Type::String), ("value", Type::Dyn)];
        Type::object("JSONPatch", fields)
    }

    /// The types that this one is made of.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Type> {
        let (first, second) = match self {
            Type::List(part) | Type::Optional(part) => (Some(&**part), None),
            Type::Map(key, value) => (Some(&**key), Some(&**value)),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    /// The same shape with each part replaced.
    pub(crate) fn with_parts(&self, mut replace: impl FnMut(&Type) -> Type) -> Type {
        match self {
            Type::List(item) => Type::list(replace(item)),
            Type::Optional(value) => Type::optional(replace(value)),
            Type::Map(key, value) => Type::map(replace(key), replace(value)),
            simple => simple.clone(),
        }
    }

    /// Whether both are the same but for their parts.
    pub(crate) fn same_shape(&self, other: &Type) -> bool {
        match self {
            Type::Opaque(_) | Type::Object(_) | Type::Param(_) => self == other,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Type::Dyn | Type::Param(_) => "dyn",
            Type::Null => "null",
            Type::Bool => "bool",
            Type::Int => "int",
            Type::Uint => "uint",
            Type::Double => "double",
            Type::String => "string",
            Type::Bytes => "bytes",
            Type::Duration => "google.protobuf.Duration",
            Type::Timestamp => "google.protobuf.Timestamp",
            Type::Type => "type",
            Type::Opaque(name) => name,
            Type::Object(object) => &object.name,
            Type::List(item) => return write!(formatter, "list({item})"),
            Type::Map(key, value) => return write!(formatter, "map({key}, {value})"),
            Type::Optional(value) => return write!(formatter, "optional_type({value})"),
        })
    }
}
