//! A Rego value that is borrowed: from the input, from the program, or from the evaluation's heap.

use std::cmp::Ordering;

use podfate_data::{Map, Value};

use super::{Stop, bridge};

#[derive(Clone, Copy)]
pub(super) enum Val<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Big(&'a i128),
    Str(&'a str),
    List(&'a [Value]),
    Map(&'a Map),
    /// A constant set, in order.
    Members(&'a [Value]),
    /// This and the next two lie in the heap, and have a weight.
    Array(&'a [Val<'a>], u32),
    /// In order.
    Set(&'a [Val<'a>], u32),
    /// In key order.
    Object(&'a [[Val<'a>; 2]], u32),
}

/// The types, in the order of `Compare` (OPA's v1/ast/compare.go).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
    Set,
}

impl<'a> From<&'a Value> for Val<'a> {
    #[inline]
    fn from(value: &'a Value) -> Val<'a> {
        match value {
            Value::Null => Val::Null,
            Value::Bool(flag) => Val::Bool(*flag),
            Value::Int(number) => Val::Int(*number),
            Value::Float(number) => Val::Float(*number),
            Value::Str(text) => Val::Str(text),
            Value::List(items) => Val::List(items),
            Value::Map(map) => Val::Map(map),
        }
    }
}

impl<'a> Val<'a> {
    pub fn kind(self) -> Kind {
        match self {
            Val::Null => Kind::Null,
            Val::Bool(_) => Kind::Bool,
            Val::Int(_) | Val::Float(_) | Val::Big(_) => Kind::Number,
            Val::Str(_) => Kind::String,
            Val::List(_) | Val::Array(..) => Kind::Array,
            Val::Map(_) | Val::Object(..) => Kind::Object,
            Val::Members(_) | Val::Set(..) => Kind::Set,
        }
    }

    pub fn as_str(self) -> Option<&'a str> {
        if let Val::Str(text) = self { Some(text) } else { None }
    }

    /// The number of entries, if it is a collection.
    pub fn size(self) -> Option<usize> {
        match self {
            Val::List(items) | Val::Members(items) => Some(items.len()),
            Val::Array(items, _) | Val::Set(items, _) => Some(items.len()),
            Val::Map(map) => Some(map.len()),
            Val::Object(fields, _) => Some(fields.len()),
            _ => None,
        }
    }

    /// A key and its value. A set's member is both.
    #[inline]
    fn entry(self, at: usize) -> Option<(Val<'a>, Val<'a>)> {
        let index = Val::Int(i64::try_from(at).ok()?);
        match self {
            Val::List(items) => Some((index, items.get(at)?.into())),
            Val::Array(items, _) => Some((index, *items.get(at)?)),
            Val::Members(members) => members.get(at).map(|member| (member.into(), member.into())),
            Val::Set(members, _) => members.get(at).map(|member| (*member, *member)),
            Val::Map(map) => map.entries().get(at).map(|(key, value)| (Val::Str(key), value.into())),
            Val::Object(fields, _) => fields.get(at).map(|[key, value]| (*key, *value)),
            _ => None,
        }
    }

    /// In order. A scalar has none.
    #[inline]
    pub fn entries(self) -> impl Iterator<Item = (Val<'a>, Val<'a>)> + Clone {
        (0..usize::MAX).map_while(move |at| self.entry(at))
    }

    pub fn values(self) -> impl Iterator<Item = Val<'a>> + Clone {
        self.entries().map(|(_, value)| value)
    }

    #[inline]
    pub fn field(self, name: &'a str) -> Option<Val<'a>> {
        if let Val::Map(map) = self { map.get(name).map(Val::from) } else { self.get(Val::Str(name)).ok() }
    }

    /// `self[key]`.
    pub fn get(self, key: Val<'a>) -> Result<Val<'a>, Stop> {
        let found = match (self, key) {
            (Val::Map(map), Val::Str(name)) => map.get(name).map(Val::from),
            (Val::List(_) | Val::Array(..), Val::Int(at)) => {
                usize::try_from(at).ok().and_then(|at| self.entry(at)).map(|(_, item)| item)
            }
            (Val::Members(members), _) => members.binary_search_by(|it| Val::from(it).cmp(&key)).ok().map(|_| key),
            (Val::Set(members, _), _) => members.binary_search(&key).ok().map(|_| key),
            (Val::Object(fields, _), _) => fields.binary_search_by(|[it, _]| it.cmp(&key)).ok().map(|at| fields[at][1]),
            _ => None,
        };
        found.ok_or(Stop::Undefined)
    }
}

impl Ord for Val<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (*self, *other) {
            (Val::Str(a), Val::Str(b)) => a.cmp(b),
            (Val::Int(a), Val::Int(b)) => a.cmp(&b),
            (Val::Bool(a), Val::Bool(b)) => a.cmp(&b),
            (Val::Map(a), Val::Map(b)) if std::ptr::eq(a, b) => Ordering::Equal,
            (Val::List(a), Val::List(b)) if std::ptr::eq(a, b) => Ordering::Equal,
            (a, b) if a.kind() != b.kind() => a.kind().cmp(&b.kind()),
            (a, b) => match a.kind() {
                Kind::Number => bridge::number(a).cmp(&bridge::number(b)),
                Kind::Object => a.entries().cmp(b.entries()),
                _ => a.values().cmp(b.values()),
            },
        }
    }
}

impl PartialOrd for Val<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Val<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Val::Str(a), Val::Str(b)) => a == b,
            _ => self.size() == other.size() && self.cmp(other).is_eq(),
        }
    }
}

impl Eq for Val<'_> {}
