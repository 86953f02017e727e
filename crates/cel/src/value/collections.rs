//! Lists, maps and structs: views of JSON, or built by an expression.

use std::sync::Arc;

use podfate_data::{Map, Text, Value};

use super::Val;
use super::list_type::Typing;
use crate::error::{Fail, Outcome};

/// Values share structure, so a cheap expression could build one too large ever to traverse. This bounds their size.
pub const MOST_WEIGHT: usize = 1 << 24;
const MOST_DEPTH: usize = 256;

/// A value's size and depth when traversed. JSON from an input counts only its top level, since its parser has bounded
/// it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bulk {
    pub weight: usize,
    depth: usize,
}

impl Bulk {
    fn around<'v>(parts: impl IntoIterator<Item = &'v Val>) -> Bulk {
        parts.into_iter().map(Val::bulk).fold(Bulk { weight: 1, depth: 1 }, |whole, part| Bulk {
            weight: whole.weight.saturating_add(part.weight).saturating_add(1),
            depth: whole.depth.max(part.depth + 1),
        })
    }
}

impl Val {
    pub(crate) fn bulk(&self) -> Bulk {
        let flat = |weight| Bulk { weight, depth: 0 };
        match self {
            Val::Str(text) => flat(text.len()),
            Val::Bytes(bytes) => flat(bytes.len()),
            Val::List(List(Store::Built(built))) => built.bulk,
            Val::Map(Dict(Store::Built(built))) => built.bulk,
            Val::Struct(object) => Bulk::around([&Val::Map(object.fields.clone())]),
            Val::Optional(Some(value)) => Bulk::around([&**value]),
            other => flat(other.size().unwrap_or(1)),
        }
    }

    /// Whether this is a list or map that an expression built, rather than one from an input.
    pub fn is_built(&self) -> bool {
        matches!(self, Val::List(List(Store::Built(_))) | Val::Map(Dict(Store::Built(_))))
    }

    /// Whether the two are views of the same JSON list or map.
    pub(crate) fn shares_storage(&self, other: &Val) -> bool {
        match (self, other) {
            (Val::List(List(Store::Json(a))), Val::List(List(Store::Json(b)))) => Arc::ptr_eq(a, b),
            (Val::Map(Dict(Store::Json(a))), Val::Map(Dict(Store::Json(b)))) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// This value, unless it is too large to go on with.
    pub(crate) fn bounded(self) -> Outcome {
        let Bulk { weight, depth } = self.bulk();
        if weight > MOST_WEIGHT || depth > MOST_DEPTH { Err(Val::too_large()) } else { Ok(self) }
    }

    pub(crate) fn too_large() -> Fail {
        Fail::unknown("the expression builds a value too large for podfate")
    }
}

#[derive(Debug)]
struct Built<T> {
    members: Vec<T>,
    bulk: Bulk,
    /// Whether a key that a map lacks gives an empty map.
    is_total: bool,
    /// For a list of a custom resource.
    typing: Option<Box<Typing>>,
}

#[derive(Clone, Debug)]
enum Store<J, T> {
    Json(Arc<J>),
    Built(Arc<Built<T>>),
}

/// A list of values.
#[derive(Clone, Debug)]
pub struct List(Store<Vec<Value>, Val>);

impl List {
    pub(super) fn shared(items: &Arc<Vec<Value>>) -> List {
        List(Store::Json(items.clone()))
    }

    pub(super) fn new(members: Vec<Val>) -> List {
        List(Store::Built(Arc::new(Built { bulk: Bulk::around(&members), members, is_total: false, typing: None })))
    }

    pub(super) fn typed(members: Vec<Val>, typing: Typing) -> List {
        let (bulk, typing) = (Bulk::around(&members), Some(Box::new(typing)));
        List(Store::Built(Arc::new(Built { bulk, members, is_total: false, typing })))
    }

    pub(super) fn typing(&self) -> Option<&Typing> {
        if let Store::Built(built) = &self.0 { built.typing.as_deref() } else { None }
    }

    /// `self + other`.
    pub(crate) fn join(&self, other: &List) -> Outcome {
        match self.typing() {
            Some(typing) => typing.join(self, other),
            None => List::build(self.iter().chain(other.iter()).collect()),
        }
    }

    pub(crate) fn build(items: Vec<Val>) -> Outcome {
        Val::List(List::new(items)).bounded()
    }

    pub(super) fn as_json(&self) -> Option<Value> {
        if let Store::Json(items) = &self.0 { Some(Value::List(items.clone())) } else { None }
    }

    /// How many items there are.
    pub fn len(&self) -> usize {
        match &self.0 {
            Store::Json(items) => items.len(),
            Store::Built(built) => built.members.len(),
        }
    }

    /// Whether there is no item.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The item at `index`.
    pub fn get(&self, index: usize) -> Option<Val> {
        match &self.0 {
            Store::Json(items) => items.get(index).map(Val::from),
            Store::Built(built) => built.members.get(index).cloned(),
        }
    }

    /// The items in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Val> + ExactSizeIterator {
        (0..self.len()).map(|index| self.get(index).unwrap_or(Val::Null))
    }

    /// `wanted` is on the left of each comparison, which matters for quantities and sets. A custom resource's list puts
    /// its items there.
    pub(crate) fn contains(&self, wanted: &Val) -> bool {
        match &self.0 {
            Store::Json(items) => items.iter().any(|item| *wanted == Val::from(item)),
            Store::Built(built) if built.typing.is_some() => built.members.contains(wanted),
            Store::Built(built) => built.members.iter().any(|item| wanted.eq(item)),
        }
    }
}

/// A map in key order. API servers walk theirs in no fixed order.
#[derive(Clone, Debug)]
pub struct Dict(Store<Map, (Val, Val)>);

impl Dict {
    pub(super) fn shared(fields: &Arc<Map>) -> Dict {
        Dict(Store::Json(fields.clone()))
    }

