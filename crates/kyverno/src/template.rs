//! Values with `{{ variables }}` and `$(references)` in them (`SubstituteAll`, pkg/engine/variables/vars.go).

use std::ops::Range;

use podfate_data::{Map, Text, Value};
use podfate_jmespath::go_json;

use crate::halt::{Budget, Evaluated, Halt};
use crate::pattern::{Anchor, split_comparison};
use crate::query::Query;

/// How often the value of a variable may bring further variables.
const MOST_ROUNDS: usize = 16;

/// Where variables get their values.
pub(crate) trait Variables {
    fn query(&mut self, query: &Query) -> Evaluated<Value>;
    fn budget(&self) -> &Budget;
    /// In a deletion, `request.object` stands for `request.oldObject`.
    fn is_deletion(&self) -> bool;
}

pub(crate) enum Template {
    Fixed(Value),
    Text(Box<Phrase>),
    List(Vec<Template>),
    Map(Vec<(Template, Template)>),
    /// A reference that leads nowhere, with Kyverno's error.
    Broken(String),
}

/// A string with at least one variable.
pub(crate) struct Phrase {
    text: Text,
    /// Its place in the template, for errors.
    path: String,
    variables: Vec<Variable>,
}

struct Variable {
    range: Range<usize>,
    query: Query,
    /// Written `{{- x }}`, so that variables in its value are left alone.
    is_shallow: bool,
}

impl Template {
    pub fn new(document: &Value) -> Template {
        Template::at(document, &mut String::new(), Some(document))
    }

    /// References are resolved in `document`, if there is one.
    fn at(value: &Value, path: &mut String, document: Option<&Value>) -> Template {
        let below = |step: &str, inner: &Value, path: &mut String| {
            let length = path.len();
            path.extend(["/", &step.replace('/', "\\/")]);
            let template = Template::at(inner, path, document);
            path.truncate(length);
            template
        };
        match value {
            _ if !has_markup(value) => Template::Fixed(value.clone()),
            Value::List(items) => {
                Template::List(items.iter().enumerate().map(|(at, item)| below(&at.to_string(), item, path)).collect())
            }
            Value::Map(fields) => {
                let field =
                    |(key, inner): &(Text, Value)| (Template::at(&key.into(), path, document), below(key, inner, path));
                Template::Map(fields.entries().iter().map(field).collect())
            }
            _ => match document.map_or(Ok(value.str().into()), |whole| resolve_references(value.str(), path, whole)) {
                Ok(text) => Phrase::new(&text, path)
                    .map_or_else(|| Template::Fixed(unescaped(&text)), |phrase| Template::Text(phrase.into())),
                Err(message) => Template::Broken(message),
            },
        }
    }

    /// The value, if it has no variable and no escape.
    pub fn as_fixed(&self) -> Option<&Value> {
        if let Template::Fixed(value) = self { Some(value) } else { None }
    }

    /// The text as written, if it is a string with variables.
    pub fn text(&self) -> &str {
        if let Template::Text(phrase) = self { &phrase.text } else { "" }
    }

    pub fn queries(&self) -> Vec<&Query> {
        match self {
            Template::Text(phrase) => phrase.variables.iter().map(|variable| &variable.query).collect(),
            Template::List(items) => items.iter().flat_map(Template::queries).collect(),
            Template::Map(fields) => fields.iter().flat_map(|(_, value)| value.queries()).collect(),
            Template::Fixed(_) | Template::Broken(_) => Vec::new(),
        }
    }

    pub fn render(&self, variables: &mut impl Variables) -> Evaluated<Value> {
        self.render_in(variables, 0)
    }

    fn render_in(&self, variables: &mut impl Variables, round: usize) -> Evaluated<Value> {
        match self {
            Template::Fixed(value) => Ok(value.clone()),
            Template::Text(phrase) => phrase.render(variables, round),
            Template::List(items) => items.iter().map(|item| item.render_in(variables, round)).collect(),
            Template::Map(fields) => {
                let mut rendered = Vec::with_capacity(fields.len());
                for (key, value) in fields {
                    let written = key.text();
                    let name = match key.render_in(variables, round)? {
                        Value::Str(name) => name,
                        Value::Null => written.into(),
                        _ => {
                            let message = format!("expected string after substituting variables in key \"{written}\"");
                            return Err(Halt::Error(message));
                        }
                    };
                    rendered.push((name, value.render_in(variables, round)?));
                }
                Ok(Map::from(rendered).into())
            }
            Template::Broken(message) => Err(Halt::Error(message.clone())),
        }
    }
}

fn has_markup(value: &Value) -> bool {
    holds(value, &|text| text.contains("{{") || text.contains("$("))
}

fn holds(value: &Value, test: &impl Fn(&str) -> bool) -> bool {
    match value {
        Value::Str(text) => test(text),
        Value::List(items) => items.iter().any(|item| holds(item, test)),
        _ => value.entries().iter().any(|(key, inner)| test(key) || holds(inner, test)),
    }
}

fn unescaped(text: &str) -> Value {
    text.replace("\\{{", "{{").into()
}

impl Phrase {
    fn new(text: &str, path: &str) -> Option<Phrase> {
        let variable = |range: Range<usize>| {
            let source = text[range.clone()].replace("{{", "").replace("}}", "");
            let shallow = source.trim().strip_prefix('-');
            let query = match shallow.unwrap_or(&source).trim() {
                "@" => Query::new(&own_field(path)),
                source => Query::new(source),
            };
            Variable { range, query, is_shallow: shallow.is_some() }
        };
        let variables: Vec<_> = find_variables(text).map(variable).collect();
        (!variables.is_empty()).then(|| Phrase { text: text.into(), path: path.into(), variables })
    }

