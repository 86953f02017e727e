//! Manifests from files, folders and standard input.

mod edit;
mod lines;
mod manifest;
mod recognise;
mod source;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use walkdir::WalkDir;

use crate::snapshot::Header;
pub use edit::{Edited, edit_files, is_encrypted, yaml_documents};
pub use lines::Position;
pub use manifest::{Document, Manifest, Origin, manifests_in};
pub use source::{Excerpt, InputError, Source};

/// What some paths hold.
#[derive(Default)]
pub struct Inputs {
    /// The objects, in order.
    pub manifests: Vec<Manifest>,
    /// The files in folders that are no manifests.
    pub skipped: Vec<String>,
}

/// How paths are read.
#[derive(Clone, Copy, Default)]
pub struct Reading<'a> {
    /// Files and folders that are left out of a folder.
    pub excluded: &'a [PathBuf],
    /// Whether the objects are a cluster's, which are many and alike.
    pub is_cluster: bool,
}

impl Inputs {
    /// Reads files, folders and `-`, each once. A file that is named must not be empty; a folder may be empty.
    pub fn read(paths: &[PathBuf], reading: Reading) -> anyhow::Result<Inputs> {
        let parse = if reading.is_cluster { manifest::shared_manifests_in } else { manifests_in };
        let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
        let (excluded, mut seen): (Vec<_>, _) = (reading.excluded.iter().map(real).collect(), HashSet::new());
        let mut inputs = Inputs::default();
        for path in paths {
            if path.is_dir() {
                let mut is_wanted =
                    |real: PathBuf| !excluded.iter().any(|other| real.starts_with(other)) && seen.insert(real);
                for file in files_in(path)?.iter().filter(|file| is_wanted(real(file))) {
                    let start = inputs.manifests.len();
                    inputs.add_if_manifests(file, parse)?;
                    if !reading.is_cluster && inputs.manifests.get(start).is_some_and(|first| Header::is(&first.object))
                    {
                        inputs.manifests.truncate(start);
                        inputs.skipped.push(Source::name_of(file));
                    }
                }
            } else if seen.insert(real(path)) {
                let source = Arc::new(Source::read(path)?);
                let manifests = parse(&source)?;
                // An empty List is an answer, as kubectl gives it of a kind with no objects.
                ensure!(
                    !manifests.is_empty() || !source.documents()?.is_empty(),
                    nothing_in(std::slice::from_ref(path))
                );
                inputs.manifests.extend(manifests);
            }
        }
        Ok(inputs)
    }

    /// As [`Inputs::read`], and there must be an object among them.
    pub fn read_some(paths: &[PathBuf]) -> anyhow::Result<Inputs> {
        Inputs::read(paths, Reading::default())?.some(paths)
    }

    /// These, which were read from `paths`, unless there is no object among them.
    pub fn some(self, paths: &[PathBuf]) -> anyhow::Result<Inputs> {
        ensure!(!self.manifests.is_empty(), nothing_in(paths));
        Ok(self)
    }

    fn add_if_manifests(
        &mut self,
        path: &Path,
        parse: fn(&Arc<Source>) -> Result<Vec<Manifest>, InputError>,
    ) -> anyhow::Result<()> {
        let bytes = Source::bytes_of(path)?;
        let names_a_version = bytes.contains(&0) || memchr::memmem::find(&bytes, b"apiVersion").is_some();
        match Source::decode(path, bytes).map(Arc::new) {
            Ok(source) => match parse(&source) {
                Ok(manifests) => self.manifests.extend(manifests),
                Err(error) if recognise::is_meant_as_manifests(&source.text) => return Err(error.into()),
                Err(_) => self.skipped.push(source.name.clone()),
            },
            Err(error) if names_a_version => return Err(error),
            Err(_) => self.skipped.push(Source::name_of(path)),
        }
        Ok(())
    }
}

fn nothing_in(paths: &[PathBuf]) -> String {
    let names: Vec<_> = paths.iter().map(|path| Source::name_of(path)).collect();
    format!("{}:1: there is no Kubernetes object here", names.join(", "))
}

/// The YAML and JSON files below `folder`, compressed or not, by name, without hidden ones.
pub fn files_in(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let is_hidden =
        |entry: &walkdir::DirEntry| entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
    let is_data = |path: &Path| {
        let name = path.as_os_str().to_string_lossy().to_lowercase();
        [".yaml", ".yml", ".json"].iter().any(|end| name.strip_suffix(".gz").unwrap_or(&name).ends_with(end))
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
