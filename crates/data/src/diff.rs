//! The difference between two objects, as JSON Patch operations.

use crate::{Pointer, Value};

/// `value` with its lists sorted, to compare it whatever their order. `sorts` picks the lists by their first item.
pub fn with_sorted_lists(mut value: Value, sorts: fn(&Value) -> bool) -> Value {
    let descend = |inner: &mut Value| *inner = with_sorted_lists(std::mem::take(inner), sorts);
    if value.as_map().is_some() {
        value.make_map().iter_mut().for_each(|(_, inner)| descend(inner));
    } else if value.items().first().is_some_and(sorts) {
        value.items_mut().iter_mut().for_each(descend);
        value.items_mut().sort_by_cached_key(Value::to_string);
    }
    value
}

/// What an [`Edit`] does.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum EditOp {
    Add,
    Remove,
    Replace,
}

impl EditOp {
    /// The operation's name in a JSON Patch.
    pub fn name(self) -> &'static str {
        match self {
            EditOp::Add => "add",
            EditOp::Remove => "remove",
            EditOp::Replace => "replace",
        }
    }
}

/// One operation. Its path holds once the edits before it are applied.
#[derive(Clone, PartialEq, Debug)]
pub struct Edit {
    /// What happens at the path.
    pub op: EditOp,
    /// Where it happens.
    pub path: Pointer,
    /// The value that goes; null for an addition.
    pub old: Value,
    /// The value that comes; null for a removal.
    pub new: Value,
}

/// The edits that turn `old` into `new`. An item put into a list is one addition, not a shift of the others.
pub fn diff(old: &Value, new: &Value) -> Vec<Edit> {
    let mut edits = Vec::new();
    compare(old, new, Pointer::default(), &mut edits);
    edits
}

fn compare(old: &Value, new: &Value, path: Pointer, edits: &mut Vec<Edit>) {
    match (old, new) {
        (Value::Map(_), Value::Map(_)) => compare_maps(old, new, &path, edits),
        (Value::List(old), Value::List(new)) => compare_lists(old, new, &path, edits),
        _ if old == new => {}
        _ => edits.push(Edit { op: EditOp::Replace, path, old: old.clone(), new: new.clone() }),
    }
}

fn added(path: Pointer, value: &Value) -> Edit {
    Edit { op: EditOp::Add, path, old: Value::Null, new: value.clone() }
}

fn removed(path: Pointer, value: &Value) -> Edit {
    Edit { op: EditOp::Remove, path, old: value.clone(), new: Value::Null }
}

fn compare_maps(old: &Value, new: &Value, path: &Pointer, edits: &mut Vec<Edit>) {
    for (key, value) in old.entries().iter().filter(|(key, _)| new.get(key).is_none()) {
        edits.push(removed(path.clone().key(key), value));
    }
    for (key, value) in new.entries() {
        match old.get(key) {
            None => edits.push(added(path.clone().key(key), value)),
            Some(former) if former != value => compare(former, value, path.clone().key(key), edits),
            Some(_) => {}
        }
    }
}

/// How far ahead an item is looked for, which keeps long lists linear.
const LOOKAHEAD: usize = 32;

fn compare_lists(mut old: &[Value], new: &[Value], path: &Pointer, edits: &mut Vec<Edit>) {
    let same = |a: &Value, b: &Value| a == b || a.has("name") && a["name"] == b["name"];
    for (index, item) in new.iter().enumerate() {
        let at = || path.clone().index(index);
        let survives = |former: &Value| new[index..].iter().take(LOOKAHEAD).any(|later| same(former, later));
        if let Some(gone) = old.iter().take(LOOKAHEAD).position(|former| same(former, item)) {
            edits.extend(old[..gone].iter().map(|former| removed(at(), former)));
            old = &old[gone..];
        } else if old.first().is_none_or(survives) {
            edits.push(added(at(), item));
            continue;
        }
        if let Some((former, rest)) = old.split_first() {
            if former != item {
                compare(former, item, at(), edits);
            }
            old = rest;
        }
    }
    edits.extend(old.iter().map(|former| removed(path.clone().index(new.len()), former)));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(old: &str, new: &str) -> Vec<String> {
        let edits = diff(&Value::from_json(old).unwrap(), &Value::from_json(new).unwrap());
        edits.iter().map(|edit| format!("{} {} {}", edit.op.name(), edit.path, edit.new)).collect()
    }

    #[test]
    fn an_injected_container_is_one_addition() {
        let edits = summary(r#"[{"name":"a","x":1}]"#, r#"[{"name":"b"},{"name":"a","x":2}]"#);
        assert_eq!(edits, [r#"add /0 {"name":"b"}"#, "replace /1/x 2"]);
    }

    #[test]
    fn removals_and_replacements_keep_later_paths_valid() {
        assert_eq!(summary("[1,2,3,4]", "[3,5]"), ["remove /0 null", "remove /0 null", "replace /1 5"]);
        assert_eq!(summary(r#"{"a/b":1}"#, r#"{"c":2}"#), ["remove /a~1b null", "add /c 2"]);
    }
}
