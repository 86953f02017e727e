//! Keeps a Secret's values out of every output.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use podfate_data::{Gvk, Value};

/// What stands for a value.
pub const REDACTED: &str = "(redacted)";
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// A shorter value is too likely to be part of an ordinary word.
const SHORTEST_SOUGHT: usize = 4;

/// Whether `object` is a Secret.
pub fn is_secret(object: &Value) -> bool {
    object["kind"] == "Secret" && Gvk::of(object).group.is_empty()
}

/// `object` without its values, if it is a Secret.
pub fn redacted(object: &Value) -> Value {
    let mut object = object.clone();
    if !is_secret(&object) {
        return object;
    }
    // A misspelt `stringData` holds secrets as well.
    let is_plain = |field: &str| matches!(field, "apiVersion" | "kind" | "metadata" | "type" | "immutable");
    for (_, values) in object.make_map().iter_mut().filter(|(field, _)| !is_plain(field)) {
        match values.as_map() {
            Some(_) => values.make_map().iter_mut().for_each(|(_, value)| *value = REDACTED.into()),
            None => *values = REDACTED.into(),
        }
    }
    if object.annotations().has(LAST_APPLIED) {
        object.entry("metadata").entry("annotations").set(LAST_APPLIED, REDACTED);
    }
    object
}

/// A Secret's values, plain and encoded, since a policy or webhook may quote them.
pub struct Values(Vec<String>);

impl Values {
    /// Those of `object`; none unless it is a Secret.
    pub fn of(object: &Value) -> Values {
        let mut values = Vec::new();
        if is_secret(object) {
            for (_, value) in object["data"].entries().iter().chain(object["stringData"].entries()) {
                let decoded = STANDARD.decode(value.str()).ok().and_then(|bytes| String::from_utf8(bytes).ok());
                values.extend([value.str().to_owned(), STANDARD.encode(value.str())].into_iter().chain(decoded));
            }
        }
        values.retain(|value| value.trim().len() >= SHORTEST_SOUGHT);
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        Values(values)
    }

    /// Takes them out of `text`.
    pub fn scrub(&self, text: &mut String) {
        for value in &self.0 {
            *text = text.replace(value.trim(), REDACTED);
        }
    }
}
