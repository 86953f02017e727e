//! The objects that templates read as `data.inventory`.

use std::sync::OnceLock;

use podfate_data::{Value, map};
use podfate_rego::Document;

#[derive(Default)]
pub(super) struct Inventory {
    objects: Vec<Value>,
    document: OnceLock<Document>,
}

impl Inventory {
    pub fn new(objects: Vec<Value>) -> Inventory {
        Inventory { objects, document: OnceLock::new() }
    }

    /// The whole of `data`, converted when a constraint first needs it.
    pub fn document(&self) -> &Document {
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
