//! Finding suite files, and reading their fields.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::bail;
use podfate_data::{Gvk, Pointer, Value};
use podfate_yaml::Outline;

use crate::input::{Excerpt, InputError, Manifest, Source, files_in, manifests_in};

const GROUP: &str = "test.gatekeeper.sh";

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
    let files = match tree.map(|tree| if tree.as_os_str().is_empty() { Path::new(".") } else { tree }) {
        Some(tree) => files_in(tree)?,
        None if path.is_dir() => files_in(path)?.into_iter().filter(|file| file.parent() == Some(path)).collect(),
        None => vec![path.to_owned()],
    };
    let mut suites = Vec::new();
    for file in files {
        suites.extend(suites_in(&Arc::new(Source::read(&file)?))?);
    }
    if suites.is_empty() {
        let hint =
            if path.is_dir() { format!("; {} looks below it too", path.join("...").display()) } else { "".into() };
        bail!("{}: there is no Suite of {GROUP} here{hint}", path.display());
    }
    Ok(suites)
}

fn suites_in(source: &Arc<Source>) -> Result<Vec<Node>, InputError> {
    if !source.text.contains(GROUP) {
        return Ok(Vec::new());
    }
    let documents = source.documents()?;
    let suites = documents.into_iter().filter(|document| Gvk::of(&document.value).is(GROUP, "Suite"));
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
        let name = self.value.as_str().filter(|name| !name.is_empty()).ok_or_else(|| self.error("must name a file"))?;
        let folder = self.source.path.as_deref().and_then(Path::parent).filter(|folder| !folder.as_os_str().is_empty());
        // As in gator, a path is relative to the suite even when it starts with a slash.
        let path: PathBuf = folder.unwrap_or(Path::new(".")).join(name.trim_start_matches('/'));
        let source = Source::read(&path).map_err(|error| self.excerpt().error(format!("{error:#}")))?;
        let objects = manifests_in(&Arc::new(source))?;
        if objects.is_empty() { Err(self.error("names a file that holds no object").into()) } else { Ok(objects) }
    }

    pub fn excerpt(&self) -> Excerpt {
        Excerpt::new(&self.source, Outline::new(&self.source.text, self.document.clone()).locate(&self.at).range, "")
    }

    /// Bad input; `complaint` follows the field's name in a sentence.
    pub fn error(&self, complaint: &str) -> InputError {
        self.excerpt().error(format!("{} {complaint}", self.at.to_field_path()))
    }
}
