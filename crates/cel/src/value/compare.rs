//! Equality and order.

use std::cmp::Ordering;
use std::sync::Arc;

use super::{Dict, Val};
use crate::error::{Fail, Outcome, fail};

impl PartialEq for Val {
    fn eq(&self, other: &Val) -> bool {
        match (self, other) {
            (Val::Str(a), Val::Str(b)) | (Val::Type(a), Val::Type(b)) => a == b,
            (Val::Null, Val::Null) => true,
            (Val::List(a), Val::List(b)) => {
                a.len() == b.len() && a.typing().map_or_else(|| a.iter().eq(b.iter()), |typing| typing.equates(a, b))
            }
            (Val::Map(a), Val::Map(b)) => a == b,
            (Val::Struct(a), Val::Struct(b)) => a == b,
            (Val::Optional(a), Val::Optional(b)) => a == b,
            (Val::Opaque(a), Val::Opaque(b)) => a == b,
            _ => self.order(other) == Some(Ordering::Equal),
        }
    }
}

impl PartialEq for Dict {
    fn eq(&self, other: &Dict) -> bool {
        match (self.as_json(), other.as_json()) {
            (Some(a), Some(b)) => Arc::ptr_eq(a, b) || a == b,
            _ => self.len() == other.len() && self.iter().eq(other.iter()),
        }
    }
}

impl Val {
    fn order(&self, other: &Val) -> Option<Ordering> {
        match (self, other) {
            (Val::Int(a), Val::Int(b)) | (Val::Duration(a), Val::Duration(b)) => Some(a.cmp(b)),
            (Val::Uint(a), Val::Uint(b)) => Some(a.cmp(b)),
            (Val::Int(a), Val::Uint(b)) => Some(i128::from(*a).cmp(&i128::from(*b))),
            (Val::Uint(a), Val::Int(b)) => Some(i128::from(*a).cmp(&i128::from(*b))),
            (Val::Str(a), Val::Str(b)) => Some(a.cmp(b)),
            (Val::Bytes(a), Val::Bytes(b)) => Some(a.cmp(b)),
            (Val::Bool(a), Val::Bool(b)) => Some(a.cmp(b)),
            (Val::Timestamp(a), Val::Timestamp(b)) => Some(a.nanos().cmp(&b.nanos())),
            _ => self.as_double()?.partial_cmp(&other.as_double()?),
        }
    }

    /// The order that `<` sees, in which numbers of all types mix.
    pub(crate) fn compare(&self, other: &Val) -> Outcome<Ordering> {
        match self.order(other) {
            Some(order) => Ok(order),
            None if self.as_double().and(other.as_double()).is_some() => fail("NaN values cannot be ordered"),
            None => Err(Fail::NoOverload),
        }
    }

    pub(crate) fn is_ordered(&self) -> bool {
        self.as_double().is_some() || self.order(self).is_some()
    }

    /// Any number as a double.
    pub(crate) fn as_double(&self) -> Option<f64> {
        match self {
            Val::Int(number) => Some(*number as f64),
            Val::Uint(number) => Some(*number as f64),
            Val::Double(number) => Some(*number),
            _ => None,
        }
    }

    /// Values of one rank have a total order. Doubles rank with integers only while both are exact.
    pub(super) fn key_rank(&self) -> Option<u8> {
        match self {
            Val::Bool(_) => Some(0),
            Val::Int(_) | Val::Uint(_) => Some(1),
            Val::Double(number) if number.abs() < 9e15 => Some(1),
            Val::Str(_) => Some(2),
            Val::Duration(_) => Some(3),
            Val::Timestamp(_) => Some(4),
            _ => None,
        }
    }

    pub(super) fn key_order(&self, other: &Val) -> Ordering {
        self.key_rank().cmp(&other.key_rank()).then_with(|| self.order(other).unwrap_or(Ordering::Equal))
    }
}