    /// Of several entries with one key, the last wins.
    pub(crate) fn new(members: Vec<(Val, Val)>) -> Dict {
        Dict::of(members, false)
    }

    pub(super) fn of(mut members: Vec<(Val, Val)>, is_total: bool) -> Dict {
        members.reverse();
        members.sort_by(|a, b| a.0.key_order(&b.0));
        members.dedup_by(|a, b| a.0 == b.0);
        let bulk = Bulk::around(members.iter().flat_map(|(key, value)| [key, value]));
        Dict(Store::Built(Arc::new(Built { members, bulk, is_total, typing: None })))
    }

    /// What a key that it lacks gives, if that is no error.
    pub(crate) fn fallback(&self) -> Option<Val> {
        matches!(&self.0, Store::Built(built) if built.is_total).then(|| Val::object([]))
    }

    pub(crate) fn build(entries: Vec<(Val, Val)>) -> Outcome {
        match entries.iter().find(|(key, _)| key.key_rank().is_none()) {
            Some((key, _)) => Err(Fail::unknown(format_args!("podfate has no maps with {} keys", key.type_name()))),
            None => Val::Map(Dict::new(entries)).bounded(),
        }
    }

    /// The JSON that this is a view of.
    pub(crate) fn as_json(&self) -> Option<&Arc<Map>> {
        if let Store::Json(fields) = &self.0 { Some(fields) } else { None }
    }

    /// How many entries there are.
    pub fn len(&self) -> usize {
        match &self.0 {
            Store::Json(fields) => fields.len(),
            Store::Built(built) => built.members.len(),
        }
    }

    /// Whether there is no entry.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The value of `key`.
    pub fn get(&self, key: &Val) -> Option<Val> {
        match &self.0 {
            Store::Json(fields) => fields.get(key.as_str()?).map(Val::from),
            Store::Built(built) => {
                let at = built.members.binary_search_by(|(known, _)| known.key_order(key)).ok()?;
                built.members.get(at).map(|(_, value)| value.clone())
            }
        }
    }

    pub(crate) fn entry_at(&self, index: usize) -> Option<(Val, Val)> {
        match &self.0 {
            Store::Json(fields) => {
                fields.entries().get(index).map(|(key, value)| (Val::Str(key.clone()), value.into()))
            }
            Store::Built(built) => built.members.get(index).cloned(),
        }
    }

    /// The entries in key order.
    pub fn iter(&self) -> impl Iterator<Item = (Val, Val)> {
        (0..self.len()).filter_map(|index| self.entry_at(index))
    }
}

/// What `Object{}`, `Object.spec{}` or `JSONPatch{}` builds.
#[derive(Debug, PartialEq)]
pub struct Struct {
    /// The name before the brace.
    pub name: Text,
    /// The fields that are set.
    pub fields: Dict,
}
