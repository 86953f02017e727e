//! The files of a folder, of which not all are manifests.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use walkdir::WalkDir;

use super::{Excerpt, Manifest, Reading, Source, failure, recognise};
use crate::snapshot::Header;

/// What a file in a folder turns out to hold.
pub(super) enum Content {
    /// Objects; none, for an empty List.
    Manifests(Vec<Manifest>),
    /// No document at all.
    Nothing,
    /// Something else, such as a chart's values.
    Other,
}

/// Fails on a broken manifest, and on what a failed command wrote in place of manifests.
pub(super) fn content_of(path: &Path, reading: Reading) -> anyhow::Result<Content> {
    let bytes = Source::bytes_of(path)?;
    let names_a_version = bytes.contains(&0) || memchr::memmem::find(&bytes, b"apiVersion").is_some();
    let source = match Source::decode(path, bytes) {
        Ok(source) => Arc::new(source),
        Err(error) if names_a_version => return Err(error),
        Err(_) => return Ok(Content::Other),
    };
    let refuse = |offset: usize, message: &str| {
        Err(Excerpt { secret: true, ..Excerpt::new(&source, offset..offset, "") }.error(message).into())
    };
    match reading.parse(&source) {
        // kubectl prints a List even of no objects.
        Ok(_) if reading.is_cluster && source.text.trim().is_empty() => {
            refuse(0, "this file is empty, as a failed dump leaves it: dump it again, or remove it")
        }
        Ok(found) if found.is_empty() && source.documents()?.is_empty() => Ok(Content::Nothing),
        Ok(found) if !reading.is_cluster && found.first().is_some_and(|first| Header::is(&first.object)) => {
            Ok(Content::Other)
        }
        Ok(found) => Ok(Content::Manifests(found)),
        Err(error) if recognise::is_meant_as_manifests(&source.text) => Err(error.into()),
        Err(_) => failure::in_text(&source.text).map_or(Ok(Content::Other), |offset| {
            refuse(
                offset,
                "this reads as the output of a failed command, and is no manifest: write it again, or remove it",
            )
        }),
    }
}

pub(super) fn is_data(path: &Path) -> bool {
    let name = path.as_os_str().to_string_lossy().to_lowercase();
    [".yaml", ".yml", ".json"].iter().any(|end| name.strip_suffix(".gz").unwrap_or(&name).ends_with(end))
}

/// The YAML and JSON files below `folder`, compressed or not, by name, without hidden ones.
pub fn files_in(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let is_hidden =
        |entry: &walkdir::DirEntry| entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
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
