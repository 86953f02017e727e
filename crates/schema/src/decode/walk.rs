//! Walks an object along with its type. Each step returns the new value, or `None` if the old one is unchanged.

use podfate_data::{Map, Text, Value, Version};

use super::mismatch::Fault;
use super::place::{Place, Step};
use super::{DecodeError, MOST_NAMED, UnknownField, advice, scalar};
use crate::table::sorts_before;
use crate::types::{Member, Node, StructRef};
use crate::{Shape, Type};

pub(super) struct Walk {
    version: Version,
    view: Option<Type>,
    unknown: Vec<UnknownField>,
    /// The first type mismatch. Go's decoder records it and goes on.
    mismatch: Option<DecodeError>,
    /// An error from a type with its own `UnmarshalJSON`, such as a quantity. Go stops there, and reports that instead.
    fatal: Option<DecodeError>,
}

/// What becomes of a field.
enum Outcome {
    Kept,
    Changed(Value),
    Dropped,
}

/// A struct's new fields, which are not copied until one differs from the old.
struct Rewrite<'a> {
    old: &'a [(Text, Value)],
    done: usize,
    new: Option<Vec<(Text, Value)>>,
}

impl Rewrite<'_> {
    fn diverge(&mut self) -> &mut Vec<(Text, Value)> {
        self.new.get_or_insert_with(|| {
            let mut new = Vec::with_capacity(self.old.len() + 4);
            new.extend_from_slice(&self.old[..self.done]);
            new
        })
    }

    /// Keeps, replaces or drops the next field of the old object.
    fn settle(&mut self, (key, value): &(Text, Value), outcome: Outcome) {
        match (outcome, &mut self.new) {
            (Outcome::Kept, None) => {}
            (Outcome::Kept, Some(new)) => new.push((key.clone(), value.clone())),
            (Outcome::Changed(value), _) => self.diverge().push((key.clone(), value)),
            (Outcome::Dropped, _) => _ = self.diverge(),
        }
        self.done += 1;
    }

    fn imply(&mut self, member: &'static Member, version: Version) {
        self.diverge().push((Text::new_static(member.name), zero(&member.node, version)));
    }
}

impl Walk {
    pub fn new(version: Version, view: Option<Type>) -> Walk {
        Walk { version, view, unknown: Vec::new(), mismatch: None, fatal: None }
    }

    pub fn root(&mut self, object: &Value, root: &'static StructRef) -> Option<Value> {
        match object {
            Value::Map(_) | Value::Null => self.fields(object, root, &Place::default()),
            _ => self.fail(Fault::WrongType, object, &Node::Struct(StructRef::new(root.name)), &Place::default()),
        }
    }

    pub fn finish(self) -> Result<Vec<UnknownField>, DecodeError> {
        self.fatal.or(self.mismatch).map_or(Ok(self.unknown), Err)
    }

    fn value(&mut self, value: &Value, node: &'static Node, place: &Place) -> Option<Value> {
        match (node, value) {
            (Node::Scalar(Shape::String), Value::Str(_)) | (Node::Scalar(Shape::Any), _) => None,
            (_, Value::Null) => Some(zero(node, self.version)).filter(|zero| !zero.is_null()),
            (Node::Scalar(shape), _) => {
                scalar::decode(value, *shape).unwrap_or_else(|fault| self.fail(fault, value, node, place))
            }
            (Node::Struct(named), Value::Map(_)) => self.fields(value, named, place),
            (Node::List(item), Value::List(items)) => {
                let mut new: Option<Vec<Value>> = None;
                for (index, old) in items.iter().enumerate() {
                    if let Some(changed) = self.value(old, item, &place.then(Step::Index(index))) {
                        new.get_or_insert_with(|| items.to_vec())[index] = changed;
                    }
                }
                new.map(Value::from)
            }
            (Node::Map(item), Value::Map(map)) => {
                let mut new: Option<Value> = None;
                for (key, old) in map.entries() {
                    if let Some(changed) = self.value(old, item, &place.then(Step::Key(key))) {
                        new.get_or_insert_with(|| value.clone()).set(key, changed);
                    }
                }
                new
            }
            _ => self.fail(Fault::WrongType, value, node, place),
        }
    }

