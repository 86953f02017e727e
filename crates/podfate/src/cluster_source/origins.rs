//! Where a cluster's objects are written.

use std::collections::HashMap;
use std::sync::Arc;

use podfate_data::ObjectKey;

use super::snapshot_file::Workloads;
use crate::input::Origin;

/// The source location of each object.
#[derive(Default)]
pub struct Origins {
    known: HashMap<ObjectKey, Origin>,
    /// The earlier inputs of the same key, where each holds for its own file.
    twins: HashMap<ObjectKey, Vec<Origin>>,
    /// Those whose text is read again only if a finding points at one.
    pub(super) workloads: Option<Arc<Workloads>>,
}

impl Origins {
    /// None at all.
    pub fn new() -> Origins {
        Origins::default()
    }

    /// Where the object with this key is written.
    pub fn get(&self, key: &ObjectKey) -> Option<&Origin> {
        self.known.get(key).or_else(|| self.workloads.as_ref()?.origin(key))
    }

    /// The same, for a subject that is written at `own`.
    pub fn get_for(&self, key: &ObjectKey, own: Option<&Origin>) -> Option<&Origin> {
        let is_beside =
            |twin: &&Origin| own.is_some_and(|own| Arc::ptr_eq(&own.document.source, &twin.document.source));
        self.twins.get(key).and_then(|twins| twins.iter().rfind(is_beside)).or_else(|| self.get(key))
    }

    /// Adds a location that holds only for the subjects of its own file.
    pub fn add_twin(&mut self, key: ObjectKey, origin: Origin) {
        self.twins.entry(key).or_default().push(origin);
    }

    /// Returns the location that the key had.
    pub fn insert(&mut self, key: ObjectKey, origin: Origin) -> Option<Origin> {
        self.known.insert(key, origin)
    }

    /// Adds `others`, which win.
    pub fn extend(&mut self, others: Origins) {
        self.known.extend(others.known);
        self.workloads = others.workloads.or(self.workloads.take());
    }
}
