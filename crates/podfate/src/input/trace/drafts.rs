//! Edits of the files that objects are rendered from. They prove nothing until those are rendered again.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;
use std::sync::Arc;

use podfate_data::{Value, diff};

use crate::input::{Edited, InputError, Manifest, Origin, Source, is_encrypted};

/// The documents of some files as they are to be.
#[derive(Clone, Default)]
pub struct Drafts(BTreeMap<PathBuf, Draft>);

#[derive(Clone)]
struct Draft {
    source: Arc<Source>,
    documents: Arc<Vec<podfate_yaml::Document>>,
    wanted: BTreeMap<usize, Value>,
}

impl Drafts {
    /// Drafts what should make `manifest` render as `wanted`. Returns false, and drafts nothing, if no file seems to.
    pub fn add(&mut self, manifest: &Manifest, wanted: &Value) -> bool {
        let mut drafts = self.clone();
        let trace = manifest.origin.trace.as_ref();
        let is_drafted = trace.and_then(|trace| trace.amend(&manifest.object, wanted, &mut drafts)).is_some();
        if is_drafted {
            *self = drafts;
        }
        is_drafted
    }

    /// The draft of the document at `origin`.
    pub(super) fn document(&mut self, origin: &Origin) -> Option<&mut Value> {
        let source = &origin.document.source;
        let draft = match self.0.entry(source.real_path()?) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let documents = source.documents().ok()?;
                if documents.iter().any(|document| is_encrypted(&document.value)) {
                    return None;
                }
                entry.insert(Draft { source: Arc::clone(source), documents: documents.into(), wanted: BTreeMap::new() })
            }
        };
        let index = draft.documents.iter().position(|document| document.range == origin.document.range)?;
        Some(draft.wanted.entry(index).or_insert_with(|| draft.documents[index].value.clone()))
    }

    /// Makes the edits in `files`, and adds the files that are not among them.
    pub fn apply_to(&self, files: &mut Vec<Edited>) -> Result<(), InputError> {
        for (path, Draft { source, documents, wanted }) in &self.0 {
            let edits: Vec<_> =
                wanted.iter().map(|(index, wanted)| (*index, diff(&documents[*index].value, wanted))).collect();
            let index = files.iter().position(|file| file.source.real_path().as_ref() == Some(path));
            let index = index.unwrap_or_else(|| {
                files.push(Edited::unchanged(source));
                files.len() - 1
            });
            let file = &mut files[index];
            file.text = podfate_yaml::edit::apply(&file.text, &edits).map_err(|error| source.error(error))?;
        }
        Ok(())
    }
}
