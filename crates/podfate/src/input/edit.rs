//! From changed objects to the changed text of their files. Every command that edits manifests does it here.

use std::sync::Arc;

use podfate_data::{Edit, EditOp, Pointer, Value, diff};

use super::{InputError, Manifest, Source};

/// An input file, and its new text.
pub struct Edited {
    /// The file as it was read.
    pub source: Arc<Source>,
    /// Its new text.
    pub text: String,
    objects: Vec<Value>,
}

/// Whether SOPS has encrypted `object`. Its checksum covers the whole file, which cannot be decrypted once it is edited.
pub fn is_encrypted(object: &Value) -> bool {
    object["sops"].has("mac")
}

/// The files in which each manifest, given in order, has become the object beside it. Only the lines concerned change.
pub fn edit_files(changes: &[(&Manifest, &Value)]) -> Result<Vec<Edited>, InputError> {
    let files = changes.chunk_by(|(a, _), (b, _)| Arc::ptr_eq(&a.origin.document.source, &b.origin.document.source));
    let edit = |changes: &[(&Manifest, &Value)]| {
        let source = Arc::clone(&changes[0].0.origin.document.source);
        let objects = changes.iter().map(|(_, object)| (*object).clone()).collect();
        Ok(Edited { text: edited_text(&source, changes)?, source, objects })
    };
    files.map(edit).collect()
}

fn edited_text(source: &Arc<Source>, all: &[(&Manifest, &Value)]) -> Result<String, InputError> {
    let changes: Vec<_> = all.iter().filter(|(manifest, changed)| manifest.object != **changed).collect();
    if changes.is_empty() {
        return Ok(source.text.clone());
    }
    if let Some((manifest, _)) = all.iter().find(|(manifest, _)| is_encrypted(&manifest.object)) {
        let place = manifest.origin.excerpt(&"/sops".into(), "");
        return Err(place.error("SOPS could not decrypt this file after an edit; decrypt it first"));
    }
    let documents = source.documents()?;
    let mut edits: Vec<(usize, Vec<Edit>)> = Vec::new();
    for (Manifest { object, origin, .. }, changed) in changes {
        let index = documents.partition_point(|document| document.range.start < origin.document.range.start);
        let own = diff(object, changed).into_iter();
        let own = own.map(|edit| Edit { path: origin.within.clone().join(&edit.path), ..edit });
        match edits.last_mut().filter(|(last, _)| *last == index) {
            Some((_, earlier)) => earlier.extend(own),
            None => edits.push((index, own.collect())),
        }
    }
    podfate_yaml::edit::apply(&source.text, &edits).map_err(|error| source.error(error))
}

/// `objects` as a YAML stream.
pub fn yaml_documents(objects: &[Value]) -> String {
    objects.iter().map(podfate_yaml::write).collect::<Vec<_>>().join("---\n")
}

impl Edited {
    pub(super) fn unchanged(source: &Arc<Source>) -> Edited {
        Edited { source: Arc::clone(source), text: source.text.clone(), objects: Vec::new() }
    }

    /// Whether it holds inputs, and not what some are rendered from.
    pub fn holds_manifests(&self) -> bool {
        !self.objects.is_empty()
    }

    /// Whether the file must stay as it is; see [`is_encrypted`].
    pub fn is_encrypted(&self) -> bool {
        self.objects.iter().any(is_encrypted)
    }

    /// Puts `objects` before the file's own, whose text stays. One JSON value stays one.
    pub fn prepend(&mut self, objects: &[Value]) -> Result<(), InputError> {
        let values: Result<Vec<Value>, _> = serde_json::Deserializer::from_str(&self.text).into_iter().collect();
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let json = |separator: &str| {
            let each =
                objects.iter().map(|object| serde_json::to_string_pretty(object).unwrap_or_default() + separator);
            each.collect::<String>().replace('\n', newline)
        };
        match values.as_deref() {
            Ok([list]) if list.as_list().is_some() => self.insert_items("".into(), objects)?,
            Ok([list]) if list["kind"].str().ends_with("List") && list["items"].as_list().is_some() => {
                self.insert_items("/items".into(), objects)?
            }
            // The object's lines are not indented, so that they stay out of the diff.
            Ok([_]) => {
                let head = r#"{"apiVersion": "v1", "kind": "List", "items": ["#;
                let end = if self.text.ends_with('\n') { "" } else { newline };
                self.text = [head, newline, &json(",\n"), &self.text, end, "]}", newline].concat();
            }
            Ok(_) => self.text.insert_str(0, &json("\n")),
            Err(_) => self.prepend_documents(objects, newline),
        }
        Ok(())
    }

    fn insert_items(&mut self, list: Pointer, objects: &[Value]) -> Result<(), InputError> {
        let add = |(index, new): (usize, &Value)| Edit {
            op: EditOp::Add,
            path: list.clone().index(index),
            old: Value::Null,
            new: new.clone(),
        };
        let edits = [(0, objects.iter().enumerate().map(add).collect())];
        self.text = podfate_yaml::edit::apply(&self.text, &edits).map_err(|error| self.source.error(error))?;
        Ok(())
    }

    /// The comments at the file's head, such as a licence, stay first. Helm's `# Source:` belongs to its document.
    fn prepend_documents(&mut self, objects: &[Value], newline: &str) {
        let is_head = |line: &&str| line.trim().is_empty() || line.starts_with('#') && !line.starts_with("# Source:");
        let head = self.text.split_inclusive('\n').take_while(is_head).map(str::len).sum();
        let separator = match &self.text[head..] {
            rest if rest.starts_with("---") => "",
            rest if rest.starts_with('%') => "...\n",
            _ => "---\n",
        };
        self.text.insert_str(head, &(yaml_documents(objects) + separator).replace('\n', newline));
    }

    /// The file as part of a YAML stream. Its comments stay, unless it is a list.
    pub fn to_yaml(&self) -> String {
        let is_plain = !self.text.trim_start().starts_with(['{', '['])
            && !self.text.lines().any(|line| line.starts_with('%') || line.starts_with("items:"));
        let text = self.text.strip_prefix("---\n").unwrap_or(&self.text);
        let values = |text: &str| {
            podfate_yaml::read(text).ok().map(|all| all.into_iter().map(|one| one.value).collect::<Vec<_>>())
        };
        if is_plain && text.ends_with('\n') {
            return text.to_owned();
        }
        // A line end after a last block scalar would become part of its text.
        let ended = format!("{text}\n");
        if is_plain && values(&ended) == values(text) { ended } else { yaml_documents(&self.objects) }
    }
}
