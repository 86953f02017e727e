//! Validates an apply configuration (`validatePatch`, apiserver/admission/plugin/policy/mutating/patch/smd.go).

use std::collections::HashSet;

use podfate_cel::{Dict, List, Val};
use podfate_schema::Shape;

use super::apply::identity;
use super::layout::Layout;

/// The server's reason for refusing `patch`, if it has one.
pub(super) fn objection(patch: &Val, layout: Layout) -> Option<String> {
    let mut faults = Faults::default();
    faults.visit(patch, &Val::Null, layout, "", Some(""));
    let unreadable = "failed to convert patch object to typed object";
    Some(match (faults.misfits.as_slice(), faults.atomics.join(", ")) {
        ([], atomics) if atomics.is_empty() => return None,
        ([], atomics) => {
            format!("invalid ApplyConfiguration: may not mutate atomic arrays, maps or structs: {atomics}")
        }
        ([only], _) => format!("{unreadable}: {only}"),
        (several, _) => format!("{unreadable}: errors:\n  {}", several.join("\n  ")),
    })
}

/// Servers turn each field of an `Object{}` into JSON, but not a null, nor a literal directly inside another.
pub(super) fn is_unconverted(member: &Val, holder: &Val) -> bool {
    match member {
        Val::Null => holder.is_built() || matches!(holder, Val::Struct(_)),
        _ => holder.is_built() && member.is_built(),
    }
}

#[derive(Default)]
struct Faults {
    /// Values that the schema does not allow.
    misfits: Vec<String>,
    /// Values that could only be replaced whole, which a policy may not do.
    atomics: Vec<String>,
}

impl Faults {
    /// `keyed` is the path with list items named by their keys, `indexed` by their positions. Servers look for no
    /// atomic values below a free key, where there is no `indexed`.
    fn visit(&mut self, value: &Val, holder: &Val, layout: Layout, keyed: &str, indexed: Option<&str>) {
        let shape = layout.shape();
        if shape == Shape::Any {
            return;
        }
        if is_unconverted(value, holder) || !fits(value, shape) {
            return self.misfits.push(format!("{keyed}: {}", misfit(value, shape)));
        }
        if matches!(value, Val::Struct(_) | Val::Map(_) | Val::List(_)) && layout.is_atomic() {
            self.atomics.extend(indexed.map(str::to_owned));
        }
        match value {
            Val::Struct(object) => self.visit_fields(&object.fields, value, layout, keyed, indexed),
            Val::Map(fields) => self.visit_fields(fields, value, layout, keyed, indexed),
            Val::List(items) => self.visit_items(items, value, layout, keyed, indexed),
            _ => {}
        }
    }

    fn visit_fields(&mut self, fields: &Dict, holder: &Val, layout: Layout, keyed: &str, indexed: Option<&str>) {
        for (name, field) in fields.iter() {
            let name = name.as_str().unwrap_or_default();
            let Some(child) = layout.child(name) else {
                return self.misfits.push(format!("{keyed}.{name}: field not declared in schema"));
            };
            let indexed = indexed.filter(|_| layout.shape() == Shape::Struct).map(|path| format!("{path}.{name}"));
            self.visit(&field, holder, child, &format!("{keyed}.{name}"), indexed.as_deref());
        }
    }

    fn visit_items(&mut self, items: &List, holder: &Val, list: Layout, keyed: &str, indexed: Option<&str>) {
        let (keys, mut seen) = (list.keys(), HashSet::new());
        for (index, item) in items.iter().enumerate() {
            let name = if list.is_atomic() {
                Ok(format!("[{index}]"))
            } else if !keys.is_empty() && (is_unconverted(&item, holder) || !fits(&item, Shape::Struct)) {
                Err("associative list with keys may not have non-map elements".to_owned())
            } else {
                identity(&item.to_json().unwrap_or_default(), &keys)
            };
            let name = match name {
                Ok(name) => name,
                Err(why) => return self.misfits.push(format!("{keyed}: element {index}: {why}")),
            };
            if !seen.insert(name.clone()) {
                self.misfits.push(format!("{keyed}: duplicate entries for key {name}"));
            }
            let indexed = indexed.map(|path| format!("{path}[{index}]"));
            self.visit(&item, holder, list.item(), &format!("{keyed}{name}"), indexed.as_deref());
        }
    }
}

fn fits(value: &Val, shape: Shape) -> bool {
    let loose = matches!(shape, Shape::Quantity | Shape::IntOrString);
    match value {
        Val::Null => true,
        Val::Bool(_) => loose || shape == Shape::Bool,
        Val::Int(_) | Val::Uint(_) | Val::Double(_) => {
            loose || matches!(shape, Shape::Int32 | Shape::Int64 | Shape::Float)
        }
        Val::Str(_) => loose || matches!(shape, Shape::String | Shape::Bytes | Shape::Time | Shape::MicroTime),
        Val::List(_) => shape == Shape::List,
        Val::Map(_) | Val::Struct(_) => matches!(shape, Shape::Map | Shape::Struct),
        _ => false,
    }
}

fn misfit(value: &Val, shape: Shape) -> String {
    let expected = match shape {
        Shape::Int32 | Shape::Int64 | Shape::Float => {
            let found = if matches!(value, Val::Null) { "structpb.NullValue" } else { value.type_name() };
            return format!("expected numeric (int or float), got {found}");
        }
        Shape::String | Shape::Bytes | Shape::Time | Shape::MicroTime => {
            let shown = if matches!(value, Val::Null) { "0".to_owned() } else { shown(value, false) };
            return format!("expected string, got &value.valueUnstructured{{Value:{shown}}}");
        }
        Shape::Quantity | Shape::IntOrString | Shape::Any => "any scalar",
        Shape::Bool => "boolean",
        Shape::List => "list",
        Shape::Map | Shape::Struct => "map",
    };
    format!("expected {expected}, got &{{{}}}", shown(value, false))
}

/// The outermost list or map prints as Go's, those `within` it as CEL's.
fn shown(value: &Val, within: bool) -> String {
    let (gap, colon) = if within { (", ", ": ") } else { (" ", ":") };
    match value {
        Val::Null => "NULL_VALUE".into(),
        Val::Str(text) => text.to_string(),
        Val::List(items) => format!("[{}]", items.iter().map(|item| shown(&item, true)).collect::<Vec<_>>().join(gap)),
        Val::Map(entries) => {
            let entries = entries.iter().map(|(key, item)| [shown(&key, true), shown(&item, true)].join(colon));
            let entries = entries.collect::<Vec<_>>().join(gap);
            if within { format!("{{{entries}}}") } else { format!("map[{entries}]") }
        }
        other => other.to_json().unwrap_or_default().to_string(),
    }
}
