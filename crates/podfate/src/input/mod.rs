//! Manifests from files, folders and standard input, and those that a repository renders.

mod edit;
mod failure;
mod folder;
mod lines;
mod manifest;
mod recognise;
mod release;
mod repository;
mod source;
mod trace;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;

use crate::output::remark;
use crate::snapshot::Header;
pub use edit::{Edited, edit_files, is_encrypted, yaml_documents};
use folder::Content;
pub use folder::files_in;
pub use lines::Position;
pub(crate) use manifest::shared_manifests_in;
pub use manifest::{Document, Manifest, Origin, manifests_in};
pub use release::{Installer, Release};
pub use repository::{Flags as RenderFlags, Read, Repository, Target, is_helm_3};
pub use source::{Excerpt, InputError, Source};
pub use trace::Drafts;

/// What some paths hold.
#[derive(Default)]
pub struct Inputs {
    /// The objects, in order.
    pub manifests: Vec<Manifest>,
    /// The files in folders that are no manifests.
    pub skipped: Vec<String>,
    /// The files in folders that hold no document, and the folders that hold no manifest.
    pub empty: Vec<String>,
}

/// How paths are read.
#[derive(Clone, Copy, Default)]
pub struct Reading<'a> {
    /// Files and folders that are left out of a folder.
    pub excluded: &'a [PathBuf],
    /// Whether the objects are a cluster's, which are many and alike.
    pub is_cluster: bool,
}

impl Reading<'_> {
    fn parse(self, source: &Arc<Source>) -> Result<Vec<Manifest>, InputError> {
        if !self.is_cluster {
            return manifests_in(source);
        }
        let manifests = shared_manifests_in(source)?;
        // A snapshot holds only what a server stored, so it needs no such check.
        if manifests.iter().any(|manifest| Header::is(&manifest.object)) {
            return Ok(manifests);
        }
        match manifests.iter().find_map(|manifest| Some((manifest, failure::in_cluster(&manifest.object)?))) {
            Some((manifest, why)) => Err(manifest.origin.excerpt(&"/kind".into(), "").error(why)),
            None => Ok(manifests),
        }
    }
}

impl Inputs {
    /// Reads files, folders and `-`, each once. A file that is named must not be empty, nor must a cluster's folder.
    pub fn read(paths: &[PathBuf], reading: Reading) -> anyhow::Result<Inputs> {
        let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
        let (excluded, mut seen): (HashSet<_>, _) = (reading.excluded.iter().map(real).collect(), HashSet::new());
        let mut inputs = Inputs::default();
        for path in paths {
            let nothing = || nothing_in(std::slice::from_ref(path));
            if path.is_dir() {
                let mut has_manifests = false;
                for file in files_in(path)? {
                    let real = real(&file);
                    if !real.ancestors().any(|above| excluded.contains(above)) {
                        has_manifests |= !seen.insert(real) || inputs.add(&file, folder::content_of(&file, reading)?);
                    }
                }
                ensure!(has_manifests || !reading.is_cluster, nothing());
                inputs.empty.extend((!has_manifests).then(|| Source::name_of(path)));
            } else if seen.insert(real(path)) {
                let source = Arc::new(Source::read(path)?);
                let manifests = reading.parse(&source)?;
                // An empty List is fine: kubectl prints one for a kind with no objects.
                ensure!(!manifests.is_empty() || !source.documents()?.is_empty(), nothing());
                inputs.manifests.extend(manifests);
            }
        }
        Ok(inputs)
    }

    /// As [`Inputs::read`], and there must be an object among them. Names what it leaves out on standard error.
    pub fn read_some(paths: &[PathBuf]) -> anyhow::Result<Inputs> {
        let inputs = Inputs::read(paths, Reading::default())?.some(paths)?;
        inputs.note_skipped();
        Ok(inputs)
    }

    /// As [`Inputs::read_some`], with each chart and overlay rendered for `target`.
    pub fn read_built(paths: &[PathBuf], flags: RenderFlags, target: &Target) -> anyhow::Result<Inputs> {
        let inputs = match Repository::read(paths, &[], flags)? {
            Read::Plain(inputs) => inputs,
            Read::Repository(repository) => repository.build(target)?,
        };
        inputs.note_skipped();
        inputs.some(paths)
    }

    /// These, which were read from `paths`, unless there is no object among them. Warns of empty files.
    pub fn some(self, paths: &[PathBuf]) -> anyhow::Result<Inputs> {
        ensure!(!self.manifests.is_empty(), nothing_in(paths));
        self.warn_of_empty();
        Ok(self)
    }

    pub(crate) fn warn_of_empty(&self) {
        for name in &self.empty {
            remark(&format!("warning: {name} holds no object; the command that writes it may have failed"));
        }
    }

    pub(crate) fn note_skipped(&self) {
        if !self.skipped.is_empty() {
            remark(&format!("note: skipped, as no manifest: {}", self.skipped.join(", ")));
        }
    }

    /// Whether `content` is manifests.
    fn add(&mut self, file: &std::path::Path, content: Content) -> bool {
        let is_manifests = matches!(content, Content::Manifests(_));
        match content {
            Content::Manifests(manifests) => self.manifests.extend(manifests),
            Content::Nothing => self.empty.push(Source::name_of(file)),
            Content::Other => self.skipped.push(Source::name_of(file)),
        }
        is_manifests
    }
}

fn nothing_in(paths: &[PathBuf]) -> String {
    let names: Vec<_> = paths.iter().map(|path| Source::name_of(path)).collect();
    format!("{}:1: there is no Kubernetes object here", names.join(", "))
}
