//! How operators lay one part of a pod over another, and fill in variables.

use podfate_data::{Map, Pointer, Quantity, Text, Value};

/// `base` under the strategic merge patch `patch`, which has no directives.
pub(super) fn merged(base: &Value, patch: &Value) -> Value {
    merged_field("", base, patch)
}

fn merged_field(field: &str, base: &Value, patch: &Value) -> Value {
    let key = match field {
        "containers" | "env" | "imagePullSecrets" | "initContainers" | "resourceClaims" | "volumes" => "name",
        // Argo's.
        "parameters" | "templates" => "name",
        "hostAliases" => "ip",
        "ports" => "containerPort",
        "topologySpreadConstraints" => "topologyKey",
        "volumeMounts" => "mountPath",
        _ => "",
    };
    let mut result = base.clone();
    match (base, patch) {
        (_, Value::Null) => {}
        (Value::Map(_), Value::Map(_)) => {
            for (name, inner) in patch.entries() {
                result.set(name, merged_field(name, &base[name.as_str()], inner));
            }
        }
        (Value::List(_), Value::List(items)) if !key.is_empty() => {
            for item in items.iter() {
                match result.items_mut().iter_mut().find(|other| other[key] == item[key]) {
                    // A variable or a volume has one source.
                    Some(other) if matches!(field, "env" | "volumes") => *other = item.clone(),
                    Some(other) => *other = merged(other, item),
                    None => result.push(item),
                }
            }
        }
        _ => return patch.clone(),
    }
    result
}

/// Those of `fields` that `holder` has.
pub(super) fn only(holder: &Value, fields: &[&str]) -> Value {
    let kept = holder.entries().iter().filter(|(key, value)| fields.contains(&key.as_str()) && !value.is_null());
    kept.cloned().collect::<Map>().into()
}

/// `holder` without `fields`.
pub(super) fn without(holder: &Value, fields: &[&str]) -> Value {
    holder.entries().iter().filter(|(key, _)| !fields.contains(&key.as_str())).cloned().collect::<Map>().into()
}

/// The position and the item of `list` that is called `name`.
pub(super) fn item<'a>(list: &'a Value, name: &str) -> Option<(usize, &'a Value)> {
    list.items().iter().enumerate().find(|(_, item)| item["name"] == name)
}

/// Writes amounts such as `cpu: 0.5` as strings. A defaulting webhook does so in passing, since it reads the object into
/// Go's types, and only then would the definition's schema refuse a fraction.
pub(super) fn respell_amounts(value: &mut Value) {
    value.items_mut().iter_mut().for_each(respell_amounts);
    if value.as_map().is_none() {
        return;
    }
    for (key, inner) in value.make_map().iter_mut() {
        if !matches!(key.as_str(), "limits" | "requests") || inner.as_map().is_none() {
            respell_amounts(inner);
            continue;
        }
        for (_, amount) in inner.make_map().iter_mut().filter(|(_, amount)| matches!(amount, Value::Float(_))) {
            *amount = Quantity::of(amount).map_or(amount.clone(), Value::from);
        }
    }
}

/// A scalar as a template prints it.
pub(super) fn printed(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// What stands before and after a variable's name.
#[derive(Clone, Copy)]
pub(super) struct Brackets(pub(super) &'static str, pub(super) &'static str);

/// A text stops growing here. Variables can multiply its length at each level of nested templates.
const LONGEST: usize = 1 << 16;

impl Brackets {
    /// `value` with each variable that `lookup` knows filled in.
    pub(super) fn fill(self, value: &Value, lookup: &dyn Fn(&str) -> Option<String>) -> Value {
        match value {
            Value::Str(text) if text.contains(self.0) => self.fill_text(text, lookup).into(),
            Value::List(items) => items.iter().map(|item| self.fill(item, lookup)).collect(),
            Value::Map(_) => {
                let entry = |(key, inner): &(Text, Value)| (self.fill_text(key, lookup), self.fill(inner, lookup));
                value.entries().iter().map(entry).collect::<Map>().into()
            }
            _ => value.clone(),
        }
    }

    pub(super) fn fill_text(self, mut text: &str, lookup: &dyn Fn(&str) -> Option<String>) -> String {
        let mut filled = String::new();
        while let Some((before, rest)) = text.split_once(self.0) {
            filled.push_str(before);
            // No name is this long, and the bound keeps a text of open brackets cheap.
            let end = rest[..rest.floor_char_boundary(256)].find(self.1).filter(|_| filled.len() < LONGEST);
            text = match end.and_then(|end| Some((lookup(rest[..end].trim())?, end))) {
                Some((value, end)) => {
                    filled.push_str(&value);
                    &rest[end + self.1.len()..]
                }
                None => {
                    filled.push_str(self.0);
                    rest
                }
            };
        }
        filled + text
    }

    /// The first field of a pod that still has a variable, apart from those that only its programs read.
    pub(super) fn left_in(self, value: &Value) -> Option<Pointer> {
        const PROGRAMS: [&str; 6] = ["annotations", "args", "command", "mountPath", "subPath", "workingDir"];
        let in_field = |(key, inner): &(Text, Value)| {
            let path = Pointer::default().key(key);
            match key.as_str() {
                "env" => {
                    let sources: Value = inner.items().iter().map(|variable| &variable["valueFrom"]).collect();
                    self.left_in(&sources).map(|_| path)
                }
                key if PROGRAMS.contains(&key) => None,
                key if key.contains(self.0) => Some(path),
                _ => Some(path.join(&self.left_in(inner)?)),
            }
        };
        let in_item = |(index, item): (usize, &Value)| Some(Pointer::default().index(index).join(&self.left_in(item)?));
        (value.str().contains(self.0).then(Pointer::default))
            .or_else(|| value.entries().iter().find_map(in_field))
            .or_else(|| value.items().iter().enumerate().find_map(in_item))
    }
}

#[cfg(test)]
mod tests {
    use podfate_data::map;

    use super::*;

    #[test]
    fn named_items_merge_and_other_lists_are_replaced() {
        let read = |text: &str| crate::config_maps::document(text).unwrap_or_default();
        let base = read("{containers: [{name: a, image: i, args: [p], env: [{name: E, value: v}]}]}");
        let patch = read("{containers: [{name: a, args: [q], env: [{name: E, valueFrom: {}}]}, {name: b}]}");
        let both = read("{containers: [{name: a, image: i, args: [q], env: [{name: E, valueFrom: {}}]}, {name: b}]}");
        assert_eq!(merged(&base, &patch), both);
    }

    #[test]
    fn text_without_known_variables_stays_as_it_is() {
        let (mut random, brackets) = (fastrand::Rng::with_seed(17), Brackets("{{", "}}"));
        for _ in 0..2000 {
            let text: String =
                (0..random.usize(..12)).map(|_| ["{", "}", "{{", "}}", "é", " "][random.usize(..6)]).collect();
            assert_eq!(brackets.fill_text(&text, &|_| None), text);
            let filled = brackets.fill_text(&format!("{text} {{{{ a }}}}"), &|name| (name == "a").then(|| "1".into()));
            assert_eq!(filled, format!("{text} 1"));
        }
        let pod = map! { "args" => "{{a}}", "image" => "{{b}}" };
        assert_eq!(brackets.left_in(&pod), Some("/image".into()));
    }
}
