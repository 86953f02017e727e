//! Where a field was before an object changed.

use podfate_data::{Pointer, Value};

/// The place in `earlier` of the field at `path` in `later`.
///
/// Sidecar injection shifts indices, so list items are matched by name. An item that `earlier` lacks maps to its list.
pub fn trace_back(path: &Pointer, later: &Value, earlier: &Value) -> Pointer {
    follow_back(path, later, earlier).unwrap_or_else(|list| list)
}

/// As [`trace_back`], but `Err` with the list's path if `earlier` lacks the item.
pub fn follow_back(path: &Pointer, mut later: &Value, mut earlier: &Value) -> Result<Pointer, Pointer> {
    let mut result = Pointer::default();
    for token in path.tokens() {
        let item = token.parse::<usize>().ok().and_then(|index| Some((index, later.as_list()?.get(index)?)));
        if let Some((index, item)) = item {
            let Some(former) = position(item, index, earlier.items()) else { return Err(result) };
            (result, later, earlier) = (result.index(former), item, &earlier[former]);
        } else {
            (result, later, earlier) = (result.key(&token), &later[&*token], &earlier[&*token]);
        }
    }
    Ok(result)
}

fn position(item: &Value, index: usize, earlier: &[Value]) -> Option<usize> {
    let named = !item["name"].is_empty();
    let same = |former: &Value| if named { former["name"] == item["name"] } else { former == item };
    let in_place = earlier.get(index);
    let moved = || earlier.iter().position(same);
    in_place.filter(|former| same(former)).map(|_| index).or_else(moved).or(in_place.filter(|_| !named).map(|_| index))
}
