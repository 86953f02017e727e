//! Values at run time. JSON is shared, never copied.

mod collections;
mod compare;
mod json;
mod list_type;

use std::net::IpAddr;
use std::sync::Arc;

use podfate_data::time::{self, Timestamp};
use podfate_data::{Text, Value};

pub use collections::{Dict, List, MOST_WEIGHT, Struct};
pub use list_type::{ListType, check_sets};

use crate::library::authz::{AccessCheck, Decision, Stage};
use crate::library::formats::Format;
use crate::library::net::Cidr;
use crate::library::quantity::Amount;
use crate::library::semver::{self, Semver};
use crate::library::url::Url;

/// A CEL value. Cloning is O(1). `==` is CEL's equality, so `1 == 1.0`.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Val {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Str(Text),
    Bytes(Arc<[u8]>),
    /// In nanoseconds.
    Duration(i64),
    Timestamp(Timestamp),
    List(List),
    Map(Dict),
    Struct(Arc<Struct>),
    Optional(Option<Arc<Val>>),
    /// A type, by its name.
    Type(Text),
    Opaque(Arc<Opaque>),
    /// An input or a field whose value podfate does not know, and why. Reading it, or testing for it, gives
    /// [`crate::Error::Unknown`].
    Unknown(Arc<str>),
}

/// A value of one of Kubernetes' libraries.
#[derive(Debug, PartialEq)]
pub enum Opaque {
    Quantity(Amount),
    Url(Box<Url>),
    Ip(IpAddr),
    Cidr(Cidr),
    Semver(Semver),
    Format(Format),
    Check(Stage, Box<AccessCheck>),
    Decision(Decision),
}

impl Val {
    /// A list of values that need not be JSON.
    pub fn list(items: impl IntoIterator<Item = Val>) -> Val {
        Val::List(List::new(items.into_iter().collect()))
    }

    /// A map of values that need not be JSON.
    pub fn object(fields: impl IntoIterator<Item = (Text, Val)>) -> Val {
        Val::Map(Dict::new(fields.into_iter().map(|(name, value)| (Val::Str(name), value)).collect()))
    }

    /// As [`Val::object`], but any other key gives an empty map, as in `device.attributes`.
    pub fn object_of_objects(fields: impl IntoIterator<Item = (Text, Val)>) -> Val {
        Val::Map(Dict::of(fields.into_iter().map(|(name, value)| (Val::Str(name), value)).collect(), true))
    }

    /// The quantity that text such as `80Gi` names.
    pub fn quantity(text: &str) -> Option<Val> {
        Amount::parse(text).ok().map(|amount| Opaque::Quantity(amount).into())
    }

    /// The version that text such as `1.2.3` names.
    pub fn semver(text: &str) -> Option<Val> {
        semver::parse(text).map(|version| Opaque::Semver(version).into())
    }

    /// `optional.of(value)` or `optional.none()`.
    pub fn optional(value: Option<Val>) -> Val {
        Val::Optional(value.map(Arc::new))
    }

    /// The instant that RFC 3339 text names.
    pub fn timestamp(text: &str) -> Option<Val> {
        Timestamp::parse(text).map(Val::Timestamp)
    }

    /// The duration that text such as `1h30m` names.
    pub fn duration(text: &str) -> Option<Val> {
        time::parse_duration(text).ok().map(Val::Duration)
    }

    /// The value of `authorizer`.
    pub fn authorizer() -> Val {
        Opaque::Check(Stage::Authorizer, Box::default()).into()
    }

    /// The value of `authorizer.requestResource`; its verb is not used.
    pub fn resource_check(check: AccessCheck) -> Val {
        Opaque::Check(Stage::Resource, Box::new(check)).into()
    }

    /// The string, if this is one.
    pub fn as_str(&self) -> Option<&str> {
        if let Val::Str(text) = self { Some(text) } else { None }
    }

    /// Whether this is the boolean `true`.
    pub fn is_true(&self) -> bool {
        matches!(self, Val::Bool(true))
    }

    pub(crate) fn as_opaque(&self) -> Option<&Opaque> {
        if let Val::Opaque(opaque) = self { Some(opaque) } else { None }
    }

    /// What `size()` gives.
    pub(crate) fn size(&self) -> Option<usize> {
        match self {
            Val::Str(text) => Some(text.chars().count()),
            Val::Bytes(bytes) => Some(bytes.len()),
            Val::List(list) => Some(list.len()),
            Val::Map(map) => Some(map.len()),
            _ => None,
        }
    }

    /// How an API server's errors name this value's Go type.
    pub(crate) fn go_type(&self) -> &str {
        match self {
            Val::Null => "types.Null",
            Val::Bool(_) => "types.Bool",
            Val::Int(_) => "types.Int",
            Val::Double(_) => "types.Double",
            Val::Str(_) => "types.String",
            Val::List(_) => "[]interface {}",
            Val::Map(_) => "map[string]interface {}",
            Val::Optional(_) => "*types.Optional",
            other => other.type_name(),
        }
    }

    /// The name of this value's type.
    pub fn type_name(&self) -> &str {
        match self {
            Val::Null => "null_type",
            Val::Bool(_) => "bool",
            Val::Int(_) => "int",
            Val::Uint(_) => "uint",
            Val::Double(_) => "double",
            Val::Str(_) => "string",
            Val::Bytes(_) => "bytes",
            Val::Duration(_) => "google.protobuf.Duration",
            Val::Timestamp(_) => "google.protobuf.Timestamp",
            Val::List(_) => "list",
            Val::Map(_) => "map",
            Val::Struct(object) => &object.name,
            Val::Optional(_) => "optional_type",
            Val::Type(_) => "type",
            Val::Unknown(_) => "unknown",
            Val::Opaque(opaque) => match &**opaque {
                Opaque::Quantity(_) => "kubernetes.Quantity",
                Opaque::Url(_) => "kubernetes.URL",
                Opaque::Ip(_) => "net.IP",
                Opaque::Cidr(_) => "net.CIDR",
                Opaque::Semver(_) => "kubernetes.Semver",
                Opaque::Format(_) => "kubernetes.NamedFormat",
                Opaque::Check(stage, _) => stage.type_name(),
                Opaque::Decision(_) => "kubernetes.authorization.Decision",
            },
        }
    }
}

impl From<&Value> for Val {
    fn from(value: &Value) -> Val {
        match value {
            Value::Null => Val::Null,
            Value::Bool(flag) => Val::Bool(*flag),
            Value::Int(number) => Val::Int(*number),
            Value::Float(number) => Val::Double(*number),
            Value::Str(text) => Val::Str(text.clone()),
            Value::List(items) => Val::List(List::shared(items)),
            Value::Map(fields) => Val::Map(Dict::shared(fields)),
        }
    }
}

impl From<bool> for Val {
    fn from(flag: bool) -> Val {
        Val::Bool(flag)
    }
}

impl From<&str> for Val {
    fn from(text: &str) -> Val {
        Val::Str(text.into())
    }
}

impl From<String> for Val {
    fn from(text: String) -> Val {
        Val::Str(text.into())
    }
}

/// A size or a position, as an `int`.
impl From<usize> for Val {
    fn from(count: usize) -> Val {
        Val::Int(count.try_into().unwrap_or(i64::MAX))
    }
}

impl From<Opaque> for Val {
    fn from(opaque: Opaque) -> Val {
        Val::Opaque(Arc::new(opaque))
    }
}
