//! A value with its schema, its old value and its path. The path is formatted only for an error.

use std::collections::HashMap;

use podfate_data::{Map, Pointer, Value};

pub const EMBEDDED: &str = "x-kubernetes-embedded-resource";
pub const LIST_TYPE: &str = "x-kubernetes-list-type";

/// A step from a value to one inside it.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    /// A field that the schema names.
    Field(&'a str),
    /// An entry of a map with free keys.
    Key(&'a str),
    Index(usize),
}

/// The steps from the object to a value; none for the object itself.
#[derive(Clone, Copy, Default)]
pub struct Path<'a>(Option<(&'a Path<'a>, Step<'a>)>);

impl<'a> Path<'a> {
    pub fn then(&'a self, step: Step<'a>) -> Path<'a> {
        Path(Some((self, step)))
    }

    pub fn is_root(&self) -> bool {
        self.0.is_none()
    }

    pub fn pointer(&self) -> Pointer {
        match self.0 {
            None => Pointer::default(),
            Some((parent, Step::Field(key) | Step::Key(key))) => parent.pointer().key(key),
            Some((parent, Step::Index(index))) => parent.pointer().index(index),
        }
    }

    /// `spec.roles.a.tags[1]`, as pruning and OpenAPI write it.
    pub fn dotted(&self) -> String {
        self.written(false)
    }

    /// `spec.roles[a].tags[1]`, as the other checks write it.
    pub fn keyed(&self) -> String {
        self.written(true)
    }

    fn written(&self, brackets: bool) -> String {
        match self.0 {
            None => String::new(),
            Some((parent, Step::Index(index))) => format!("{}[{index}]", parent.written(brackets)),
            Some((parent, Step::Key(key))) if brackets => format!("{}[{key}]", parent.written(brackets)),
            Some((parent, Step::Field(key) | Step::Key(key))) if parent.is_root() => key.into(),
            Some((parent, Step::Field(key) | Step::Key(key))) => format!("{}.{key}", parent.written(brackets)),
        }
    }
}

/// The schema of a map's entry, and the step to it. `additionalProperties: true` gives a schema that says nothing.
pub fn member<'a>(schema: &'a Value, key: &'a str) -> Option<(&'a Value, Step<'a>)> {
    let named = schema["properties"].get(key).map(|inner| (inner, Step::Field(key)));
    named.or_else(|| Some((schema.get("additionalProperties")?, Step::Key(key))))
}

/// The key of an item in a list whose `x-kubernetes-list-type` is `set` or `map`. Items of other lists have none.
pub fn identity(list_schema: &Value, item: &Value) -> Option<Value> {
    match list_schema[LIST_TYPE].str() {
        "set" => Some(item.clone()),
        "map" => {
            let keys = list_schema["x-kubernetes-list-map-keys"].strs();
            Some(keys.filter_map(|key| Some((key, item.get(key)?))).collect::<Map>().into())
        }
        _ => None,
    }
}

/// Finds the items of one list by their keys.
pub struct Twins<'a> {
    schema: &'a Value,
    positions: HashMap<String, usize>,
}

impl<'a> Twins<'a> {
    pub fn among(items: &[Value], schema: &'a Value) -> Twins<'a> {
        let identities = items.iter().map_while(|item| identity(schema, item)).map(|identity| identity.to_string());
        Twins { schema, positions: identities.zip(0..).collect() }
    }

    pub fn position(&self, item: &Value) -> Option<usize> {
        let identity = identity(self.schema, item).filter(|_| !self.positions.is_empty())?;
        self.positions.get(&identity.to_string()).copied()
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub value: &'a Value,
    pub schema: &'a Value,
    /// The stored value that this one replaces, where the schema can pair them.
    pub old: Option<&'a Value>,
    pub path: Path<'a>,
    /// Whether an update leaves this value, or one around it, as it was.
    pub unchanged: bool,
}

impl<'a> Node<'a> {
    pub fn root(value: &'a Value, schema: &'a Value, old: Option<&'a Value>) -> Node<'a> {
        Node { value, schema, old, path: Path::default(), unchanged: old == Some(value) }
    }

    /// The same value under a schema of `anyOf`, `oneOf`, `allOf` or `not`, where ratcheting does not apply.
    pub fn under(&self, schema: &'a Value) -> Node<'a> {
        Node { schema, old: None, unchanged: false, ..*self }
    }

    /// Visits the fields or items for which there is a schema.
    pub fn each_child(&self, mut visit: impl FnMut(&Node)) {
        let mut enter = |value: &Value, schema: &Value, old: Option<&Value>, step: Step| {
            let unchanged = self.unchanged || old == Some(value);
            visit(&Node {
                value,
                schema,
                old: old.filter(|old| !old.is_null()),
                path: self.path.then(step),
                unchanged,
            });
        };
        for (key, value) in self.value.entries() {
            if let Some((schema, step)) = member(self.schema, key) {
                enter(value, schema, self.old.and_then(|old| old.get(key)), step);
            }
        }
        let Some(schema) = self.schema.get("items") else { return };
        let stored = self.old.filter(|_| self.schema[LIST_TYPE] == "map").map(Value::items).unwrap_or_default();
        let twins = Twins::among(stored, self.schema);
        for (index, item) in self.value.items().iter().enumerate() {
            enter(item, schema, twins.position(item).and_then(|position| stored.get(position)), Step::Index(index));
        }
    }
}
