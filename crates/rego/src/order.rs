//! OPA's order of values (`Compare`, v1/ast/compare.go). It has objects before sets, and regorus has them after.

use regorus::Value;

use crate::document::check_size;

/// A value that compares as in OPA, with its members and fields in that order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Ordered<'a> {
    Scalar(&'a Value),
    Array(Vec<Ordered<'a>>),
    Object(Vec<(Ordered<'a>, Ordered<'a>)>),
    Set(Vec<Ordered<'a>>),
}

impl<'a> Ordered<'a> {
    /// Fails on a value that is too large or too deep to walk.
    pub fn new(value: &'a Value) -> Result<Ordered<'a>, &'static str> {
        check_size(value).map(|()| Ordered::of(value))
    }

    fn of(value: &'a Value) -> Ordered<'a> {
        match value {
            Value::Array(items) => Ordered::Array(items.iter().map(Ordered::of).collect()),
            Value::Object(fields) => {
                Ordered::Object(sorted(fields.iter().map(|(key, value)| (Ordered::of(key), Ordered::of(value)))))
            }
            Value::Set(members) => Ordered::Set(sorted(members.iter().map(Ordered::of))),
            _ => Ordered::Scalar(value),
        }
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort();
    items
}

/// Sorts `members`, which are parts of `whole`.
pub(crate) fn sort(members: &mut [&Value], whole: &Value) -> Result<(), &'static str> {
    check_size(whole)?;
    members.sort_by_cached_key(|&member| Ordered::of(member));
    Ok(())
}
