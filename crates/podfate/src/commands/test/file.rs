//! Finding suite files, and reading their fields.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::bail;
use podfate_data::{Gvk, Pointer, Value};
use podfate_yaml::Outline;
use walkdir::WalkDir;

use super::kyverno;
use crate::input::{Excerpt, InputError, Manifest, Source, files_in, manifests_in};

const GROUP: &str = "test.gatekeeper.sh";
const KYVERNO_FILE: &str = "kyverno-test.yaml";

/// A suite, or some value in it.
#[derive(Clone)]
pub(super) struct Node {
    pub value: Value,
    source: Arc<Source>,
    document: Range<usize>,
    at: Pointer,
}

/// The suites in a file, in a folder, or for `DIR/...` in a folder and all below it. There must be one.
pub(super) fn suites_at(path: &Path) -> anyhow::Result<Vec<Node>> {
    let tree = path.parent().filter(|_| path.ends_with("..."));
    let tree = tree.map(|tree| if tree.as_os_str().is_empty() { Path::new(".") } else { tree });
    let mut files = match tree {
        Some(tree) => files_in(tree)?,
        None if path.is_dir() => files_in(path)?.into_iter().filter(|file| file.parent() == Some(path)).collect(),
        None => vec![path.to_owned()],
    };
    if tree.is_some() || path.is_dir() {
        files.retain(|file| !file.ends_with(KYVERNO_FILE));
        files.extend(kyverno_files_below(tree.unwrap_or(path)));
    }
    let mut suites = Vec::new();
    for file in files {
        suites.extend(suites_in(&Arc::new(Source::read(&file)?))?);
    }
    if suites.is_empty() {
        let hint =
            if path.is_dir() { format!("; {} looks below it too", path.join("...").display()) } else { "".into() };
        bail!("{}: there is no Suite of {GROUP} or Test of {} here{hint}", path.display(), kyverno::GROUP);
    }
    Ok(suites)
}

/// Kyverno's CLI always looks below a folder, and its suites are often in a hidden `.kyverno-test`.
fn kyverno_files_below(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries =
        WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| entry.file_name() != ".git");
    // `files_in` has reported the folders that cannot be read.
    entries.flatten().filter(|entry| entry.file_name() == KYVERNO_FILE).map(walkdir::DirEntry::into_path)
}

fn suites_in(source: &Arc<Source>) -> Result<Vec<Node>, InputError> {
    // Kyverno's CLI goes by the file's name, and some suites have another `apiVersion` or none.
    let is_named = source.path.as_deref().is_some_and(|path| path.ends_with(KYVERNO_FILE));
    if !is_named && !source.text.contains(GROUP) && !source.text.contains(kyverno::GROUP) {
        return Ok(Vec::new());
    }
    let is_suite = |gvk: Gvk| is_named || gvk.is(GROUP, "Suite") || gvk.is(kyverno::GROUP, "Test");
    let suites = source.documents()?.into_iter().filter(|document| is_suite(Gvk::of(&document.value)));
    let node = |suite: podfate_yaml::Document| Node {
        value: suite.value,
        source: source.clone(),
        document: suite.range,
        at: Pointer::default(),
    };
    Ok(suites.map(node).collect())
}

impl Node {
    /// The name of its file.
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// Its own `name`, which YAML may have read as a number.
    pub fn title(&self) -> String {
        match &self.value["name"] {
            Value::Null => self.at.to_field_path(),
            name => name.as_str().map_or_else(|| name.to_string(), str::to_owned),
        }
    }

    pub fn is_kyvernos(&self) -> bool {
        Gvk::of(&self.value).group != GROUP
    }

    pub fn is_skipped(&self) -> bool {
        self.value["skip"].is_true()
    }

    pub fn field(&self, name: &str) -> Node {
        Node { value: self.value[name].clone(), at: self.at.clone().key(name), ..self.clone() }
    }

    /// The items of a list that may be left out.
    pub fn items(&self) -> Result<Vec<Node>, InputError> {
        if self.value.as_list().is_none() && !self.value.is_null() {
            return Err(self.error("must be a list"));
        }
        let item = |(index, value): (usize, &Value)| Node {
            value: value.clone(),
            at: self.at.clone().index(index),
            ..self.clone()
        };
        Ok(self.value.items().iter().enumerate().map(item).collect())
    }

    /// The objects in the file that it names, of which there must be one.
    pub fn objects(&self) -> anyhow::Result<Vec<Manifest>> {
        // As in gator, a path is relative to the suite even when it starts with a slash.
        let objects = manifests_in(&self.read(&self.path(self.value.str().trim_start_matches('/'))?)?)?;
        if objects.is_empty() { Err(self.error("names a file that holds no object").into()) } else { Ok(objects) }
    }

    /// The objects in the file or folder that it names.
    pub fn all_objects(&self) -> anyhow::Result<Vec<Manifest>> {
        let (path, mut objects) = (self.path(self.value.str())?, Vec::new());
        for file in if path.is_dir() { files_in(&path)? } else { vec![path] } {
            objects.extend(manifests_in(&self.read(&file)?)?);
        }
        Ok(objects)
    }

    /// The first document in the file that it names, which need not be an object.
    pub fn document(&self) -> anyhow::Result<Value> {
        let first = self.read(&self.path(self.value.str())?)?.documents()?.into_iter().next();
        Ok(first.ok_or_else(|| self.error("names an empty file"))?.value)
    }

    fn path(&self, name: &str) -> Result<PathBuf, InputError> {
        if name.is_empty() {
            return Err(self.error("must name a file"));
        }
        let folder = self.source.path.as_deref().and_then(Path::parent).filter(|folder| !folder.as_os_str().is_empty());
        Ok(folder.unwrap_or(Path::new(".")).join(name))
    }

    fn read(&self, path: &Path) -> Result<Arc<Source>, InputError> {
        Source::read(path).map(Arc::new).map_err(|error| self.excerpt().error(format!("{error:#}")))
    }

    pub fn excerpt(&self) -> Excerpt {
        Excerpt::new(&self.source, Outline::new(&self.source.text, self.document.clone()).locate(&self.at).range, "")
    }

    /// Bad input; `complaint` follows the field's name in a sentence.
    pub fn error(&self, complaint: &str) -> InputError {
        self.excerpt().error(format!("{} {complaint}", self.at.to_field_path()))
    }
}
