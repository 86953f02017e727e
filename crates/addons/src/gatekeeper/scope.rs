//! The `match` and `applyTo` of constraints, mutators and expansions (`Matches`, pkg/mutation/match/match.go).

use std::sync::LazyLock;

use podfate_cluster::Defect;
use podfate_data::{Gvk, Pointer, Selector, Value, map};

use super::schema::{self, list_of, object_of};

/// The objects that a constraint or mutator is for.
pub(super) struct Scope {
    fields: Value,
    labels: Selector,
    namespace_labels: Option<Selector>,
}

/// An object to be matched.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub object: &'a Value,
    /// Its Namespace, or null.
    pub namespace: &'a Value,
    pub is_generated: bool,
}

/// A `namespaceSelector` met an object whose Namespace was not given.
pub(super) struct NamespaceMissing;

impl NamespaceMissing {
    pub const MESSAGE: &str = "namespace selector for namespace-scoped object but missing Namespace";
}

static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let text = map! { "type" => "string" };
    let strings = || list_of(text.clone());
    let one_of = |names: [&str; 3]| map! { "type" => "string", "enum" => Value::from_iter(names) };
    let operator = map! { "type" => "string", "enum" => Value::from_iter(["In", "NotIn", "Exists", "DoesNotExist"]) };
    let selector = object_of(map! {
        "matchLabels" => map! { "type" => "object", "additionalProperties" => &text },
        "matchExpressions" => list_of(object_of(map! { "key" => &text, "operator" => operator, "values" => strings() })),
    });
    object_of(map! {
        "kinds" => list_of(object_of(map! { "apiGroups" => strings(), "kinds" => strings() })),
        "scope" => one_of(["*", "Cluster", "Namespaced"]),
        "source" => one_of(["All", "Generated", "Original"]),
        "name" => &text,
        "namespaces" => strings(),
        "excludedNamespaces" => strings(),
        "labelSelector" => &selector,
        "namespaceSelector" => &selector,
    })
});

impl Scope {
    /// The `spec.match` of `owner`.
    pub fn new(owner: &Value) -> Result<Scope, Defect> {
        let spec = schema::conform(
            owner,
            map! { "match" => &owner["spec"]["match"] },
            object_of(map! { "match" => &*SCHEMA }),
        )?;
        let (fields, at) = (&spec["match"], Pointer::new("/spec/match"));
        let selector = |field| {
            Selector::from_value(&fields[field])
                .map_err(|error| Defect::new(owner, at.clone().key(field), error.to_string()))
        };
        let namespace_labels = fields.has("namespaceSelector").then(|| selector("namespaceSelector")).transpose()?;
        Ok(Scope { fields: fields.clone(), labels: selector("labelSelector")?, namespace_labels })
    }

    pub fn reads_namespace(&self) -> bool {
        self.namespace_labels.is_some()
    }

    pub fn holds(&self, candidate: Candidate) -> Result<bool, NamespaceMissing> {
        let object = candidate.object;
        let gvk = Gvk::of(object);
        let is_namespace = gvk.is("", "Namespace");
        let home = if is_namespace { object } else { candidate.namespace };
        let namespace = if home.is_null() { object.namespace() } else { home.name() };
        let other_scope = if is_namespace || namespace.is_empty() { "Namespaced" } else { "Cluster" };
        let other_source = if candidate.is_generated { "Original" } else { "Generated" };
        let holds = self.has_kind(&gvk)
            && self.fields["scope"] != other_scope
            && self.fields["source"] != other_source
            && (namespace.is_empty() || self.has_namespace(namespace))
            && self.labels.matches(object.labels())
            && self.has_name(object);
        match &self.namespace_labels {
            Some(_) if holds && home.is_null() && !namespace.is_empty() => Err(NamespaceMissing),
            Some(selector) if !home.is_null() => Ok(holds && selector.matches(home.labels())),
            _ => Ok(holds),
        }
    }

    fn has_kind(&self, gvk: &Gvk) -> bool {
        let lists =
            |names: &Value, wanted: &str| names.is_empty() || names.strs().any(|name| name == "*" || name == wanted);
        let kinds = self.fields["kinds"].items();
        kinds.is_empty()
            || kinds.iter().any(|entry| lists(&entry["kinds"], &gvk.kind) && lists(&entry["apiGroups"], &gvk.group))
    }

    fn has_namespace(&self, name: &str) -> bool {
        let lists = |field: &str| self.fields[field].strs().any(|pattern| is_like(name, pattern));
        (self.fields["namespaces"].is_empty() || lists("namespaces")) && !lists("excludedNamespaces")
    }

    /// `generateName` is matched only by a pattern that ends in `*`.
    fn has_name(&self, object: &Value) -> bool {
        let pattern = self.fields["name"].str();
        pattern.is_empty()
            || is_like(object.name(), pattern)
            || pattern.ends_with('*') && is_like(object["metadata"]["generateName"].str(), pattern)
    }
}

/// Whether `name` fits a pattern that may have a `*` at either end.
pub(super) fn is_like(name: &str, pattern: &str) -> bool {
    match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(rest), Some(_)) => name.contains(rest.strip_suffix('*').unwrap_or(rest)),
        (Some(end), None) => name.ends_with(end),
        (None, Some(start)) => name.starts_with(start),
        (None, None) => name == pattern,
    }
}

/// The `spec.applyTo` of `owner`.
pub(super) fn apply_to(owner: &Value) -> Result<&[Value], Defect> {
    let entries = owner["spec"]["applyTo"].items();
    let is_whole =
        |entry: &Value| ["groups", "versions", "kinds"].iter().all(|field| !entry[*field].items().is_empty());
    if entries.is_empty() || !entries.iter().all(is_whole) {
        return Err(Defect::new(owner, "/spec/applyTo", "applyTo must list groups, versions and kinds"));
    }
    Ok(entries)
}

/// Whether an entry of `applyTo` names `gvk`.
pub(super) fn names(entry: &Value, gvk: &Gvk) -> bool {
    let wanted = [("kinds", &gvk.kind), ("groups", &gvk.group), ("versions", &gvk.version)];
    wanted.iter().all(|(field, wanted)| entry[*field].strs().any(|name| name == *wanted))
}
