//! The entries of a `context` (pkg/engine/context/loaders).

use podfate_data::go::Quoted;
use podfate_data::{GroupKind, Text, Value, map};

use super::{ApiPath, Context, api};
use crate::halt::{Evaluated, Halt, unless_error};
use crate::query::Query;
use crate::template::{Template, Variables};

const CONFIG_MAP: GroupKind = GroupKind::new("", "ConfigMap");

pub(crate) struct Entry {
    pub name: Text,
    source: Source,
    /// `jmesPath`.
    selection: Option<Selection>,
    default: Option<Template>,
}

enum Source {
    /// Without a value, the selection searches the rule's variables.
    Variable(Option<Template>),
    ConfigMap {
        namespace: Template,
        name: Template,
    },
    /// A GET from the API server. A Policy may read only this namespace, its own.
    Api {
        url: Template,
        confined_to: Text,
    },
    /// It cannot be known offline, for this reason.
    Outside(&'static str),
}

/// An expression that may have variables in it.
struct Selection {
    written: Template,
    parsed: Option<Query>,
}

impl Entry {
    /// The entries of `list` in `policy`.
    pub fn all(list: &Value, policy: &Value) -> Vec<Entry> {
        list.items().iter().map(|written| Entry::new(written, policy)).collect()
    }

    fn new(written: &Value, policy: &Value) -> Entry {
        let kinds = ["configMap", "apiCall", "globalReference", "imageRegistry"];
        let kind = kinds.into_iter().find(|kind| written.has(kind)).unwrap_or("variable");
        let fields = &written[kind];
        let optional = |name: &str| fields.has(name).then(|| Template::new(&fields[name]));
        let source = match kind {
            "variable" => Source::Variable(optional("value")),
            "configMap" => Source::ConfigMap {
                namespace: Template::new(&fields["namespace"]),
                name: Template::new(&fields["name"]),
            },
            "apiCall" if fields.has("service") => Source::Outside("calls a service"),
            "apiCall" if fields["method"] == "POST" => Source::Outside("posts to the API server"),
            "apiCall" => Source::Api {
                url: Template::new(&fields["urlPath"]),
                confined_to: if policy["kind"] == "Policy" { policy.namespace() } else { "" }.into(),
            },
            "globalReference" => Source::Outside("reads Kyverno's global context"),
            _ => Source::Outside("reads an image registry"),
        };
        let selection = optional("jmesPath")
            .filter(|_| !fields["jmesPath"].is_empty())
            .map(|written| Selection { parsed: written.as_fixed().map(|text| Query::new(text.str())), written });
        Entry { name: written["name"].text(), source, selection, default: optional("default") }
    }

    /// Its value; `None` in a test whose values stand in for it.
    pub(super) fn load(&self, context: &mut Context) -> Evaluated<Option<Value>> {
        let name = &self.name;
        let fetched = match &self.source {
            Source::Variable(value) => return self.variable(value.as_ref(), context).map(Some),
            _ if context.request.is_test() && context.variables.get(name).is_some() => return Ok(None),
            Source::ConfigMap { namespace, name: map } => config_map(namespace, map, context)
                .map_err(|halt| halt.within(format_args!("failed to retrieve config map for context entry {name}"))),
            Source::Api { url, confined_to } => self.call(url, confined_to, context),
            Source::Outside(deed) => Err(Halt::Unknown(format!("its context entry {name} {deed}"))),
        };
        if context.request.is_test() { Ok(fetched.ok()) } else { fetched.map(Some) }
    }

    fn render(&self, template: &Template, context: &mut Context) -> Evaluated<Value> {
        let rendered = template.render(context);
        rendered.map_err(|halt| {
            halt.within(format_args!(
                "failed to substitute variables in context entry {} {}",
                self.name,
                template.text()
            ))
        })
    }

