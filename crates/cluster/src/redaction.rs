//! The markers that stand in a snapshot or a recording for values that were left out.
//!
//! A string that contains [`REDACTED`] is not known. Neither is the length of a list that holds nothing but one
//! marker, since a snapshot may shorten `args` and `command` to that. Only look for markers where
//! [`Settings::redacted`](crate::Settings::redacted) is set: elsewhere the same text is the user's own.
//!
//! [`STAND_IN`] marks in the same way what an operator fills in and its model does not know. A list that ends with it is
//! not known as a whole. Only look for that in what an operator creates.

use podfate_data::{Map, Value};

use crate::settings::REDACTED;

/// Why something that depends on a marker is not evaluated, and how to settle it.
pub const WHY: &str =
    "it reads a value that the snapshot or recording left out, which --live or a dump of the cluster would show";

/// It is valid as an image's tag and as a variable's name, so only policies tell it from a real value.
pub const STAND_IN: &str = "podfate-stand-in";

/// Whether `text` is not known.
pub fn is_marked(text: &str) -> bool {
    text.contains(REDACTED) || text.ends_with(STAND_IN)
}

/// Whether `value` itself is a marker.
pub fn is_marker(value: &Value) -> bool {
    match value.items() {
        [] => value.as_str().is_some_and(is_marked),
        [only] if *only == REDACTED => true,
        [.., last] => *last == STAND_IN,
    }
}

/// Whether there is a marker anywhere in `value`.
pub fn holds(value: &Value) -> bool {
    is_marker(value) || value.items().iter().any(holds) || value.entries().iter().any(|(_, inner)| holds(inner))
}

/// Whether redaction makes it impossible to tell if `a` equals `b`.
pub fn hides_equality(a: &Value, b: &Value) -> bool {
    (holds(a) || holds(b)) && may_be_equal(a, b)
}

fn may_be_equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        _ if is_marker(a) || is_marker(b) => true,
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| may_be_equal(a, b))
        }
        (Value::Map(_), Value::Map(_)) => {
            let agrees = |one: &Value, other: &Value| {
                one.entries().iter().all(|(key, inner)| other.get(key).is_some_and(|other| may_be_equal(inner, other)))
            };
            a.entries().len() == b.entries().len() && agrees(a, b)
        }
        _ => a == b,
    }
}

/// `value` with each marker replaced by what `other` has in its place, which is null where it has nothing.
pub fn filled(value: &Value, other: &Value) -> Value {
    match value {
        _ if is_marker(value) => other.clone(),
        _ if !holds(value) => value.clone(),
        Value::List(items) => items.iter().enumerate().map(|(index, item)| filled(item, &other[index])).collect(),
        _ => {
            let fields = value.entries().iter().map(|(key, inner)| (key.clone(), filled(inner, &other[key.as_str()])));
            fields.collect::<Map>().into()
        }
    }
}
