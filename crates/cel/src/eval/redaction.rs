//! Inputs in which a marker stands for a value that was left out. Whatever depends on one is unknown.

use crate::Val;
use crate::error::{Error, Fail, Outcome};

/// How the values that were left out of the inputs are marked.
#[derive(Clone, Copy, Debug)]
pub struct Redaction {
    /// A string that contains this is unknown, and so is a list that holds nothing else, with its length.
    pub marker: &'static str,
    /// A string that ends with this is unknown too, and so is a list whose last item it is.
    pub stand_in: &'static str,
    /// The message of the [`Error::Unknown`] that reading one gives.
    pub why: &'static str,
}

/// The functions that move the members of their arguments, or count them, and never look inside one.
const SHALLOW: [&str; 15] = [
    "_+_",
    "dyn",
    "first",
    "flatten",
    "hasValue",
    "last",
    "optional.of",
    "optional.ofNonZeroValue",
    "optional.unwrap",
    "reverse",
    "size",
    "slice",
    "type",
    "unwrapOpt",
    "value",
];

impl Redaction {
    /// `value`, which an expression gave, unless it is a marker.
    pub(super) fn check_value(self, value: Val) -> Outcome {
        if self.is_marker(&value) { Err(Fail::unknown(self.why)) } else { Ok(value) }
    }

    /// Whether `failure` is that of reading a marker.
    pub(super) fn explains(self, failure: &Fail) -> bool {
        matches!(failure, Fail::Other(error) if matches!(&**error, Error::Unknown(why) if why == self.why))
    }

    /// Fails if the result of `function` may depend on a marker inside `args`.
    pub(super) fn check_call(self, function: &str, args: &[Val]) -> Outcome<()> {
        let is_hidden = match (function, args) {
            ("_==_" | "_!=_", [a, b]) => self.hides_equality(a, b),
            ("@in", [wanted, Val::List(list)]) => list.iter().any(|item| self.hides_equality(wanted, &item)),
            ("@in", [_, Val::Map(_)]) => false,
            _ => !SHALLOW.contains(&function) && args.iter().any(|arg| self.is_within(arg)),
        };
        if is_hidden { Err(Fail::unknown(self.why)) } else { Ok(()) }
    }

    fn is_marker(self, value: &Val) -> bool {
        match value {
            Val::Str(text) => text.contains(self.marker) || text.ends_with(self.stand_in),
            Val::List(list) => list.len().checked_sub(1).and_then(|last| list.get(last)).is_some_and(|last| {
                last.as_str() == Some(self.stand_in) || list.len() == 1 && last.as_str() == Some(self.marker)
            }),
            Val::Optional(Some(inner)) => self.is_marker(inner),
            _ => false,
        }
    }

    fn is_within(self, value: &Val) -> bool {
        match value {
            Val::List(list) => list.iter().any(|item| self.is_within(&item)),
            Val::Map(map) => map.iter().any(|(_, item)| self.is_within(&item)),
            Val::Struct(object) => object.fields.iter().any(|(_, item)| self.is_within(&item)),
            Val::Optional(Some(inner)) => self.is_within(inner),
            _ => self.is_marker(value),
        }
    }

    /// A part that an update leaves alone shares its storage with the old object, and equals it whatever it holds.
    fn hides_equality(self, a: &Val, b: &Val) -> bool {
        match (a, b) {
            _ if a.shares_storage(b) => false,
            _ if self.is_marker(a) || self.is_marker(b) => true,
            (Val::List(a), Val::List(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).any(|(a, b)| self.hides_equality(&a, &b))
            }
            (Val::Map(a), Val::Map(b)) => {
                a.len() == b.len() && a.iter().any(|(key, a)| b.get(&key).is_some_and(|b| self.hides_equality(&a, &b)))
            }
            (Val::Optional(Some(a)), Val::Optional(Some(b))) => self.hides_equality(a, b),
            (Val::Struct(_), Val::Struct(_)) => self.is_within(a) || self.is_within(b),
            _ => false,
        }
    }
}
