//! Under `--each`, several files may hold an object of one name. An input finds the one in its own file.

use std::collections::HashMap;
use std::sync::Arc;

use podfate_cluster::{Builder, CRD, KindInfo, applied};
use podfate_data::{Gvk, ObjectKey, Value};
use podfate_engine::Engine;

use super::Checker;
use crate::cluster_source::joins;
use crate::input::Manifest;

/// An engine for each file, chart or overlay with an object that a later one replaces.
#[derive(Default)]
pub(super) struct Alternatives(HashMap<usize, Engine>);

fn file_of(manifest: &Manifest) -> usize {
    Arc::as_ptr(&manifest.origin.document.source).addr()
}

/// Whether such objects are only ever looked up by name, so that nothing has to be prepared again for one.
fn is_only_named(key: &ObjectKey) -> bool {
    key.kind.group.is_empty() && matches!(key.kind.kind.as_str(), "ConfigMap" | "Secret" | "Service" | "ServiceAccount")
}

impl Alternatives {
    /// `admitted` are the inputs that the cluster of `checker` holds.
    pub(super) fn new<'a>(
        checker: &mut Checker,
        admitted: impl Iterator<Item = &'a Manifest>,
    ) -> anyhow::Result<Alternatives> {
        let mut by_key = HashMap::<ObjectKey, Vec<&Manifest>>::new();
        let is_read = |object: &Value| KindInfo::find(podfate_engine::kinds(), &Gvk::of(object).group_kind()).is_some();
        for manifest in admitted.filter(|it| joins(&it.object) && is_read(&it.object)) {
            by_key.entry(checker.key_of(&manifest.object)).or_default().push(manifest);
        }
        let reader = Builder::new(checker.source.settings.clone(), podfate_engine::kinds());
        let mut by_file = HashMap::<usize, HashMap<ObjectKey, Option<Value>>>::new();
        for (key, twins) in by_key.into_iter().filter(|(key, _)| key.kind != CRD) {
            let Some((last, earlier)) = twins.split_last() else { continue };
            for twin in earlier.iter().filter(|it| file_of(it) != file_of(last) && it.object != last.object) {
                let Ok(stored) = reader.stored_form(checker.engine.placed(twin.object.clone())) else { continue };
                let joined = checker.engine.before_inputs(&key).map(|before| applied(&before, &stored));
                by_file.entry(file_of(twin)).or_default().insert(key.clone(), Some(joined.unwrap_or(stored)));
                checker.origins.add_twin(key.clone(), twin.origin.clone());
            }
        }
        let mut engines = HashMap::new();
        for (file, own) in by_file {
            let whole = &checker.engine;
            let mut engine = if own.keys().all(is_only_named) { whole.clone() } else { whole.with_earlier(&own)? };
            engine.overlay_mut().own = Arc::new(own);
            engines.insert(file, engine);
        }
        Ok(Alternatives(engines))
    }

    pub(super) fn engine_for(&self, manifest: &Manifest) -> Option<&Engine> {
        self.0.get(&file_of(manifest))
    }
}
