//! The rules and selectors of webhooks and policies (`Matches` and `MatchNamespaceSelector`,
//! apiserver/admission/plugin/webhook/predicates).

use podfate_cluster::{Lookup, NAMESPACE};
use podfate_data::{Pointer, Selector, SelectorError, Text, Value, map};

use crate::stage::{Notes, Request};

const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// Whether a list of rules matches a request.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Match {
    /// No rule matches.
    No,
    /// A rule matches the request's own version.
    Exact,
    /// A rule matches this other version of the resource, to which kube-apiserver converts the object.
    Converted(Text),
}

/// Matches `request` against a webhook's or a policy's `rules`. `equivalent` is `matchPolicy: Equivalent`.
pub fn match_rules(rules: &Value, request: &Request, equivalent: bool) -> Match {
    let mut converted = None;
    for rule in rules.items().iter().filter(|rule| is_for_some_version(rule, request)) {
        if lists(&rule["apiVersions"], request.route().1) {
            return Match::Exact;
        }
        if equivalent && converted.is_none() {
            let mut served = request.cluster.served_versions(&request.resource.gvk.group_kind()).into_iter();
            converted = served.find(|version| lists(&rule["apiVersions"], version));
        }
    }
    converted.map_or(Match::No, Match::Converted)
}

fn is_for_some_version(rule: &Value, request: &Request) -> bool {
    let resource = request.resource;
    let is_resource = |pattern: &str| {
        let rest = pattern.strip_prefix('*').or_else(|| pattern.strip_prefix(resource.plural.as_str()));
        let subresource = rest.and_then(|rest| if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') });
        subresource.is_some_and(|subresource| subresource == "*" || subresource == request.subresource())
    };
    let in_scope = || match rule["scope"].str() {
        "Cluster" => !resource.namespaced,
        "Namespaced" => resource.namespaced,
        _ => true,
    };
    let is_named = |names: &Value| names.is_empty() || names.strs().any(|name| name == request.name);
    lists(&rule["operations"], request.operation_name())
        && rule["resources"].strs().any(is_resource)
        && lists(&rule["apiGroups"], request.route().0)
        && in_scope()
        && is_named(&rule["resourceNames"])
}

/// Whether a list of names has `wanted` or `*`.
pub fn lists(patterns: &Value, wanted: &str) -> bool {
    patterns.strs().any(|pattern| pattern == "*" || pattern == wanted)
}

/// A `namespaceSelector` and an `objectSelector`.
#[derive(Clone, Debug, Default)]
pub struct Selectors {
    namespace: Selector,
    object: Selector,
}

impl Selectors {
    /// The selectors in `holder`; or the place in it of one that is not valid.
    pub fn new(holder: &Value) -> Result<Selectors, (Pointer, SelectorError)> {
        let read = |field| Selector::from_value(&holder[field]).map_err(|error| (Pointer::default().key(field), error));
        Ok(Selectors { namespace: read("namespaceSelector")?, object: read("objectSelector")? })
    }

    /// Whether both select the request. The object selector may select the old object instead.
    pub fn select(&self, request: &Request, object: &Value, notes: &mut Notes) -> bool {
        let selected =
            |object: &Value| self.object.0.is_empty() || !object.is_null() && self.object.matches(object.labels());
        (selected(object) || request.old.is_some_and(selected)) && self.select_namespace(request, object, notes)
    }

    fn select_namespace(&self, request: &Request, object: &Value, notes: &mut Notes) -> bool {
        if self.namespace.0.is_empty() {
            return true;
        }
        if request.is("", "Namespace") {
            let object = request.old.filter(|_| object.is_null()).unwrap_or(object);
            return self.namespace.matches(object.labels());
        }
        if self.namespace.0.iter().all(|requirement| requirement.key == NAME_LABEL) {
            let name = Some(request.namespace.as_str());
            return request.namespace.is_empty()
                || self.namespace.0.iter().all(|requirement| requirement.accepts(name));
        }
        request.namespace.is_empty() || self.namespace.matches(namespace_of(request, notes).labels())
    }
}

/// The request's Namespace, or null for a cluster-scoped object. One that was not given is assumed to have no labels.
pub fn namespace_of(request: &Request, notes: &mut Notes) -> Value {
    let name = &request.namespace;
    if name.is_empty() {
        return Value::Null;
    }
    match request.cluster.get(&NAMESPACE, "", name) {
        Lookup::Present(namespace) => return namespace,
        Lookup::Unknown => {
            notes.assume(podfate_cluster::key(&NAMESPACE, "", name), format!("Namespace {name} exists, with no labels"))
        }
        Lookup::Absent => {}
    }
    let metadata = map! { "name" => name, "labels" => map! { NAME_LABEL => name } };
    map! { "apiVersion" => "v1", "kind" => "Namespace", "metadata" => metadata }
}
