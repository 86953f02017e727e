//! The objects of one kind.

use std::ops::Range;

use podfate_data::{Text, Value};

/// Objects in the order of namespace and name, with their keys beside them for quick searches.
pub(crate) struct Store {
    keys: Vec<(Text, Text)>,
    objects: Vec<Value>,
}

impl Store {
    /// From objects that are in order already.
    pub(crate) fn new(objects: impl IntoIterator<Item = ((Text, Text), Value)>) -> Store {
        let (keys, objects) = objects.into_iter().unzip();
        Store { keys, objects }
    }

    pub(crate) fn all(&self) -> &[Value] {
        &self.objects
    }

    pub(crate) fn get(&self, namespace: &str, name: &str) -> Option<&Value> {
        let found = self.keys.binary_search_by(|key| (key.0.as_str(), key.1.as_str()).cmp(&(namespace, name)));
        self.objects.get(found.ok()?)
    }

    pub(crate) fn in_namespace(&self, namespace: &str) -> &[Value] {
        self.objects.get(self.range(namespace)).unwrap_or_default()
    }

    fn range(&self, namespace: &str) -> Range<usize> {
        let start = self.keys.partition_point(|key| key.0.as_str() < namespace);
        start..self.keys.partition_point(|key| key.0.as_str() <= namespace)
    }
}
