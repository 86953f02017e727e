//! The secrets that policies look up, and what they compute from any secret.

use std::collections::HashSet;

use podfate_admission::stage::Reading;
use podfate_data::Value;
use podfate_jmespath::{Expression, go_json};

use super::{Class, Found, REDACTED, Values, computed, each_string, is_copy, is_secret, redacted};

/// The secrets that policies have had in hand, in each form that they gave them.
#[derive(Default)]
pub struct Read {
    values: Values,
    /// What CEL and Rego have made of them, each with what is shown in its place.
    withheld: Vec<(String, String)>,
}

impl Read {
    /// Follows the `readings` of the policies that saw `objects`.
    pub fn by_policies<'a>(objects: &[&Value], readings: impl Iterator<Item = &'a Reading> + Clone) -> Read {
        let mut read = Read::default();
        let has_secrets = readings.clone().any(|reading| matches!(reading, Reading::Object(own) if is_secret(own)));
        for reading in readings.clone() {
            if let Reading::Made { rules, objects, result } = reading {
                read.withheld.extend(computed::withheld(rules, objects, result, has_secrets));
            }
        }
        read.withheld.sort_by_key(|(text, _)| std::cmp::Reverse(text.len()));
        if readings.clone().all(|reading| matches!(reading, Reading::Made { .. })) {
            return read;
        }
        let has_credential = read.add_looked_up(objects, readings.clone());
        let mut all = Values::default();
        read.values.forms().for_each(|form| all.add(form));
        let mut own = Values::default();
        objects.iter().for_each(|object| own.add_object(object, |found| !is_parameter(object, found)));
        own.forms().for_each(|form| all.add(form));
        for reading in readings {
            let secrets = match reading {
                _ if all.is_empty() => break,
                Reading::Query { expression, data, result } => derived(&all, expression, data, result),
                Reading::Message(text) => all.forms().filter(|form| text.contains(form)).map(str::to_owned).collect(),
                Reading::Computed { given, result } if has_credential => novel(result, given),
                Reading::Computed { .. } | Reading::Made { .. } | Reading::Object(_) => continue,
            };
            for secret in secrets {
                all.add(&secret);
                read.add(&secret);
            }
        }
        read
    }

    /// Returns whether there is a Secret or a credential among them.
    fn add_looked_up<'a>(&mut self, objects: &[&Value], readings: impl Iterator<Item = &'a Reading>) -> bool {
        let (mut values, mut has_credential) = (Values::default(), false);
        // Another pod's variable may repeat a name that this request's messages need.
        let shown: Vec<_> = objects.iter().map(|object| redacted(object)).collect();
        let mut public = HashSet::new();
        shown.iter().for_each(|object| each_string(object, &mut |text| _ = public.insert(text)));
        for reading in readings {
            let Reading::Object(object) = reading else { continue };
            has_credential |= is_secret(object);
            values.add_object(object, |found| {
                has_credential |= found.shows_a_credential();
                found.shows_a_credential()
                    || !is_parameter(object, found) && !public.iter().any(|text| text.contains(found.text))
            });
        }
        values.forms().for_each(|form| self.add(form));
        has_credential
    }

    /// Adds `secret` as it is, as Go's JSON and YAML quote it, and as a finding gives it.
    fn add(&mut self, secret: &str) {
        let (json, line) = (go_json(&secret.into()), one_line(secret));
        for form in [secret, json.trim_matches('"'), line.trim_end_matches('.'), &line.replace('\'', "''")] {
            self.values.add(form);
        }
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.withheld.is_empty()
    }

    /// Takes them out of `text`, also where it is folded in the middle of one.
    pub fn scrub(&self, text: &mut String) {
        for (made, shown) in &self.withheld {
            // Kyverno folds a long message, and a finding gives it in one line with no full stop.
            let line = one_line(made);
            let line = line.trim_end_matches('.');
            if text.contains(made) {
                *text = text.replace(made, shown);
            } else if let Some(form) =
                [line, &line.replace('\'', "''")].into_iter().find(|own| one_line(text).contains(own))
            {
                *text = one_line(text).replace(form, &one_line(shown));
            }
        }
        if text.contains('\n') && !self.is_empty() {
            let (mut whole, mut line) = (text.clone(), one_line(text));
            self.values.scrub(&mut whole);
            self.values.scrub(&mut line);
            *text = if one_line(&whole) == line { whole } else { line };
        } else {
            self.values.scrub(text);
        }
    }
}

/// The ConfigMaps and annotations that a rule reads are its parameters. As in a snapshot, they stay, less credentials.
pub(super) fn is_parameter(object: &Value, found: &Found) -> bool {
    let may_be = match found.class {
        Class::Annotation(key) => !is_copy(key),
        Class::Value(_) | Class::Url => object["kind"] == "ConfigMap",
    };
    may_be && !found.shows_a_credential()
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The parts of `result` that depend on `secrets`: those that the expression does not give without them.
fn derived(secrets: &Values, expression: &str, data: &Value, result: &Value) -> Vec<String> {
    let mut parts = novel(result, data);
    if parts.is_empty() {
        return parts;
    }
    let (mut text, mut masked) = (expression.to_owned(), data.clone());
    // A variable within the expression may have brought one.
    secrets.scrub(&mut text);
    secrets.scrub_all(&mut masked);
    let without = Expression::parse(&text).and_then(|expression| expression.search(&masked));
    let mut independent = HashSet::new();
    each_scalar(&without.unwrap_or_else(|error| error.to_string().into()), &mut |text| {
        independent.insert(text.to_owned());
    });
    parts.retain(|part| !independent.contains(part));
    parts
}

/// The strings, keys and numbers of `result` that `source` lacks.
pub(super) fn novel(result: &Value, source: &Value) -> Vec<String> {
    let mut parts = HashSet::new();
    each_scalar(result, &mut |text| _ = parts.insert(text.to_owned()));
    each_scalar(source, &mut |text| _ = parts.remove(text));
    parts.into_iter().filter(|part| part != REDACTED).collect()
}

/// Calls `visit` on every string, key and number in `value`.
pub fn each_scalar(value: &Value, visit: &mut impl FnMut(&str)) {
    match value {
        Value::Null | Value::Bool(_) => {}
        Value::Int(_) | Value::Float(_) => visit(&go_json(value)),
        Value::Str(text) => visit(text),
        Value::List(items) => items.iter().for_each(|item| each_scalar(item, visit)),
        Value::Map(_) => {
            for (key, inner) in value.entries() {
                visit(key);
                each_scalar(inner, visit);
            }
        }
    }
}
