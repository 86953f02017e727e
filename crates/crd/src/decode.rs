//! Pruning and defaulting of a custom resource, before admission (`PruneWithOptions`,
//! k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning/algorithm.go, and `Default`,
//! k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting/algorithm.go).

use podfate_data::{ServerVersion, Value};
use podfate_schema::{DecodeError, Decoded, UnknownField};

use crate::node::{EMBEDDED, Path, Step, member};
use crate::report::printed;

/// Nested defaults can multiply, so their number is bounded. An object with more would be too large to store.
const MOST_DEFAULTS: usize = 1_000_000;

/// Strict decoding reports at most this many unknown fields, so no more get a suggestion.
const MOST_ADVISED: usize = 100;

pub fn run(mut object: Value, schema: &Value, prunes: bool, release: &ServerVersion) -> Result<Decoded, DecodeError> {
    let mut walk = Walk { release, prunes, in_metadata: Vec::new(), pruned: Vec::new(), defaults: 0 };
    walk.value(&mut object, schema, &Path::default(), false)?;
    walk.pruned.sort_by(|a, b| a.path.cmp(&b.path));
    walk.in_metadata.append(&mut walk.pruned);
    Ok(Decoded { object, unknown_fields: walk.in_metadata })
}

struct Walk<'a> {
    release: &'a ServerVersion,
    prunes: bool,
    in_metadata: Vec<UnknownField>,
    pruned: Vec<UnknownField>,
    defaults: usize,
}

impl Walk<'_> {
    /// `open` is whether an enclosing list has `x-kubernetes-preserve-unknown-fields`.
    fn value(&mut self, value: &mut Value, schema: &Value, path: &Path, open: bool) -> Result<(), DecodeError> {
        let open = open || schema["x-kubernetes-preserve-unknown-fields"].is_true();
        if value.is_null() && !schema["nullable"].is_true() {
            *value = self.default(schema, path)?;
        }
        match value {
            // kubectl sends `2.0` as `2`.
            Value::Float(number) if number.fract() == 0.0 && number.abs() < 9e18 => *value = Value::Int(*number as i64),
            Value::Map(_) => self.fields(value, schema, path, open)?,
            Value::List(_) => {
                for (index, item) in value.items_mut().iter_mut().enumerate() {
                    self.value(item, &schema["items"], &path.then(Step::Index(index)), open)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn fields(&mut self, object: &mut Value, schema: &Value, path: &Path, open: bool) -> Result<(), DecodeError> {
        let is_resource = path.is_root() || schema[EMBEDDED].is_true();
        let is_own = |key: &str| is_resource && matches!(key, "apiVersion" | "kind" | "metadata");
        if is_resource {
            self.resource(object, path)?;
        }
        object.make_map().retain(|key, value| match member(schema, key) {
            _ if is_own(key) || !self.prunes => true,
            Some((inner, _)) => {
                !value.is_null() || inner.as_map().is_none() || inner["nullable"].is_true() || inner.has("default")
            }
            None if open => true,
            None => {
                self.note_unknown(key, schema, path);
                false
            }
        });
        for (key, inner) in schema["properties"].entries() {
            if inner.has("default") && object.get(key).is_none() {
                object.set(key, self.default(inner, path)?);
            }
        }
        for (key, value) in object.make_map().iter_mut().filter(|(key, _)| !is_own(key)) {
            if let Some((inner, step)) = member(schema, key) {
                self.value(value, inner, &path.then(step), false)?;
            }
        }
        Ok(())
    }

    fn default(&mut self, schema: &Value, path: &Path) -> Result<Value, DecodeError> {
        self.defaults += 1 + schema["default"].items().len();
        if self.defaults > MOST_DEFAULTS {
            let message = format!("the definition's defaults add more than {MOST_DEFAULTS} values");
            return Err(DecodeError { explanation: message.clone(), message, pointer: path.pointer() });
        }
        Ok(schema["default"].clone())
    }

    fn note_unknown(&mut self, key: &str, schema: &Value, parent: &Path) {
        let known = schema["properties"].entries().iter().map(|(name, _)| name.as_str());
        let meant = (self.pruned.len() < MOST_ADVISED).then(|| podfate_schema::nearest(key, known)).flatten();
        let path = parent.then(Step::Field(key));
        let suggestion = meant.map(|name| format!("did you mean `{name}`?"));
        self.pruned.push(UnknownField {
            path: path.dotted(),
            pointer: path.pointer(),
            suggestion,
            meant: meant.map(Into::into),
            since: None,
        });
    }

    /// Decodes `apiVersion`, `kind` and `metadata`, which every resource has whatever its schema says.
    fn resource(&mut self, object: &mut Value, path: &Path) -> Result<(), DecodeError> {
        let refusal = |key: &str, value: &Value, why: &str| {
            format!("{}: Invalid value: {}: {why}", path.then(Step::Field(key)).keyed(), printed(value, self.release))
        };
        for key in ["apiVersion", "kind"] {
            if let Some(value) = object.get(key).filter(|value| value.as_str().is_none()) {
                let pointer = path.pointer().key(key);
                let explanation = format!("{} must be a string", pointer.to_field_path());
                return Err(DecodeError { message: refusal(key, value, "must be a string"), pointer, explanation });
            }
        }
        let Some(metadata) = object.get("metadata") else { return Ok(()) };
        let place = path.then(Step::Field("metadata"));
        let decoded = podfate_schema::decode_metadata(metadata.clone(), self.release).map_err(|error| DecodeError {
            explanation: format!("in {}, {}", place.keyed(), error.explanation),
            pointer: place.pointer().join(&error.pointer),
            message: if path.is_root() { error.message } else { refusal("metadata", metadata, &error.message) },
        })?;
        self.in_metadata.extend(decoded.unknown_fields.into_iter().map(|field| UnknownField {
            path: format!("{}.{}", place.keyed(), field.path),
            pointer: place.pointer().join(&field.pointer),
            ..field
        }));
        object.set("metadata", decoded.object);
        Ok(())
    }
}
