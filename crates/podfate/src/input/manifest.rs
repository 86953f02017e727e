//! The Kubernetes objects in a source, and where each of their fields is written.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use podfate_data::{Gvk, Pointer, Text, Value};
use podfate_yaml::Outline;
use rayon::prelude::*;

use super::{Excerpt, InputError, Source};

/// Sections that one thread reads at least, so that a small input wakes no other.
const BATCH: usize = 16;
/// Limits that bound memory before anything is parsed. A snapshot of the largest cluster has a tenth of these documents.
const MOST_DOCUMENTS: usize = 2_000_000;
const MOST_VALUES: usize = 20_000_000;
/// Groups whose objects configure tools, and never go to a cluster.
const TOOL_GROUPS: [&str; 3] = ["kustomize.config.k8s.io", "test.gatekeeper.sh", "podfate"];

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
    outline: OnceLock<Outline>,
}

/// Where an object is written.
#[derive(Clone)]
pub struct Origin {
    /// Its document.
    pub document: Arc<Document>,
    /// Its place there: the whole, or an item of a list.
    pub within: Pointer,
    is_secret: bool,
}

/// An object as written.
#[derive(Clone)]
pub struct Manifest {
    /// What it says.
    pub object: Value,
    /// Where it says it.
    pub origin: Origin,
}

impl Origin {
    /// Where the field at `path` is written, or else its nearest ancestor. The whole object is shown by its name.
    pub fn excerpt(&self, path: &Pointer, label: &str) -> Excerpt {
        let Document { source, range, outline, .. } = &*self.document;
        let outline = outline.get_or_init(|| Outline::new(&source.text, range.clone()));
        let path = if path.as_str().is_empty() { &Pointer::new("/metadata/name") } else { path };
        self.excerpt_at(outline.locate(&self.within.clone().join(path)).range, label)
    }

    /// Line `line`, from 1, of the text in the field at `path`, if that is a block scalar.
    pub fn excerpt_in_text(&self, path: &Pointer, line: Option<usize>, label: &str) -> Excerpt {
        let field = self.excerpt(path, label);
        let source = &self.document.source;
        let first = field.position().line;
        let header = source.text[source.line(first)].split(" #").next().unwrap_or_default();
        let is_block = header.trim_end().trim_end_matches(|c: char| matches!(c, '+' | '-' | '0'..='9')).ends_with('|');
        let Some(range) = line.filter(|_| is_block).map(|line| source.line(first + line)) else { return field };
        self.excerpt_at(range.end - source.text[range.clone()].trim_start().len()..range.end, label)
    }

    /// The bytes `range` of its document.
    pub fn excerpt_at(&self, range: Range<usize>, label: &str) -> Excerpt {
        let Document { source, holds_secret, section_start, range: whole, .. } = &*self.document;
        let shares_line = || source.text[source.line(source.position(range.start).line)].contains('{');
        let secret = self.is_secret || *holds_secret && shares_line();
        let section = source.text.get(*section_start..whole.end).unwrap_or_default();
        let mut heading = section.lines().take_while(|line| line.is_empty() || line.starts_with(['#', '-']));
        let template = heading.find_map(|line| line.strip_prefix("# Source: ")).map(|name| name.trim().to_owned());
        Excerpt { secret, template, ..Excerpt::new(source, range, label) }
    }
}

/// Every object in `source`, with lists taken apart.
pub fn manifests_in(source: &Arc<Source>) -> Result<Vec<Manifest>, InputError> {
    let sections = podfate_yaml::sections(&source.text);
    if let Some(beyond) = sections.get(MOST_DOCUMENTS) {
        return Err(past_limit(source, beyond, format!("a file may hold {MOST_DOCUMENTS} documents")));
    }
    let read = |section: &Range<usize>| read_section(source, section);
    let results: Vec<_> = if sections.len() <= BATCH {
        sections.iter().map(read).collect()
    } else {
        sections.par_iter().with_min_len(BATCH).map(read).collect()
    };
    let mut manifests = Vec::with_capacity(results.len());
    for result in results {
        manifests.extend(result?);
    }
    Ok(manifests)
}

fn read_section(source: &Arc<Source>, section: &Range<usize>) -> Result<Vec<Manifest>, InputError> {
    let may_start_value = |byte: &u8| matches!(byte, b',' | b'\n' | b'[' | b'{' | b'-');
    if section.len() > MOST_VALUES && source.text[section.clone()].bytes().filter(may_start_value).count() > MOST_VALUES
    {
        return Err(past_limit(source, section, format!("a document may hold about {MOST_VALUES} values")));
    }
    let parsed = podfate_yaml::read_section(&source.text, section.clone());
    let parsed = parsed.map_err(|error| syntax_error(source, section, &error))?;
    // JSON values may follow each other on one line.
    let holds_secret = parsed.iter().any(|document| holds_secret(&document.value));
    let mut manifests = Vec::new();
    for podfate_yaml::Document { value, range, repeated_keys } in parsed {
        let (source, outline) = (Arc::clone(source), OnceLock::new());
        let document =
            Arc::new(Document { source, range, repeated_keys, section_start: section.start, holds_secret, outline });
        collect(value, &document, Pointer::default(), &mut manifests)?;
    }
    Ok(manifests)
}

