//! Decodes an object as the API server does, into its Go type and back, before defaulting (`Serializer.Decode`,
//! k8s.io/apimachinery/pkg/runtime/serializer/json/json.go).

mod advice;
mod mismatch;
mod place;
mod scalar;
mod walk;

use podfate_data::go::Quoted;
use podfate_data::{Gvk, Pointer, ServerVersion, Status, Text, Value};

use crate::types::StructRef;
use crate::{Type, kinds};

/// Strict decoding reports at most this many unknown fields.
const MOST_NAMED: usize = 100;

/// An object as the API server holds it.
#[derive(Clone, Debug)]
pub struct Decoded {
    /// Without unknown fields, nulls and the empty values that Go omits; with the zero values that Go always writes.
    pub object: Value,
    /// What was dropped because the version has no such field.
    pub unknown_fields: Vec<UnknownField>,
}

/// A field that the schema lacks.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct UnknownField {
    /// As the API server writes it: `spec.containers[0].imagee`.
    pub path: String,
    /// Its place in the object as given.
    pub pointer: Pointer,
    /// A near spelling, the right place, or the version that has the field.
    pub suggestion: Option<String>,
    /// The near spelling, if nothing else may have been meant.
    pub meant: Option<Text>,
    /// The later version that adds the field.
    pub since: Option<podfate_data::Version>,
}

/// A value that its Go type cannot hold.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("{message}")]
pub struct DecodeError {
    /// In Go's words.
    pub message: String,
    /// The value's place.
    pub pointer: Pointer,
    /// In plain words, with how to fix it. It never quotes the value.
    pub explanation: String,
}

/// Decodes an object of a built-in kind. One of any other kind comes back as it is.
///
/// Whatever does not change shares its storage with `object`, and decoding the result changes nothing.
pub fn decode(object: Value, gvk: &Gvk, release: &ServerVersion) -> Result<Decoded, DecodeError> {
    let Some(root) = kinds::root(gvk, release.version) else {
        return Ok(Decoded { object, unknown_fields: Vec::new() });
    };
    decode_struct(object, root, release, Some(Type::of_root(root, release.version)))
}

/// Decodes the `metadata` of an object of any kind. Paths start below it.
pub fn decode_metadata(metadata: Value, release: &ServerVersion) -> Result<Decoded, DecodeError> {
    static OBJECT_META: StructRef = StructRef::new("meta.v1.ObjectMeta");
    decode_struct(metadata, &OBJECT_META, release, None)
}

/// `view` is the type in which to look for the right place of an unknown field.
fn decode_struct(
    object: Value,
    root: &'static StructRef,
    release: &ServerVersion,
    view: Option<Type>,
) -> Result<Decoded, DecodeError> {
    let mut walk = walk::Walk::new(release.version, view);
    let changed = walk.root(&object, root);
    let unknown_fields = walk.finish()?;
    Ok(Decoded { object: changed.unwrap_or(object), unknown_fields })
}

/// The 400 for an object that cannot be decoded.
pub fn type_refusal(gvk: &Gvk, error: &DecodeError) -> Status {
    unhandled(gvk, &error.message)
}

/// The 400 for unknown fields under strict validation, if there are any. 1.24 ignores the request to be strict.
pub fn strict_refusal(gvk: &Gvk, release: &ServerVersion, unknown_fields: &[UnknownField]) -> Option<Status> {
    if unknown_fields.is_empty() || release.before(25) {
        return None;
    }
    let named = unknown_fields.iter().take(MOST_NAMED).map(|field| format!("unknown field {}", Quoted(&field.path)));
    Some(unhandled(gvk, &format!("strict decoding error: {}", named.collect::<Vec<_>>().join(", "))))
}

fn unhandled(gvk: &Gvk, why: &str) -> Status {
    Status::bad_request(format!("{0} in version {1} cannot be handled as a {0}: {why}", gvk.kind, Quoted(&gvk.version)))
}
