//! Keeps a Secret's values out of every output.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use podfate_data::{Gvk, Value};

/// What stands for a value.
pub const REDACTED: &str = "(redacted)";
const COPIES: [&str; 3] = ["kapp.k14s.io/original", "kubernetes.io/change-cause", "objectset.rio.cattle.io/applied"];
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
    let values = Values::of(&object);
    // A misspelt `stringData` holds secrets as well.
    let is_plain = |field: &str| matches!(field, "apiVersion" | "kind" | "metadata" | "type" | "immutable");
    for (_, data) in object.make_map().iter_mut().filter(|(field, _)| !is_plain(field)) {
        match data.as_map() {
            Some(_) => data.make_map().iter_mut().for_each(|(_, value)| *value = REDACTED.into()),
            None => *data = REDACTED.into(),
        }
    }
    // Tools keep copies of the whole object there.
    if let Some(annotations) = object
        .get_mut("metadata")
        .and_then(|metadata| metadata.get_mut("annotations"))
        .filter(|map| map.as_map().is_some())
    {
        for (key, text) in annotations.make_map().iter_mut() {
            if is_copy(key) {
                *text = REDACTED.into();
            }
            values.scrub_all(text);
        }
    }
    object
}

/// Whether tools keep a copy of the object, or the command that changed it, in the annotation `key`.
pub fn is_copy(key: &str) -> bool {
    COPIES.contains(&key) || key.contains("last-applied") || key.contains("last-handled")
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
            // A message may quote it with escapes.
            let quoted = Value::from(value.trim()).to_string();
            *text = text.replace(value.trim(), REDACTED).replace(&quoted[1..quoted.len() - 1], REDACTED);
        }
    }

    /// Takes them out of every string in `value`.
    fn scrub_all(&self, value: &mut Value) {
        match value {
            Value::Str(text) => {
                let mut scrubbed = text.to_string();
                self.scrub(&mut scrubbed);
                *text = scrubbed.into();
            }
            Value::Map(_) => value.make_map().iter_mut().for_each(|(_, inner)| self.scrub_all(inner)),
            _ => value.items_mut().iter_mut().for_each(|item| self.scrub_all(item)),
        }
    }

    /// Takes them out of a webhook's reply, or its `response`, but for the fields that give it its meaning.
    pub fn scrub_reply(&self, reply: &mut Value) {
        if self.0.is_empty() || reply.as_map().is_none() {
            return;
        }
        for (field, value) in reply.make_map().iter_mut() {
            match field.as_str() {
                "apiVersion" | "kind" | "uid" | "patchType" => {}
                "response" => self.scrub_reply(value),
                _ => self.scrub_all(value),
            }
        }
    }
}
