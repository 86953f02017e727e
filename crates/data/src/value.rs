//! The lossless value in which every object is held: a JSON tree whose clones share structure.

use std::ops::Index;
use std::sync::Arc;

use crate::Map;

/// A string that is inline when short and shared when long.
pub type Text = smol_str::SmolStr;

/// A JSON value. Cloning is O(1), and a write copies only the path to it, so snapshots and diffs are cheap.
///
/// Reading never fails: an absent field reads as [`Value::Null`], and the short accessors (`str`, `int`, `items`,
/// `entries`) give the zero value that Go would see.
#[derive(Clone, Default)]
#[allow(missing_docs)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Text),
    List(Arc<Vec<Value>>),
    Map(Arc<Map>),
}

static NULL: Value = Value::Null;

/// Builds a [`Value::Map`]: `map! { "name" => "main", "ports" => vec![port] }`.
#[macro_export]
macro_rules! map {
    () => { $crate::Value::from($crate::Map::new()) };
    (@key $key:literal) => { $crate::Text::new_static($key) };
    (@key $key:expr) => { $crate::Text::from($key) };
    ($($key:expr => $value:expr),+ $(,)?) => {
        $crate::Value::from($crate::Map::from(vec![$(($crate::map!(@key $key), $crate::Value::from($value))),+]))
    };
}

impl Value {
    /// A static null, for functions that return a reference.
    #[inline]
    pub fn null() -> &'static Value {
        &NULL
    }

    /// The field, if this is a map that has it. An explicit null is `Some`.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_map()?.get(key)
    }

    /// Whether the field is present and not null.
    #[inline]
    pub fn has(&self, key: &str) -> bool {
        !self[key].is_null()
    }

    /// Whether this is null, which is also how an absent field reads.
    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    /// Whether this is the boolean `true`.
    #[inline]
    pub fn is_true(&self) -> bool {
        matches!(self, Value::Bool(true))
    }

    /// Whether this is the boolean `false`, as opposed to unset.
    #[inline]
    pub fn is_false(&self) -> bool {
        matches!(self, Value::Bool(false))
    }

    /// Whether this is null, or a string, list or map with nothing in it.
    #[inline]
    pub fn is_empty(&self) -> bool {
        match self {
            Value::Null => true,
            Value::Str(text) => text.is_empty(),
            Value::List(items) => items.is_empty(),
            Value::Map(map) => map.is_empty(),
            _ => false,
        }
    }

    /// The boolean, if this is one.
    #[inline]
    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(flag) = self { Some(*flag) } else { None }
    }

    /// The integer, if this is one.
    #[inline]
    pub fn as_int(&self) -> Option<i64> {
        if let Value::Int(number) = self { Some(*number) } else { None }
    }

    /// The string, if this is one.
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        if let Value::Str(text) = self { Some(text) } else { None }
    }

    /// The items, if this is a list.
    #[inline]
    pub fn as_list(&self) -> Option<&[Value]> {
        if let Value::List(items) = self { Some(items) } else { None }
    }

    /// The fields, if this is a map.
    #[inline]
    pub fn as_map(&self) -> Option<&Map> {
        if let Value::Map(map) = self { Some(map) } else { None }
    }

    /// The string, or `""`.
    #[inline]
    pub fn str(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    /// The string as shared text, or `""`.
    #[inline]
    pub fn text(&self) -> Text {
        if let Value::Str(text) = self { text.clone() } else { Text::default() }
    }

    /// The integer, or 0.
    #[inline]
    pub fn int(&self) -> i64 {
        self.as_int().unwrap_or_default()
    }

    /// The items of a list, or none.
    #[inline]
    pub fn items(&self) -> &[Value] {
        self.as_list().unwrap_or_default()
    }

    /// The items of a list of strings, or none.
    #[inline]
    pub fn strs(&self) -> impl Iterator<Item = &str> + Clone {
        self.items().iter().map(Value::str)
    }

    /// The fields of a map in key order, or none.
    #[inline]
    pub fn entries(&self) -> &[(Text, Value)] {
        self.as_map().map(Map::entries).unwrap_or_default()
    }

    /// Whether a key or a string at any depth holds `word`.
    pub fn mentions(&self, word: &str) -> bool {
        self.str().contains(word)
            || self.items().iter().any(|item| item.mentions(word))
            || self.entries().iter().any(|(key, inner)| key.contains(word) || inner.mentions(word))
    }

    /// `metadata.name`.
    #[inline]
    pub fn name(&self) -> &str {
        self["metadata"]["name"].str()
    }

    /// `metadata.namespace`.
    #[inline]
    pub fn namespace(&self) -> &str {
        self["metadata"]["namespace"].str()
    }

    /// `metadata.labels`.
    #[inline]
    pub fn labels(&self) -> &Value {
        &self["metadata"]["labels"]
    }

    /// `metadata.annotations`.
    #[inline]
    pub fn annotations(&self) -> &Value {
        &self["metadata"]["annotations"]
    }

    /// The field for writing, if this is a map that has it.
    #[inline]
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        let Value::Map(map) = self else { return None };
        let position = map.position(key)?;
        Arc::make_mut(map).value_at_mut(position)
    }

    /// The field for writing, added as null if absent: `pod.entry("spec").entry("volumes").push(volume)`.
    pub fn entry(&mut self, key: &str) -> &mut Value {
        self.make_map().entry(key)
    }

    /// Sets a field, making this a map if it is none.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        *self.entry(key) = value.into();
    }

    /// Sets a field that is absent or null.
    pub fn set_default(&mut self, key: &str, value: impl Into<Value>) {
        if !self.has(key) {
            self.set(key, value);
        }
    }

    /// Takes a field out of a map.
    #[inline]
    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let Value::Map(map) = self else { return None };
        map.position(key)?;
        Arc::make_mut(map).remove(key)
    }

    /// Appends an item, making this a list if it is none.
    pub fn push(&mut self, item: impl Into<Value>) {
        self.make_list().push(item.into());
    }

    /// The items of a list for writing, or none.
    #[inline]
    pub fn items_mut(&mut self) -> &mut [Value] {
        if let Value::List(items) = self { Arc::make_mut(items).as_mut_slice() } else { &mut [] }
    }

    /// The items of the list in a field for writing, or none. The field is never added.
    #[inline]
    pub fn items_of_mut(&mut self, key: &str) -> &mut [Value] {
        self.get_mut(key).map(Value::items_mut).unwrap_or_default()
    }

    /// This value as a map for writing; anything else is replaced by an empty map.
    pub fn make_map(&mut self) -> &mut Map {
        match self {
            Value::Map(map) => Arc::make_mut(map),
            _ => {
                *self = Value::Map(Arc::default());
                self.make_map()
            }
        }
    }

    /// This value as a list for writing; anything else is replaced by an empty list.
    pub fn make_list(&mut self) -> &mut Vec<Value> {
        match self {
            Value::List(items) => Arc::make_mut(items),
            _ => {
                *self = Value::List(Arc::default());
                self.make_list()
            }
        }
    }

    /// Whether both are the very same list or map, which proves them equal without a walk.
    pub fn shares_storage(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::List(a), Value::List(b)) => Arc::ptr_eq(a, b),
            (Value::Map(a), Value::Map(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// The JSON name of this value's type.
    pub fn type_name(&self) -> &'static str {
        match self {
            Value::Null => "null",
            Value::Bool(_) => "bool",
            Value::Int(_) | Value::Float(_) => "number",
            Value::Str(_) => "string",
            Value::List(_) => "array",
            Value::Map(_) => "object",
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Null, Value::Null) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a == b,
            (Value::Int(a), Value::Float(b)) | (Value::Float(b), Value::Int(a)) => *a as f64 == *b,
            (Value::Str(a), Value::Str(b)) => a == b,
            (Value::List(a), Value::List(b)) => Arc::ptr_eq(a, b) || a == b,
            (Value::Map(a), Value::Map(b)) => Arc::ptr_eq(a, b) || a == b,
            _ => false,
        }
    }
}

