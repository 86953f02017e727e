//! What CEL and Rego make of a secret. No form of it can be foreseen, so only words that are known to be public stay.

use std::collections::HashSet;

use podfate_data::{Value, diff};

use super::readings::{each_scalar, is_parameter, novel};
use super::{Field, REDACTED, Values, is_secret, redacted, rewritten};

/// What the servers and the languages add to a policy's own words.
const COMMON: [&str; 11] =
    ["CREATE", "Implied", "UPDATE", "by", "expression", "failed", "false", "null", "redacted", "set", "true"];
/// Each field is sought through all of the rules, so more are left to the exact way.
const MOST_FIELDS: usize = 8;

/// Each text in `result` that may show a secret of `objects` in another form, with what is shown in its place.
/// `has_secrets` says whether any policy has looked a Secret up.
pub(super) fn withheld(rules: &[Value], objects: &[Value], result: &Value, has_secrets: bool) -> Vec<(String, String)> {
    let message = result.as_str().map(|text| text.strip_prefix("failed expression: ").unwrap_or(text));
    if message.is_some_and(|text| rules.iter().any(|own| !is_secret(own) && has_text(&own["spec"], text))) {
        return Vec::new();
    }
    let is_about_secrets = rules.iter().chain(objects).any(is_secret);
    if !is_about_secrets && !has_secrets && !objects.iter().any(|object| may_reach_secrets(rules, object)) {
        return Vec::new();
    }
    let fields: HashSet<_> = objects.iter().flat_map(sensitive_fields).collect();
    if !is_about_secrets && !has_secrets && fields.is_empty() {
        return Vec::new();
    }
    let mut known: HashSet<_> = COMMON.map(String::from).into();
    // A Secret among the parameters is no part of the rules.
    rules.iter().for_each(|own| add_words(&if is_secret(own) { redacted(own) } else { behaviour(own) }, &mut known));
    let reads_secrets = has_secrets && (known.contains("Secret") || known.contains("secrets"));
    if !is_about_secrets && !reads_secrets && !fields.iter().any(|field| words(field).all(|word| known.contains(word)))
    {
        return Vec::new();
    }
    let mut quoted = Values::default();
    for object in objects {
        add_words(&if is_secret(object) { redacted(object) } else { public_part(object) }, &mut known);
        quoted.add_object(object, |found| !is_parameter(object, found));
    }
    let texts = result.as_str().map_or_else(|| novel(result, &objects.to_vec().into()), |text| vec![text.into()]);
    let is_known = |text: &str| words(text).all(|word| known.contains(word));
    let replacement = |text: String| {
        // A value that is quoted as it is goes wherever that value must.
        let mut rest = text.clone();
        quoted.scrub(&mut rest);
        let parts = rest.split(' ').map(|part| if is_known(part) { part } else { REDACTED });
        let mut parts: Vec<_> = parts.collect();
        parts.dedup_by(|a, b| *a == REDACTED && *b == REDACTED);
        (!is_known(&rest)).then(|| (text, parts.join(" ")))
    };
    texts.into_iter().filter_map(replacement).collect()
}

/// False only if `rules` name none of the [`sensitive_fields`] of `object`. That is usual, and this tells it cheaply.
fn may_reach_secrets(rules: &[Value], object: &Value) -> bool {
    let is_written = |word: &str| {
        let mut is_written = COMMON.contains(&word);
        rules.iter().for_each(|rule| each_scalar(rule, &mut |text| is_written = is_written || text.contains(word)));
        is_written
    };
    let mut fields = Vec::new();
    Field::root(object) != Field::Ordinary
        || !hides_only_below(object, &mut fields)
        || fields.iter().any(|field| words(field).all(is_written))
}

/// Whether the ordinary `value` can hold a secret only below the fields that this adds to `fields`. It gives up on many.
fn hides_only_below<'a>(value: &'a Value, fields: &mut Vec<&'a str>) -> bool {
    match value {
        Value::Str(text) => Field::Ordinary.class_of(text).is_none(),
        Value::List(items) => items.iter().all(|item| hides_only_below(item, fields)),
        _ if value["kind"] == "Secret" => false,
        _ => value.entries().iter().all(|(key, inner)| match Field::Ordinary.key(key) {
            Field::Ordinary => hides_only_below(inner, fields),
            Field::Public => true,
            _ => {
                if !fields.contains(&key.as_str()) {
                    fields.push(key.as_str());
                }
                fields.len() <= MOST_FIELDS
            }
        }),
    }
}

/// Whether a policy has the whole message written out, so that nothing was computed.
fn has_text(value: &Value, text: &str) -> bool {
    value.as_str().is_some_and(|own| own.trim() == text)
        || value.items().iter().any(|item| has_text(item, text))
        || value.entries().iter().any(|(_, field)| has_text(field, text))
}

/// A policy without the annotations that describe it.
fn behaviour(policy: &Value) -> Value {
    let mut policy = policy.clone();
    policy.get_mut("metadata").into_iter().for_each(|metadata| _ = metadata.remove("annotations"));
    policy
}

/// `object` with a stand-in for each value that may be secret.
fn public_part(object: &Value) -> Value {
    rewritten(object, |found| (!found.is_plain() && !is_parameter(object, found)).then(|| found.stand_in()))
}

/// The fields by which a policy gets at the secrets of `object`, such as `env`.
fn sensitive_fields(object: &Value) -> Vec<String> {
    let rest = public_part(object);
    let field_of = |edit: podfate_data::Edit| {
        let (tokens, mut field) = (edit.path.tokens().collect::<Vec<_>>(), Field::root(object));
        for token in &tokens {
            field = field.key(token);
            if field != Field::Ordinary {
                return Some(token.to_string());
            }
        }
        tokens.iter().rfind(|token| token.parse::<usize>().is_err()).map(|token| token.to_string())
    };
    if rest.shares_storage(object) {
        Vec::new()
    } else {
        diff(object, &rest).into_iter().filter_map(field_of).collect()
    }
}

/// The runs of letters and digits in `text`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn add_words(value: &Value, known: &mut HashSet<String>) {
    each_scalar(value, &mut |text| known.extend(words(&text.replace("\\n", " ")).map(str::to_owned)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_that_names_a_sensitive_field_may_reach_secrets() {
        for text in [
            "{spec: {containers: [{name: a, env: [{name: A, value: hunter2}], args: [--token=hunter2]}]}}",
            "{metadata: {annotations: {a: hunter2}}, spec: {adminPassword: 12345678}}",
            "{spec: {urls: ['https://u:hunter2@h']}}",
            "{spec: {resources: [{kind: Secret, data: {a: hunter2}}]}}",
            "{apiVersion: v1, kind: ConfigMap, data: {password: hunter2}}",
        ] {
            let object = &podfate_yaml::read(text).unwrap()[0].value;
            let fields = sensitive_fields(object);
            assert!(!fields.is_empty(), "{text}");
            assert!(fields.iter().all(|field| may_reach_secrets(&[format!("x.{field}").into()], object)), "{text}");
        }
        let pod = "{metadata: {labels: {a: b}}, spec: {image: 'i:1', env: [{name: A, value: hunter2}]}}";
        let rules = ["object.metadata.labels.a == object.spec.image".into()];
        assert!(!may_reach_secrets(&rules, &podfate_yaml::read(pod).unwrap()[0].value));
    }
}
