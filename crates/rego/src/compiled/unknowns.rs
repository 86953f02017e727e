//! Texts in the input that stand for values which are not known. The machine may move them about, and stops where
//! it would look inside one.

use super::Stop;
use super::value::{Kind, Val};

/// The builtins that move or count the members of their arguments, or tell their type.
const SHALLOW: [&str; 5] = ["__or", "array.concat", "count", "object.keys", "type_name"];

/// Whether a text is unknown. So is a list that ends with one, and its length.
#[derive(Clone, Copy)]
pub(crate) struct Unknowns(pub fn(&str) -> bool);

fn unless(is_unknown: bool) -> Result<(), Stop> {
    if is_unknown { Err(Stop::Unknown) } else { Ok(()) }
}

impl Unknowns {
    fn is(self, value: Val) -> bool {
        match value {
            Val::List([.., last]) => last.as_str().is_some_and(self.0),
            _ => value.as_str().is_some_and(self.0),
        }
    }

    fn is_within(self, value: Val) -> bool {
        self.is(value) || value.values().any(|inner| self.is_within(inner))
    }

    /// Before a step goes through `value`, or picks from it.
    pub(super) fn open(self, value: Val) -> Result<(), Stop> {
        unless(self.is(value))
    }

    /// Before a step depends on all of `value`.
    pub(super) fn read(self, value: Val) -> Result<(), Stop> {
        unless(self.is_within(value))
    }

    /// Values of different types differ whatever they hold, and so do objects of different sizes.
    pub(super) fn equate(self, left: Val, right: Val) -> Result<(), Stop> {
        let differ = left.kind() != right.kind() || left.kind() == Kind::Object && left.size() != right.size();
        unless(!differ && (self.is_within(left) || self.is_within(right)))
    }

    pub(super) fn call(self, builtin: &str, arguments: &[Val]) -> Result<(), Stop> {
        match arguments {
            _ if builtin.starts_with("is_") => Ok(()),
            [object, key, _] if builtin == "object.get" => {
                self.open(*object)?;
                let mut holder = Some(*object);
                for step in key.values() {
                    holder.map_or(Ok(()), |it| self.open(it))?;
                    holder = holder.zip(step.as_str()).and_then(|(it, name)| it.field(name));
                }
                self.read(*key).and(unless(key.values().any(|it| it.kind() != Kind::String)))
            }
            _ if SHALLOW.contains(&builtin) => arguments.iter().try_for_each(|argument| self.open(*argument)),
            _ => arguments.iter().try_for_each(|argument| self.read(*argument)),
        }
    }
}
