//! A plan as text: edited files, their diff, one stream, or chart templates.

use std::sync::Arc;

use podfate_data::{Edit, Value, diff};

use super::plan::{Item, Plan};
use crate::input::{Excerpt, Source};

/// An input file, and its new text.
pub(super) struct Edited {
    pub(super) source: Arc<Source>,
    pub(super) text: String,
    objects: Vec<Value>,
}

/// Every input file, with only the lines concerned changed.
pub(super) fn edited(plan: &Plan) -> anyhow::Result<Vec<Edited>> {
    let same_file =
        |a: &Item, b: &Item| Arc::ptr_eq(&a.original.origin.document.source, &b.original.origin.document.source);
    plan.items
        .chunk_by(same_file)
        .filter_map(|items| Some(edit(&items.first()?.original.origin.document.source, items)))
        .collect()
}

fn edit(source: &Arc<Source>, items: &[Item]) -> anyhow::Result<Edited> {
    let refuse = |error: podfate_yaml::Error| Excerpt::new(source, error.offset..error.offset, "").error(error.message);
    let objects = items.iter().map(|item| item.object.clone()).collect();
    let changed: Vec<_> = items.iter().filter(|item| item.object != item.original.object).collect();
    if changed.is_empty() {
        return Ok(Edited { source: Arc::clone(source), text: source.text.clone(), objects });
    }
    let documents = podfate_yaml::read(&source.text).map_err(refuse)?;
    let mut edits: Vec<(usize, Vec<Edit>)> = Vec::new();
    for item in changed {
        let origin = &item.original.origin;
        let index = documents.partition_point(|document| document.range.start < origin.document.range.start);
        let own = diff(&item.original.object, &item.object).into_iter();
        let own = own.map(|edit| Edit { path: origin.within.clone().join(&edit.path), ..edit });
        match edits.last_mut().filter(|(last, _)| *last == index) {
            Some((_, earlier)) => earlier.extend(own),
            None => edits.push((index, own.collect())),
        }
    }
    Ok(Edited {
        source: Arc::clone(source),
        text: podfate_yaml::edit::apply(&source.text, &edits).map_err(refuse)?,
        objects,
    })
}

impl Edited {
    fn is_json(&self) -> bool {
        self.text.trim_start().starts_with(['{', '['])
    }

    /// Puts new objects before the file's own, in its syntax.
    pub(super) fn prepend(&mut self, objects: &[Value]) {
        let is_json = self.is_json()
            && serde_json::Deserializer::from_str(&self.text).into_iter::<Value>().all(|value| value.is_ok());
        let mut head = match is_json {
            true => {
                objects.iter().map(|object| serde_json::to_string_pretty(object).unwrap_or_default() + "\n").collect()
            }
            false => documents(objects),
        };
        if !objects.is_empty() && !is_json && !self.text.starts_with("---") {
            head.push_str("---\n");
        }
        self.text.insert_str(0, &if self.text.contains("\r\n") { head.replace('\n', "\r\n") } else { head });
    }

    /// A unified diff, which is empty if nothing changed.
    pub(super) fn diff(&self) -> String {
        let name = &self.source.name;
        similar::TextDiff::from_lines(&self.source.text, &self.text).unified_diff().header(name, name).to_string()
    }
}

fn documents(objects: &[Value]) -> String {
    objects.iter().map(podfate_yaml::write).collect::<Vec<_>>().join("---\n")
}

/// The whole corrected stream as YAML, new objects first. A file's comments stay.
pub(super) fn stream(additions: &[Value], files: &[Edited]) -> String {
    let own = |file: &Edited| {
        let is_plain =
            !file.is_json() && !file.text.lines().any(|line| line.starts_with('%') || line.starts_with("items:"));
        let text = if is_plain {
            file.text.strip_prefix("---\n").unwrap_or(&file.text).to_owned()
        } else {
            documents(&file.objects)
        };
        // A line end after a last block scalar would become part of its text.
        match text.ends_with('\n') {
            true => text,
            false
                if podfate_yaml::read(&format!("{text}\n")).ok().map(values)
                    == podfate_yaml::read(&text).ok().map(values) =>
            {
                text + "\n"
            }
            false => documents(&file.objects),
        }
    };
    let parts = (!additions.is_empty()).then(|| documents(additions)).into_iter().chain(files.iter().map(own));
    parts.collect::<Vec<_>>().join("---\n")
}

fn values(documents: Vec<podfate_yaml::Document>) -> Vec<Value> {
    documents.into_iter().map(|document| document.value).collect()
}

/// A chart template that renders `objects` only when the value `grant.enabled` is true.
pub(super) fn helm_template(objects: &[Value], opens: &[String]) -> String {
    let comment: String = opens.iter().map(|sentence| format!("# {}\n", crate::output::printable(sentence))).collect();
    let body = format!("{comment}{}", documents(objects)).replace("{{", r#"{{ "{{" }}"#);
    format!(
        "{{{{- /* Off unless grant.enabled is true. */}}}}\n{{{{- if (.Values.grant).enabled }}}}\n{body}{{{{- end }}}}\n"
    )
}
