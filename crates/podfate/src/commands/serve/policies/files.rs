//! The policy files. Unlike a repository that `check` reads, a policy folder has no file that may be passed over.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::input::{Manifest, Source, manifests_in};

/// The files and their bytes, to detect changes. Modification times would miss the kubelet's symlink swap of a
/// ConfigMap.
#[derive(Clone, PartialEq, Default)]
pub(crate) struct Files(Vec<(PathBuf, Option<Vec<u8>>)>);

impl Files {
    /// The files that `paths` name or hold, each once.
    pub(super) fn list(paths: &[PathBuf]) -> anyhow::Result<Files> {
        let mut files = Vec::new();
        for path in paths {
            files.extend(if path.is_dir() { files_below(path)? } else { vec![path.clone()] });
        }
        let mut seen = HashSet::new();
        files.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
        Ok(Files(files.into_iter().map(|path| (path.clone(), std::fs::read(path).ok())).collect()))
    }

    /// Their objects. Each file must hold some, and nothing else.
    pub(super) fn manifests(&self) -> anyhow::Result<Vec<Manifest>> {
        let mut all = Vec::new();
        for (path, _) in &self.0 {
            let source = Arc::new(Source::read(path)?);
            let manifests = manifests_in(&source)?;
            // A failed `command > file` leaves an empty file.
            ensure!(!manifests.is_empty(), "{}:1: this policy file is empty; remove it if that is meant", source.name);
            for Manifest { origin, .. } in &manifests {
                if let Some((key, offset)) = origin.document.repeated_keys.first() {
                    let why = format!("this {key} hides an earlier one; a line of --- goes between two objects");
                    return Err(origin.excerpt_at(*offset..*offset, "").error(why).into());
                }
            }
            all.extend(manifests);
        }
        Ok(all)
    }

    /// YAML that is truncated mid-line may still parse, and match less. Only its previous content can show that.
    pub(crate) fn ensure_not_truncated(&self, earlier: &Files) -> anyhow::Result<()> {
        for (path, bytes) in &self.0 {
            let before = earlier.0.iter().find(|(other, _)| other == path).and_then(|(_, bytes)| bytes.as_deref());
            let Some((bytes, before)) = bytes.as_deref().zip(before) else { continue };
            let lost = before.strip_prefix(bytes).unwrap_or_default();
            if !bytes.is_empty() && !bytes.ends_with(b"\n") && lost.first().is_some_and(|next| !b"\r\n".contains(next))
            {
                let line = bytes.split(|byte| *byte == b'\n').count();
                bail!("{}:{line}: this policy file is cut off; end the line if that is meant", path.display());
            }
        }
        Ok(())
    }
}

/// Hidden files are left alone, since the kubelet keeps a ConfigMap's versions there. So is Markdown.
fn files_below(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let entry = match entry {
            Err(error) if error.loop_ancestor().is_some() => continue,
            entry => entry.with_context(|| format!("cannot read {}", folder.display()))?,
        };
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if entry.file_type().is_dir() || name.ends_with(".md") {
            continue;
        }
        let name = name.strip_suffix(".gz").unwrap_or(&name);
        ensure!(
            entry.file_type().is_file() && [".yaml", ".yml", ".json"].iter().any(|end| name.ends_with(end)),
            "{}:1: this would not be read; end a policy file's name in .yaml, .yml or .json, and move other files away",
            entry.path().display()
        );
        files.push(entry.into_path());
    }
    Ok(files)
}
