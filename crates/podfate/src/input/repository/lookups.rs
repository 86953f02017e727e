//! Answers a chart's `lookup` from the run's cluster, which Helm itself never reaches.
//!
//! A question that has no answer yet fails the render and names itself, and the next render has the answer. Where the
//! cluster leaves one open, a further render with another answer shows whether it matters.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use podfate_cluster::{REDACTED, VALUES_LEFT_OUT};
use podfate_data::{Map, Value, diff, map};

use super::Target;
use super::holdings::{Answer, Query};
use super::render::Gap;
use crate::input::trace::Layer;
use crate::sensitive::{is_secret, redacted};

/// A chart that asks for random names would never be done.
const MOST_QUERIES: usize = 64;
const ASKED: &str = "podfate.lookup(";
/// Two values that stand for one which is not known. `{}` is valid in a Secret of any type.
const STAND_INS: [&str; 2] = ["{}", "other"];

type Render<'a> = &'a dyn Fn(&str) -> anyhow::Result<String>;

/// The lookups of one release.
pub(super) struct Lookups<'a> {
    pub target: &'a Target,
    /// The release's namespace.
    pub namespace: &'a str,
    /// The chart's `Chart.yaml`.
    pub metadata: &'a Layer,
    /// Its files and values.
    pub texts: Vec<&'a str>,
    /// Renders the chart, with this text among its named templates.
    pub render: Render<'a>,
    /// The same with no `NOTES.txt`, if it has one.
    pub without_notes: Option<Render<'a>>,
    /// Whether the installer tries again, until other inputs have brought what the chart needs.
    pub is_retried: bool,
    pub answers: Vec<(Query, Answer)>,
}

