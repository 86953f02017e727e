//! Finds the `podfate.toml` that applies to the inputs.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use anyhow::bail;

use super::Config;
use crate::input::Manifest;

const FILE_NAME: &str = "podfate.toml";

impl Config {
    /// The nearest file at or above `inputs`, or else at or above the working folder; or the defaults.
    pub fn find(inputs: &[PathBuf]) -> anyhow::Result<Config> {
        // A pipe lies in no folder.
        let mut inputs = inputs.iter().filter(|path| (path.is_dir() || path.is_file()) && !path.starts_with("/dev"));
        let first = inputs.next().map_or(Path::new(""), PathBuf::as_path);
        let found = file_for(first);
        inputs.try_for_each(|other| agree((&first.display().to_string(), found.as_deref()), other))?;
        found.map_or_else(|| Ok(Config::default()), |path| Config::read(&path))
    }

    /// Fails if a folder among the inputs has a file of its own further down, which would be passed over.
    pub fn holds_for(&self, manifests: &[Manifest]) -> anyhow::Result<()> {
        let files = manifests.iter().filter_map(|manifest| manifest.origin.document.source.path.as_deref());
        let folders: BTreeSet<_> = files.filter_map(Path::parent).collect();
        let mut with_own = folders.into_iter().filter(|folder| nearest(folder).is_some());
        with_own.try_for_each(|folder| agree(("the folder above", self.path.as_deref()), folder))
    }

    /// Its path, if it was read and is not the one that the working folder has.
    pub fn found_elsewhere(&self) -> Option<&Path> {
        self.path.as_deref().filter(|path| !is_same(Some(path), nearest(Path::new("")).as_deref()))
    }
}

fn agree((first, chosen): (&str, Option<&Path>), other: &Path) -> anyhow::Result<()> {
    let own = file_for(other);
    if !is_same(chosen, own.as_deref()) {
        let name = |path: Option<&Path>| path.map_or("none".into(), |path| path.display().to_string());
        bail!(
            "the inputs disagree on {FILE_NAME}: {first} has {}, and {} has {}; give them in separate runs, or pass \
             --config FILE or --no-config",
            name(chosen),
            other.display(),
            name(own.as_deref()),
        );
    }
    Ok(())
}

fn is_same(a: Option<&Path>, b: Option<&Path>) -> bool {
    a == b || a.and_then(|path| path.canonicalize().ok()) == b.and_then(|path| path.canonicalize().ok())
}

fn file_for(input: &Path) -> Option<PathBuf> {
    let folder = if input.is_file() { input.parent() } else { Some(input) };
    folder.and_then(nearest).or_else(|| nearest(Path::new("")))
}

/// The path stays relative if `folder` is, so that reports name files as the user does.
fn nearest(folder: &Path) -> Option<PathBuf> {
    let above = |folder: &PathBuf| match folder.components().next_back() {
        Some(Component::Normal(_) | Component::RootDir) => folder.parent().map(Path::to_owned),
        _ => Some(folder.join("..")),
    };
    let depth = std::env::current_dir().map_or(1, |here| here.join(folder).components().count());
    let folders = std::iter::successors(Some(folder.to_owned()), above).take(depth);
    folders.map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file())
}
