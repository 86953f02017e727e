//! Merges an apply configuration, without field managers (`ApplyStructuredMergeDiff`,
//! apiserver/admission/plugin/policy/mutating/patch/smd.go).

use std::collections::{HashMap, HashSet};

use podfate_data::Value;
use podfate_data::go::Quoted;
use podfate_schema::Shape;

use super::layout::Layout;

/// kube-apiserver's error for the first list in `value` that has two items with one key.
pub(super) fn duplicate(value: &Value, layout: Layout) -> Option<String> {
    match value {
        Value::Map(_) => value.entries().iter().find_map(|(name, field)| {
            let nested = matches!(field, Value::Map(_) | Value::List(_)).then(|| layout.child(name))??;
            duplicate(field, nested).map(|below| format!(".{name}{below}"))
        }),
        Value::List(items) if layout.shape() == Shape::List && !layout.is_atomic() => {
            let (keys, mut seen) = (layout.keys(), HashSet::new());
            items.iter().find_map(|item| {
                let name = identity(item, &keys).ok()?;
                let below = duplicate(item, layout.item()).map(|below| format!("{name}{below}"));
                seen.replace(name).map(|name| format!(": duplicate entries for key {name}")).or(below)
            })
        }
        _ => None,
    }
}

/// The key of a list item, as kube-apiserver prints it: `[name="app"]`.
pub(super) fn identity(item: &Value, keys: &[(&str, Option<Value>)]) -> Result<String, String> {
    if keys.is_empty() {
        return Ok(format!("[={item}]"));
    }
    let pairs = keys.iter().map(|(key, default)| match item.get(key).or(default.as_ref()) {
        Some(value) => Ok(format!("{key}={value}")),
        None => Err(format!(
            "associative list with keys has an element that omits key field {} (and doesn't have default value)",
            Quoted(key)
        )),
    });
    Ok(format!("[{}]", pairs.collect::<Result<Vec<_>, _>>()?.join(",")))
}

/// `live` with `patch` merged in.
pub(super) fn merged(live: &Value, patch: &Value, layout: Layout) -> Value {
    let granular = layout.shape() == Shape::Any || !layout.is_atomic();
    match (live, patch) {
        (Value::Map(_), Value::Map(_)) if granular => {
            let mut result = live.clone();
            for (name, field) in patch.entries() {
                let child = layout.child(name).map(|child| merged(&live[name.as_str()], field, child));
                result.set(name, child.unwrap_or_else(|| field.clone()));
            }
            result
        }
        (Value::List(items), Value::List(_)) if granular && layout.shape() == Shape::List => {
            merged_items(items, patch.items(), layout).into()
        }
        _ => patch.clone(),
    }
}

/// The patch's items keep their order. Each comes after the live items that the patch does not name and that stand
/// before the next item which both have.
fn merged_items(live: &[Value], patch: &[Value], list: Layout) -> Vec<Value> {
    let keys = list.keys();
    let names =
        |items: &[Value]| items.iter().map(|item| identity(item, &keys).unwrap_or_default()).collect::<Vec<_>>();
    let (live_names, patch_names) = (names(live), names(patch));
    let named: HashSet<_> = patch_names.iter().collect();
    // Live items that share a name are all replaced by the patch's.
    let mut counterparts = HashMap::new();
    for (name, item) in live_names.iter().zip(live) {
        counterparts.entry(name).and_modify(|known| *known = Value::null()).or_insert(item);
    }
    let mut shared = patch_names.iter().filter(|name| counterparts.contains_key(name)).peekable();
    let (mut result, mut rest) = (Vec::new(), live_names.iter().zip(live).peekable());
    for (name, item) in patch_names.iter().zip(patch) {
        let passed = std::iter::from_fn(|| rest.next_if(|(name, _)| shared.peek() != Some(name)));
        result.extend(passed.filter(|(name, _)| !named.contains(name)).map(|(_, item)| item.clone()));
        shared.next_if_eq(&name);
        result.push(merged(counterparts.get(name).copied().unwrap_or(Value::null()), item, list.item()));
    }
    result.extend(rest.filter(|(name, _)| !named.contains(name)).map(|(_, item)| item.clone()));
    result
}
