//! From changed objects to the changed text of their file.

use std::sync::Arc;

use podfate_data::{Edit, Value, diff};

use super::{InputError, Manifest, Source};

/// The text of `source` in which each of its manifests, given in order, has become the object beside it.
pub fn edited_text<'a>(
    source: &Arc<Source>,
    changes: impl IntoIterator<Item = (&'a Manifest, &'a Value)>,
) -> Result<String, InputError> {
    let changes: Vec<_> = changes.into_iter().filter(|(manifest, changed)| manifest.object != **changed).collect();
    if changes.is_empty() {
        return Ok(source.text.clone());
    }
    let documents = source.documents()?;
    let mut edits: Vec<(usize, Vec<Edit>)> = Vec::new();
    for (Manifest { object, origin }, changed) in changes {
        let index = documents.partition_point(|document| document.range.start < origin.document.range.start);
        let own = diff(object, changed).into_iter();
        let own = own.map(|edit| Edit { path: origin.within.clone().join(&edit.path), ..edit });
        match edits.last_mut().filter(|(last, _)| *last == index) {
            Some((_, earlier)) => earlier.extend(own),
            None => edits.push((index, own.collect())),
        }
    }
    podfate_yaml::edit::apply(&source.text, &edits).map_err(|error| source.error(error))
}
