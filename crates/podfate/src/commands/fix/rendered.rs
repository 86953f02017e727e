//! Changes to rendered objects, as edits of the overlay or values that they come from. Each is proved by a render.

use std::collections::HashMap;
use std::sync::Arc;

use podfate_cluster::Sources;
use podfate_data::{Edit, EditOp, Value, diff};

use super::plan::Item;
use crate::checker::Rerender;
use crate::input::{Drafts, Edited, Manifest, edit_files};

/// Each trial renders the whole repository, and drops the changes that it refutes.
const TRIALS: usize = 4;

const NO_FILE: &str =
    "it is rendered, and podfate finds no value or overlay that makes the change; edit the template, or use -o yaml";
const REFUTED: &str =
    "an edit of its values or overlay does not render the change, or changes more; make it by hand, or use -o yaml";

/// Whether no file holds `manifest` as it is.
pub(super) fn is_rendered(manifest: &Manifest) -> bool {
    manifest.release.is_some() && manifest.origin.document.source.path.is_none()
        || Sources::is_stand_in(&manifest.object)
}

/// The files that hold `items` as they are, with the changes made.
pub(super) fn plain_files(items: &[Item]) -> anyhow::Result<Vec<Edited>> {
    let plain = items.iter().filter(|item| !is_rendered(&item.original));
    let (mut files, mut known) = (Vec::<Edited>::new(), HashMap::new());
    // Two Applications may install one folder.
    for file in edit_files(&plain.map(|item| (&item.original, &item.object)).collect::<Vec<_>>())? {
        match file.source.real_path().map(|path| *known.entry(path).or_insert(files.len())).and_then(|at| files.get(at))
        {
            Some(other) => anyhow::ensure!(
                other.text == file.text,
                "{} is installed twice, and each needs another edit; use -o yaml",
                file.source.name
            ),
            None => files.push(file),
        }
    }
    Ok(files)
}

/// The edits that give the changed items of which any does. The others are put back as they were.
pub(super) fn prove(items: &mut [Item], rerender: &Rerender) -> anyhow::Result<Drafts> {
    let is_changed = |item: &Item| is_rendered(&item.original) && item.object != item.original.object;
    if !items.iter().any(is_changed) {
        return Ok(Drafts::default());
    }
    // A chart may make up passwords and certificates anew each time.
    let again = rerender.with(&[])?;
    let noise: Vec<_> =
        items.iter().zip(&again).map(|(item, again)| diff(&item.original.object, &again.object)).collect();
    for _ in 0..TRIALS {
        let mut drafts = Drafts::default();
        for item in items.iter_mut().filter(|item| is_changed(item)) {
            if !drafts.add(&item.original, &item.object) {
                item.withhold(NO_FILE);
            }
        }
        if !items.iter().any(is_changed) {
            break;
        }
        let mut files = plain_files(items)?;
        let result = drafts.apply_to(&mut files).ok().and_then(|()| rerender.with(&files).ok());
        let Some(result) = result.filter(|result| result.len() == items.len() && noise.len() == items.len()) else {
            break;
        };
        let differs = |at: &usize| !is_as_wanted(&items[*at], &result[*at].object, &noise[*at]);
        let wrong: Vec<_> = (0..items.len()).filter(differs).collect();
        if wrong.is_empty() {
            // What is judged from here on is what was really rendered.
            items
                .iter_mut()
                .zip(result)
                .filter(|(item, _)| is_changed(item))
                .for_each(|(item, new)| item.object = new.object);
            return Ok(drafts);
        }
        // If only bystanders differ, the changes in their releases are to blame.
        let mut blamed: Vec<_> = wrong.iter().copied().filter(|at| is_changed(&items[*at])).collect();
        if blamed.is_empty() {
            let release = |at: usize| items[at].original.release.as_ref().map(Arc::as_ptr);
            let is_beside =
                |at: &usize| is_changed(&items[*at]) && wrong.iter().any(|own| release(*own) == release(*at));
            blamed = (0..items.len()).filter(is_beside).collect();
        }
        if blamed.is_empty() {
            break;
        }
        blamed.into_iter().for_each(|at| items[at].withhold(REFUTED));
    }
    items.iter_mut().filter(|item| is_changed(item)).for_each(|item| item.withhold(REFUTED));
    Ok(Drafts::default())
}

fn is_as_wanted(item: &Item, rendered: &Value, noise: &[Edit]) -> bool {
    // Flux's and Argo CD's objects hold the values and patches that are edited.
    let api_version = rendered["apiVersion"].str();
    let is_owner = api_version.contains(".toolkit.fluxcd.io/") || rendered["kind"].str().starts_with("Application");
    let is_harmless = |edit: &Edit| {
        // A template may write a field that is switched off, where the change leaves it out.
        let was_on = || edit.path.find(&item.original.object).is_some_and(|old| old.is_true());
        let is_blank = |value: &Value| value.is_empty() && value.as_str().is_none();
        noise.iter().any(|other| edit.path.is_within(&other.path))
            || edit.op == EditOp::Add && edit.new.is_false() && was_on()
            || is_blank(&edit.old) && is_blank(&edit.new)
    };
    is_owner || diff(&item.object, rendered).iter().all(is_harmless)
}