impl Lookups<'_> {
    /// What the chart renders, and each lookup that may make that wrong. With no text, it fails for want of those.
    pub fn settle(&mut self) -> anyhow::Result<(Option<String>, Vec<Gap>)> {
        let first = self.converge(&[])?;
        let all = 0..self.answers.len();
        let (text, open) = match first {
            Ok(text) if self.answers.is_empty() => return Ok((Some(text), Vec::new())),
            Ok(text) => {
                let mut open = self.that_matter(&text)?;
                let printed = self.only_printed(&open)?;
                open.retain(|at| !printed.contains(at));
                (Some(text), open)
            }
            Err(error) => {
                let may_come = |at: usize| self.is_retried && self.answers[at].1.objects.is_empty();
                let open: Vec<_> = all.filter(|at| self.is_in_doubt(*at) || may_come(*at)).collect();
                if open.is_empty() || self.converge(&open)?.is_err_and(|other| other.to_string() == error.to_string()) {
                    return Err(error);
                }
                (None, open)
            }
        };
        let gaps = open.into_iter().map(|at| self.gap(at, text.is_some())).collect();
        Ok((text, gaps))
    }

    /// The objects that were found, as far as they hold sensitive values.
    pub fn sensitive(&self) -> Vec<Value> {
        let found = self.answers.iter().flat_map(|(_, answer)| &answer.objects);
        found.filter(|object| redacted(object) != **object).cloned().collect()
    }

    /// Renders until every question has an answer. Those at `others` get one that differs.
    fn converge(&mut self, others: &[usize]) -> anyhow::Result<anyhow::Result<String>> {
        loop {
            let result = (self.render)(&self.definition(others, &[]));
            let Some(query) = result.as_ref().err().and_then(|error| query_in(&error.to_string())) else {
                return Ok(result);
            };
            let mut answer = self.target.find(&query)?;
            if self.answers.len() + 1 == MOST_QUERIES {
                answer.doubt = Some(format!("podfate answers only {MOST_QUERIES} lookups: pipe in what Helm renders"));
            }
            anyhow::ensure!(
                self.answers.iter().all(|(known, _)| *known != query),
                "cannot answer the lookup of {query}"
            );
            self.answers.push((query, answer));
        }
    }

    /// The answers on which `text` may depend, and which may be wrong by the time that Helm asks.
    fn that_matter(&mut self, text: &str) -> anyhow::Result<Vec<usize>> {
        let objects = shapes(text);
        let (mut open, mut tried) = (Vec::new(), Vec::new());
        for (at, (query, answer)) in self.answers.iter().enumerate() {
            let is_named = !query.name.is_empty();
            let is_own = is_named && objects.items().iter().any(|object| query.finds(object, self.namespace));
            let holds_values = query.gvk.is("", "Secret") || query.gvk.is("", "ConfigMap");
            match answer.objects.is_empty() {
                _ if at + 1 == MOST_QUERIES => open.push(at),
                // The release's own object is new, as it is for every other judgement.
                true if is_own => {}
                true if is_named && query.gvk.is("", "Secret") => tried.push(at),
                false if is_named && !self.is_in_doubt(at) => {}
                false if is_named && (is_own || query.gvk.is("", "Secret")) => tried.push(at),
                false if is_named && !holds_values && !self.lacks_status(query) => tried.push(at),
                _ => open.push(at),
            }
        }
        if !tried.is_empty() && !self.is_unmoved(&objects, &tried)? {
            open.append(&mut tried);
        }
        Ok(open)
    }

    /// Those of `open` that only the notes ask, unless another answer makes the notes call `fail` or `required`.
    fn only_printed(&mut self, open: &[usize]) -> anyhow::Result<Vec<usize>> {
        let Some(render) = self.without_notes.filter(|_| self.answers.len() < MOST_QUERIES) else {
            return Ok(Vec::new());
        };
        let mut unasked = open.to_vec();
        while !unasked.is_empty() {
            let Err(error) = render(&self.definition(&[], &unasked)) else { break };
            let query = query_in(&error.to_string());
            match unasked.iter().position(|at| Some(&self.answers[*at].0) == query.as_ref()) {
                Some(position) => _ = unasked.remove(position),
                None => unasked.clear(),
            }
        }
        if !unasked.is_empty()
            && self.converge(&unasked)?.is_err_and(|it| it.to_string().contains("execution error at"))
        {
            unasked.clear();
        }
        Ok(unasked)
    }

    /// Whether other answers at `tried` change nothing of `objects`, but for what differs from render to render.
    fn is_unmoved(&mut self, objects: &Value, tried: &[usize]) -> anyhow::Result<bool> {
        let Ok(other) = self.converge(tried)? else { return Ok(false) };
        let edits = diff(objects, &shapes(&other));
        if edits.is_empty() {
            return Ok(true);
        }
        let noise = self.converge(&[])?.map(|again| diff(objects, &shapes(&again))).unwrap_or_default();
        Ok(edits.iter().all(|edit| noise.iter().any(|own| own.path == edit.path)))
    }

    /// Whether the cluster may have more, or other values.
    fn is_in_doubt(&self, at: usize) -> bool {
        let (query, answer) = &self.answers[at];
        let is_partial = |object: &Value| filled(object, STAND_INS[0]) != filled(object, STAND_INS[1]);
        answer.doubt.is_some()
            || answer.objects.iter().any(is_partial)
            || !answer.objects.is_empty() && self.lacks_status(query)
    }

    /// A snapshot keeps little of an object's status.
    fn lacks_status(&self, query: &Query) -> bool {
        self.target.holdings.is_snapshot
            && !matches!(query.gvk.kind.as_str(), "ConfigMap" | "Secret")
            && self.texts.iter().any(|text| text.contains("lookup") && text.contains("status"))
    }

    fn gap(&self, at: usize, has_rendered: bool) -> Gap {
        let (query, answer) = &self.answers[at];
        let outcome = if has_rendered { "" } else { ", and does not render without it" };
        let gap = |why: &str, help: &str| Gap::new(format!("the chart looks up {query}, {why}{outcome}"), help);
        let mut gap = match &answer.doubt {
            Some(help) => gap("which is not known", help),
            None if self.is_in_doubt(at) => {
                gap("which is known only in part", "Pass --live, or give --cluster a dump of it")
            }
            None => Gap {
                only_beside: has_rendered.then(|| Box::new(query.clone())),
                ..gap("which another input may bring first", "Apply that one first, and check again")
            },
        };
        gap.leaves_out = !has_rendered;
        gap.about(&format!("{query}, for {}", self.metadata.value["name"].str()), self.metadata)
    }

    /// The template `podfate.lookup`. It has no answer for those at `withheld`.
    fn definition(&self, others: &[usize], withheld: &[usize]) -> String {
        let mut text =
            r#"{{ define "podfate.lookup" }}{{ $key := rest .query | toStrings | join "\n" | b64enc }}"#.to_owned();
        text += "{{ if false }}";
        for (at, (query, _)) in self.answers.iter().enumerate().filter(|(at, _)| !withheld.contains(at)) {
            let Query { gvk, namespace, name } = query;
            let key = BASE64_STANDARD.encode(format!("{}\n{}\n{namespace}\n{name}", gvk.api_version(), gvk.kind));
            let found = literal(&self.found(at, others.contains(&at)));
            text += &format!("{{{{ else if eq $key \"{key}\" }}}}{{{{ $_ := set . \"found\" {found} }}}}");
        }
        text += &match self.answers.len() {
            MOST_QUERIES.. => r#"{{ else }}{{ $_ := set . "found" dict }}"#.to_owned(),
            _ => format!("{{{{ else }}}}{{{{ fail (print \"{ASKED}\" $key \")\") }}}}"),
        };
        text + "{{ end }}found{{ end }}"
    }

    /// What `lookup` returns: an object, a list, or an empty map (`newLookupFunction`, pkg/engine/lookup_func.go).
    fn found(&self, at: usize, is_other: bool) -> Value {
        let (query, answer) = &self.answers[at];
        let stand_in = STAND_INS[usize::from(is_other)];
        let mut objects: Vec<_> = answer.objects.iter().map(|object| filled(object, stand_in)).collect();
        if is_other && objects.is_empty() {
            objects.push(self.made_up(query));
        }
        if !query.name.is_empty() {
            return objects.pop().unwrap_or_else(|| map! {});
        }
        let kind = format!("{}List", query.gvk.kind);
        map! { "apiVersion" => query.gvk.api_version(), "kind" => kind, "metadata" => map! {}, "items" => objects }
    }

    /// An object that `query` finds. It has every key that the chart could name.
    fn made_up(&self, query: &Query) -> Value {
        let is_in_key = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
        let words = self.texts.iter().flat_map(|text| text.split(|c| !is_in_key(c)));
        let keys: BTreeSet<_> = words.flat_map(|word| word.split('.').chain([word])).collect();
        let value = encoded(query.gvk.kind == "Secret", STAND_INS[0]);
        let data: Map = keys.into_iter().filter(|key| !key.is_empty()).map(|key| (key, value.as_str())).collect();
        map! {
            "apiVersion" => query.gvk.api_version(),
            "kind" => &query.gvk.kind,
            "metadata" => map! { "name" => &query.name, "namespace" => &query.namespace, "labels" => map! {}, "annotations" => map! {} },
            "data" => data,
            "spec" => map! {},
            "status" => map! {},
        }
    }
}

