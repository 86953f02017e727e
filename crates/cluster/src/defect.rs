//! Stored objects that cannot work, such as a policy that does not compile.

use podfate_data::{ObjectKey, Pointer, Value};

/// One of the cluster's objects cannot work as written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Defect {
    /// The object.
    pub object: ObjectKey,
    /// The field at fault.
    pub path: Pointer,
    /// The line at fault inside that field's text, from 1, if it holds a program.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
}

impl Defect {
    /// A defect of the field at `path` in `object`.
    pub fn new(object: &Value, path: impl Into<Pointer>, message: impl Into<String>) -> Defect {
        Defect { object: ObjectKey::of(object), path: path.into(), line: None, message: message.into() }
    }
}
