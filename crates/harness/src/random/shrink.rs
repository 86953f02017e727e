//! Shrinks an object to the smallest one that still shows a difference.

use anyhow::Result;
use podfate_data::{Pointer, Value};

/// Without these there is no request.
const KEPT: &[&str] = &["/apiVersion", "/kind", "/metadata", "/metadata/name", "/spec"];

/// Takes out every field and item that `still_shows` does not depend on, the outer ones first.
pub fn shrink(mut object: Value, mut still_shows: impl FnMut(&Value) -> Result<bool>) -> Result<Value> {
    loop {
        let before = object.clone();
        shrink_below(&mut object, &Pointer::default(), &mut still_shows)?;
        if object == before {
            return Ok(object);
        }
    }
}

fn shrink_below(object: &mut Value, at: &Pointer, still_shows: &mut impl FnMut(&Value) -> Result<bool>) -> Result<()> {
    // From the last, so that a removal shifts no item that is still to be tried.
    for token in tokens(object, at).iter().rev() {
        let mut smaller = object.clone();
        match (at.find_mut(&mut smaller), token.parse::<usize>()) {
            (Some(list @ Value::List(_)), Ok(index)) => drop(list.make_list().remove(index)),
            (Some(map), _) => drop(map.remove(token)),
            (None, _) => {}
        }
        if !KEPT.contains(&at.clone().key(token).as_str()) && still_shows(&smaller)? {
            *object = smaller;
        }
    }
    tokens(object, at).iter().try_for_each(|token| shrink_below(object, &at.clone().key(token), still_shows))
}

fn tokens(object: &Value, at: &Pointer) -> Vec<String> {
    let node = at.find(object).unwrap_or(Value::null());
    let indices = (0..node.items().len()).map(|index| index.to_string());
    indices.chain(node.entries().iter().map(|(key, _)| key.to_string())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_matters_is_left() {
        let object = Value::from_json(r#"{"kind":"Pod","spec":{"a":1,"l":[{"x":1},{"x":2,"y":3},{"x":4}]}}"#).unwrap();
        let shrunk = shrink(object, |object| Ok(object["spec"]["l"].items().iter().any(|item| item.has("y"))));
        assert_eq!(shrunk.unwrap().to_string(), r#"{"kind":"Pod","spec":{"l":[{"y":3}]}}"#);
    }
}