fn query_in(message: &str) -> Option<Query> {
    let key = BASE64_STANDARD.decode(message.rsplit_once(ASKED)?.1.split(')').next()?).ok()?;
    let key = String::from_utf8(key).ok()?;
    let [api_version, kind, namespace, name] = key.splitn(4, '\n').collect::<Vec<_>>()[..] else { return None };
    Some(Query::new(api_version, kind, namespace, name))
}

/// The objects in `text`, less the values that a chart copies from a Secret and the checksums that it makes of them.
fn shapes(text: &str) -> Value {
    let shape = |document: podfate_yaml::Document| {
        let mut object = redacted(&document.value);
        if is_secret(&object) {
            object.make_map().retain(|field, _| !matches!(field.as_str(), "data" | "stringData"));
        }
        object
    };
    podfate_yaml::read(text).unwrap_or_default().into_iter().map(shape).collect()
}

fn encoded(is_secret: bool, text: &str) -> String {
    if is_secret { BASE64_STANDARD.encode(text) } else { text.into() }
}

/// `object` with `stand_in` for each value that a snapshot has left out, and for a UID that only a server knows.
fn filled(object: &Value, stand_in: &str) -> Value {
    let mut filled = without_markers(object, stand_in);
    if object.annotations().has(VALUES_LEFT_OUT) {
        let value = encoded(is_secret(object), stand_in);
        let values = filled.get_mut("data").into_iter().flat_map(|data| data.make_map().iter_mut());
        values.for_each(|(_, own)| *own = value.as_str().into());
    }
    if object["kind"] == "Namespace" {
        filled.entry("metadata").set_default("uid", format!("uid{}", stand_in.len()));
    }
    filled
}

fn without_markers(value: &Value, stand_in: &str) -> Value {
    match value {
        _ if !value.mentions(REDACTED) => value.clone(),
        Value::Str(text) => text.replace(REDACTED, stand_in).into(),
        Value::List(items) => items.iter().map(|item| without_markers(item, stand_in)).collect(),
        _ => {
            let fields = value.entries().iter().map(|(key, inner)| (key.clone(), without_markers(inner, stand_in)));
            fields.collect::<Map>().into()
        }
    }
}

/// `value` as a template's expression. Unlike `fromJson`, it keeps integers.
fn literal(value: &Value) -> String {
    match value {
        Value::Null => "nil".into(),
        Value::List(items) => items.iter().fold("(list".to_owned(), |text, item| text + " " + &literal(item)) + ")",
        Value::Map(_) => {
            let add = |text: String, (key, inner): &(podfate_data::Text, Value)| {
                text + " " + &Value::from(key).to_string() + " " + &literal(inner)
            };
            value.entries().iter().fold("(dict".to_owned(), add) + ")"
        }
        scalar => scalar.to_string(),
    }
}
