//! Parameters, and the variables that name them (param_types.go, and pkg/substitution).

use std::collections::{BTreeMap, BTreeSet};

use podfate_data::Value;
use podfate_data::go::Quoted;

use super::{Check, MISSING};
use crate::operators::lists::{each, repeats};

/// The type of a parameter's value.
pub(in crate::operators::tekton) fn type_of(value: &Value) -> &'static str {
    match value {
        Value::List(_) => "array",
        Value::Map(_) => "object",
        _ => "string",
    }
}

/// The type of a parameter that a task or pipeline declares.
pub(in crate::operators::tekton) fn declared_type(param: &Value) -> &str {
    match param["type"].str() {
        "" if param.has("properties") => "object",
        "" => type_of(&param["default"]),
        given => given,
    }
}

/// The parameters that a text may name: each one's type, and an object's keys if they are stated.
#[derive(Clone, Default)]
pub(super) struct Declared<'a>(pub(super) BTreeMap<&'a str, (&'a str, Option<BTreeSet<&'a str>>)>);

fn keys_of(map: &Value) -> Option<BTreeSet<&str>> {
    map.as_map().map(|_| map.entries().iter().map(|(key, _)| key.as_str()).collect())
}

impl<'a> Declared<'a> {
    /// Those that a task or pipeline declares.
    pub(super) fn of(spec: &'a Value) -> Declared<'a> {
        Declared::default().declaring(spec)
    }

    /// With those that `spec` declares. One that is there keeps its type.
    pub(super) fn declaring(mut self, spec: &'a Value) -> Declared<'a> {
        for param in spec["params"].items() {
            self.0.entry(param["name"].str()).or_insert((declared_type(param), None)).1 = keys_of(&param["properties"]);
        }
        self
    }

    /// With those to which a run or a pipeline's task gives values.
    pub(super) fn passing(mut self, holder: &'a Value) -> Declared<'a> {
        for param in holder["params"].items() {
            let (_, keys) = self.0.entry(param["name"].str()).or_insert((type_of(&param["value"]), None));
            keys_of(&param["value"]).into_iter().for_each(|more| keys.get_or_insert_default().extend(more));
        }
        self
    }
}

/// Where a text stands, which decides whether a whole array or object may fill it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Slot {
    Plain,
    /// An item of a list, which an array may replace.
    Item,
    /// A parameter's value, which an array or object may replace.
    Value,
}

/// What stands between `$(` and the next `)` of its line, at each place in `text`.
pub(super) fn variables(text: &str) -> impl Iterator<Item = &str> {
    text.split("$(").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0).filter(|inner| !inner.contains('\n')))
}

/// Each variable in `text` that lies under `prefix`: all of it, and the names after the prefix.
pub(super) fn under<'t>(text: &'t str, prefix: &str) -> Vec<(&'t str, Vec<&'t str>)> {
    let read = |variable: &'t str| {
        let rest = variable.strip_prefix(prefix)?;
        let quoted = |open: &str, close: &str| Some(vec![rest.strip_prefix(open)?.strip_suffix(close)?]);
        let dotted = rest.strip_prefix('.').map(|names| names.split('.').collect());
        Some((variable, dotted.or_else(|| quoted("[\"", "\"]")).or_else(|| quoted("['", "']"))?))
    };
    variables(text).filter_map(read).collect()
}

/// The first of `names` without its index.
fn stem<'t>(names: &[&'t str]) -> &'t str {
    names.first().and_then(|name| name.split('[').next()).unwrap_or_default()
}

/// The texts in a parameter's value, each with its slot.
pub(super) fn texts(value: &Value) -> Vec<(&str, Slot)> {
    let fields = value.entries().iter().map(|(_, inner)| (inner.str(), Slot::Plain));
    value
        .strs()
        .map(|text| (text, Slot::Item))
        .chain(fields)
        .chain(value.as_str().map(|it| (it, Slot::Value)))
        .collect()
}

