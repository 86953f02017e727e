//! The warnings for a CustomResourceDefinition itself (`GetUnrecognizedFormats`,
//! k8s.io/apiextensions-apiserver/pkg/apiserver/validation/formats.go).

use std::collections::BTreeSet;

use podfate_data::go::Quoted;
use podfate_data::{ServerVersion, Value};

use crate::openapi::formats;

/// A warning for each format of a string that the API server will ignore, unless `old` had it already.
pub fn definition_warnings(definition: &Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    if release.before(34) {
        return Vec::new();
    }
    let told = old.map(|old| ignored_formats(old, release)).unwrap_or_default();
    let ignored = ignored_formats(definition, release);
    ignored.difference(&told).map(|format| format!("unrecognized format {}", Quoted(format))).collect()
}

fn ignored_formats<'a>(definition: &'a Value, release: &ServerVersion) -> BTreeSet<&'a str> {
    let versions = definition["spec"]["versions"].items();
    let mut pending: Vec<&Value> = versions.iter().map(|version| &version["schema"]["openAPIV3Schema"]).collect();
    let mut ignored = BTreeSet::new();
    while let Some(schema) = pending.pop() {
        if schema["type"] == "string" && formats::enforced(schema, release).is_none() {
            ignored.extend(schema["format"].as_str().filter(|format| !format.is_empty()));
        }
        pending.extend(schema["properties"].entries().iter().map(|(_, property)| property));
        pending.extend(["items", "additionalProperties"].into_iter().filter_map(|keyword| schema.get(keyword)));
    }
    ignored
}