    fn render(&self, variables: &mut impl Variables, round: usize) -> Evaluated<Value> {
        if round > MOST_ROUNDS {
            return Err(Halt::Unknown(format!("its variables bring further variables over {MOST_ROUNDS} times")));
        }
        let (mut text, mut end) = (String::new(), 0);
        for variable in &self.variables {
            let value = self.look_up(&variable.query, variables)?;
            variables.budget().weigh(&value)?;
            if variable.range.len() == self.text.len() {
                // Kyverno goes on to walk a list or map that it has put in, but not a string.
                let has_more = value.as_str().is_none() && holds(&value, &|text| text.contains("{{"));
                if has_more {
                    return Template::at(&value, &mut self.path.clone(), None).render_in(variables, round + 1);
                }
                return Ok(value);
            }
            text.push_str(&self.text[end..variable.range.start]);
            end = variable.range.end;
            match value.as_str() {
                Some(piece) if variable.is_shallow => text.push_str(&piece.replace("{{", "\\{{")),
                Some(piece) => text.push_str(piece),
                None => text.push_str(&go_json(&value)),
            }
        }
        text.push_str(&self.text[end..]);
        variables.budget().spend(text.len() / 8)?;
        let is_final = self.variables.last().is_some_and(|last| last.is_shallow);
        match if is_final { None } else { Phrase::new(&text, &self.path) } {
            Some(again) => again.render(variables, round + 1),
            None => Ok(unescaped(&text)),
        }
    }

    fn look_up(&self, query: &Query, variables: &mut impl Variables) -> Evaluated<Value> {
        let of_old =
            variables.is_deletion().then(|| Query::new(&query.text.replace("request.object", "request.oldObject")));
        let query = of_old.as_ref().unwrap_or(query);
        let found = variables.query(query);
        found.map_err(|halt| halt.within(format_args!("failed to resolve {} at path {}", query.text, self.path)))
    }
}

/// The innermost `{{ }}` that no backslash escapes. One may hold a pair of single braces, but no more.
pub(crate) fn find_variables(text: &str) -> impl Iterator<Item = Range<usize>> {
    let end_of = |start: usize| {
        let mut braces = text[start + 2..].match_indices(['{', '}']).map(move |(at, brace)| (start + 2 + at, brace));
        loop {
            match braces.next()? {
                (at, "}") => return text[at..].starts_with("}}").then_some(at + 2),
                _ if braces.next()?.1 == "}" => {}
                _ => return None,
            }
        }
    };
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let start = from + text[from..].find("{{")?;
            let end = if text[..start].ends_with('\\') { None } else { end_of(start) };
            from = end.unwrap_or(start + 1);
            if let Some(end) = end {
                return Some(start..end);
            }
        }
    })
}

/// What `{{ @ }}` means at `path`: the same field of the object. Two steps lead from a rule to its patch.
fn own_field(path: &str) -> String {
    let path = path.split_once("/foreach/").map_or(path, |(_, rest)| rest).replace("\\/", "\0");
    let steps = path.split('/').filter(|step| !step.is_empty()).skip(2).map(|step| match step.parse::<usize>() {
        Ok(index) => format!("[{index}]"),
        Err(_) if step.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') => format!(".{step}"),
        Err(_) => format!(".{}", Value::from(step.replace('\0', "/"))),
    });
    std::iter::once("request.object".to_owned()).chain(steps).collect()
}

/// `text` with each `$(./../field)` replaced by that field of `document`, and each `\$(` unescaped.
fn resolve_references(text: &str, path: &str, document: &Value) -> Result<String, String> {
    let (mut resolved, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("$(") {
        let first = after.chars().next().map_or(0, char::len_utf8);
        let word = after[first..].split(' ').next().unwrap_or_default();
        let end = word.rfind(')').map(|end| first + end);
        match (before.strip_suffix('\\'), end) {
            (None, Some(end)) => {
                resolved.extend([before, &referred(&after[..end], path, document)?]);
                rest = &after[end + 1..];
            }
            (unescaped, _) => {
                resolved.extend([unescaped.filter(|_| end.is_some()).unwrap_or(before), "$("]);
                rest = after;
            }
        }
    }
    Ok(resolved + rest)
}

fn referred(reference: &str, path: &str, document: &Value) -> Result<String, String> {
    let (sign, target) = split_comparison(reference);
    let mut steps = Vec::new();
    let start = if target.starts_with('/') { "" } else { path };
    for step in start.split('/').chain(target.split('/')) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(Anchor::split(step).1),
        }
    }
    let found = steps.into_iter().try_fold(document, |node, step| match node {
        Value::List(items) => items.get(step.parse::<usize>().ok()?),
        _ => node.entries().iter().find(|(key, _)| Anchor::split(key).1 == step).map(|(_, inner)| inner),
    });
    match found.unwrap_or(Value::null()) {
        Value::Str(text) => Ok(format!("{sign}{text}")),
        number @ (Value::Int(_) | Value::Float(_)) if !sign.is_empty() => Ok(format!("{sign}{number}")),
        Value::Null => Err(format!("got nil resolved variable $({reference}) at path {path}: <nil>")),
        _ => Err(format!("NotResolvedReferenceErr,reference $({reference}) not resolved at path {path}")),
    }
}
