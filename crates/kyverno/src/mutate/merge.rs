//! A strategic merge as Kustomize does it, which Kyverno uses (sigs.k8s.io/kustomize/kyaml/yaml/merge2). Unlike the API
//! server, it puts the items that a patch names first.

use podfate_data::{Gvk, Value};

use crate::halt::{Evaluated, Halt};

const DIRECTIVE: &str = "$patch";

/// A field of an object.
#[derive(Clone, Copy)]
struct Place<'a> {
    /// Kustomize has schemas for the built-in kinds only, and replaces every list in others.
    is_built_in: bool,
    holder: &'a str,
    name: &'a str,
}

impl Place<'_> {
    /// The fields by which the list here is merged, none for a set of scalars. `None` if it is replaced whole.
    fn merge_keys(self) -> Option<&'static [&'static str]> {
        Some(match (self.holder, self.name) {
            _ if !self.is_built_in => return None,
            ("metadata", "finalizers") | ("spec", "podCIDRs") => &[],
            ("metadata", "ownerReferences") => &["uid"],
            (
                "spec",
                "containers" | "initContainers" | "ephemeralContainers" | "volumes" | "imagePullSecrets" | "drivers",
            )
            | ("", "secrets" | "webhooks")
            | (_, "env") => &["name"],
            ("spec", "hostAliases") | ("status", "podIPs") => &["ip"],
            ("spec", "topologySpreadConstraints") => &["topologyKey", "whenUnsatisfiable"],
            ("spec", "ports") => &["port", "protocol"],
            ("containers" | "initContainers", "ports") => &["containerPort", "protocol"],
            (_, "volumeMounts") => &["mountPath"],
            (_, "volumeDevices") => &["devicePath"],
            ("status", "conditions" | "addresses") => &["type"],
            _ => return None,
        })
    }
}

pub(super) fn apply(patch: &Value, object: &Value) -> Evaluated<Value> {
    merged(patch, object, Place { is_built_in: false, holder: "", name: "" })
}

/// Null if the patch removes the field.
fn merged(patch: &Value, found: &Value, place: Place) -> Evaluated<Value> {
    let node_kind = |value: &Value| match value {
        Value::Map(_) => "MappingNode",
        Value::List(_) => "SequenceNode",
        _ => "ScalarNode",
    };
    let (wanted, given) = (node_kind(found), node_kind(patch));
    match (patch, place.merge_keys()) {
        _ if !patch.is_null() && !found.is_null() && wanted != given => {
            Err(Halt::Error(format!("wrong node kind: expected {wanted} but got {given}: node contents:\n{patch}\n")))
        }
        (Value::Map(_), _) => merged_map(patch, found, place),
        (Value::List(items), Some(keys)) => {
            let is_directive = |item: &Value| item.has(DIRECTIVE) && item.entries().len() == 1;
            let Some(found) = base(items.iter().find(|item| is_directive(item)).unwrap_or(Value::null()), found)?
            else {
                return Ok(Value::Null);
            };
            let items: Vec<_> = items.iter().filter(|item| !is_directive(item)).collect();
            merged_list(&items, found, keys, place)
        }
        _ => Ok(patch.clone()),
    }
}

/// What a patch with the `$patch` of `holder` is merged into; `None` if it deletes.
fn base<'v>(holder: &Value, found: &'v Value) -> Evaluated<Option<&'v Value>> {
    match holder[DIRECTIVE].as_str() {
        None | Some("merge") => Ok(Some(found)),
        Some("replace") => Ok(Some(Value::null())),
        Some("delete") => Ok(None),
        Some(other) => Err(Halt::Error(format!("unknown patch strategy '{other}'"))),
    }
}

fn merged_map(patch: &Value, found: &Value, place: Place) -> Evaluated<Value> {
    let is_built_in =
        place.is_built_in || found.has("kind") && podfate_schema::built_in(&Gvk::of(found).group_kind()).is_some();
    let Some(found) = base(patch, found)? else { return Ok(Value::Null) };
    let mut result = found.clone();
    result.make_map();
    for (name, inner) in patch.entries().iter().filter(|(name, _)| name != DIRECTIVE) {
        match merged(inner, &found[name.as_str()], Place { is_built_in, holder: place.name, name })? {
            Value::Null => drop(result.remove(name)),
            value => result.set(name, value),
        }
    }
    Ok(result)
}

fn merged_list(patch: &[&Value], found: &Value, keys: &[&str], place: Place) -> Evaluated<Value> {
    // A second key, such as `protocol`, tells items apart only where both have it.
    let is_same = |a: &Value, b: &Value| match keys.split_first() {
        None => a == b,
        Some((first, rest)) => {
            a[*first] == b[*first] && rest.iter().all(|key| !a.has(key) || !b.has(key) || a[*key] == b[*key])
        }
    };
    let (mut front, mut rest) = (Vec::new(), found.items().to_vec());
    for (index, item) in patch.iter().enumerate() {
        if patch[..index].iter().any(|earlier| is_same(earlier, item)) {
            continue;
        }
        // An item without its key empties the list.
        if keys.first().is_some_and(|key| !item.has(key)) && !found.is_null() {
            rest.clear();
            continue;
        }
        let position = rest.iter().position(|own| is_same(own, item));
        let own = position.map_or(Value::null(), |position| &rest[position]);
        if keys.iter().any(|key| own.has(key) && !item.has(key)) {
            continue;
        }
        let result = if keys.is_empty() { (*item).clone() } else { merged_map(item, own, place)? };
        match position {
            // With two keys, an item that is there keeps its place.
            Some(position) if keys.len() > 1 && !result.is_null() => rest[position] = result,
            _ => {
                rest.retain(|own| !is_same(own, item));
                front.extend(Some(result).filter(|result| !result.is_null()));
            }
        }
    }
    Ok(front.into_iter().chain(rest).collect())
}
