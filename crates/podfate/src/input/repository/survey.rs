//! Sorts what some folders hold into charts, overlays, and plain files.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use podfate_data::Value;
use rayon::prelude::*;

use super::chart::is_chart;
use super::files::{Files, real, walk};
use super::tree::{Tree, file_in, is_for_kustomize};
use crate::input::Source;

/// A folder or archive that is rendered, unless something else turns out to install it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Package {
    Chart(PathBuf),
    Overlay(PathBuf),
}

#[derive(Default)]
pub(super) struct Survey {
    pub packages: BTreeSet<Package>,
    /// The charts and kustomization files that were named, and can be installed alone.
    pub named: HashSet<PathBuf>,
    /// The paths that are read as plain files.
    pub plain: Vec<PathBuf>,
    /// What is not to be read in those.
    pub taken: Vec<PathBuf>,
    /// The files beside a kustomization that none lists, and the components that none uses.
    pub unlisted: Vec<PathBuf>,
}

impl Survey {
    /// `excluded` are real paths.
    pub fn of(paths: &[PathBuf], excluded: &[PathBuf]) -> Survey {
        let (mut survey, mut named, mut overlays) = (Survey::default(), HashSet::new(), BTreeSet::new());
        let is_excluded = |path: &Path| excluded.iter().any(|other| path.starts_with(other));
        let has_overlay = |folder: &Path| file_in(folder).is_some_and(|file| !is_excluded(&file) && builds(&file));
        let has_chart = |folder: &Path| is_chart(folder) && !is_excluded(&folder.join("Chart.yaml"));
        for path in paths {
            let own = real(path);
            let folder = own.parent().filter(|folder| {
                own == folder.join("Chart.yaml") || file_in(folder).is_some_and(|file| file == own && builds(&file))
            });
            let (is_whole, own) = (folder.is_none(), folder.unwrap_or(&own));
            named.insert(own.to_owned());
            let below = walk(own).filter(|entry| is_whole && entry.file_type().is_dir());
            let below = own.is_dir().then_some(below).into_iter().flatten().map(|entry| real(entry.path()));
            let mut charts: Vec<PathBuf> = Vec::new();
            for folder in std::iter::once(own.to_owned()).chain(below.filter(|folder| !is_excluded(folder))) {
                if charts.last().is_some_and(|chart| folder.starts_with(chart)) {
                    continue;
                }
                if has_chart(&folder) {
                    charts.push(folder);
                } else if has_overlay(&folder) {
                    overlays.insert(folder);
                }
            }
            if is_whole && charts.first().is_none_or(|chart| chart != own) {
                survey.plain.push(path.clone());
            }
            survey.taken.extend(charts.iter().cloned());
            let is_library = |chart: &Path| first_document(&chart.join("Chart.yaml"))["type"] == "library";
            survey.named.extend(charts.iter().filter(|chart| *chart == own && !is_library(chart)).cloned());
            charts.retain(|chart| chart == own || !is_library(chart));
            survey.packages.extend(charts.into_iter().map(Package::Chart));
        }
        survey.add_overlays(&overlays, &named);
        survey
    }

    /// A base or component is judged only as part of the overlays that use it, unless it is named.
    fn add_overlays(&mut self, overlays: &BTreeSet<PathBuf>, named: &HashSet<PathBuf>) {
        let read = |folder: &PathBuf| Tree::read(folder, &Value::Null, None, &Files::default()).ok();
        let used_by = |folder: &PathBuf| {
            let own = file_in(folder);
            read(folder).iter().flat_map(Tree::used).filter(|file| Some(file) != own.as_ref()).collect::<Vec<_>>()
        };
        let used: HashSet<_> = overlays.par_iter().flat_map_iter(used_by).collect();
        for (folder, file) in overlays.iter().filter_map(|folder| Some((folder, file_in(folder)?))) {
            let is_component = || first_document(&file)["kind"] == "Component";
            if named.contains(folder) && !is_component() {
                self.named.insert(file.clone());
            }
            if named.contains(folder) || !used.contains(&file) && !is_component() {
                self.packages.insert(Package::Overlay(folder.clone()));
            } else if !used.contains(&file) {
                self.unlisted.push(file.clone());
            }
            self.taken.push(file);
        }
        // What lies among a kustomization's files, and is not listed, is not applied. It may be an old patch.
        let is_below_overlay = |folder: &&Path| folder.ancestors().any(|above| overlays.contains(above));
        let holders = used.iter().filter_map(|file| file.parent()).filter(is_below_overlay);
        let holders: BTreeSet<_> = holders.chain(overlays.iter().map(PathBuf::as_path)).collect();
        for folder in holders {
            let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
            let is_unlisted = |file: &PathBuf| {
                crate::input::folder::is_data(file)
                    && file.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
                    && !used.contains(&real(file))
                    && file_in(folder).as_ref() != Some(file)
            };
            self.unlisted.extend(files.filter(is_unlisted));
        }
        self.unlisted.sort();
        self.taken.extend(used.into_iter().chain(self.unlisted.iter().cloned()));
    }
}

fn first_document(file: &Path) -> Value {
    let documents = Source::read(file).ok().and_then(|source| podfate_yaml::read(&source.text).ok());
    documents.and_then(|all| all.into_iter().next()).map(|document| document.value).unwrap_or_default()
}

/// Whether `file` is a kustomization that asks for anything. A broken one is, so that its error is told.
fn builds(file: &Path) -> bool {
    let document = first_document(file);
    let is_bare = || document.entries().iter().all(|(key, _)| matches!(key.as_str(), "apiVersion" | "kind"));
    document.is_null() || is_for_kustomize(&document) && !is_bare()
}