    /// Runs `search` with the selection, if there is one.
    fn select<T>(
        &self,
        context: &mut Context,
        search: impl FnOnce(&Query, &mut Context) -> Evaluated<T>,
    ) -> Evaluated<Option<T>> {
        match &self.selection {
            None => Ok(None),
            Some(Selection { parsed: Some(query), .. }) => search(query, context).map(Some),
            Some(Selection { written, .. }) => {
                let query = Query::new(self.render(written, context)?.str());
                search(&query, context).map(Some)
            }
        }
    }

    fn variable(&self, value: Option<&Template>, context: &mut Context) -> Evaluated<Value> {
        let default = self.default.as_ref().map_or(Ok(Value::Null), |default| self.render(default, context))?;
        let value = value.map(|value| self.render(value, context)).transpose()?;
        let selected = self.select(context, |query, context| {
            let found = match &value {
                Some(value) => search_in(value, query, context),
                None => context.query(query).map(|found| if found.is_null() { default.clone() } else { found }),
            };
            if default.is_null() {
                let text = &query.text;
                return found
                    .map_err(|halt| halt.within(format_args!("failed to apply jmespath {text} to variable <nil>")));
            }
            Ok(unless_error(found)?.unwrap_or_else(|| default.clone()))
        })?;
        let name = &self.name;
        let is_nil =
            || Halt::Error(format!("failed to add context entry for variable {name} since it evaluated to nil"));
        Some(selected.or(value).unwrap_or(default)).filter(|result| !result.is_null()).ok_or_else(is_nil)
    }

    fn call(&self, url: &Template, confined_to: &str, context: &mut Context) -> Evaluated<Value> {
        let failed = |halt: Halt| halt.within("failed to fetch data for APICall");
        let url = self.render(url, context).map_err(failed)?;
        let url = url.str();
        if !confined_to.is_empty() && !format!("{url}/").contains(&format!("/namespaces/{confined_to}/")) {
            let error = match ApiPath::parse(url).map_or("", |path| path.namespace) {
                "" => format!(
                    "path {url} does not contain a namespace segment, which is required for namespaced policies"
                ),
                other => format!(
                    "path {url} refers to namespace {other}, which is different from the policy namespace {confined_to}"
                ),
            };
            return Err(failed(Halt::Error(error)));
        }
        let answer = match (api::get(url, context.request.surroundings), &self.default) {
            (Err(Halt::Error(_)), Some(default)) => return self.render(default, context),
            (answer, _) => answer.map_err(failed)?,
        };
        // Of a pod's status, only bulk is left out.
        context.lacks_status |= context.request.is_trimmed() && !matches!(answer["kind"].str(), "Pod" | "PodList");
        context.request.budget.spend(answer["items"].items().len())?;
        let selected = self.select(context, |query, context| {
            search_in(&answer, query, context).map_err(|halt| {
                let step = format!("failed to apply JMESPath {} for context entry {}", query.text, self.name);
                halt.within(step).within("failed to store data for APICall")
            })
        })?;
        Ok(selected.unwrap_or(answer))
    }
}

fn search_in(data: &Value, query: &Query, context: &mut Context) -> Evaluated<Value> {
    context.note_markers("", data);
    context.refuse_hidden(query)?;
    query.search(data, context.request.surroundings)
}

fn config_map(namespace: &Template, name: &Template, context: &mut Context) -> Evaluated<Value> {
    let (name, namespace) = (name.render(context)?, namespace.render(context)?);
    let (name, namespace) = (name.str(), if namespace.is_empty() { "default" } else { namespace.str() });
    let found = if name.is_empty() {
        Ok(Vec::new())
    } else {
        context.request.surroundings.objects(&CONFIG_MAP, namespace, name)
    };
    let missing =
        || Halt::Error(format!("failed to get configmap {namespace}/{name} : configmaps {} not found", Quoted(name)));
    let found = found.map_err(Halt::Unknown)?.pop().ok_or_else(missing)?;
    Ok(map! { "data" => &found["data"], "metadata" => &found["metadata"] })
}
