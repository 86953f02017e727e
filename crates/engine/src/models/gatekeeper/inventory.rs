//! The objects that templates read as `data.inventory`.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use podfate_data::{Text, Value, map};
use podfate_rego::{Document, Error, Policy};

type Loaded = Arc<Result<Policy, Error>>;

#[derive(Default)]
pub(super) struct Inventory {
    objects: Vec<Value>,
    document: OnceLock<Document>,
    /// By the template's name.
    loaded: Mutex<HashMap<Text, Loaded>>,
}

impl Inventory {
    pub fn new(objects: Vec<Value>) -> Inventory {
        Inventory { objects, ..Inventory::default() }
    }

    /// A template's policy with these objects as its data.
    pub fn loaded_into(&self, template: &str, policy: &Policy) -> Loaded {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        loaded.entry(template.into()).or_insert_with(|| Arc::new(policy.with_data(self.document()))).clone()
    }

    /// The whole of `data`, converted when a constraint first needs it.
    fn document(&self) -> &Document {
        self.document.get_or_init(|| {
            let mut data = map! {};
            for object in &self.objects {
                let shelf = match object.namespace() {
                    "" => data.entry("inventory").entry("cluster"),
                    namespace => data.entry("inventory").entry("namespace").entry(namespace),
                };
                shelf.entry(object["apiVersion"].str()).entry(object["kind"].str()).set(object.name(), object);
            }
            Document::from(&data)
        })
    }
}
