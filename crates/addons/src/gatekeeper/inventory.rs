//! The objects that templates read as `data.inventory`.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use podfate_cluster::VALUES_LEFT_OUT;
use podfate_data::{Text, Value, map};
use podfate_rego::{Document, Error, Policy};

type Loaded = Arc<Result<Policy, Error>>;

#[derive(Default)]
pub(super) struct Inventory {
    objects: Vec<Value>,
    /// The kinds of those whose values were left out.
    emptied: BTreeSet<Text>,
    document: OnceLock<Document>,
    /// By the template's name.
    loaded: Mutex<HashMap<Text, Loaded>>,
}

impl Inventory {
    pub fn new(objects: Vec<Value>) -> Inventory {
        let emptied = objects.iter().filter(|object| object.annotations().has(VALUES_LEFT_OUT));
        Inventory { emptied: emptied.map(|object| object["kind"].text()).collect(), objects, ..Inventory::default() }
    }

    /// One of `kinds`, in which `None` is any, that has objects whose values are not known.
    pub fn without_values(&self, kinds: &[Option<String>]) -> Option<&Text> {
        self.emptied.iter().find(|emptied| kinds.iter().any(|kind| kind.as_ref().is_none_or(|kind| kind == *emptied)))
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
