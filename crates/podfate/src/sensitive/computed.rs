//! What CEL and Rego make of a secret. No form of it can be foreseen, so only words that are known to be public stay.

use std::collections::HashSet;

use podfate_data::{Value, diff};

use super::readings::{each_scalar, is_parameter, novel};
use super::{Field, REDACTED, Values, is_secret, redacted, rewritten};

/// What the servers and the languages add to a policy's own words.
const COMMON: [&str; 11] =
    ["CREATE", "Implied", "UPDATE", "by", "expression", "failed", "false", "null", "redacted", "set", "true"];

/// Each text in `result` that may show a secret of `objects` in another form, with what is shown in its place.
/// `has_secrets` says whether any policy has looked a Secret up.
pub(super) fn withheld(rules: &[Value], objects: &[Value], result: &Value, has_secrets: bool) -> Vec<(String, String)> {
    let is_about_secrets = rules.iter().chain(objects).any(is_secret);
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
        let public =
            rewritten(object, |found| (!found.is_plain() && !is_parameter(object, found)).then(|| found.stand_in()));
        add_words(&if is_secret(object) { redacted(object) } else { public }, &mut known);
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

/// A policy without the annotations that describe it.
fn behaviour(policy: &Value) -> Value {
    let mut policy = policy.clone();
    policy.get_mut("metadata").into_iter().for_each(|metadata| _ = metadata.remove("annotations"));
    policy
}

/// The fields by which a policy gets at the secrets of `object`, such as `env`.
fn sensitive_fields(object: &Value) -> Vec<String> {
    let rest = rewritten(object, |found| (!found.is_plain() && !is_parameter(object, found)).then(|| found.stand_in()));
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

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn add_words(value: &Value, known: &mut HashSet<String>) {
    each_scalar(value, &mut |text| known.extend(words(&text.replace("\\n", " ")).map(str::to_owned)));
}