    /// The given fields and the implied ones are both sorted, so one pass merges them.
    fn fields(&mut self, object: &Value, named: &'static StructRef, place: &Place) -> Option<Value> {
        let known = named.get();
        let mut implied = known.implied_in(self.version).peekable();
        let mut rewrite = Rewrite { old: object.entries(), done: 0, new: None };
        for entry in object.entries() {
            let key = entry.0.as_str();
            let member = known.member(key, self.version);
            while let Some(absent) = implied.next_if(|implied| sorts_before(implied.name, key)) {
                rewrite.imply(absent, self.version);
            }
            if member.is_some_and(|member| member.implied) {
                implied.next();
            }
            let outcome = match member {
                Some(member) if is_kept_as_given(&entry.1, member) => Outcome::Kept,
                Some(member) if holds_schema(named, member, &entry.1) => {
                    self.inner_schema(&entry.1, named, &place.then(Step::Field(named, member)))
                }
                Some(member) => self.field(&entry.1, member, &place.then(Step::Field(named, member))),
                None => self.unknown_field(key, named, place),
            };
            rewrite.settle(entry, outcome);
        }
        implied.for_each(|absent| rewrite.imply(absent, self.version));
        rewrite.new.map(|fields| Map::from(fields).into())
    }

    fn field(&mut self, value: &Value, member: &'static Member, place: &Place) -> Outcome {
        if value.is_null() && !member.implied {
            return Outcome::Dropped;
        }
        let changed = self.value(value, &member.node, place);
        if is_omitted(changed.as_ref().unwrap_or(value), member, self.version) {
            return Outcome::Dropped;
        }
        changed.map_or(Outcome::Kept, Outcome::Changed)
    }

    /// These fields have a decoder of their own, which is never strict (`JSONSchemaPropsOrArray.UnmarshalJSON`,
    /// k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1/marshal.go).
    fn inner_schema(&mut self, schema: &Value, named: &'static StructRef, place: &Place) -> Outcome {
        let reported = self.unknown.len();
        let changed = self.fields(schema, named, place);
        self.unknown.truncate(reported);
        changed.map_or(Outcome::Kept, Outcome::Changed)
    }

    #[cold]
    fn unknown_field(&mut self, key: &str, named: &'static StructRef, parent: &Place) -> Outcome {
        let place = parent.then(Step::Key(key));
        let advise = || advice::for_field(key, named.get(), parent, self.view, self.version);
        let suggestion = (self.unknown.len() < MOST_NAMED).then(advise).flatten();
        let (suggestion, meant) =
            suggestion.map_or((None, None), |(words, meant)| (Some(words), meant.map(Text::new_static)));
        let since = advice::added_in(key, named.get(), self.version);
        self.unknown.push(UnknownField { path: place.path(), pointer: place.pointer(), suggestion, meant, since });
        Outcome::Dropped
    }

    #[cold]
    fn fail(&mut self, fault: Fault, value: &Value, node: &Node, place: &Place) -> Option<Value> {
        let reads_itself =
            matches!(node.shape(), Shape::Quantity | Shape::IntOrString | Shape::Time | Shape::MicroTime);
        let slot = if reads_itself { &mut self.fatal } else { &mut self.mismatch };
        slot.get_or_insert_with(|| fault.error(value, node, place, self.version));
        None
    }
}

/// A quick test for the commonest fields: a string, number or flag of the right type that is not its zero value.
fn is_kept_as_given(value: &Value, member: &Member) -> bool {
    match (&member.node, value) {
        (Node::Scalar(Shape::String), Value::Str(text)) => !text.is_empty(),
        (Node::Scalar(Shape::Bool), Value::Bool(flag)) => *flag,
        (Node::Scalar(Shape::Int32 | Shape::Int64), Value::Int(number)) => (1..=i32::MAX.into()).contains(number),
        _ => false,
    }
}

/// Whether a field of a definition's schema, which may hold other things too, holds a schema.
fn holds_schema(holder: &StructRef, member: &Member, value: &Value) -> bool {
    matches!(member.name, "items" | "additionalProperties")
        && holder.name == "apiextensions.v1.JSONSchemaProps"
        && value.as_map().is_some()
}

fn is_omitted(value: &Value, member: &'static Member, version: Version) -> bool {
    match value {
        Value::Null => true,
        _ if member.pointer || member.always || member.implied => false,
        _ if member.omit_zero => *value == zero(&member.node, version),
        _ if member.node.shape() == Shape::Any => false,
        Value::Bool(flag) => !flag,
        Value::Int(number) => *number == 0,
        _ => value.is_empty(),
    }
}

/// What Go writes for a value that was never set.
fn zero(node: &'static Node, version: Version) -> Value {
    match node {
        Node::Scalar(Shape::Bool) => false.into(),
        Node::Scalar(Shape::Int32 | Shape::Int64 | Shape::Float | Shape::IntOrString) => 0.into(),
        Node::Scalar(Shape::String | Shape::Bytes) => "".into(),
        Node::Scalar(Shape::Quantity) => "0".into(),
        Node::Scalar(_) | Node::List(_) | Node::Map(_) => Value::Null,
        Node::Struct(named) => {
            let implied = named.get().implied_in(version);
            implied.map(|member| (Text::new_static(member.name), zero(&member.node, version))).collect::<Map>().into()
        }
    }
}
