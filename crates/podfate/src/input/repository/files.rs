//! Reading a repository's files, some of which `fix` may have replaced for a trial.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::Context;
use walkdir::WalkDir;

use super::source_ignore::SourceIgnore;
use crate::input::trace::Layer;
use crate::input::{Edited, Source};

static WORKING_FOLDER: LazyLock<PathBuf> = LazyLock::new(|| real(Path::new(".")));

/// The files on disk, but for those that have a new text.
#[derive(Clone, Default)]
pub(in crate::input) struct Files {
    edited: Arc<HashMap<PathBuf, String>>,
    ignore: Option<Arc<SourceIgnore>>,
}

impl Files {
    pub fn with(edited: &[Edited]) -> Files {
        let edited = edited.iter().filter_map(|file| Some((file.source.real_path()?, file.text.clone())));
        Files { edited: Arc::new(edited.collect()), ignore: None }
    }

    /// The same, as a source of Flux's holds them.
    pub(super) fn under(&self, ignore: Option<&Arc<SourceIgnore>>) -> Files {
        Files { ignore: ignore.cloned(), ..self.clone() }
    }

    pub(super) fn is_ignored(&self, file: &Path) -> bool {
        self.ignore.as_ref().is_some_and(|ignore| ignore.leaves_out(file))
    }

    /// Fails as Flux does, for a file that it needs and has left out.
    pub(super) fn require(&self, file: &Path) -> anyhow::Result<()> {
        let name = shown(file);
        anyhow::ensure!(!self.is_ignored(file), "Flux lacks {}, since its source ignores that file", name.display());
        Ok(())
    }

    pub fn replacement(&self, path: &Path) -> Option<&String> {
        if self.edited.is_empty() { None } else { self.edited.get(&real(path)) }
    }

    pub fn bytes(&self, path: &Path) -> anyhow::Result<Vec<u8>> {
        match self.replacement(path) {
            Some(text) => Ok(text.clone().into_bytes()),
            None => Source::bytes_of(&shown(path)),
        }
    }

    pub fn read(&self, path: &Path) -> anyhow::Result<Arc<Source>> {
        Ok(Arc::new(Source::decode(&shown(path), self.bytes(path)?)?))
    }

    pub fn layers(&self, path: &Path) -> anyhow::Result<Vec<Layer>> {
        Ok(Layer::all_in(&self.read(path)?)?)
    }
}

/// The absolute path, behind any links if it exists.
pub(super) fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| tidy(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned())))
}

/// `path` without `.` and `..`, by its text alone.
pub(super) fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            Component::ParentDir if tidy.has_root() => {}
            other => tidy.push(other),
        }
    }
    tidy
}

pub(super) fn working_folder() -> &'static Path {
    &WORKING_FOLDER
}

/// `path` as reports name it: from the working folder, if it lies there.
pub(super) fn shown(path: &Path) -> PathBuf {
    match tidy(path).strip_prefix(working_folder()) {
        Ok(within) if within.as_os_str().is_empty() => ".".into(),
        Ok(within) => within.to_owned(),
        Err(_) => path.to_owned(),
    }
}

/// The way from the folder `from` to `to`, with slashes.
pub(super) fn between(from: &Path, to: &Path) -> String {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| "..".into());
    let steps: Vec<_> = up.chain(to.components().skip(shared).map(|step| step.as_os_str().to_string_lossy())).collect();
    if steps.is_empty() { ".".into() } else { steps.join("/") }
}

/// What is below `folder`, by name, without hidden files and folders.
pub(super) fn walk(folder: &Path) -> impl Iterator<Item = walkdir::DirEntry> {
    walk_except(folder, |entry| entry.file_name().as_encoded_bytes().starts_with(b"."))
}

/// What is below `folder`, by name, without what `skips` picks and all that is in it.
pub(super) fn walk_except(
    folder: &Path,
    skips: fn(&walkdir::DirEntry) -> bool,
) -> impl Iterator<Item = walkdir::DirEntry> {
    let entries = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(move |entry| !skips(entry)).flatten()
}

/// Writes a file and the folders above it.
pub(super) fn write(path: &Path, content: impl AsRef<[u8]>) -> anyhow::Result<()> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder.and_then(|()| std::fs::write(path, content)).with_context(|| format!("cannot write {}", path.display()))
}

/// A pattern with `*`, `**`, `?`, `[a-z]` and `{a,b}`. One that is malformed matches nothing.
pub(super) struct Glob(Option<podfate_re2::Regex>);

impl Glob {
    /// For paths, in which only `**` crosses a slash.
    pub fn of_paths(pattern: &str) -> Glob {
        Glob::new(pattern, "[^/]")
    }

    /// For any text.
    pub fn of_text(pattern: &str) -> Glob {
        Glob::new(pattern, ".")
    }

    fn new(pattern: &str, any: &str) -> Glob {
        let (mut regex, mut rest, mut braces) = (String::new(), pattern, 0);
        while let Some(first) = rest.chars().next() {
            let (length, part) = match first {
                '*' if rest.starts_with("**/") => (3, "(?:.*/)?".into()),
                '*' if rest.starts_with("**") => (2, ".*".into()),
                '*' => (1, format!("{any}*")),
                '?' => (1, any.into()),
                '[' => {
                    let length = rest.find(']').map_or(rest.len(), |end| end + 1);
                    (length, rest[..length].replacen("[!", "[^", 1))
                }
                '{' => (1, "(?:".into()),
                '}' if braces > 0 => (1, ")".into()),
                ',' if braces > 0 => (1, "|".into()),
                other => (other.len_utf8(), format!("\\x{{{:x}}}", u32::from(other))),
            };
            braces += i32::from(first == '{') - i32::from(first == '}' && braces > 0);
            regex += &part;
            rest = &rest[length..];
        }
        Glob(podfate_re2::compile(&format!("^(?:{regex})$")).ok())
    }

    pub fn matches(&self, text: &str) -> bool {
        self.0.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}