impl PartialEq<&str> for Value {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == Some(other)
    }
}

impl Index<&str> for Value {
    type Output = Value;

    #[inline]
    fn index(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&NULL)
    }
}

impl Index<usize> for Value {
    type Output = Value;

    #[inline]
    fn index(&self, index: usize) -> &Value {
        self.items().get(index).unwrap_or(&NULL)
    }
}

macro_rules! conversions {
    ($($source:ty => |$name:ident| $value:expr,)+) => {$(
        impl From<$source> for Value {
            fn from($name: $source) -> Value {
                $value
            }
        }
    )+};
}

conversions! {
    bool => |flag| Value::Bool(flag),
    i32 => |number| Value::Int(number.into()),
    i64 => |number| Value::Int(number),
    f64 => |number| Value::Float(number),
    &str => |text| Value::Str(text.into()),
    String => |text| Value::Str(text.into()),
    Text => |text| Value::Str(text),
    &Text => |text| Value::Str(text.clone()),
    &Value => |value| value.clone(),
    Vec<Value> => |items| Value::List(Arc::new(items)),
    Map => |map| Value::Map(Arc::new(map)),
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Value {
        items.into_iter().map(Into::into).collect::<Vec<_>>().into()
    }
}

#[cfg(test)]
mod tests {

    #[test]
    fn a_write_leaves_clones_alone_and_shares_the_rest() {
        let before = map! { "metadata" => map! { "name" => "a" }, "spec" => map! {} };
        let mut after = before.clone();
        after.entry("spec").entry("volumes").push("v");
        assert_eq!(before["spec"], map! {});
        assert_eq!(after["spec"]["volumes"][0], "v");
        assert!(before["metadata"].shares_storage(&after["metadata"]));
    }

    #[test]
    fn absent_fields_read_as_zero_values() {
        let value = map! { "a" => 1 };
        assert_eq!((value["b"]["c"].str(), value["a"][3].int(), value["a"].items().len()), ("", 0, 0));
    }
}
