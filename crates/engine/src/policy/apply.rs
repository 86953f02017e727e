//! Apply configurations: server-side apply's merge, without field owners.

use std::collections::{HashMap, HashSet};

use podfate_data::Value;
use podfate_data::go::Quoted;
use podfate_schema::Shape;

use super::layout::Layout;

/// `object` with `patch` merged in, or the server's reason for refusing the patch.
pub(super) fn merge(object: &Value, patch: &Value, layout: Layout) -> Result<Value, String> {
    let mut survey = Survey::default();
    survey.visit(patch, layout, "", Some(""));
    match (survey.misfits.as_slice(), survey.atomics.as_slice()) {
        ([], []) => Ok(merged(object, patch, layout)),
        ([], atomics) => Err(format!(
            "invalid ApplyConfiguration: may not mutate atomic arrays, maps or structs: {}",
            atomics.join(", ")
        )),
        ([only], _) => Err(format!("failed to convert patch object to typed object: {only}")),
        (several, _) => {
            Err(format!("failed to convert patch object to typed object: errors:\n  {}", several.join("\n  ")))
        }
    }
}

/// What is wrong with a patch.
#[derive(Default)]
struct Survey {
    /// Values that the schema does not allow.
    misfits: Vec<String>,
    /// Values that could only be replaced whole, which a policy may not do.
    atomics: Vec<String>,
}

impl Survey {
    /// `keyed` is the path with list items named by their keys, `indexed` by their positions. Servers look for no
    /// atomic values below a free key, where there is no `indexed`.
    fn visit(&mut self, value: &Value, layout: Layout, keyed: &str, indexed: Option<&str>) {
        if let Some(misfit) = misfit(value, layout.shape()) {
            return self.misfits.push(format!("{keyed}: {misfit}"));
        }
        if matches!(value, Value::Map(_) | Value::List(_)) && layout.shape() != Shape::Any && layout.is_atomic() {
            self.atomics.extend(indexed.map(str::to_owned));
        }
        for (name, field) in value.entries() {
            let Some(child) = layout.child(name) else {
                return self.misfits.push(format!("{keyed}.{name}: field not declared in schema"));
            };
            let indexed = indexed.filter(|_| layout.shape() == Shape::Struct).map(|path| format!("{path}.{name}"));
            self.visit(field, child, &format!("{keyed}.{name}"), indexed.as_deref());
        }
        if layout.shape() == Shape::List {
            self.visit_items(value.items(), layout, keyed, indexed);
        }
    }

    fn visit_items(&mut self, items: &[Value], list: Layout, keyed: &str, indexed: Option<&str>) {
        let (keys, mut seen) = (list.keys(), HashSet::new());
        for (index, item) in items.iter().enumerate() {
            let name = match if list.is_atomic() { Ok(format!("[{index}]")) } else { identity(item, &keys) } {
                Ok(name) => name,
                Err(why) => return self.misfits.push(format!("{keyed}: element {index}: {why}")),
            };
            if !seen.insert(name.clone()) {
                self.misfits.push(format!("{keyed}: duplicate entries for key {name}"));
            }
            let indexed = indexed.map(|path| format!("{path}[{index}]"));
            self.visit(item, list.item(), &format!("{keyed}{name}"), indexed.as_deref());
        }
    }
}

fn misfit(value: &Value, shape: Shape) -> Option<String> {
    let expected = match (shape, value) {
        (_, Value::Null)
        | (Shape::Any, _)
        | (Shape::Bool, Value::Bool(_))
        | (Shape::Int32 | Shape::Int64 | Shape::Float, Value::Int(_) | Value::Float(_))
        | (Shape::String | Shape::Bytes | Shape::Time | Shape::MicroTime, Value::Str(_))
        | (Shape::Quantity | Shape::IntOrString, Value::Str(_) | Value::Int(_) | Value::Float(_) | Value::Bool(_))
        | (Shape::List, Value::List(_))
        | (Shape::Map | Shape::Struct, Value::Map(_)) => return None,
        (Shape::Int32 | Shape::Int64 | Shape::Float, _) => {
            return Some(format!("expected numeric (int or float), got {}", value.type_name()));
        }
        (Shape::String | Shape::Bytes | Shape::Time | Shape::MicroTime, _) => {
            return Some(format!("expected string, got &value.valueUnstructured{{Value:{value}}}"));
        }
        (Shape::Quantity | Shape::IntOrString, _) => "any scalar",
        (Shape::Bool, _) => "boolean",
        (Shape::List, _) => "list",
        (Shape::Map | Shape::Struct, _) => "map",
    };
    Some(format!("expected {expected}, got &{{{}}}", value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
}

/// What tells an item from the others of its list, as servers write it: `[name="app"]`.
fn identity(item: &Value, keys: &[(&str, Option<Value>)]) -> Result<String, String> {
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

fn merged(live: &Value, patch: &Value, layout: Layout) -> Value {
    let granular = layout.shape() == Shape::Any || !layout.is_atomic();
    match (live, patch) {
        (Value::Map(_), Value::Map(_) | Value::Null) if granular => {
            let mut result = live.clone();
            for (name, field) in patch.entries() {
                let child = layout.child(name).map(|child| merged(&live[name.as_str()], field, child));
                result.set(name, child.unwrap_or_else(|| field.clone()));
            }
            result
        }
        (Value::List(items), Value::List(_) | Value::Null) if granular && layout.shape() == Shape::List => {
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
