//! The Kubernetes objects in a source, and where each of their fields is written.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use podfate_data::{Pointer, Text, Value};
use podfate_yaml::{Outline, Stream};
use rayon::prelude::*;

use super::recognise::{is_list, not_an_object, template_action};
use super::trace::Trace;
use super::{Excerpt, InputError, Release, Source, failure};

/// YAML documents per parallel task, so that a small input stays on one thread.
const BATCH: usize = 16;
/// The same for a cluster's objects, which share memory within a task.
const RUN: usize = 256;

/// One YAML document or JSON value.
pub struct Document {
    /// Its file.
    pub source: Arc<Source>,
    /// Its bytes there.
    pub range: Range<usize>,
    /// Each key that hides an earlier one in the same map, with its offset.
    pub repeated_keys: Vec<(Text, usize)>,
    /// Where the comments before it start.
    section_start: usize,
    holds_secret: bool,
    /// `None` where a field is found more quickly without one.
    outline: Option<OnceLock<Box<Outline>>>,
}

/// Where an object is written.
#[derive(Clone)]
pub struct Origin {
    /// Its document.
    pub document: Arc<Document>,
    /// Its place there: the whole, or an item of a list.
    pub within: Pointer,
    is_secret: bool,
    /// How it was rendered, if podfate did that.
    pub(super) trace: Option<Arc<Trace>>,
}

/// An object as written.
#[derive(Clone)]
pub struct Manifest {
    /// What it says.
    pub object: Value,
    /// Where it says it.
    pub origin: Origin,
    /// What it is installed with; `None` for a plain file.
    pub release: Option<Arc<Release>>,
}

impl Origin {
    /// That of an object which is all of a document, is no Secret, and repeats no key.
    pub(crate) fn of_plain(source: &Arc<Source>, section_start: usize, range: Range<usize>) -> Origin {
        let (source, repeated_keys, outline) = (Arc::clone(source), Vec::new(), Some(OnceLock::new()));
        let document = Document { source, range, repeated_keys, section_start, holds_secret: false, outline };
        Origin { document: Arc::new(document), within: Pointer::default(), is_secret: false, trace: None }
    }

    /// The documents of `source`, whatever they hold.
    pub(super) fn documents_in(source: &Arc<Source>) -> Result<Vec<(Value, Origin)>, InputError> {
        let origin = |podfate_yaml::Document { value, range, can_skim, .. }| {
            let (is_secret, source, section_start) = (holds_secret(&value), Arc::clone(source), range.start);
            let (repeated_keys, outline) = (Vec::new(), (!can_skim).then(OnceLock::new));
            let document = Document { source, range, repeated_keys, section_start, holds_secret: is_secret, outline };
            (value, Origin { document: Arc::new(document), within: Pointer::default(), is_secret, trace: None })
        };
        Ok(source.documents()?.into_iter().map(origin).collect())
    }

    /// Where the field at `path` is written, or else its nearest ancestor. The whole object is shown by its name.
    /// For a rendered object, that is the patch, template or value that set it.
    pub fn excerpt(&self, path: &Pointer, label: &str) -> Excerpt {
        if let Some(excerpt) = self.trace.as_ref().and_then(|trace| trace.excerpt(path, label)) {
            return Excerpt { secret: excerpt.secret || self.is_secret, ..excerpt };
        }
        let Document { source, range, outline, .. } = &*self.document;
        let path = if path.as_str().is_empty() { &Pointer::new("/metadata/name") } else { path };
        let path = if self.within.as_str().is_empty() { path } else { &self.within.clone().join(path) };
        let spot = match outline {
            Some(outline) => outline.get_or_init(|| Outline::new(&source.text, range.clone()).into()).locate(path),
            None => podfate_yaml::skim(&source.text, range.clone(), path),
        };
        self.excerpt_at(spot.range, label)
    }

    /// Line `line`, from 1, of the text in the field at `path`, if that is a block scalar.
    pub fn excerpt_in_text(&self, path: &Pointer, line: Option<usize>, label: &str) -> Excerpt {
        line.into_iter().fold(self.excerpt(path, label), Excerpt::line_of_text)
    }

    /// The bytes `range` of its document.
    pub fn excerpt_at(&self, range: Range<usize>, label: &str) -> Excerpt {
        let Document { source, holds_secret, .. } = &*self.document;
        let shares_line = || source.text[source.line(source.position(range.start).line)].contains('{');
        let secret = self.is_secret || *holds_secret && shares_line();
        Excerpt { secret, template: self.template().map(str::to_owned), ..Excerpt::new(source, range, label) }
    }

    /// The chart's file that Helm names in the comment before the document.
    pub fn template(&self) -> Option<&str> {
        if let Some(trace) = &self.trace {
            return trace.template();
        }
        let Document { source, section_start, range, .. } = &*self.document;
        // Bounded, since the document's first line may be all of a huge file.
        let end = source.text.floor_char_boundary(range.end.min(range.start + 1024));
        let section = source.text.get(*section_start..end).unwrap_or_default();
        let mut heading = section.lines().take_while(|line| line.is_empty() || line.starts_with(['#', '-']));
        heading.find_map(|line| line.strip_prefix("# Source: ")).map(str::trim)
    }
}

