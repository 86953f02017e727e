//! Relative file paths that must stay inside a volume (`validateLocalDescendingPath` and
//! `ValidateLocalNonReservedPath`, pkg/apis/core/validation/validation.go).

use crate::field::Field;

pub fn climbs(path: &str) -> bool {
    path.as_bytes().split(|byte| *byte == b'/').any(|step| step == b"..")
}

/// `path`, which is the field's value or the end of it, must be relative and have no `..`.
pub fn descending_text(field: &Field, path: &str) {
    if path.starts_with('/') {
        field.invalid_as(path, "must be a relative path");
    }
    if climbs(path) {
        field.invalid_as(path, "must not contain '..'");
    }
}

pub fn descending(path: &Field) {
    descending_text(path, path.str());
}

/// The path of a projected file, which may not start with `..` either: the kubelet keeps its own `..data` there.
pub fn written_file(path: &Field) {
    descending(path);
    path.invalid_if(path.str().starts_with("..") && !path.str().starts_with("../"), "must not start with '..'");
}
