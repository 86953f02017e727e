//! A plan as text: edited files, their diff, one stream, or chart templates.

use std::sync::Arc;

use podfate_data::{Value, map};

use super::plan::{Item, Plan};
use crate::input::{Source, edited_text};
use crate::report::redact::is_secret;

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
    let text = edited_text(source, items.iter().map(|item| (&item.original, &item.object)))?;
    Ok(Edited { source: Arc::clone(source), text, objects: items.iter().map(|item| item.object.clone()).collect() })
}

impl Edited {
    fn is_json(&self) -> bool {
        self.text.trim_start().starts_with(['{', '['])
    }

    /// Puts new objects before the file's own, in its syntax.
    /// Puts `objects` first, below the comments at the file's head. JSON becomes one `List`.
    pub(super) fn prepend(&mut self, objects: &[Value]) {
        if objects.is_empty() {
            return;
        }
        let with_line_ends = |text: String| if self.text.contains("\r\n") { text.replace('\n', "\r\n") } else { text };
        let is_json = self.is_json()
            && serde_json::Deserializer::from_str(&self.text).into_iter::<Value>().all(|value| value.is_ok());
        if is_json && self.objects.iter().any(is_secret) {
            // Written anew, the Secret would show in the diff.
            let each = objects.iter().map(|object| serde_json::to_string_pretty(object).unwrap_or_default() + "\n");
            self.text = with_line_ends(each.collect()) + &self.text;
            return;
        }
        if is_json {
            let list = map! { "apiVersion" => "v1", "items" => objects.iter().chain(&self.objects).collect::<Value>(), "kind" => "List" };
            self.text = with_line_ends(serde_json::to_string_pretty(&list).unwrap_or_default() + "\n");
            return;
        }
        let is_head = |line: &&str| line.trim().is_empty() || line.starts_with('#') && !line.starts_with("# Source:");
        let head = self.text.split_inclusive('\n').take_while(is_head).map(str::len).sum();
        let separator = if self.text[head..].starts_with("---") { "" } else { "---\n" };
        let added = with_line_ends(documents(objects) + separator);
        self.text.insert_str(head, &added);
    }

    /// The lines around a change are left out where they could be a Secret's.
    pub(super) fn diff(&self) -> String {
        let (name, context) = (&self.source.name, if self.objects.iter().any(is_secret) { 0 } else { 3 });
        let diff = similar::TextDiff::from_lines(&self.source.text, &self.text);
        diff.unified_diff().context_radius(context).header(name, name).to_string()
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
    // An uninstall must take away neither the namespace nor what holds it to its level.
    let mut objects = objects.to_vec();
    let lasts = |object: &&mut Value| {
        object["kind"] == "Namespace" || object["kind"].str().starts_with("ValidatingAdmissionPolicy")
    };
    for object in objects.iter_mut().filter(lasts) {
        object.entry("metadata").entry("annotations").set("helm.sh/resource-policy", "keep");
    }
    let body = format!("{comment}{}", documents(&objects)).replace("{{", r#"{{ "{{" }}"#);
    format!(
        "{{{{- /* Off unless grant.enabled is true. */}}}}\n{{{{- if (.Values.grant).enabled }}}}\n{body}{{{{- end }}}}\n"
    )
}
