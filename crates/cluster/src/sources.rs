//! What rendering a repository has shown of the objects that stand for manifests which lie elsewhere.

use std::collections::HashMap;
use std::sync::Arc;

use podfate_data::{ObjectKey, Value, map};
use podfate_finding::Finding;

const STAND_IN_VERSION: &str = "podfate/v1";
const STAND_IN_KIND: &str = "Source";

/// For each object that was followed, what could not be rendered, and what the result rests on.
#[derive(Clone, Default)]
pub struct Sources(Arc<HashMap<ObjectKey, Vec<Finding>>>);

impl Sources {
    /// Says that the object `key` was followed.
    pub fn add(&mut self, key: ObjectKey, findings: impl IntoIterator<Item = Finding>) {
        let own = Arc::make_mut(&mut self.0).entry(key).or_default();
        own.extend(findings);
        podfate_finding::drop_repeats(own);
    }

    /// The findings of the object `key`; `None` if it was not followed.
    pub fn of(&self, key: &ObjectKey) -> Option<&[Finding]> {
        self.0.get(key).map(Vec::as_slice)
    }

    /// The subject for a remote base or chart that no object of a cluster names. It is never sent to a server.
    pub fn stand_in(name: &str) -> Value {
        map! { "apiVersion" => STAND_IN_VERSION, "kind" => STAND_IN_KIND, "metadata" => map! { "name" => name } }
    }

    /// Whether `object` is such a subject.
    pub fn is_stand_in(object: &Value) -> bool {
        object["kind"] == STAND_IN_KIND && object["apiVersion"] == STAND_IN_VERSION
    }
}
