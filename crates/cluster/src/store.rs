//! The objects of one kind.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use podfate_data::{ObjectKey, Text, Value};

/// Objects in the order of namespace and name, with their keys beside them for quick searches.
#[derive(Clone)]
pub(crate) struct Store {
    keys: Arc<Vec<(Text, Text)>>,
    objects: Arc<Vec<Value>>,
}

impl Store {
    /// From objects that are in order already.
    pub(crate) fn new(objects: impl IntoIterator<Item = ((Text, Text), Value)>) -> Store {
        let (keys, objects) = objects.into_iter().unzip();
        Store { keys: Arc::new(keys), objects: Arc::new(objects) }
    }

    /// The same with some objects in an earlier form, or without those that have none.
    pub(crate) fn reverted(&self, earlier: &HashMap<ObjectKey, Option<Value>>) -> Store {
        let form =
            |object: &Value| earlier.get(&ObjectKey::of(object)).cloned().unwrap_or_else(|| Some(object.clone()));
        Store::new(self.keys.iter().zip(self.all()).filter_map(|(key, object)| Some((key.clone(), form(object)?))))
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