impl Check<'_, '_> {
    /// The parameters that a task or pipeline declares.
    pub(super) fn declarations(&mut self, at: &str, spec: &Value) {
        for (at, _) in repeats(each(at, spec, "params"), "name") {
            self.refuse(&at, "parameter appears more than once");
        }
        for (at, param) in each(at, spec, "params") {
            let (own, default, field) = (declared_type(param), &param["default"], format!("{at}.type"));
            if !matches!(own, "array" | "object" | "string") {
                self.refuse(&field, format!("invalid value: {own}"));
            } else if !default.is_null() && type_of(default) != own {
                self.refuse(
                    &field,
                    format!("\"{own}\" type does not match default value's type: \"{}\"", type_of(default)),
                );
            }
            self.properties(&at, param);
            let (choices, field) = (&param["enum"], format!("{at}.enum"));
            if choices.is_empty() {
                continue;
            }
            self.needs_flag("enable-param-enum", &field, "Enum");
            self.refuse_if(own != "string", &field, "enum can only be set with string type param");
            let mut seen = BTreeSet::new();
            for choice in choices.strs().filter(|choice| !seen.insert(*choice)) {
                self.refuse(&field, format!("parameter enum value {choice} appears more than once"));
            }
            let is_other = !default.str().is_empty() && !choices.items().contains(default);
            self.refuse_if(is_other, &field, format!("param default value {} not in the enum list", default.str()));
        }
    }

    /// The keys of an object hold only strings.
    pub(super) fn properties(&mut self, at: &str, holder: &Value) {
        let others = holder["properties"].entries().iter().filter(|(_, it)| !matches!(it["type"].str(), "" | "string"));
        let keys = Vec::from_iter(others.map(|(key, _)| key.as_str())).join(" ");
        let message = format!("The value type specified for these keys [{keys}] is invalid");
        self.refuse_if(!keys.is_empty(), &format!("{at}.properties"), message);
    }

    /// `ValidateNameFormat`.
    pub(super) fn names(&mut self, at: &str, declared: &Declared) {
        let is_name = |name: &str, marks: &str| {
            name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                && name.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
        };
        let field = format!("{at}.params");
        for (name, (own, keys)) in &declared.0 {
            if *own != "object" {
                let message = format!("The format of following array and string variable names is invalid: [{name}]");
                self.refuse_if(!is_name(name, "-._"), &field, message);
                continue;
            }
            let odd = Vec::from_iter(keys.iter().flatten().copied().filter(|it| !is_name(it, "-_")));
            let message = format!("Object param name and key name format is invalid: map[{name}:[{}]]", odd.join(" "));
            self.refuse_if(!is_name(name, "-_") || !odd.is_empty(), &field, message);
        }
    }

    /// Each object must state its keys.
    pub(super) fn keyed(&mut self, at: &str, declared: &Declared) {
        for (name, _) in declared.0.iter().filter(|(_, (own, keys))| *own == "object" && keys.is_none()) {
            self.review.refuse(&format!("{at}.params"), format!("{MISSING}: {at}.{name}.properties"));
        }
    }

    /// `text` may name only the `known` variables under `prefix`.
    pub(super) fn known(&mut self, (field, text): (&str, &str), prefix: &str, known: &dyn Fn(&str) -> bool) {
        for (_, names) in under(text, prefix) {
            if names.len() > 2 {
                let rule = format!("Only two dot-separated components after the prefix \"{prefix}\" are allowed.");
                self.refuse(field, format!("Invalid referencing of parameters in \"{text}\"! {rule}"));
            } else if !known(stem(&names)) {
                self.refuse(field, format!("non-existent variable in {}", Quoted(text)));
            } else {
                continue;
            }
            return;
        }
    }

    /// The parameters that `text` names. Unless `is_all`, more than those `declared` may come from outside.
    pub(super) fn uses(&mut self, (field, text, slot): (&str, &str, Slot), declared: &Declared, is_all: bool) {
        self.known((field, text), "params", &|name| !is_all || declared.0.contains_key(name));
        let fault = under(text, "params").into_iter().find_map(|(variable, names)| {
            let (own, keys) = declared.0.get(stem(&names))?;
            let (first, key) = (names.first()?, names.get(1));
            let (is_whole, is_alone) =
                (!first.contains('[') || first.ends_with("[*]"), text.len() == variable.len() + 3);
            match (*own, slot) {
                (_, Slot::Value) if is_alone && variable.contains("[*]") => None,
                ("array", Slot::Item) => (is_whole && !is_alone).then_some("variable is not properly isolated"),
                ("array", _) => is_whole.then_some("variable type invalid"),
                ("object", _) if is_all => match key {
                    Some(key) => {
                        keys.iter().flatten().all(|it| *it != stem(&[*key])).then_some("non-existent variable")
                    }
                    None => is_whole.then_some("variable type invalid"),
                },
                _ => None,
            }
        });
        fault.into_iter().for_each(|fault| self.refuse(field, format!("{fault} in {}", Quoted(text))));
    }
}