/// Every object in `source`, with lists taken apart.
pub fn manifests_in(source: &Arc<Source>) -> Result<Vec<Manifest>, InputError> {
    read_in_runs(source, BATCH, |_| {})
}

/// As [`manifests_in`], for a cluster's many similar objects: consecutive ones share the memory of their equal parts.
pub(crate) fn shared_manifests_in(source: &Arc<Source>) -> Result<Vec<Manifest>, InputError> {
    read_in_runs(source, RUN, |manifests| {
        if let [.., earlier, last] = manifests {
            last.object.share_with(&earlier.object);
        }
    })
}

/// `added` is called on a run's manifests each time that there is one more.
fn read_in_runs(source: &Arc<Source>, length: usize, added: fn(&mut [Manifest])) -> Result<Vec<Manifest>, InputError> {
    let stream = Stream::new(&source.text).map_err(|error| source.error(error))?;
    let read = |sections: &[Range<usize>]| {
        let mut manifests = Vec::with_capacity(sections.len());
        for section in sections {
            read_section(source, &stream, section, &mut |manifest| {
                manifests.push(manifest);
                added(&mut manifests);
            })?;
        }
        Ok(manifests)
    };
    if stream.sections().len() <= length {
        return read(stream.sections());
    }
    let runs: Vec<Result<_, InputError>> = stream.sections().par_chunks(length).with_max_len(4).map(read).collect();
    let mut manifests = Vec::with_capacity(stream.sections().len());
    for run in runs {
        manifests.extend(run?);
    }
    Ok(manifests)
}

fn read_section(
    source: &Arc<Source>,
    stream: &Stream,
    section: &Range<usize>,
    add: &mut dyn FnMut(Manifest),
) -> Result<(), InputError> {
    let parsed = stream.read(section).map_err(|error| syntax_error(source, section, error))?;
    // JSON values may follow each other on one line.
    let holds_secret = parsed.iter().any(|document| holds_secret(&document.value));
    for podfate_yaml::Document { value, range, repeated_keys, can_skim } in parsed {
        if let Some(offset) = failure::appended(&source.text, &repeated_keys) {
            let message = "a second dump or manifest starts here, and would hide the first: put a `---` line before it";
            return Err(Excerpt::new(source, offset..offset, "").error(message));
        }
        let (source, outline) = (Arc::clone(source), (!can_skim).then(OnceLock::new));
        let document =
            Arc::new(Document { source, range, repeated_keys, section_start: section.start, holds_secret, outline });
        collect(value, &document, Pointer::default(), add)?;
    }
    Ok(())
}

fn holds_secret(value: &Value) -> bool {
    matches!(value["kind"].str(), "Secret" | "SecretList")
        || value["items"].items().iter().chain(value.items()).any(holds_secret)
}

fn collect(
    mut object: Value,
    document: &Arc<Document>,
    within: Pointer,
    add: &mut dyn FnMut(Manifest),
) -> Result<(), InputError> {
    let is_secret =
        object["kind"] == "Secret" || object["kind"].is_empty() && (object.has("data") || object.has("stringData"));
    let origin = Origin { document: Arc::clone(document), within, is_secret, trace: None };
    if let Some((field, why)) = failure::in_object(&object) {
        return Err(Excerpt { secret: true, ..origin.excerpt(&Pointer::default().key(field), "") }.error(why));
    }
    let (mut items, place) = if is_list(&object) {
        (object.remove("items").unwrap_or_default(), origin.within.clone().key("items"))
    } else if object.as_list().is_some() {
        (std::mem::take(&mut object), origin.within.clone())
    } else if let Some((field, why)) = not_an_object(&object) {
        return Err(origin.excerpt(&field.into(), "").error(why));
    } else {
        add(Manifest { object, origin, release: None });
        return Ok(());
    };
    if !items.is_null() && items.as_list().is_none() {
        return Err(origin.excerpt(&"/items".into(), "").error("items is no list: start each object with a dash"));
    }
    for (index, mut item) in std::mem::take(items.make_list()).into_iter().enumerate() {
        // kube-apiserver's typed lists, such as PodList, omit their items' `kind` and `apiVersion`.
        let kind = object["kind"].str().strip_suffix("List");
        if let Some(kind) = kind.filter(|kind| !kind.is_empty() && item.as_map().is_some()) {
            item.set_default("apiVersion", &object["apiVersion"]);
            item.set_default("kind", kind);
        }
        collect(item, document, place.clone().index(index), add)?;
    }
    Ok(())
}

fn syntax_error(source: &Arc<Source>, section: &Range<usize>, error: podfate_yaml::Error) -> InputError {
    if error.is_past_limit {
        return source.error(error);
    }
    let text = &source.text[section.clone()];
    let (offset, message) = match template_action(text) {
        Some(offset) => {
            let message = "this is a template that is not rendered: run `helm template CHART | podfate check -`";
            (section.start + offset, message)
        }
        None => (error.offset, error.message.as_str()),
    };
    Excerpt { secret: text.contains("Secret"), ..Excerpt::new(source, offset..offset, "") }.error(message)
}
