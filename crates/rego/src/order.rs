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

/// Whether regorus meets the members of a set, or the keys of an object, in OPA's order; if `is_deep`, at every level.
pub(crate) fn is_met_in_order(value: &Value, is_deep: bool) -> Result<bool, &'static str> {
    let (mut keys, inner): (Vec<&Value>, Vec<&Value>) = match value {
        Value::Array(items) if is_deep => (Vec::new(), items.iter().collect()),
        Value::Object(fields) => fields.iter().unzip(),
        Value::Set(members) => members.iter().map(|member| (member, member)).unzip(),
        _ => return Ok(true),
    };
    keys.retain(|key| matches!(key, Value::Array(_) | Value::Object(_) | Value::Set(_)));
    keys.sort();
    let mut is_met = keys.into_iter().map(Ordered::new).collect::<Result<Vec<_>, _>>()?.is_sorted();
    for part in inner.into_iter().filter(|_| is_deep) {
        is_met &= is_met_in_order(part, true)?;
    }
    Ok(is_met)
}