fn past_limit(source: &Arc<Source>, section: &Range<usize>, limit: String) -> InputError {
    let place = Excerpt { secret: true, ..Excerpt::new(source, section.start..section.start, "") };
    place.error(format!("this is past the limit: {limit}"))
}

fn holds_secret(value: &Value) -> bool {
    matches!(value["kind"].str(), "Secret" | "SecretList")
        || value["items"].items().iter().chain(value.items()).any(holds_secret)
}

fn collect(
    object: Value,
    document: &Arc<Document>,
    within: Pointer,
    manifests: &mut Vec<Manifest>,
) -> Result<(), InputError> {
    let item_kind = object["kind"].str().strip_suffix("List").filter(|_| object.get("items").is_some());
    if item_kind.is_some() || object.as_list().is_some() {
        let (list, place) =
            if item_kind.is_some() { (&object["items"], within.key("items")) } else { (&object, within) };
        for (index, mut item) in list.items().iter().cloned().enumerate() {
            // The API's own lists state the kind once.
            if let Some(kind) = item_kind.filter(|kind| !kind.is_empty() && item.as_map().is_some()) {
                item.set_default("apiVersion", &object["apiVersion"]);
                item.set_default("kind", kind);
            }
            collect(item, document, place.clone().index(index), manifests)?;
        }
        return Ok(());
    }
    let is_secret =
        object["kind"] == "Secret" || object["kind"].is_empty() && (object.has("data") || object.has("stringData"));
    let origin = Origin { document: Arc::clone(document), within, is_secret };
    if let Some((field, why)) = not_an_object(&object) {
        return Err(origin.excerpt(&field.into(), "").error(why));
    }
    manifests.push(Manifest { object, origin });
    Ok(())
}

fn not_an_object(object: &Value) -> Option<(&'static str, String)> {
    if object.as_map().is_none() {
        return Some(("/kind", format!("this is no Kubernetes object, but a {}", object.type_name())));
    }
    if let Some(field) = ["kind", "apiVersion"].into_iter().find(|field| object[*field].str().is_empty()) {
        return Some(("/kind", format!("this is no Kubernetes object: it has no {field}")));
    }
    let gvk = Gvk::of(object);
    match gvk.group.as_str() {
        "kustomize.config.k8s.io" => {
            Some(("/kind", "this configures kustomize: check what `kubectl kustomize` prints".into()))
        }
        "podfate" if gvk.kind == "Snapshot" => None,
        group if TOOL_GROUPS.contains(&group) => Some(("/kind", format!("a {} is no object of a cluster", gvk.kind))),
        _ => None,
    }
}

fn syntax_error(source: &Arc<Source>, section: &Range<usize>, error: &podfate_yaml::Error) -> InputError {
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

/// The first `{{` that starts a line or a value. Rendered manifests have these only inside strings.
fn template_action(text: &str) -> Option<usize> {
    let starts_value = |offset: &usize| {
        let before = text[..*offset].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with(['\n', ':', '-'])
    };
    let is_helm = |offset: &usize| {
        let action = text[offset + 2..].trim_start_matches(['-', ' ']);
        [
            ".",
            "$",
            "/*",
            "if ",
            "range ",
            "with ",
            "include ",
            "template ",
            "define ",
            "toYaml ",
            "tpl ",
            "default ",
            "required ",
            "printf ",
        ]
        .iter()
        .any(|word| action.starts_with(word))
    };
    text.match_indices("{{").map(|(offset, _)| offset).filter(starts_value).find(is_helm)
}

/// Whether a file that cannot be read as manifests was meant to be some, rather than values or a tool's settings.
pub(super) fn is_meant_as_manifests(source: &Source) -> bool {
    let resembles = |value: &Value| {
        let marks = ["apiVersion", "kind", "metadata"].iter().filter(|field| value.has(field)).count();
        marks >= 2 && !TOOL_GROUPS.contains(&Gvk::of(value).group.as_str())
    };
    match podfate_yaml::read(&source.text) {
        Ok(documents) => {
            documents.iter().any(|document| resembles(&document.value) || document.value.items().iter().any(resembles))
        }
        Err(_) => {
            ["apiVersion", "kind"].iter().any(|field| source.text.contains(field))
                || template_action(&source.text).is_some()
        }
    }
}
