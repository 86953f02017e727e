//! Compares custom resources as a webhook that is written in Go sees them. Reading an object into Go's types and
//! writing it again adds empty structures, drops zero values and respells quantities.

use podfate_data::{Pointer, Quantity, Value};

/// The first field in which two values differ by more than that.
pub fn first_difference(one: &Value, other: &Value) -> Option<Pointer> {
    differ(one, other, "")
}

/// `holder` is the key of the map that holds the two values.
fn differ(one: &Value, other: &Value, holder: &str) -> Option<Pointer> {
    if one == other || [one, other].iter().all(|it| it.is_empty() || it.is_false()) {
        return None;
    }
    if one.as_map().or(other.as_map()).is_some() {
        let is_amounts = matches!(holder, "limits" | "overhead" | "requests");
        return one.entries().iter().chain(other.entries()).find_map(|(key, _)| {
            let (own, theirs) = (&one[key.as_str()], &other[key.as_str()]);
            let amount = |value| Quantity::of(value).map(Quantity::nanos);
            let is_same_amount =
                (is_amounts || key == "sizeLimit") && amount(own).is_some_and(|own| Some(own) == amount(theirs));
            // The schema of a pod template gives each port this default.
            let is_default = key == "protocol" && [own, theirs].iter().all(|it| it.is_null() || **it == "TCP");
            let inner = if is_same_amount || is_default { None } else { differ(own, theirs, key) };
            inner.map(|inner| Pointer::default().key(key).join(&inner))
        });
    }
    match (one.as_list(), other.as_list()) {
        (Some(own), Some(theirs)) if own.len() == theirs.len() => (0..own.len())
            .find_map(|index| Some(Pointer::default().index(index).join(&differ(&own[index], &theirs[index], "")?))),
        _ => Some(Pointer::default()),
    }
}
