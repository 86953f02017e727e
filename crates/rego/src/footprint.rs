//! The parts of an input on which an answer can depend.

use std::collections::BTreeMap;

use podfate_data::Value;

use crate::document::{Document, from_json, object};

/// Longer paths count as reading all below this depth, which bounds recursion.
const MAX_DEPTH: usize = 16;

/// What is read of a value. The default is nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    is_whole: bool,
    fields: BTreeMap<String, Footprint>,
}

impl Footprint {
    /// Adds all that lies at `path`.
    pub(crate) fn add<'a>(&mut self, path: impl Iterator<Item = &'a str>) {
        path.take(MAX_DEPTH).fold(self, |outer, key| outer.fields.entry(key.into()).or_default()).is_whole = true;
    }

    /// Adds what `other` reads.
    pub fn include(&mut self, other: &Footprint) {
        self.is_whole |= other.is_whole;
        other.fields.iter().for_each(|(key, inner)| self.fields.entry(key.clone()).or_default().include(inner));
    }

    /// What is read of one field.
    pub fn below(&self, key: &str) -> Footprint {
        if self.is_whole { self.clone() } else { self.fields.get(key).cloned().unwrap_or_default() }
    }

    /// Whether the two are alike in all that is read, and so get the same answer.
    pub fn confuses(&self, a: &Value, b: &Value) -> bool {
        if self.is_whole || a.as_map().is_none() || b.as_map().is_none() {
            return a == b;
        }
        self.fields.iter().all(|(key, inner)| match (a.get(key), b.get(key)) {
            (Some(a), Some(b)) => inner.confuses(a, b),
            (a, b) => a == b,
        })
    }

    /// Converts the parts of `value` that are read.
    pub fn convert(&self, value: &Value) -> Document {
        if self.is_whole || value.as_map().is_none() {
            return Document(from_json(value));
        }
        let field = |(key, inner): (&String, &Footprint)| Some((key.as_str().into(), inner.convert(value.get(key)?).0));
        Document(object(self.fields.iter().filter_map(field)))
    }
}
