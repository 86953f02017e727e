//! Manifests from files, folders and standard input.

mod manifest;
mod source;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};
use walkdir::WalkDir;

pub use manifest::{Document, Manifest, Origin, manifests_in};
pub use source::{Excerpt, InputError, Position, Source};

/// What some paths hold.
#[derive(Default)]
pub struct Inputs {
    /// The objects, in order.
    pub manifests: Vec<Manifest>,
    /// The files in folders that are no manifests.
    pub skipped: Vec<String>,
}

impl Inputs {
    /// Reads files, folders and `-`. A file that is named must hold an object.
    pub fn read(paths: &[PathBuf]) -> anyhow::Result<Inputs> {
        let mut inputs = Inputs::default();
        for path in paths {
            if path.is_dir() {
                inputs.add_folder(path)?;
            } else {
                inputs.manifests.extend(manifests_in(&Arc::new(Source::read(path)?))?);
            }
        }
        Ok(inputs)
    }

    /// As [`Inputs::read`], and there must be an object among them.
    pub fn read_some(paths: &[PathBuf]) -> anyhow::Result<Inputs> {
        let inputs = Inputs::read(paths)?;
        if inputs.manifests.is_empty() {
            let names: Vec<_> = paths.iter().map(|path| Source::name_of(path)).collect();
            bail!("{}:1: there is no Kubernetes object here", names.join(", "));
        }
        Ok(inputs)
    }

    fn add_folder(&mut self, folder: &Path) -> anyhow::Result<()> {
        for path in files_in(folder)? {
            let source = Arc::new(Source::read(&path)?);
            match manifests_in(&source) {
                Ok(manifests) => self.manifests.extend(manifests),
                Err(_) if !manifest::is_meant_as_manifests(&source) => self.skipped.push(source.name.clone()),
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }
}

/// The YAML and JSON files below `folder`, by name, without hidden ones.
pub fn files_in(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let is_hidden =
        |entry: &walkdir::DirEntry| entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
    let is_data = |path: &Path| {
        path.extension().is_some_and(|end| ["yaml", "yml", "json"].iter().any(|known| end.eq_ignore_ascii_case(known)))
    };
    let mut files = Vec::new();
    for entry in
        WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(|entry| !is_hidden(entry))
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_data(entry.path()) => files.push(entry.into_path()),
            Ok(_) => {}
            // A link back up holds nothing new, and a dangling one matters only if it should have been a manifest.
            Err(error)
                if error.loop_ancestor().is_some()
                    || error.path().is_some_and(|path| path.is_symlink() && !is_data(path)) => {}
            Err(error) => return Err(error).with_context(|| format!("cannot read {}", folder.display())),
        }
    }
    Ok(files)
}
