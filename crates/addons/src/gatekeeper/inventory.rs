//! The objects that templates read as `data.inventory` (`ProcessData`, pkg/target/target.go).

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use podfate_cluster::{Cluster, VALUES_LEFT_OUT, redaction};
use podfate_data::{Text, Value, map};
use podfate_rego::{Document, Policy};

#[derive(Default)]
pub(super) struct Inventory {
    objects: Vec<Value>,
    /// The kinds that have objects whose values were left out.
    redacted: BTreeSet<Text>,
    /// The kinds that may have objects which were not given. `None` stands for a template's read of any kind.
    partial: Vec<Option<String>>,
    document: OnceLock<Document>,
    /// By the template's name.
    loaded: Mutex<HashMap<Text, Arc<Policy>>>,
}

impl Inventory {
    pub fn new(objects: Vec<Value>) -> Inventory {
        Inventory { objects, ..Inventory::default() }
    }

    /// The inventory of `cluster`, of whose `partial` kinds `objects` may not be all.
    pub fn of_cluster(cluster: &Cluster, objects: Vec<Value>, partial: Vec<Option<String>>) -> Inventory {
        let is_redacted = |object: &&Value| {
            object.annotations().has(VALUES_LEFT_OUT) || cluster.settings().redacted && redaction::holds(object)
        };
        let redacted = objects.iter().filter(is_redacted).map(|object| object["kind"].text()).collect();
        Inventory { redacted, partial, ..Inventory::new(objects) }
    }

    /// One of `kinds`, in which `None` is any, that has objects whose values were left out.
    pub fn redacted_kind(&self, kinds: &[Option<String>]) -> Option<&Text> {
        self.redacted
            .iter()
            .find(|redacted| kinds.iter().any(|kind| kind.as_ref().is_none_or(|kind| kind == *redacted)))
    }

    /// Its Secrets.
    pub fn secrets(&self) -> impl Iterator<Item = &Value> {
        self.objects.iter().filter(|object| object["kind"] == "Secret")
    }

    /// One of `kinds` that may have objects which were not given.
    pub fn partial_kind(&self, kinds: &[Option<String>]) -> Option<&str> {
        Some(self.partial.iter().find(|partial| kinds.contains(partial))?.as_deref().unwrap_or("object"))
    }

    /// A template's policy with these objects as its data.
    pub fn loaded_into(&self, template: &str, policy: &Policy) -> Arc<Policy> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        loaded.entry(template.into()).or_insert_with(|| Arc::new(policy.with_data(self.document()))).clone()
    }

    /// The whole of `data`, put together when a constraint first needs it.
    fn document(&self) -> &Document {
        self.document.get_or_init(|| {
            let mut data = map! {};
            for object in &self.objects {
                let scope = match object.namespace() {
                    "" => data.entry("inventory").entry("cluster"),
                    namespace => data.entry("inventory").entry("namespace").entry(namespace),
                };
                scope.entry(object["apiVersion"].str()).entry(object["kind"].str()).set(object.name(), object);
            }
            data.into()
        })
    }
}
