//! File paths that must stay inside a folder.

use crate::field::Field;

pub fn climbs(path: &str) -> bool {
    path.split('/').any(|step| step == "..")
}

/// `path`, which the field holds or ends in, must lead down from where it starts.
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

/// A file that the kubelet writes, beside its own `..data`.
pub fn written_file(path: &Field) {
    descending(path);
    path.invalid_if(path.str().starts_with("..") && !path.str().starts_with("../"), "must not start with '..'");
}
