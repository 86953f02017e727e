//! `stock.txt`: the objects that every cluster starts with.

use podfate_data::{Value, Version, map};

use super::merged::Merged;
use super::source::Source;

/// Adds the objects of the captured version nearest to `version`; of two as near, the newer.
pub fn add(table: &mut Merged, sources: &[Source], version: Version) {
    let captured = sources.iter().rev().filter(|source| source.is_captured());
    let Some(nearest) = captured.min_by_key(|source| source.version.0.abs_diff(version.0)) else { return };
    for list in nearest.stock.items() {
        let kind = list["kind"].str().trim_end_matches("List");
        for object in list["items"].items() {
            let block = format!("{kind} {}/{}", object.namespace(), object.name());
            table.add(&block, content(object).to_string(), version);
        }
    }
}

/// The object without what its block's name says, and without what differs from one cluster to the next.
fn content(object: &Value) -> Value {
    let mut content = object.clone();
    content.make_map().retain(|key, value| key != "metadata" && !value.is_null());
    if !object.labels().is_empty() {
        content.set("metadata", map! { "labels" => object.labels() });
    }
    content
}
